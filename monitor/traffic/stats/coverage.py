"""How much of the traffic the gold set does not cover, and which records those are.

A gap is a region of the window that earlier traffic lacks, or that the gold file lacks, and that
holds too few gold cases. Earlier traffic is plentiful and so shows a new topic sharply; the gold
file shows what was never covered at all. With too few cases or records no gap can show, so
finding none then proves nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from monitor.traffic.stats.gap import Gap, Sides, find_gap
from monitor.traffic.stats.graph import Mask, RecordGraph, build_graphs
from monitor.traffic.stats.memory import Remembered
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.region import find_region

FEWEST_DISTINCT = 25
"""With fewer distinct cases or records, even wholly unlike traffic often shows no gap."""
_HINT_P = 0.01
_SMALL_GOLD_SET = 50
"""With fewer distinct cases, a wide gap often shows only as a hint."""
_WIDE_GAP = 0.1
_STRAY_SHARE = 0.01
_ENOUGH_RECORDS = 1000
"""A smaller window is helped by those before it in outlining a gap."""
_HEAVIEST = 10
"""The most weight that one case gets, in multiples of the mean."""

TooFew = Literal["cases", "records"]


class Coverage(NamedTuple):
    """How well the gold set covers one window."""

    uncovered: float | None
    """The share of the window that lies in gaps, less as they gain cases. None if it is unknown."""
    too_few: TooFew | None
    """What there is too little of to rule a gap out. A wide one that shows even so is reported."""
    in_gap: Mask
    """For each record of the window, whether it lies in a gap."""
    came_with: int | None
    """The key of the window whose era brought the largest gap, if one did."""
    weights: list[float]
    """How much of the window each gold case stands for; 1 on average."""


def measure_coverage(
    windows: Sequence[Remembered], gold: Profile, from_queue: Sequence[bool]
) -> Coverage:
    """Look for gaps in the last window, by the fields of `gold`. Verdicts play no part.

    It is held against the era before each shift, the newest first, and then against the gold file.
    `from_queue` says of each gold case whether it was labelled in the queue.
    """
    latest = _latest(windows)
    openers = [at for at, each in enumerate(windows) if at and each.opens_era]
    used = sorted({*range(max(openers, default=0)), *latest})
    graphs = build_graphs([*(windows[at].profile for at in used), gold])
    graph = graphs[0]
    position = np.array([*used, len(windows)])[graph.sample_of]
    in_window = position == len(windows) - 1
    in_gold = position == len(windows)
    in_file = _gold_file(graph, in_gold, from_queue)

    against_file = Sides(
        window=in_window,
        traffic=np.isin(position, latest),
        baseline=in_file,
        known=in_file,
        file_cases=np.zeros_like(in_file),
        queue_cases=in_gold & ~in_file,
    )
    searches: dict[int | None, Sides] = {}
    for start, end in reversed(list(pairwise([0, *openers]))):
        earlier = position < end
        searches[windows[end].key] = against_file._replace(
            baseline=earlier & (position >= start), known=earlier, file_cases=in_file
        )
    searches[None] = against_file
    gaps = dict(_gaps(graphs, searches))

    shares = {key: gap.uncovered() for key, gap in gaps.items() if gap.uncovered()}
    uncovered = min(sum(shares.values()), 1)
    too_few = _too_few(graph, in_window, in_gold, in_file, explained=bool(gaps))
    weights = _case_weights(graph, in_window, in_gold)
    in_gap = np.zeros(in_window.sum(), bool)
    if too_few and uncovered < _WIDE_GAP:
        return Coverage(None, too_few, in_gap, None, weights)
    for key in shares:
        in_gap |= gaps[key].inside[in_window]
    of_eras = {key: share for key, share in shares.items() if key is not None}
    came_with = max(of_eras, key=lambda key: of_eras[key], default=None)
    return Coverage(uncovered, too_few, in_gap, came_with, weights)


def _gold_file(graph: RecordGraph, in_gold: Mask, from_queue: Sequence[bool]) -> Mask:
    """The file's cases. A very small file shows no gap by itself, so the queue's cases join it."""
    in_file = in_gold.copy()
    in_file[in_gold] = np.logical_not(from_queue)
    return in_file if graph.distinct(in_file) >= FEWEST_DISTINCT else in_gold


def _latest(windows: Sequence[Remembered]) -> list[int]:
    """The positions of the last window, and of as many before it in its era as it needs."""
    latest = []
    records = 0
    for at in reversed(range(len(windows))):
        latest.append(at)
        records += len(windows[at].profile)
        if records >= _ENOUGH_RECORDS or windows[at].opens_era:
            break
    return latest


def _gaps(
    graphs: Sequence[RecordGraph], searches: dict[int | None, Sides]
) -> Iterator[tuple[int | None, Gap]]:
    """The gap that each search finds outside those before it, by the key of the search.

    So the cases of one new topic do not cover another. Shares are of the whole window.
    """
    left = np.ones(len(graphs[0]), bool)
    share_left = 1.0
    for key, whole in searches.items():
        sides = Sides(*(records & left for records in whole))
        if not sides.window.any():
            return
        if graphs[0].distinct(sides.baseline) < FEWEST_DISTINCT:
            # It lies mostly in the gaps found, and too little is left to show what else it lacks.
            sides = sides._replace(baseline=whole.baseline, known=whole.known)
        gap = find_gap(graphs, sides)
        if gap is None and (sides.traffic != sides.window).any():  # It may be this window's alone.
            gap = find_gap(graphs, sides._replace(traffic=sides.window))
        if gap:
            yield key, gap._replace(share=gap.share * share_left, inside=gap.inside & left)
            left = left & ~gap.reach
            share_left *= 1 - gap.share


def _too_few(
    graph: RecordGraph, in_window: Mask, in_gold: Mask, in_file: Mask, *, explained: bool
) -> TooFew | None:
    """What there is too little of to rule a gap out. `explained` says that one has been found."""
    repeats_a_case = graph.count_by_node(in_gold)[graph.node_of[in_window]] > 0
    if repeats_a_case.mean() >= 1 - _STRAY_SHARE:
        return None
    if graph.distinct(in_window) < FEWEST_DISTINCT:
        return "records"
    cases = graph.distinct(in_gold)
    if cases < FEWEST_DISTINCT:
        return "cases"
    if cases >= _SMALL_GOLD_SET or explained:
        return None
    hint = find_region(graph, in_window, in_file)
    return "cases" if hint.p_value <= _HINT_P and hint.share > _WIDE_GAP else None


def _case_weights(graph: RecordGraph, in_window: Mask, in_gold: Mask) -> list[float]:
    """The density of the window around each gold case, over that of the gold set."""
    shares = np.column_stack(
        [graph.count_by_node(side) / side.sum() for side in (in_window, in_gold)]
    )
    # A little of its own share keeps a case that has no neighbours from a density of 0.
    densities = graph.smooth(shares) + 0.02 * shares
    of_window, of_gold = densities[graph.node_of[in_gold]].T
    weights = of_window / of_gold + 1e-3
    weights = np.minimum(weights, _HEAVIEST * weights.mean())
    return [float(weight) for weight in weights / weights.mean()]
