"""How alike records are: cosine similarity, in which every field counts the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from monitor.traffic.stats.profile import Vectors

Indices = NDArray[np.intp]

_ROWS_AT_ONCE = 500
_COMMON = 0.05
"""Past this share of the records, a feature is quicker to multiply as a dense column."""
_MOST_ENTRIES = 1_500_000
"""The most uses of features that one field keeps, over all records."""
_TAG_SHARE_OF_THEIRS = 0.4
_TAG_SHARE_OF_OURS = 0.1


@dataclass(frozen=True)
class Points:
    """A unit vector for each distinct record, split into common features and rare ones."""

    common: NDArray[np.float32]
    rare: sparse.csr_array

    @classmethod
    def of(cls, fields: Sequence[Vectors]) -> Self:
        """Join the fields' vectors. What all records share, such as a template, is left out."""
        if not sparse.issparse(fields[0]):
            centred = [normalize(each - each.mean(axis=0, dtype=np.float32)) for each in fields]
            whole = normalize(np.hstack(centred))
            return cls(whole, sparse.csr_array((len(whole), 0), dtype=np.float32))
        whole = normalize(sparse.hstack([_by_rarity(each) for each in fields], format="csr"))
        common = np.bincount(whole.indices, minlength=whole.shape[1]) > _COMMON * whole.shape[0]
        return cls(whole[:, common].toarray(), whole[:, ~common])

    def __len__(self) -> int:
        return len(self.common)

    def among(self, rows: Indices) -> NDArray[np.float32]:
        """The similarity of each of these rows to each of them."""
        common = self.common[rows]
        rare = self.rare[rows]
        return np.asarray(common @ common.T + (rare @ rare.T).toarray())

    def likeness(self, rows: Indices, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each row's weighted sum of similarities to the others, for each column of weights.

        A column's weights add up to 1 over our sample and to -1 over theirs. Tags, words that much
        of theirs has and ours lacks, are left out: one on every gold case would make all traffic
        look unlike the gold set.
        """
        total = np.zeros_like(weights)
        mean = weights.mean(axis=1)
        for part in (self.common[rows], self.rare[rows]):
            has_feature = (part != 0).T
            ours = has_feature @ np.maximum(mean, 0)
            theirs = has_feature @ np.maximum(-mean, 0)
            tags = (theirs > _TAG_SHARE_OF_THEIRS) & (ours < _TAG_SHARE_OF_OURS)
            kept = part[:, ~tags]
            to_all = kept @ (kept.T @ weights)
            to_itself = (kept * kept).sum(axis=1)[:, None] * weights
            total += to_all - to_itself
        return total

    def nearest(self, count: int) -> sparse.csr_array:
        """For each point, its similarity to the `count` nearest that have anything in common."""
        count = min(count, len(self))
        rare_by_feature = self.rare.T.tocsr()
        parts = []
        for start in range(0, len(self), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            block = (
                self.common[rows] @ self.common.T + (self.rare[rows] @ rare_by_feature).toarray()
            )
            np.fill_diagonal(block[:, start:], 0)
            best = np.argpartition(-block, count - 1, axis=1)[:, :count]
            values = np.take_along_axis(block, best, axis=1)
            values[values < 1e-3] = 0
            starts = np.arange(len(block) + 1) * count
            parts.append(sparse.csr_array((values.ravel(), best.ravel(), starts), block.shape))
        nearest = sparse.vstack(parts, format="csr")
        nearest.eliminate_zeros()
        return nearest


def _by_rarity(present: sparse.csr_array) -> sparse.csr_array:
    """Weigh features by TF-IDF, less those of one record alone, which make it like no other.

    Long texts also lose their commonest features, which cost the most and say the least.
    """
    counts = np.bincount(present.indices, minlength=present.shape[1])
    shared = (counts > 1) & (counts < present.shape[0])
    # At index n: the entries that remain if only features of at most n records are kept.
    entries = np.cumsum(np.bincount(counts[shared], counts[shared]))
    shared &= counts < np.searchsorted(entries, _MOST_ENTRIES)
    if not shared.any():
        return sparse.csr_array((present.shape[0], 1), dtype=np.float32)
    rarity = np.log(present.shape[0] / counts[shared]).astype(np.float32)
    return normalize(present[:, shared] @ sparse.diags_array(rarity))
