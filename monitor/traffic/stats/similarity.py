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
_TAGGED, _UNTAGGED = 0.4, 0.1


@dataclass(frozen=True)
class Points:
    """Unit vectors, split into their common features and their rare ones."""

    common: NDArray[np.float32]
    rare: sparse.csr_array

    @classmethod
    def of(cls, fields: Sequence[Vectors]) -> Self:
        """What the records all share, such as a template, counts for nothing."""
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
        common, rare = self.common[rows], self.rare[rows]
        return np.asarray(common @ common.T + (rare @ rare.T).toarray())

    def likeness(self, rows: Indices, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each row's weighted sum of similarities to the others, for each column of weights.

        A column's weights add up to 1 and to -1 over two samples. Tags, words that most of the
        second has and the first lacks, are left out: one on every gold case would make all
        traffic look unlike the gold set.
        """
        total, mean = np.zeros_like(weights), weights.mean(axis=1)
        for part in (self.common[rows], self.rare[rows]):
            ours, theirs = ((part != 0).T @ np.maximum(side, 0) for side in (mean, -mean))
            tags = (theirs > _TAGGED) & (ours < _UNTAGGED)
            kept = part[:, ~tags]
            total += kept @ (kept.T @ weights) - (kept * kept).sum(axis=1)[:, None] * weights
        return total

    def nearest(self, count: int) -> sparse.csr_array:
        """Each row holds the similarity of the nearest others that have anything in common."""
        count, rare, parts = min(count, len(self)), self.rare.T.tocsr(), []
        for start in range(0, len(self), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            block = self.common[rows] @ self.common.T + (self.rare[rows] @ rare).toarray()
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
    """TF-IDF without the features of one record alone, which can make it like no other.

    Long texts also lose their commonest features, which cost the most and say the least.
    """
    counts = np.bincount(present.indices, minlength=present.shape[1])
    shared = (counts > 1) & (counts < present.shape[0])
    entries = np.cumsum(np.bincount(counts[shared], counts[shared]))
    shared &= counts < np.searchsorted(entries, _MOST_ENTRIES)
    if not shared.any():
        return sparse.csr_array((present.shape[0], 1), dtype=np.float32)
    rarity = np.log(present.shape[0] / counts[shared]).astype(np.float32)
    return normalize(present[:, shared] @ sparse.diags_array(rarity))
