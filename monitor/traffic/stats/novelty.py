"""A permutation test for a new topic, however small a part of the traffic it is.

A recent record is *novel* when short random walks from it meet only recent records, and the
nearest earlier one is far away. The test shuffles which records are recent. It shuffles in a mix
of topics that earlier windows have had, so that a swing which has been seen before is no news.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from monitor.traffic.stats.graph import SEED, Mask, RecordGraph
from monitor.traffic.stats.region import share_at_least
from monitor.traffic.stats.similarity import Floats

_STEPS = 4
_MIX_STEPS = 6
_SHUFFLES = (16, 48, 112, 112, 112)
"""In rounds, since most traffic is plainly calm after the first."""
_LEEWAY = 1.3
"""How far under the bar the surprise may be after a round, and still be worth the next."""


class NewTopic(NamedTuple):
    """The recent records that are about something which earlier traffic lacks."""

    onset: int
    """The position of the first window that has it."""
    surprise: float
    """How far their novelty is above that of the shuffles, in standard deviations."""
    records: Mask
    share: float
    """Of recent traffic, beyond what chance explains. It is rough."""


class NoveltyTest:
    """Tests a graph of windows, oldest first, for a topic that began in any one of them."""

    def __init__(self, graph: RecordGraph) -> None:
        self._graph = graph
        # One record speaks for each node, and decides which window the node counts for.
        records = graph.one_per_node(np.ones(len(graph), bool))
        self._window_of = graph.sample_of[records]
        in_window = self._window_of[:, None] == np.arange(graph.sample_of.max() + 1)
        self._nearby = graph.smooth(in_window.astype(np.float32), _MIX_STEPS)

        node_of_point = np.empty(len(graph.nearest.points), np.intp)
        node_of_point[graph.point_of] = graph.node_of
        points = graph.point_of[records]
        self._neighbours = node_of_point[graph.nearest.points[points]]
        is_repeat = self._neighbours == np.arange(len(records))[:, None]
        self._closeness = _ranked(np.where(is_repeat, 0, graph.nearest.similarities[points]))

    def since(self, onset: int, level: float) -> NewTopic | None:
        """What the windows from number `onset` on have and those before lack, or None.

        `level` is the chance of a false alarm. Shuffles are too few to show a very small one, so
        the surprise must also be as large as a normal distribution would need.
        """
        recent = self._window_of >= onset
        if recent.all() or not recent.any():
            return None
        novelty = self._novelty(recent[:, None])[:, 0]
        odds = self._odds_of_being_recent(onset)
        rng = np.random.default_rng(SEED)
        bar = norm.isf(level)
        most_matches = round(level * sum(_SHUFFLES))
        totals: list[float] = []
        for count in _SHUFFLES:
            shuffled = _draw(odds, recent.sum(), count, rng)
            by_chance = self._novelty(shuffled)
            totals.extend(by_chance.sum(axis=0))
            surprise = _surprise(novelty.sum(), totals)
            matches = sum(total >= novelty.sum() for total in totals)
            if matches > most_matches or surprise < bar - _LEEWAY:
                return None
        if surprise < bar:
            return None
        return NewTopic(onset, surprise, *self._outline(onset, novelty, by_chance[shuffled]))

    def _outline(self, onset: int, novelty: Floats, by_chance: Floats) -> tuple[Mask, float]:
        """The topic's records and share: those above where recent ones most exceed the shuffles."""
        recent = self._window_of >= onset
        thresholds = np.sort(novelty[recent])
        seen = share_at_least(thresholds, thresholds)
        expected = share_at_least(np.sort(by_chance), thresholds)
        best = np.argmax(seen - 3 * expected)
        inside = (recent & (novelty >= thresholds[best]))[self._graph.node_of]
        is_recent = self._graph.sample_of >= onset
        share = inside[is_recent].mean() - inside[~is_recent].mean() - expected[best]
        return inside & is_recent, float(share)

    def _novelty(self, recent: Mask) -> Floats:
        """Each node's novelty, from 0 to 1, for each column's choice of recent nodes."""
        is_recent = recent.astype(np.float32)
        staying = is_recent
        for _ in range(_STEPS):
            staying = is_recent * (self._graph.transitions @ staying)
        earlier = (~recent).astype(np.uint8)
        to_earlier = np.zeros_like(earlier)
        for neighbour, closeness in zip(self._neighbours.T, self._closeness.T, strict=True):
            np.maximum(to_earlier, earlier[neighbour] * closeness[:, None], out=to_earlier)
        farness = 1 - to_earlier / np.float32(256)
        return np.asarray((staying * farness) ** 2)

    def _odds_of_being_recent(self, onset: int) -> Floats:
        """Each node's odds, as far as the earlier windows around it foretell them.

        What earlier weekends were full of is thus expected on a weekend. After a single window,
        all nodes have the same odds.
        """
        nearby = self._nearby[:, :onset].astype(float)
        # A node with no earlier traffic near it gets the average mix.
        earlier_mix = normalize(nearby + 0.05 * nearby.mean(axis=0), "l1")
        model = LogisticRegression(C=10, solver="liblinear")
        model.fit(earlier_mix, self._window_of >= onset)
        return np.asarray(np.exp(model.decision_function(earlier_mix)), np.float32)


def _ranked(similarities: Floats) -> NDArray[np.uint8]:
    """Each similarity's rank, from 0 to 255, among those of the nodes to their nearest."""
    steps = np.quantile(similarities.max(axis=1), np.linspace(0, 1, 255))
    return np.searchsorted(steps, similarities).astype(np.uint8)


def _draw(odds: Floats, count: int, times: int, rng: np.random.Generator) -> Mask:
    """Columns in which `count` nodes are chosen at random by their odds, by Pareto sampling."""
    draws = rng.random((times, len(odds)), np.float32)
    keys = draws / (1 - draws) / odds
    last = np.partition(keys, count - 1, axis=1)[:, count - 1 : count]
    return np.ascontiguousarray((keys <= last).T)


def _surprise(total: float, by_chance: list[float]) -> float:
    """In standard deviations, after a cube root that makes such totals nearly normal."""
    roots = np.cbrt(by_chance)
    return float((np.cbrt(total) - roots.mean()) / (roots.std() + 1e-3))
