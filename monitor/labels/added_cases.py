"""Cases that were added to the gold files after an area was found. They can close its gap too.

So those that lie in the area count among its own cases, where older ones cannot dilute them.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlmodel import Session, col, select

from monitor.core.cases import Fields
from monitor.core.text import digest
from monitor.labels.draws import Draws
from monitor.labels.gaps import area_draws, gap_of, measure_areas
from monitor.labels.tables import Draw, QueuedItem
from monitor.runs.pooling import track_record
from monitor.store.gold import Member, load_fields, load_members, size_of

_MOST_COMPARED = 2000
"""Of the added cases, and of the older ones."""


class AddedCases(NamedTuple):
    """The added cases, with the texts that show which of them lie in one area."""

    draw: int
    name: str
    """A hash of the cases' ids."""
    cases: dict[str, Fields]
    inside: list[Fields]
    """The area's own records and cases."""
    outside: list[Fields]
    """The cases that did not cover it."""


def cases_to_place(
    session: Session, judge_name: str, members: Sequence[Member]
) -> Iterator[AddedCases]:
    """For each area, the members that are newer than it, unless they have been placed already."""
    in_files = {member.id for member in members if not member.from_queue}
    for draw in area_draws(session, judge_name):
        gap = gap_of(draw)
        if not size_of(session, gap.gold_before):
            continue  # Nothing shows which cases are new.
        older = {member.id for member in load_members(session, gap.gold_before)}
        added = in_files - older - set(draw.items)
        name = digest(sorted(added))
        if added and name != gap.last_placed:
            own_cases = _some_texts(session, [*draw.items, *gap.added_cases])
            yield AddedCases(
                draw=draw.id,
                name=name,
                cases=_some_texts(session, added),
                inside=list((_queued_texts(session, draw) | own_cases).values()),
                outside=list(_some_texts(session, older).values()),
            )


def join_areas(draws: Draws, placed: Sequence[AddedCases]) -> None:
    """Count these cases, which lie in their areas, among the areas' own."""
    by_draw = {each.draw: each for each in placed}
    for draw in draws.of("gap"):
        if found := by_draw.get(draw.id):
            gap = gap_of(draw)
            cases = sorted({*gap.added_cases, *found.cases})
            draw.gap = gap.model_copy(update={"added_cases": cases, "last_placed": found.name})
    if placed and draws.last_run:  # The run on the new cases may have been quicker.
        measure_areas(draws, track_record(draws.session, draws.last_run))


def _some_texts(session: Session, cases: Iterable[str]) -> dict[str, Fields]:
    """The texts of a random few of the cases, since an id is a hash."""
    return load_fields(session, sorted(cases)[:_MOST_COMPARED])


def _queued_texts(session: Session, draw: Draw) -> dict[str, Fields]:
    own = select(QueuedItem.id, QueuedItem.fields).where(QueuedItem.judge == draw.judge)
    drawn = own.where(col(QueuedItem.id).in_(draw.items))
    return {item: dict(fields) for item, fields in session.exec(drawn)}
