"""How alike records are: cosine similarity, in which every field counts the same."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from monitor.traffic.stats.words import FEATURES, WordFeatures

Vectors = Any
"""One row a record: a sparse array for words, or a dense one for embeddings."""
Indices = NDArray[np.intp]
Floats = NDArray[np.float32]

_ROWS_AT_ONCE = 64
_ROWS_TO_JOIN = 512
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
        if not sparse.issparse(self.fields[0]):
            return normalize(np.hstack([field[rows] for field in self.fields]), copy=False)
        # Filled a few rows at a time, since `hstack` takes three times the room of its result.
        sizes = np.sum([np.diff(field.indptr)[rows] for field in self.fields], axis=0)
        starts = np.cumsum([0, *sizes], dtype=np.int32)
        weights, columns = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32)
        for at in range(0, len(rows), _ROWS_TO_JOIN):
            some = rows[at : at + _ROWS_TO_JOIN]
            block = sparse.hstack([field[some] for field in self.fields], format="csr")
            entries = slice(starts[at], starts[at] + block.nnz)
            weights[entries], columns[entries] = block.data, block.indices
        shape = (len(rows), sum(field.shape[1] for field in self.fields))
        whole = sparse.csr_array((weights, columns, starts), shape)
        return normalize(whole, copy=False)

    def as_seen_from(self, rows: Indices) -> "Points":
        """The points with features weighed by their rarity among these rows alone.

        Words that those rows never use then count the most, however common they are elsewhere.
        """
        if not sparse.issparse(self.fields[0]):
            return self
        rarities = (np.log((len(rows) + 2) / (_uses(field[rows]) + 1)) for field in self.fields)
        return Points(list(map(_weighted, self.fields, rarities)))


def without_tags(vectors: Vectors, ours: Floats, theirs: Floats) -> Vectors:
    """The vectors less the features that many of their rows have and ours lack.

    A tag on every gold case would make all traffic look unlike the gold set.
    """
    if not sparse.issparse(vectors):
        return vectors
    in_theirs = _uses(vectors, theirs) > _TAG_SHARE_OF_THEIRS * theirs.sum()
    tags = in_theirs & (_uses(vectors, ours) < _TAG_SHARE_OF_OURS * ours.sum())
    return vectors[:, ~tags] if tags.any() and not tags.all() else vectors


def likeness(vectors: Vectors, weights: Floats) -> Floats:
    """Each row's weighted sum of similarities to the others, for each column of weights."""
    to_all = vectors @ (vectors.T @ weights)
    to_itself = row_norms(vectors, squared=True)[:, None] * weights
    return np.asarray(to_all - to_itself)


def similarities(one: Vectors, other: Vectors) -> Floats:
    """The similarity of each unit vector of `one` to each of `other`."""
    return np.asarray(safe_sparse_dot(one, other.T, dense_output=True))


def field_vectors(parts: Sequence[Any], rows: Indices) -> Vectors:
    """Unit vectors for these rows of one field's parts, numbered straight through.

    The parts are all word features or all embeddings. What all the rows share, such as a template,
    is left out.
    """
    if isinstance(parts[0], WordFeatures):
        return _word_vectors(parts, rows)
    whole = np.vstack(parts)[rows].astype(np.float32)
    whole -= whole.mean(axis=0)
    return normalize(whole, copy=False)


def _word_vectors(parts: Sequence[WordFeatures], rows: Indices) -> sparse.csr_array:
    """TF-IDF, text by text, since long texts are too large to copy with all their features."""
    every = [(part.used, positions) for part in parts for positions in part.by_text]
    texts = [every[row] for row in rows]
    uses = np.zeros(FEATURES, np.int32)
    for used, positions in texts:
        uses[used.take(positions)] += 1
    kept = _telling_features(uses, len(rows))
    if not len(kept):
        return sparse.csr_array((len(rows), 1), dtype=np.float32)

    rarity = np.log(len(rows) / uses[kept])
    column_of = np.full(FEATURES, -1, np.int32)
    column_of[kept] = np.arange(len(kept))
    every_column = (column_of.take(used.take(positions)) for used, positions in texts)
    by_text = [columns[columns >= 0] for columns in every_column]
    starts = np.cumsum([0, *map(len, by_text)], dtype=np.int32)
    present = sparse.csr_array((np.ones(starts[-1], bool), np.concatenate(by_text), starts))
    return _weighted(present, rarity)


def _weighted(present: sparse.csr_array, rarity: NDArray[Any]) -> sparse.csr_array:
    """Unit vectors in which each feature that is present counts by its rarity."""
    weights = rarity.astype(np.float32)[present.indices]
    vectors = sparse.csr_array((weights, present.indices, present.indptr), present.shape)
    return normalize(vectors, copy=False)


def _telling_features(uses: NDArray[np.int32], records: int) -> Indices:
    """The features that some records share and others lack.

    Long texts also lose their commonest features, which cost the most and say the least.
    """
    shared = np.flatnonzero((uses > 1) & (uses < records))
    # At index n: the entries that remain if only features of at most n records are kept.
    entries = np.cumsum(np.bincount(uses[shared], uses[shared]))
    return shared[uses[shared] < np.searchsorted(entries, _MOST_ENTRIES)]


def _uses(vectors: sparse.csr_array, counts: NDArray[Any] | None = None) -> Floats:
    """How many rows have each feature. Each counts once, or as often as `counts` says."""
    counts = np.ones(vectors.shape[0]) if counts is None else counts
    present = (np.ones(vectors.nnz, np.float32), vectors.indices, vectors.indptr)
    return np.asarray(counts.astype(np.float32) @ sparse.csr_array(present, vectors.shape))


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
    to_others = _similarities_to(vectors[others])

    def block_at(start: int) -> Floats:
        block = to_others(vectors[start : start + _ROWS_AT_ONCE])
        itself = np.flatnonzero((others >= start) & (others < start + _ROWS_AT_ONCE))
        block[others[itself] - start, itself] = 0
        return block

    return map(block_at, range(0, vectors.shape[0], _ROWS_AT_ONCE))


def _similarities_to(others: Vectors) -> Callable[[Vectors], Floats]:
    """`similarities` to these vectors, made quick for being called many times."""
    if not sparse.issparse(others):
        return partial(similarities, other=others)
    is_common = _uses(others) > _COMMON * others.shape[0]
    common, rare = others[:, is_common], others[:, ~is_common].tocsc()

    def of(vectors: Vectors) -> Floats:
        block = similarities(vectors[:, ~is_common], rare)
        block += (common @ vectors[:, is_common].toarray().T).T
        return block

    return of
