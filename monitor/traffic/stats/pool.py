"""Several samples as one graph, in which records are joined to those most like them.

Repeats are one node: a retried request or the turns of one conversation are not independent
evidence, and counting them as such raises false alarms.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from monitor.traffic.stats.profile import Profile, Vectors
from monitor.traffic.stats.similarity import Indices, Points

Mask = NDArray[np.bool_]

SEED = 2019
_NEIGHBOURS = 20
_NEAR_COPY = 0.9
_LARGEST_FAMILY = 12
"""More relatives than this are a template or a topic, and stay apart."""


@dataclass(frozen=True)
class Pool:
    """The samples' records are numbered straight through, in the order given."""

    point: Indices
    """Each record's row in `points`, shared with its exact copies."""
    points: Points
    node: Indices
    """Each record's node, shared with its near copies too."""
    step: sparse.csr_array
    """A random walk's chances of moving from each node to each other."""
    order: Indices
    """The records, shuffled."""

    @classmethod
    def of(cls, profiles: Sequence[Profile], fields: Sequence[str], view: Sequence[str]) -> Self:
        """Repeats are told by all of `fields`, and likeness by those in `view`."""
        columns = [[profile.columns[name] for profile in profiles] for name in fields]
        keys = np.column_stack([np.concatenate([c.keys for c in field]) for field in columns])
        # Points come out in the order of their hashes, so that ties favour no sample.
        keys, first, point = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        vectors = ([profile.columns[name].vectors for profile in profiles] for name in view)
        points = Points.of([_stacked(parts)[first] for parts in vectors])
        nearest = points.nearest(_NEIGHBOURS)
        family = _families(keys, nearest)
        order = np.random.default_rng(SEED).permutation(len(point))
        return cls(point, points, family[point], _walk(nearest, family), order)

    def delegates(self, eligible: Mask, preferred: Mask | None = None) -> Indices:
        """One eligible record, picked at random, from each node that has any."""
        order = self.order[eligible[self.order]]
        if preferred is not None:
            order = order[np.argsort(~preferred[order], kind="stable")]
        return order[np.unique(self.node[order], return_index=True)[1]]

    def marks(self, records: Indices | Mask) -> NDArray[np.float32]:
        """How many of these records each node holds."""
        return np.bincount(self.node[records], minlength=self.step.shape[0]).astype(np.float32)

    def leaning(self, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        """How much each node and its neighbours resemble the nodes of positive weight.

        Neighbours alone miss a small sample, as few nodes have one of its records nearby.
        """
        rows = self.point[self.delegates(np.ones(len(self.point), bool))]
        return self.spread(self.points.likeness(rows, weights), steps=2)

    def spread(self, values: NDArray[Any], steps: int = 6) -> NDArray[Any]:
        """Each node's average of the values at which its random walks end."""
        for _ in range(steps):
            values = self.step @ values
        return values


def views(fields: Sequence[str]) -> list[Sequence[str]]:
    """All fields together, then the first few alone, since a noisy one can drown out another."""
    return [fields, *([name] for name in fields[:3] if len(fields) > 1)]


def _stacked(parts: list[Vectors]) -> Vectors:
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def _families(keys: NDArray[np.uint64], nearest: sparse.csr_array) -> Indices:
    """Number the points so that small groups of relatives share a number."""
    family = np.arange(len(keys))
    for one, other in _relatives(keys, nearest):
        links = sparse.coo_array((np.ones(len(one)), (family[one], family[other])), nearest.shape)
        merged = connected_components(links, directed=False)[1][family]
        small = np.bincount(merged)[merged] <= _LARGEST_FAMILY
        family = np.unique(np.where(small, merged, -1 - family), return_inverse=True)[1]
    return family


def _relatives(
    keys: NDArray[np.uint64], nearest: sparse.csr_array
) -> Iterator[tuple[Indices, Indices]]:
    """Pairs of points that have the same text in a field, field by field, then near copies."""
    for field in keys.T:
        _, first, same = np.unique(field, return_index=True, return_inverse=True)
        yield np.arange(len(field)), first[same]
    yield (nearest >= _NEAR_COPY).nonzero()


def _walk(nearest: sparse.csr_array, family: Indices) -> sparse.csr_array:
    pairs = nearest.tocoo()
    one, other = family[pairs.row], family[pairs.col]
    weights = pairs.data**2 * (one != other)
    links = sparse.csr_array((weights, (one, other)), shape=(family.max() + 1,) * 2)
    links = links + links.T
    # Bland records are near everything, and would carry every walk out of its topic.
    damping = sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1e-6))
    return normalize(links @ damping, "l1")
