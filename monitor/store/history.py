"""Past runs and their cases, a page at a time."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from monitor.core.cases import Fields
from monitor.core.kinds.base import JudgeKind
from monitor.core.summary import Figures
from monitor.core.triggers import Trigger
from monitor.core.version import Version
from monitor.store.columns import Document
from monitor.store.database import Database
from monitor.store.gold import load_fields
from monitor.store.judges import load_version
from monitor.store.judgments import (
    READING_ORDER,
    JudgmentView,
    Only,
    in_run,
    select_in_reading_order,
    with_replies,
)
from monitor.store.tables import IN_HISTORY, Judgment, Run, State

_JUDGMENTS_AT_ONCE = 500
_CASE = (col(Judgment.position), col(Judgment.run_id))
"""Tells a run's cases apart, as `case_id` does, but is in the indexes."""


class PastRun(NamedTuple):
    """A run without its slices, which are most of the cost of loading one."""

    id: int
    state: str
    at: datetime
    triggers: list[Trigger]
    cases: int
    figures: Figures | None
    error: str | None
    regressed: bool
    model_changed: bool | None
    superseded_because: str | None
    successor_id: int | None


class JudgedCase(NamedTuple):
    fields: Fields
    judgments: list[JudgmentView]
    """One for each order that has a reply."""

    @property
    def id(self) -> str:
        return self.judgments[0].case_id

    def label(self, kind: JudgeKind) -> str:
        """Its label for the answers in the order of `fields`, which is the gold file's."""
        return self.judgments[0].in_file_order(kind).label


_PAST_RUN: tuple[Any, ...] = (
    Run.id,
    Run.state,
    func.coalesce(Run.finished_at, Run.started_at, Run.queued_at),
    Run.triggers,
    Run.cases,
    sa.type_coerce(col(Run.summary), Document(Figures)),
    Run.error,
    Run.regressed,
    Run.model_changed,
    Run.superseded_because,
    Run.successor_id,
)


def past_runs(session: Session, judge: str, before: int, limit: int) -> tuple[list[PastRun], bool]:
    """The newest runs with an id under `before` (0 for any), and whether there are older ones."""
    query = (
        sa.select(*_PAST_RUN)
        .where(col(Run.judge) == judge, IN_HISTORY)
        .order_by(col(Run.id).desc())
    )
    if before:
        query = query.where(col(Run.id) < before)
    runs = [PastRun(*row) for row in session.connection().execute(query.limit(limit + 1))]
    return runs[:limit], len(runs) > limit


def version_before(session: Session, judge: str, version: str) -> Version | None:
    """The last other version that a run measured."""
    query = select(Run.version).where(
        Run.judge == judge, Run.state == State.COMPLETE, Run.version != version
    )
    found = session.exec(query.order_by(col(Run.id).desc()).limit(1)).first()
    return load_version(session, found) if found else None


def count_cases(session: Session, run_id: int, only: Only, *, paired: bool) -> int:
    """How many cases have a judgment that passes the filter."""
    cases = sa.select(*_CASE).where(in_run(run_id, only))
    if paired:
        cases = cases.distinct()
    return session.exec(select(func.count()).select_from(cases.subquery())).one()


def list_cases(
    session: Session, run_id: int, only: Only, offset: int, limit: int, *, paired: bool
) -> list[JudgedCase]:
    """One page of those cases, ordered by their worst judgment: false passes first."""
    query = sa.select(*_CASE).where(in_run(run_id, only))
    if paired:
        query = query.group_by(*_CASE).order_by(func.min(Judgment.outcome))
    else:
        query = query.order_by(col(Judgment.outcome))
    page = session.connection().execute(query.order_by(*_CASE).offset(offset).limit(limit))
    return _judged_cases(session, run_id, [(position, made_by) for position, made_by in page])


def stream_judgments(
    db: Database, run_id: int, only: Only
) -> Iterator[list[tuple[JudgmentView, Fields]]]:
    """Judgments in reading order, each beside its case's text, a few hundred at a time.

    No transaction stays open in between, however slowly they are consumed.
    """
    place = sa.tuple_(*(getattr(Judgment, name) for name in READING_ORDER))
    first_page = select_in_reading_order(run_id, only).limit(_JUDGMENTS_AT_ONCE)
    page = first_page
    while True:
        with db.read() as session:
            judgments = with_replies(session, run_id, page)
            fields = load_fields(session, {judgment.case_id for judgment in judgments})
        if not judgments:
            return
        yield [(judgment, fields[judgment.case_id]) for judgment in judgments]
        last_place = tuple(getattr(judgments[-1], name) for name in READING_ORDER)
        page = first_page.where(place > last_place)


def _judged_cases(session: Session, run_id: int, keys: list[tuple[int, int]]) -> list[JudgedCase]:
    """The cases with these values of `_CASE`, in the same order."""
    query = sa.select(Judgment).where(
        col(Judgment.position).in_({position for position, _ in keys}),
        col(Judgment.run_id).in_({made_by for _, made_by in keys}),
    )
    by_case: dict[tuple[int, int], list[JudgmentView]] = defaultdict(list)
    for judgment in sorted(with_replies(session, run_id, query), key=lambda each: each.swapped):
        by_case[judgment.position, judgment.run_id].append(judgment)
    cases = [by_case[key] for key in keys if key in by_case]
    fields = load_fields(session, (judgments[0].case_id for judgments in cases))
    return [JudgedCase(fields[judgments[0].case_id], judgments) for judgments in cases]
