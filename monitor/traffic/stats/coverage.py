"""How much of the traffic the gold set does not cover, and which records would close the gap.

A gap is a region of the window that earlier traffic lacks, or that the gold file lacks, and that
holds too few gold cases. Earlier traffic is plentiful and so shows a small new topic sharply; the
gold file shows what was never covered at all.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import sqrt
from typing import NamedTuple

import numpy as np

from monitor.traffic.stats.pool import Mask, Pool, views
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.region import Region, find_region, find_unseen, varied

QUEUE_LENGTH = 50
_GAP_P = 1e-4
_CASES_FOR_ALL_TRAFFIC = 30
"""A region needs this many cases times the root of its share: 15 for a quarter of the traffic."""
_STRAYS = 0.01
_LOOSE = 0.6
_HEAVIEST = 10


class Coverage(NamedTuple):
    uncovered: float
    queue: list[int]
    """Positions in the window, most useful first."""
    shown_by: int | None
    """The key of the earlier sample that showed the gap, if one did."""
    weights: list[float]
    """How much of the window each gold case stands for; 1 on average."""


class _Gap(NamedTuple):
    uncovered: float
    pool: Pool
    region: Region
    shown_by: int | None

    def worth(self) -> float:
        """As the source of the queue. Earlier traffic outlines a gap better than a few cases do."""
        return self.uncovered * (_LOOSE if self.shown_by is None else 1)


def measure_coverage(
    window: Profile,
    earlier: Mapping[int, Profile],
    gold: Profile,
    from_queue: Sequence[bool],
    can_queue: Sequence[bool],
) -> Coverage:
    """Compares by the fields of `gold`. Production's verdicts play no part."""
    fields, size = list(gold.columns), len(window)

    def sides(pool: Pool) -> tuple[Mask, Mask, Mask]:
        """The window's records, the gold file's cases, and the cases from the queue."""
        recent, filed, queued = np.zeros((3, len(pool.node)), bool)
        cases = slice(size, size + len(gold))
        recent[:size], filed[cases], queued[cases] = True, np.logical_not(from_queue), from_queue
        return recent, filed, queued

    def gaps(with_gold: Pool) -> Iterator[_Gap]:
        for view in views(fields):
            pool = with_gold if view == fields else Pool.of([window, gold], fields, view)
            recent, filed, queued = sides(pool)
            region = find_region(
                pool, recent, filed, pool.delegates(recent | filed, preferred=filed)
            )
            yield _Gap(_uncovered(pool, region, recent, filed, queued), pool, region, None)
        for (key, profile), view in product(earlier.items(), views(fields)):
            pool = Pool.of([window, gold, profile], fields, view)
            recent, filed, queued = sides(pool)
            past = ~(recent | filed | queued)
            region = find_unseen(pool, recent, past) or find_region(
                pool, recent, past, pool.delegates(recent | past)
            )
            yield _Gap(_uncovered(pool, region, recent, filed, queued), pool, region, key)

    with_gold = Pool.of([window, gold], fields, fields)
    found = gaps(with_gold)  # One at a time, as each holds a pool.
    gap = next(found)
    uncovered = gap.uncovered
    for other in found:
        uncovered, gap = max(uncovered, other.uncovered), max(gap, other, key=_Gap.worth)
    weights = _weights(with_gold, sides(with_gold)[0])
    if not uncovered:
        return Coverage(0, [], None, weights)
    candidates = np.flatnonzero(gap.region.inside[:size] & np.array(can_queue))
    return Coverage(uncovered, varied(gap.pool, candidates, QUEUE_LENGTH), gap.shown_by, weights)


def _uncovered(pool: Pool, region: Region, recent: Mask, filed: Mask, queued: Mask) -> float:
    if region.p_value > _GAP_P or not region.share:
        return 0
    # Some of any file strays into the region's edge, and of a large file that would be enough to
    # hide a gap. So the file counts as if it had 100 cases, or by its cases in the surer half.
    core = region.score >= np.median(region.score[region.inside & recent])
    in_file = max(
        region.inside[filed].sum() * 100 / max(filed.sum(), 100),
        2 * core[filed].sum() - _STRAYS * filed.sum(),
    )
    cases = in_file + region.inside[queued].sum()
    distinct = np.count_nonzero(pool.marks(region.inside & recent))
    enough = min(_CASES_FOR_ALL_TRAFFIC * sqrt(region.share), distinct)
    return region.share * max(1 - float(cases / enough) ** 2, 0)


def _weights(pool: Pool, recent: Mask) -> list[float]:
    """The density of the window around each gold case, over that of the gold set."""
    marks = np.column_stack([pool.marks(side) / side.sum() for side in (recent, ~recent)])
    traffic, cases = (pool.spread(marks) + 0.02 * marks)[pool.node[~recent]].T
    weights = traffic / cases + 1e-3
    weights = np.minimum(weights, _HEAVIEST * weights.mean())
    return [float(weight) for weight in weights / weights.mean()]
