"""How alike records are: cosine similarity, in which every field counts the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from monitor.traffic.stats.profile import Vectors

Indices = NDArray[np.intp]
Floats = NDArray[np.float32]

_ROWS_AT_ONCE = 128
_COMMON = 0.05
"""Past this share of the records, a feature is quicker to multiply by a dense block."""
_MOST_ENTRIES = 700_000
"""The most uses of features that one field keeps, over all records."""
_TAG_SHARE_OF_THEIRS = 0.4
_TAG_SHARE_OF_OURS = 0.1


class Nearest(NamedTuple):
    """For each point, the others that are most like it, in no order."""

    points: Indices
    similarities: Floats


@dataclass(frozen=True)
class Points:
    """Distinct records, as a unit vector for each of their fields."""

    fields: Sequence[Vectors]

    def joined(self, rows: Indices) -> Vectors:
        """A unit vector for each of these points."""
        parts = [field[rows] for field in self.fields]
        whole = (
            sparse.hstack(parts, format="csr") if sparse.issparse(parts[0]) else np.hstack(parts)
        )
        return normalize(whole, copy=False)

    def as_seen_from(self, rows: Indices) -> "Points":
        """The points with features weighed by their rarity among these rows alone.

        Words that those rows never use then count the most, however common they are elsewhere.
        """
        if not sparse.issparse(self.fields[0]):
            return self
        fields = []
        for field in self.fields:
            present = field.astype(bool)
            rarity = np.log((len(rows) + 2) / (_uses(present[rows]) + 1), dtype=np.float32)
            fields.append(normalize(present @ sparse.diags_array(rarity), copy=False))
        return Points(fields)


def without_tags(vectors: Vectors, ours: Floats, theirs: Floats) -> Vectors:
    """The vectors less the features that many of their rows have and ours lack.

    A tag on every gold case would make all traffic look unlike the gold set.
    """
    has_feature = vectors.astype(bool).T
    in_theirs = has_feature @ theirs > _TAG_SHARE_OF_THEIRS * theirs.sum()
    tags = in_theirs & (has_feature @ ours < _TAG_SHARE_OF_OURS * ours.sum())
    return vectors[:, ~tags] if tags.any() and not tags.all() else vectors


def likeness(vectors: Vectors, weights: Floats) -> Floats:
    """Each row's weighted sum of similarities to the others, for each column of weights."""
    to_all = vectors @ (vectors.T @ weights)
    to_itself = row_norms(vectors, squared=True)[:, None] * weights
    return np.asarray(to_all - to_itself)


def similarities(one: Vectors, other: Vectors) -> Floats:
    """The similarity of each unit vector of `one` to each of `other`."""
    return np.asarray(safe_sparse_dot(one, other.T, dense_output=True))


def field_vectors(parts: Sequence[Vectors], rows: Indices) -> Vectors:
    """Unit vectors for these rows of one field's parts, numbered straight through.

    What all the rows share, such as a template, is left out.
    """
    if not sparse.issparse(parts[0]):
        whole = np.vstack(parts)[rows].astype(np.float32)
        whole -= whole.mean(axis=0)
        return normalize(whole, copy=False)

    # Part by part, since long texts are too large to copy before most of their features are gone.
    starts = np.cumsum([0, *(part.shape[0] for part in parts)])
    uses = np.zeros(parts[0].shape[1], np.intp)
    for part, start in zip(parts, starts, strict=False):
        own = rows[(rows >= start) & (rows < start + part.shape[0])] - start
        np.add.at(uses, part[own].indices, 1)
    kept = _telling_features(uses, len(rows))
    if not len(kept):
        return sparse.csr_array((len(rows), 1), dtype=np.float32)
    present = sparse.vstack([part[:, kept] for part in parts], format="csr")[rows]
    rarity = np.log(len(rows) / uses[kept]).astype(np.float32)
    return normalize(present @ sparse.diags_array(rarity), copy=False)


def _telling_features(uses: Indices, records: int) -> Indices:
    """The features that some records share and others lack.

    Long texts also lose their commonest features, which cost the most and say the least.
    """
    shared = np.flatnonzero((uses > 1) & (uses < records))
    # At index n: the entries that remain if only features of at most n records are kept.
    entries = np.cumsum(np.bincount(uses[shared], uses[shared]))
    return shared[uses[shared] < np.searchsorted(entries, _MOST_ENTRIES)]


def _uses(present: sparse.csr_array) -> Indices:
    """How many rows have each feature."""
    return np.bincount(present.indices, minlength=present.shape[1])


def find_nearest(fields: Sequence[Vectors], alone: int, count: int) -> list[Nearest]:
    """Each point's `count` nearest by all the fields, then by each of the first `alone` of them.

    The work is in the similarities, so those of a field are computed once for both uses.
    """
    has_field = [row_norms(field) > 0 for field in fields]
    scale = 1 / np.sqrt(np.maximum(np.sum(has_field, axis=0), 1), dtype=np.float32)
    found: list[list[Nearest]] = [[] for _ in range(1 + alone)]
    by_field = [similarity_blocks(field, np.arange(len(scale))) for field in fields]
    for start in range(0, len(scale), _ROWS_AT_ONCE):
        row_scale = scale[start : start + _ROWS_AT_ONCE, None]
        together = np.zeros((len(row_scale), len(scale)), np.float32)
        for at, blocks in enumerate(by_field):
            block = next(blocks)
            together += block
            if at < alone:
                found[1 + at].append(highest(block, count))
        together *= scale
        points, unscaled = highest(together, count)
        found[0].append(Nearest(points, unscaled * row_scale))
    return [Nearest(*map(np.vstack, zip(*blocks, strict=True))) for blocks in found]


def highest(block: Floats, count: int) -> Nearest:
    """Where the `count` highest values of each row are, and those values."""
    count = min(count, block.shape[1])
    best = np.argpartition(-block, count - 1, axis=1)[:, :count].copy()
    values = np.take_along_axis(block, best, axis=1)
    values[values < 1e-3] = 0
    return Nearest(best, values)


def similarity_blocks(vectors: Vectors, others: Indices) -> Iterator[Floats]:
    """The similarity of each row to the rows `others`, a few rows at a time, and 0 to itself."""
    size = vectors.shape[0]
    common, rare = vectors, sparse.csr_array((size, 0), dtype=np.float32)
    if sparse.issparse(vectors):
        is_common = _uses(vectors) > _COMMON * size
        common, rare = vectors[:, is_common], vectors[:, ~is_common]
    common_of_others = common[others]
    rare_of_others = rare[others].tocsc()

    def block_at(start: int) -> Floats:
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = similarities(rare[rows], rare_of_others)
        block += (common_of_others @ _dense(common[rows]).T).T
        itself = np.flatnonzero((others >= rows.start) & (others < rows.stop))
        block[others[itself] - start, itself] = 0
        return block

    return map(block_at, range(0, size, _ROWS_AT_ONCE))


def _dense(vectors: Vectors) -> Floats:
    return np.asarray(vectors.toarray() if sparse.issparse(vectors) else vectors)
