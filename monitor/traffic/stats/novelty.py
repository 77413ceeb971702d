"""A permutation test for a new topic, however small a part of the window it is.

A random walk from a record of the window lasts until it meets one of the reference. In familiar
traffic every other step does; in a new topic few do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.traffic.stats.pool import SEED, Mask, Pool
from monitor.traffic.stats.similarity import Indices

_SHUFFLES_A_ROUND, _MATCHES = 200, 5
_STEPS = 4


class NewTopic(NamedTuple):
    records: Indices
    share: float
    """Of the window, beyond what chance explains. A topic's fringe is missed, so it reads low."""


def find_new_topic(pool: Pool, recent: Mask, delegates: Indices, level: float) -> NewTopic | None:
    """`recent` marks the window's records in a pool of the window and the reference.

    `level` is the chance of a false alarm.
    """

    def survival(marks: NDArray[np.float32]) -> NDArray[np.float32]:
        alive = marks
        for _ in range(_STEPS):
            alive = marks * (pool.step @ alive)
        return alive

    marks = pool.marks(delegates[recent[delegates]])
    alive, rng, matched = survival(marks), np.random.default_rng(SEED), 0
    observed = (alive**2).sum() * (1 - 1e-4)  # Rounding must not break a tie.
    for _ in range(round(_MATCHES / level / _SHUFFLES_A_ROUND)):
        shuffled = rng.permuted(np.tile(marks[:, None], _SHUFFLES_A_ROUND), axis=0)
        by_chance = survival(shuffled)
        matched += int(((by_chance**2).sum(axis=0) >= observed).sum())
        if matched >= _MATCHES:
            return None

    levels, chance = np.sort(alive[marks > 0]), np.sort(by_chance[shuffled > 0])
    seen, expected = (1 - np.searchsorted(each, levels) / len(each) for each in (levels, chance))
    best = np.argmax(seen - 2 * expected)
    inside = (alive >= levels[best])[pool.node]
    share = inside[recent].mean() - inside[~recent].mean() - expected[best]
    return NewTopic(np.flatnonzero(inside & recent), float(share))
