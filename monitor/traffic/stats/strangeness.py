"""How unlike known records a region is, whatever the mix of topics around it.

Each record is held against its nearest known records. If its topic has merely grown, it is as near
to them as they are to their own (as in the local outlier factor), and they lean as far into the
region as it does. Its strangeness is the sum of the shares by which these two fall short.
"""

from math import sqrt

import numpy as np
from sklearn.preprocessing import scale

from monitor.traffic.stats.graph import Mask, RecordGraph
from monitor.traffic.stats.region import Region
from monitor.traffic.stats.similarity import Floats, highest, similarity_blocks

_NEIGHBOURS = 3
_BIAS = 7
"""Over the root of the number of known records: the fewer, the stranger a known topic looks."""
_RANGE_OF_BIAS = (0.2, 0.58)
_CHANCE = 2.6
"""Times the root of a region's share over the number of known records that it is held against.

A wide region held against a handful is what one known topic looks like when it has grown.
"""


class Strangeness:
    """Holds each node of a graph against the known records, to judge one region."""

    def __init__(
        self, graph: RecordGraph, known_records: Mask, traffic: Mask, region: Region
    ) -> None:
        self._graph = graph
        self._share = region.share
        self._inside = region.inside & traffic
        self._outside = ~region.inside & traffic
        records = graph.one_per_node(known_records)
        known = graph.node_of[records]
        self._bias = float(np.clip(_BIAS / sqrt(len(known)), *_RANGE_OF_BIAS))

        vectors = graph.points.as_seen_from(graph.point_of[records]).joined(graph.node_points())
        nearest = [highest(block, _NEIGHBOURS) for block in similarity_blocks(vectors, known)]
        columns, similarities = map(np.vstack, zip(*nearest, strict=True))
        self._neighbours = known[columns]
        leaning = np.empty(vectors.shape[0], np.float32)
        leaning[graph.node_of] = region.score - np.median(region.score[records])
        own = np.column_stack([similarities.mean(axis=1), leaning])
        of_neighbours = own[self._neighbours].mean(axis=1)
        self._measures = np.column_stack([own, of_neighbours])
        """Each node's likeness to the known and its leaning, then the same of its neighbours."""
        self._usual_ratio = _ratio(own[known, 0].mean(), of_neighbours[known, 0].mean())

        is_traffic = graph.count_by_node(traffic)[:, None] > 0
        sums = graph.smooth(np.hstack([self._measures, is_traffic]) * is_traffic, steps=4)
        around = (sums[:, :-1] / np.maximum(sums[:, -1:], 1e-9))[graph.node_of]
        self._around = self._strangeness(around)
        """The strangeness of the traffic around each record."""
        self._leans_in: Mask = around[:, 1] > 0

    def is_clear(self) -> bool:
        """Whether the region is stranger than a known topic would be.

        Its parts that are not strange at all are left out, or known topics that have grown
        would hide a new one beside them. A known topic grows amid ordinary traffic, so it counts
        against the region if what lies outside is unlike the known records too.
        """
        rest = self._inside & (self._around > 0)
        return bool(rest.any()) and self._of(rest) + self._unlikeness_outside() >= self._bar(rest)

    def merely_grown(self) -> Mask:
        """The records that lean into the region, but where the traffic around is hardly strange."""
        hardly = min(self._of(self._inside), self._bar(self._inside)) / 2
        return self._leans_in & (self._around < hardly)

    def distance(self) -> Floats:
        """How far each record's surroundings are from the known, in standard deviations."""
        likeness, _, likeness_of_neighbours, _ = self._measures.T
        own = np.log((likeness_of_neighbours + 0.05) / (likeness + 0.05), dtype=float)
        return np.asarray(scale(self._graph.smooth(own, steps=2)[self._graph.node_of]))

    def _of(self, records: Mask) -> float:
        return float(self._strangeness(self._mean_measures(records)))

    def _unlikeness_outside(self) -> float:
        if not self._outside.any():
            return 0
        return max(float(self._unlikeness(self._mean_measures(self._outside))), 0)

    def _mean_measures(self, records: Mask) -> Floats:
        nodes = np.unique(self._graph.node_of[records])
        return np.asarray(self._measures[nodes].mean(axis=0))

    def _bar(self, records: Mask) -> float:
        """The most strangeness that these records would have if their topics were known."""
        nodes = np.unique(self._graph.node_of[records])
        uses = np.bincount(self._neighbours[nodes].ravel())
        effective_neighbours = uses.sum() ** 2 / (uses**2).sum()
        return self._bias + _CHANCE * sqrt(self._share / effective_neighbours)

    def _strangeness(self, measures: Floats) -> Floats:
        _, leaning, _, leaning_of_neighbours = measures.T
        in_leaning = 1 - leaning_of_neighbours / np.maximum(leaning, 1e-6)
        return np.asarray(self._unlikeness(measures) + in_leaning)

    def _unlikeness(self, measures: Floats) -> Floats:
        likeness, _, likeness_of_neighbours, _ = measures.T
        return np.asarray(1 - _ratio(likeness, likeness_of_neighbours) / self._usual_ratio)


def _ratio(likeness: Floats, of_neighbours: Floats) -> Floats:
    return (likeness + 1e-3) / (of_neighbours + 1e-3)
