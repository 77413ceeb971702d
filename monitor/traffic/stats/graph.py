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
"""True or False for each record of a graph."""

SEED = 2019
_NEIGHBOURS = 20
_NEAR_COPY = 0.9
"""The similarity from which two records count as repeats."""
_LARGEST_NODE = 12
"""The most distinct records in one node. More than that are a template or a topic."""
_FIELDS_TRIED_ALONE = 3


@dataclass(frozen=True)
class RecordGraph:
    """The records of several profiles, numbered straight through in the order given.

    Exact copies of a record share a point, and near copies share a node.
    """

    point_of: Indices
    """Each record's row in `points`."""
    points: Points
    node_of: Indices
    """Each record's node."""
    transitions: sparse.csr_array
    """A random walk's chances of moving from each node to each other."""
    shuffled: Indices
    """The records, in a random order."""

    @classmethod
    def of(
        cls, profiles: Sequence[Profile], fields: Sequence[str], compared: Sequence[str]
    ) -> Self:
        """Build the graph. Repeats are told by all of `fields`, and likeness by `compared`."""
        keys = np.column_stack([_text_keys(profiles, name) for name in fields])
        # Points come out in the order of their hashes, so that ties favour no sample.
        keys, first, point_of = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        points = Points.of([_vectors(profiles, name)[first] for name in compared])
        nearest = points.nearest(_NEIGHBOURS)
        node_of_point = _merge_repeats(keys, nearest)
        return cls(
            point_of=point_of,
            points=points,
            node_of=node_of_point[point_of],
            transitions=_transitions(nearest, node_of_point),
            shuffled=np.random.default_rng(SEED).permutation(len(point_of)),
        )

    def __len__(self) -> int:
        """The number of records."""
        return len(self.node_of)

    def one_per_node(self, eligible: Mask, preferred: Mask | None = None) -> Indices:
        """One eligible record, picked at random, from each node that has any."""
        records = self.shuffled[eligible[self.shuffled]]
        if preferred is not None:
            records = records[np.argsort(~preferred[records], kind="stable")]
        _, first_in_node = np.unique(self.node_of[records], return_index=True)
        return records[first_in_node]

    def count_by_node(self, records: Indices | Mask) -> NDArray[np.float32]:
        """How many of these records each node holds."""
        nodes = self.transitions.shape[0]
        return np.bincount(self.node_of[records], minlength=nodes).astype(np.float32)

    def resemblance(self, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        """How much each node and its neighbours resemble the nodes of positive weight.

        Neighbours alone miss a small sample, as few nodes have one of its records nearby.
        """
        rows = self.point_of[self.one_per_node(np.ones(len(self), bool))]
        return self.smooth(self.points.likeness(rows, weights), steps=2)

    def smooth(self, values: NDArray[Any], steps: int = 6) -> NDArray[Any]:
        """Each node's average of the values at which its random walks end."""
        for _ in range(steps):
            values = self.transitions @ values
        return values


def single_fields(fields: Sequence[str]) -> list[Sequence[str]]:
    """The fields to compare alone as well as together, since a noisy one can drown out another."""
    if len(fields) == 1:
        return []
    return [[name] for name in fields[:_FIELDS_TRIED_ALONE]]


def _text_keys(profiles: Sequence[Profile], field: str) -> NDArray[np.uint64]:
    return np.concatenate([profile.columns[field].keys for profile in profiles])


def _vectors(profiles: Sequence[Profile], field: str) -> Vectors:
    parts = [profile.columns[field].vectors for profile in profiles]
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def _merge_repeats(keys: NDArray[np.uint64], nearest: sparse.csr_array) -> Indices:
    """Each point's node. Points that repeat one another share one, unless they are too many."""
    node = np.arange(len(keys))
    for one, other in _repeats(keys, nearest):
        links = sparse.coo_array((np.ones(len(one)), (node[one], node[other])), nearest.shape)
        _, component_of_node = connected_components(links, directed=False)
        merged = component_of_node[node]
        small = np.bincount(merged)[merged] <= _LARGEST_NODE
        # Points of too large a group keep their nodes, under negative numbers that cannot clash.
        _, node = np.unique(np.where(small, merged, -1 - node), return_inverse=True)
    return node


def _repeats(
    keys: NDArray[np.uint64], nearest: sparse.csr_array
) -> Iterator[tuple[Indices, Indices]]:
    """Pairs of points that have the same text in a field, field by field, then near copies."""
    for field in keys.T:
        _, first, same = np.unique(field, return_index=True, return_inverse=True)
        yield np.arange(len(field)), first[same]
    yield (nearest >= _NEAR_COPY).nonzero()


def _transitions(nearest: sparse.csr_array, node_of_point: Indices) -> sparse.csr_array:
    """The chances of a step between nodes, which grow with the similarity of their points."""
    pairs = nearest.tocoo()
    one = node_of_point[pairs.row]
    other = node_of_point[pairs.col]
    weights = pairs.data**2 * (one != other)
    nodes = node_of_point.max() + 1
    links = sparse.csr_array((weights, (one, other)), shape=(nodes, nodes))
    links = links + links.T
    # Bland records are near everything, and would carry every walk out of its topic.
    damping = sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1e-6))
    return normalize(links @ damping, "l1")
