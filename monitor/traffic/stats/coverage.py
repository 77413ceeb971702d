"""How much of the traffic the gold set does not cover, and which records would close the gap.

A gap is a region of the window that earlier traffic lacks, or that the gold file lacks, and that
holds too few gold cases. Earlier traffic is plentiful and so shows a small new topic sharply; the
gold file shows what was never covered at all. With too few cases or records no gap can show, so
finding none then proves nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from typing import Literal, NamedTuple, Self

import numpy as np

from monitor.traffic.stats.graph import Mask, RecordGraph, single_fields
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.region import Region, find_region, find_unseen

FEWEST_DISTINCT = 25
"""With fewer distinct cases or records, even wholly unlike traffic often shows no gap."""
_GAP_P = 1e-4
_HINT_P = 0.01
_SMALL_GOLD_SET = 50
"""With fewer distinct cases, a wide gap often shows only as a hint."""
_WIDE_GAP = 0.1
_CASES_FOR_ALL_TRAFFIC = 30
"""A region needs this many cases times the root of its share: 15 for a quarter of the traffic."""
_STRAY_SHARE = 0.01
"""The share of any sample that falls inside a region by accident."""
_GOLD_GAP_DISCOUNT = 0.6
"""Favours a gap that earlier traffic shows, which outlines it better than a few gold cases do."""
_HEAVIEST = 10
"""The most weight that one case gets, in multiples of the mean."""


TooFew = Literal["cases", "records"]


class Coverage(NamedTuple):
    """How well the gold set covers one window."""

    uncovered: float | None
    """The share of the window that lies in the largest gap. None if it is unknown."""
    too_few: TooFew | None
    """What there is too little of to rule a gap out. A wide one that shows even so is reported."""
    in_gap: list[bool]
    """For each record of the window, whether it lies in a gap."""
    shown_by: int | None
    """The key of the earlier sample that showed the gap, if one did."""
    weights: list[float]
    """How much of the window each gold case stands for; 1 on average."""


class _Origins(NamedTuple):
    """Where each record of a graph came from."""

    window: Mask
    gold_file: Mask
    label_queue: Mask
    earlier: Mask

    @classmethod
    def of(cls, graph: RecordGraph, window_size: int, from_queue: Sequence[bool]) -> Self:
        """For a graph of the window, then the gold set, then perhaps earlier traffic."""
        origins = cls(*np.zeros((4, len(graph)), bool))
        gold_end = window_size + len(from_queue)
        origins.window[:window_size] = True
        origins.gold_file[window_size:gold_end] = np.logical_not(from_queue)
        origins.label_queue[window_size:gold_end] = from_queue
        origins.earlier[gold_end:] = True
        return origins


class _Gap(NamedTuple):
    uncovered: float
    graph: RecordGraph
    region: Region
    shown_by: int | None

    def priority(self) -> float:
        """The queue is drawn from the gap with the highest."""
        return self.uncovered * (_GOLD_GAP_DISCOUNT if self.shown_by is None else 1)


def measure_coverage(
    window: Profile,
    earlier: Mapping[int, Profile],
    gold: Profile,
    from_queue: Sequence[bool],
) -> Coverage:
    """Look for gaps, comparing by the fields of `gold`. Production's verdicts play no part.

    `from_queue` says of each gold case whether it was labelled in the queue.
    """
    fields = list(gold.columns)
    with_gold = RecordGraph.of([window, gold], fields, fields)
    origins = _Origins.of(with_gold, len(window), from_queue)
    if _distinct(with_gold, origins.gold_file) < FEWEST_DISTINCT:
        # So small a file shows no gap by itself, so the queue's cases count as part of it.
        from_queue = [False] * len(from_queue)
        origins = _Origins.of(with_gold, len(window), from_queue)

    def other_gaps() -> Iterator[_Gap]:
        """One at a time, as each holds a graph."""
        for single in single_fields(fields):
            yield _gap_in_gold_file(RecordGraph.of([window, gold], fields, single), origins)
        for key, profile in earlier.items():
            for compared in (fields, *single_fields(fields)):
                graph = RecordGraph.of([window, gold, profile], fields, compared)
                yield _gap_in_earlier(graph, _Origins.of(graph, len(window), from_queue), key)

    best = _gap_in_gold_file(with_gold, origins)
    too_few = _too_few(with_gold, origins, best.region)
    uncovered = best.uncovered
    for gap in other_gaps():
        uncovered = max(uncovered, gap.uncovered)
        best = max(best, gap, key=_Gap.priority)

    weights = _case_weights(with_gold, origins.window)
    nowhere = [False] * len(window)
    if too_few and uncovered < _WIDE_GAP:
        return Coverage(None, too_few, nowhere, None, weights)
    if not uncovered:
        return Coverage(0, None, nowhere, None, weights)
    in_gap = best.region.inside[: len(window)].tolist()
    return Coverage(uncovered, too_few, in_gap, best.shown_by, weights)


def _too_few(graph: RecordGraph, origins: _Origins, likeliest_gap: Region) -> TooFew | None:
    """What there is too little of to rule a gap out, in a graph of the window and the gold set."""
    if _without_a_case(graph, origins).mean() <= _STRAY_SHARE:
        return None
    if _distinct(graph, origins.window) < FEWEST_DISTINCT:
        return "records"
    cases = _distinct(graph, ~origins.window)
    is_hint = _GAP_P < likeliest_gap.p_value <= _HINT_P
    hints_at_wide_gap = is_hint and _share_lacking_cases(graph, likeliest_gap, origins) > _WIDE_GAP
    needed = _SMALL_GOLD_SET if hints_at_wide_gap else FEWEST_DISTINCT
    return "cases" if cases < needed else None


def _without_a_case(graph: RecordGraph, origins: _Origins) -> Mask:
    """For each record of the window, whether it repeats no gold case."""
    cases_by_node = graph.count_by_node(~origins.window)
    return np.asarray(cases_by_node[graph.node_of[origins.window]] == 0)


def _distinct(graph: RecordGraph, records: Mask) -> int:
    """How many these records are, with repeats counting once."""
    return int(np.count_nonzero(graph.count_by_node(records)))


def _gap_in_gold_file(graph: RecordGraph, origins: _Origins) -> _Gap:
    """The region of the window that the gold file lacks."""
    distinct = graph.one_per_node(origins.window | origins.gold_file, preferred=origins.gold_file)
    region = find_region(graph, origins.window, origins.gold_file, distinct)
    return _Gap(_uncovered_share(graph, region, origins), graph, region, None)


def _gap_in_earlier(graph: RecordGraph, origins: _Origins, key: int) -> _Gap:
    """The region of the window that the earlier sample with this key lacks."""
    region = find_unseen(graph, origins.window, origins.earlier)
    if region is None:
        distinct = graph.one_per_node(origins.window | origins.earlier)
        region = find_region(graph, origins.window, origins.earlier, distinct)
    return _Gap(_uncovered_share(graph, region, origins), graph, region, key)


def _uncovered_share(graph: RecordGraph, region: Region, origins: _Origins) -> float:
    """The share of the window that the region leaves uncovered, or 0 if it may be chance."""
    return _share_lacking_cases(graph, region, origins) if region.p_value <= _GAP_P else 0


def _share_lacking_cases(graph: RecordGraph, region: Region, origins: _Origins) -> float:
    """The region's share of the window, which falls to 0 as the region gains gold cases."""
    if not region.share:
        return 0
    traffic_inside = region.inside & origins.window

    # Some of any file strays into the region's edge, and of a large file that would be enough to
    # hide a gap. So the file counts as if it had 100 cases, or by its cases in the surer half.
    file_size = origins.gold_file.sum()
    per_hundred = region.inside[origins.gold_file].sum() * 100 / max(file_size, 100)
    surer_half = region.score >= np.median(region.score[traffic_inside])
    by_surer_half = 2 * surer_half[origins.gold_file].sum() - _STRAY_SHARE * file_size
    cases = max(per_hundred, by_surer_half) + region.inside[origins.label_queue].sum()

    distinct_texts = _distinct(graph, traffic_inside)
    cases_needed = min(_CASES_FOR_ALL_TRAFFIC * sqrt(region.share), distinct_texts)
    return region.share * max(1 - float(cases / cases_needed) ** 2, 0)


def _case_weights(graph: RecordGraph, in_window: Mask) -> list[float]:
    """The density of the window around each gold case, over that of the gold set."""
    in_gold = ~in_window
    shares = np.column_stack(
        [graph.count_by_node(side) / side.sum() for side in (in_window, in_gold)]
    )
    # A little of its own share keeps a case that has no neighbours from a density of 0.
    densities = graph.smooth(shares) + 0.02 * shares
    of_window, of_gold = densities[graph.node_of[in_gold]].T
    weights = of_window / of_gold + 1e-3
    weights = np.minimum(weights, _HEAVIEST * weights.mean())
    return [float(weight) for weight in weights / weights.mean()]
