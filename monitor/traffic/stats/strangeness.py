"""How unlike a baseline each record is, whatever the mix of topics around it.

As in the local outlier factor, a record's likeness to the baseline is held against that of its
own neighbours there, since some topics are tighter than others.
"""

import numpy as np
from sklearn.preprocessing import scale

from monitor.traffic.stats.graph import Mask, RecordGraph
from monitor.traffic.stats.similarity import Floats, highest, similarity_blocks

_NEIGHBOURS = 3
_SURELY_STRANGE = 0.3
_LEAST_SHORTFALL = (0.035, 0.15)
"""Against a large baseline and a small one, whose neighbours say little."""


class Strangeness:
    """Holds each node of a graph against a baseline."""

    def __init__(self, graph: RecordGraph, baseline: Mask) -> None:
        self._graph = graph
        records = graph.one_per_node(baseline)
        self._known = graph.node_of[records]
        points = graph.points.as_seen_from(graph.point_of[records])
        vectors = points.joined(graph.point_of[graph.one_per_node(np.ones(len(graph), bool))])

        blocks = similarity_blocks(vectors, self._known)
        nearest = [highest(block, _NEIGHBOURS) for block in blocks]
        neighbours, similarities = map(np.vstack, zip(*nearest, strict=True))
        self._likeness = similarities.mean(axis=1)
        self._of_neighbours = self._likeness[self._known[neighbours]].mean(axis=1)
        known = self._known
        self._least_clear = float(np.clip(25 / len(known), *_LEAST_SHORTFALL))
        self._usual = _ratio(self._likeness[known].mean(), self._of_neighbours[known].mean())

    def is_clear(self, records: Mask) -> bool:
        """Whether these records are clearly less like the baseline than its own are."""
        return self._of(records) >= self._least_clear

    def familiar_beside(self, new: Mask, traffic: Mask) -> Mask:
        """The records where the traffic all around is far less strange than the `new` records."""
        is_traffic = self._graph.count_by_node(traffic) > 0
        own = np.column_stack([self._likeness, self._of_neighbours]) * is_traffic[:, None]
        around = self._graph.smooth(np.column_stack([own, is_traffic]), steps=4)
        likeness, of_neighbours = around[:, :2].T / np.maximum(around[:, 2], 1e-9)
        shortfall = 1 - _ratio(likeness, of_neighbours) / self._usual
        bar = min(self._of(new) / 2, _SURELY_STRANGE) - 3 * self._least_clear
        return np.asarray(shortfall < bar)[self._graph.node_of]

    def _of(self, records: Mask) -> float:
        """By what part their likeness to the baseline falls short of that of its own records."""
        nodes = np.unique(self._graph.node_of[records])
        ratio = _ratio(self._likeness[nodes].mean(), self._of_neighbours[nodes].mean())
        return float(1 - ratio / self._usual)

    def by_record(self) -> Floats:
        """The strangeness of each record's surroundings, in standard deviations."""
        own = np.log((self._of_neighbours + 0.05) / (self._likeness + 0.05), dtype=float)
        return np.asarray(scale(self._graph.smooth(own, steps=2)[self._graph.node_of]))


def _ratio(likeness: Floats, of_neighbours: Floats) -> Floats:
    return (likeness + 1e-3) / (of_neighbours + 1e-3)
