"""Find traffic that a baseline lacks, and how far gold cases make up for it.

A region in which traffic is far denser than the baseline may be new, or a known topic that has
grown. Strangeness tells them apart: however many records a known topic has, the baseline's few on
it are just like them.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.stats import betabinom
from sklearn.preprocessing import scale

from monitor.traffic.stats.graph import Mask, RecordGraph
from monitor.traffic.stats.leaning import by_regression
from monitor.traffic.stats.region import Region, find_region, find_unseen, share_at_least
from monitor.traffic.stats.similarity import Floats
from monitor.traffic.stats.strangeness import Strangeness

_GAP_P = 1e-4
_NEXT_TO_NOTHING = 0.003
_WEIGHT_OF_DISTANCE = 0.7
"""In outlining a gap, beside the region's own score."""
_LEAST_SURE_PART = 0.25
_CASES_FOR_ALL_TRAFFIC = 30
"""A gap needs this many cases times the root of its share: 15 for a quarter of the traffic."""


class Sides(NamedTuple):
    """The part that each record plays in one search for a gap."""

    window: Mask
    traffic: Mask
    """The window, perhaps with those just before it."""
    baseline: Mask
    """What the traffic is held against: the era before a shift, or the gold file."""
    known: Mask
    """The baseline and all that came before it. What these have is not new."""
    file_cases: Mask
    """Those that can close the gap. They are counted apart from the few of the queue, which the
    doubt about a large file's strays would otherwise drown."""
    queue_cases: Mask


class Gap(NamedTuple):
    """A part of the window that a baseline lacks."""

    share: float
    """Of the window."""
    inside: Mask
    """The records most likely to belong to it. Of the window's, they are about `share`."""
    reach: Mask
    """Those and its fringe."""
    cases: float
    """About how many gold cases belong to it."""
    distinct: int
    """How many distinct records of the window it has."""

    def uncovered(self) -> float:
        """Its share, which falls to 0 as it gains gold cases."""
        needed = min(_CASES_FOR_ALL_TRAFFIC * sqrt(self.share), self.distinct)
        return self.share * max(1 - (self.cases / needed) ** 2, 0)


def find_gap(graphs: Sequence[RecordGraph], sides: Sides) -> Gap | None:
    """The widest part of the window that the baseline lacks, in any of the graphs."""
    return _unseen_texts(graphs[0], sides) or _new_region(graphs, sides)


def _unseen_texts(graph: RecordGraph, sides: Sides) -> Gap | None:
    """The new texts of canned traffic."""
    unseen = find_unseen(graph, sides.window, sides.known)
    if unseen is None:
        return None
    cases = graph.distinct(unseen.inside & (sides.file_cases | sides.queue_cases))
    distinct = graph.distinct(unseen.inside & sides.window)
    return Gap(unseen.share, unseen.inside, unseen.inside, cases, distinct)


def _new_region(graphs: Sequence[RecordGraph], sides: Sides) -> Gap | None:
    """The widest dense region that is more than known topics which have grown."""
    regions = [
        (find_region(graph, sides.traffic, sides.baseline, by_regression), graph)
        for graph in graphs
    ]
    for region, graph in sorted(regions, key=lambda each: -each[0].share):
        if region.p_value > _GAP_P or not region.share or not region.inside[sides.window].any():
            continue
        strangeness = Strangeness(graph, sides.known | sides.file_cases, sides.traffic, region)
        if _is_empty(region, sides) or strangeness.is_clear():
            return _outlined(graph, region, sides, strangeness)
    return None


def _is_empty(region: Region, sides: Sides) -> bool:
    """Whether the region's surer half has next to no known traffic, and none of the gold file."""
    surer_half = region.score >= np.median(region.score[region.inside & sides.traffic])
    known_inside = surer_half[sides.known].sum()
    has_next_to_none = known_inside + 1 <= _NEXT_TO_NOTHING * sides.known.sum()
    return bool(has_next_to_none and not surer_half[sides.file_cases].any())


def _outlined(
    graph: RecordGraph, region: Region, sides: Sides, strangeness: Strangeness
) -> Gap | None:
    """The gap around a new region, or None if the window has no more of it than the baseline."""
    score = scale(region.score.astype(float)) + _WEIGHT_OF_DISTANCE * strangeness.distance()
    # Known topics may have grown at the same time, and are no part of it.
    score[strangeness.merely_grown()] = score.min()
    thresholds = np.sort(score[sides.traffic])
    ours = share_at_least(thresholds, thresholds)
    theirs = share_at_least(np.sort(score[sides.baseline]), thresholds)
    # It reaches as far as traffic is denser than the baseline, by more than a sample would vary.
    times_as_dense = 1 + 7 / sqrt(sides.baseline.sum())
    gain = ours - times_as_dense * theirs
    if gain.max() <= 0:
        return None
    reach = score >= thresholds[np.argmax(gain)]

    # All that lies beyond its reach is familiar, and the baseline shows what part of the
    # familiar traffic that is.
    familiar = (~reach[sides.window]).mean() / (~reach[sides.baseline]).mean()
    share = float(1 - familiar)
    members = round(share * sides.window.sum())
    if members < 1:
        return None
    of_members = np.sort(score[sides.window])[-members:]
    inside = score >= of_members[0]
    cases = sum(
        _cases_beyond_strays(score[each], of_members, score[sides.baseline])
        for each in (sides.file_cases, sides.queue_cases)
    )
    return Gap(share, inside, reach, cases, graph.distinct(inside & sides.window))


def _cases_beyond_strays(of_cases: Floats, of_members: Floats, of_baseline: Floats) -> float:
    """How many cases belong to the gap, from their scores, its records' and the baseline's.

    Cases on other topics stray into it as often as the baseline's records do. So they are counted
    only in its surer part, which about one stray reaches, and scaled up.
    """
    if not len(of_cases):
        return 0
    one_stray = np.quantile(of_baseline, 1 - 1 / len(of_cases))
    edge = np.clip(one_stray, *np.quantile(of_members, [0, 1 - _LEAST_SURE_PART]))
    strayed = of_baseline >= edge
    most_strays = betabinom.ppf(0.9, len(of_cases), strayed.sum() + 1, (~strayed).sum() + 1)
    beyond_strays = max((of_cases >= edge).sum() - most_strays, 0)
    return float(beyond_strays / (of_members >= edge).mean())
