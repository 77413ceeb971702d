"""Several samples as one graph, in which records are joined to those most like them.

Repeats are one node: a retried request or the turns of one conversation are not independent
evidence, and counting them as such raises false alarms.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize

from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.similarity import (
    Floats,
    Indices,
    Nearest,
    Points,
    Vectors,
    field_vectors,
    find_nearest,
)

Mask = NDArray[np.bool_]
"""True or False for each record of a graph."""

SEED = 2019
_NEIGHBOURS = 20
_NEAR_COPY = 0.9
"""The similarity from which two records count as repeats."""
_LARGEST_NODE = 12
"""The most distinct records in one node. More than that are a template or a topic."""
_FIELDS_TRIED_ALONE = 3
"""A noisy field can drown out another, so the first few are also compared alone."""


@dataclass(frozen=True)
class RecordGraph:
    """The records of several profiles, numbered straight through in the order given.

    Exact copies of a record share a point, and near copies share a node.
    """

    sample_of: Indices
    """Which of the profiles each record came from."""
    point_of: Indices
    """Each record's row in `points`."""
    points: Points
    nearest: Nearest
    node_of: Indices
    """Each record's node."""
    transitions: sparse.csr_array
    """A random walk's chances of moving from each node to each other."""
    shuffled: Indices
    """The records, in a random order."""

    def __len__(self) -> int:
        """The number of records."""
        return len(self.node_of)

    def one_per_node(self, eligible: Mask) -> Indices:
        """One eligible record, picked at random, from each node that has any."""
        records = self.shuffled[eligible[self.shuffled]]
        _, first_in_node = np.unique(self.node_of[records], return_index=True)
        return records[first_in_node]

    def count_by_node(self, records: Indices | Mask) -> Floats:
        """How many of these records each node holds."""
        nodes = self.transitions.shape[0]
        return np.bincount(self.node_of[records], minlength=nodes).astype(np.float32)

    def distinct(self, records: Mask) -> int:
        """How many these records are, with repeats counting once."""
        return int(np.count_nonzero(self.count_by_node(records)))

    def node_points(self) -> Indices:
        """The point that speaks for each node."""
        return self.point_of[self.one_per_node(np.ones(len(self), bool))]

    def node_vectors(self) -> Vectors:
        """A unit vector for each node."""
        return self.points.joined(self.node_points())

    def smooth(self, values: NDArray[Any], steps: int = 6) -> NDArray[Any]:
        """Each node's average of the values at which its random walks end."""
        for _ in range(steps):
            values = self.transitions @ values
        return values


def build_graphs(profiles: Sequence[Profile]) -> list[RecordGraph]:
    """A graph by likeness in all the fields, then if they are several, by each of the first few.

    The fields are those of the last profile. Repeats are told by all of them in each graph.
    """
    fields = profiles[-1].columns
    columns = [[profile.columns[name] for profile in profiles] for name in fields]
    keys = np.column_stack([np.concatenate([part.keys for part in parts]) for parts in columns])
    # Points come out in the order of their hashes, so that ties favour no sample.
    keys, first, point_of = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    vectors = [field_vectors([part.vectors for part in parts], first) for parts in columns]
    alone = vectors[:_FIELDS_TRIED_ALONE] if len(fields) > 1 else []
    views = [Points(vectors), *(Points([field]) for field in alone)]
    sample_of = np.repeat(np.arange(len(profiles)), [len(profile) for profile in profiles])
    shuffled = np.random.default_rng(SEED).permutation(len(point_of))

    graphs = []
    for points, nearest in zip(views, find_nearest(vectors, len(alone), _NEIGHBOURS), strict=True):
        links = _links(nearest)
        node_of_point = _merge_repeats(keys, links)
        graph = RecordGraph(
            sample_of=sample_of,
            point_of=point_of,
            points=points,
            nearest=nearest,
            node_of=node_of_point[point_of],
            transitions=_transitions(links, node_of_point),
            shuffled=shuffled,
        )
        graphs.append(graph)
    return graphs


def _links(nearest: Nearest) -> sparse.csr_array:
    """Each point's similarity to those of its nearest that have anything in common with it."""
    size, count = nearest.points.shape
    starts = np.arange(size + 1) * count
    entries = (nearest.similarities.ravel(), nearest.points.ravel(), starts)
    links = sparse.csr_array(entries, (size, size), copy=True)
    links.eliminate_zeros()
    return links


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
    weights = pairs.data**1.5 * (one != other)
    nodes = node_of_point.max() + 1
    links = sparse.csr_array((weights, (one, other)), shape=(nodes, nodes))
    links = links + links.T
    # Bland records are near everything, and would carry every walk out of its topic.
    damping = sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1e-6))
    return normalize(links @ damping, "l1")
