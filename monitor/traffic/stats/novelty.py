"""A permutation test for a new topic, however small a part of the window it is.

A random walk from a record of the window lasts until it meets one of the reference. In familiar
traffic every other step does; in a new topic few do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.traffic.stats.graph import SEED, Mask, RecordGraph
from monitor.traffic.stats.similarity import Indices

_SHUFFLES_A_ROUND = 200
_MATCHES_TO_STOP = 5
"""Once this many shuffles look as much like a new topic as the window does, there is none."""
_STEPS = 4


class NewTopic(NamedTuple):
    """The records of a window that are about something which the reference lacks."""

    records: Indices
    share: float
    """Of the window, beyond what chance explains. A topic's fringe is missed, so it reads low."""


def find_new_topic(
    graph: RecordGraph, recent: Mask, distinct: Indices, false_alarm_rate: float
) -> NewTopic | None:
    """The window's new topic, if walks stay in the window for longer than chance explains.

    The graph holds the window, which `recent` marks, and the reference. `distinct` is one record
    from each node, and decides which of the two that node counts for.
    """
    in_window = graph.count_by_node(distinct[recent[distinct]])
    staying = _chance_of_staying(graph, in_window)
    observed = (staying**2).sum() * (1 - 1e-4)  # Rounding must not break a tie.

    rng = np.random.default_rng(SEED)
    matches = 0
    for _ in range(round(_MATCHES_TO_STOP / false_alarm_rate / _SHUFFLES_A_ROUND)):
        shuffled = rng.permuted(np.tile(in_window[:, None], _SHUFFLES_A_ROUND), axis=0)
        staying_by_chance = _chance_of_staying(graph, shuffled)
        matches += int(((staying_by_chance**2).sum(axis=0) >= observed).sum())
        if matches >= _MATCHES_TO_STOP:
            return None

    # The topic is the nodes above the threshold at which the window most exceeds the shuffles.
    thresholds = np.sort(staying[in_window > 0])
    seen = _share_at_least(thresholds, thresholds)
    expected = _share_at_least(np.sort(staying_by_chance[shuffled > 0]), thresholds)
    best = np.argmax(seen - 2 * expected)
    inside = (staying >= thresholds[best])[graph.node_of]
    share = inside[recent].mean() - inside[~recent].mean() - expected[best]
    return NewTopic(np.flatnonzero(inside & recent), float(share))


def _chance_of_staying(graph: RecordGraph, in_window: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each node, the chance that a short walk from it meets only nodes of the window."""
    staying = in_window
    for _ in range(_STEPS):
        staying = in_window * (graph.transitions @ staying)
    return staying


def _share_at_least(
    ascending: NDArray[np.float32], thresholds: NDArray[np.float32]
) -> NDArray[np.float64]:
    return 1 - np.searchsorted(ascending, thresholds) / len(ascending)
