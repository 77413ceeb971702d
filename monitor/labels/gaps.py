"""The draws from new areas of traffic. Each stays open until its own labels settle it."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, select

from monitor.core.areas import Area
from monitor.core.track_record import TrackRecord
from monitor.core.version import Version
from monitor.labels.draws import Draws
from monitor.labels.merging import ids_of, shown_to
from monitor.labels.queue import Offer
from monitor.labels.stats.stopping import (
    GIVE_UP_AFTER,
    LONGEST_ROUND,
    Progress,
    area_figures,
    area_progress,
)
from monitor.labels.tables import Draw, Gap
from monitor.store.gold import load_fields
from monitor.store.judges import load_version

_MOST_DRAWN = GIVE_UP_AFTER + 50
"""With some to spare for skips. Once a gap has a few cases, later windows no longer show it."""
_NEARLY_ALL = 0.8
_ENOUGH_DRAWN = 30


def area_draws(session: Session, judge_name: str) -> Sequence[Draw]:
    """The judge's draws from areas, for a reader that does not hold its lock."""
    return session.exec(select(Draw).where(Draw.judge == judge_name, Draw.purpose == "gap")).all()


def gap_of(draw: Draw) -> Gap:
    assert draw.gap
    return draw.gap


def area_of(draws: Draws, draw: Draw) -> Area:
    """The area as statuses see it. Labels for nearly all of its records are all there can be."""
    gap = gap_of(draw)
    given = len(draws.labelled(draw))
    is_census = (
        max(LONGEST_ROUND, _NEARLY_ALL * len(draw.items)) <= given < GIVE_UP_AFTER
        and not draws.open_items(draw)
        and not draws.unmeasured(draw)
    )
    is_wide = gap.share > draws.config.traffic.max_uncovered
    needs_evidence = is_wide and not (is_census or gap.is_used_up)
    return Area(found_at=draw.drawn_at, needs_evidence=needs_evidence, figures=gap.figures)


def gap_progress(draws: Draws, draw: Draw) -> Progress:
    """How far an area's labels have come. One that casts no doubt asks for no more than it has."""
    area, kind, thresholds = area_of(draws, draw), draws.version.judge_kind, draws.config.thresholds
    is_a_doubt = area.needs_evidence or area.doubts(kind, thresholds)
    if not (is_a_doubt or draws.open_items(draw)):
        return Progress(needed=0)
    return area_progress(area, kind, thresholds, len(draws.labelled(draw)), draws.unmeasured(draw))


def is_sound(draws: Draws, draw: Draw) -> bool:
    """Whether nothing about the area keeps the judge from `trusted`."""
    area, kind, thresholds = area_of(draws, draw), draws.version.judge_kind, draws.config.thresholds
    is_unknown = area.needs_evidence and not area.figures.cases
    return not (is_unknown or area.faults(thresholds) or area.doubts(kind, thresholds))


def follow_gap(
    draws: Draws, offers: Sequence[Offer], uncovered: float, closed_at: datetime
) -> bool:
    """Draw from the gap, if any, of the window that closed then. Returns whether it is a new one.

    `offers` are the gap's records, in random order. They join an area that is still unsettled.
    """
    for draw in draws.of("gap"):
        has_cases = draws.labelled(draw) or gap_of(draw).added_cases
        if not (uncovered or has_cases):
            draws.drop(draw)
    unsettled = [draw for draw in draws.of("gap") if gap_progress(draws, draw).needed]
    if unsettled:
        _continue(draws, unsettled[-1], offers, uncovered, closed_at)
        return False
    fresh = draws.distinct(offers)
    if not fresh:
        return False
    draw = draws.begin("gap")
    gold = draws.last_run.gold if draws.last_run else draws.judge.gold  # A run's is kept for good.
    assert gold
    draw.gap = Gap(share=uncovered, gold_before=gold)
    draws.extend(draw, fresh[:_MOST_DRAWN])
    return True


def follow_version(draws: Draws, draw: Draw) -> None:
    """Keep an area for a new version, less its waiting items if they have other columns."""
    if draw.version != draws.version.hash:
        if set(load_version(draws.session, draw.version).columns) != set(draws.version.columns):
            draw.items = [item for item in draw.items if not draws.is_new(item)]
        draw.version = draws.version.hash


def note_stall(draws: Draws, draw: Draw, progress: Progress) -> None:
    """Record whether the area needs labels and has no record left to offer."""
    gap = gap_of(draw)
    is_stalled = progress.to_offer > 0 and not draws.open_items(draw)
    stalled_at = (gap.stalled_at or draws.now) if is_stalled else None
    draw.gap = gap.model_copy(update={"stalled_at": stalled_at})


def cases_of_stalled_areas(session: Session, judge_name: str) -> set[str]:
    """The cases that coverage must leave out, so that their area's gap shows again."""
    stalled = (draw for draw in area_draws(session, judge_name) if gap_of(draw).stalled_at)
    return {item for draw in stalled for item in (*draw.items, *gap_of(draw).added_cases)}


def measure_areas(draws: Draws, record: TrackRecord) -> None:
    """Give each area the figures of its own cases in a run that has just completed."""
    for draw in draws.of("gap"):
        own = record.only(ids_in_area(draws, draw, record.version))
        draw.gap = gap_of(draw).model_copy(update={"figures": area_figures(own)})


def ids_in_area(draws: Draws, draw: Draw, version: Version) -> set[str]:
    """The ids of the area's own cases under a version. They change with the rubric's columns."""
    texts = load_fields(draws.session, _own_cases(draws, draw)).values()
    shown = filter(None, (shown_to(version, fields) for fields in texts))
    return {case for fields in shown for case in ids_of(version, fields)}


def _continue(
    draws: Draws, draw: Draw, offers: Sequence[Offer], uncovered: float, closed_at: datetime
) -> None:
    gap = gap_of(draw)
    fresh = draws.distinct(offers, besides=draw)
    room = _MOST_DRAWN - len(draws.labelled(draw)) - len(draws.open_items(draw))
    draws.extend(draw, fresh[: max(room, 0)])
    # That window was measured without the area's cases, so it would have shown any more of it.
    had_its_chance = gap.stalled_at is not None and gap.stalled_at < closed_at
    only_skipped = uncovered > 0 and len(draws.labelled(draw)) < _NEARLY_ALL * len(draw.items)
    is_used_up = not fresh and (gap.is_used_up or (had_its_chance and not only_skipped))
    draw.gap = gap.model_copy(update={"share": max(gap.share, uncovered), "is_used_up": is_used_up})


def _own_cases(draws: Draws, draw: Draw) -> list[str]:
    """The ids that the area is judged by. Rows that people chose give way to a random sample."""
    has_a_sample = len(draws.labelled(draw)) >= _ENOUGH_DRAWN
    return draw.items if has_a_sample else [*draw.items, *gap_of(draw).added_cases]
