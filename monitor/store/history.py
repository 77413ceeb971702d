"""The past, in the pieces that the pages show."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from monitor.core.cases import Fields
from monitor.core.summary import Figures
from monitor.core.triggers import Trigger
from monitor.core.version import Version
from monitor.labels.queries import QueueItem
from monitor.store.columns import Document
from monitor.store.database import Database
from monitor.store.gold import load_fields
from monitor.store.judges import load_version
from monitor.store.judgments import FILTERS, Only
from monitor.store.tables import Judgment, Run, State
from monitor.traffic.tables import QueuedItem

_CASES_PER_BATCH = 500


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


class JudgedCase(NamedTuple):
    fields: Fields
    judgments: list[Judgment]
    """One for each order that has a reply."""


_PAST_RUN: tuple[Any, ...] = (
    *(Run.id, Run.state, func.coalesce(Run.finished_at, Run.started_at, Run.queued_at)),
    *(Run.triggers, Run.cases, sa.type_coerce(col(Run.summary), Document(Figures))),
    *(Run.error, Run.regressed, Run.model_changed),
)


def past_runs(session: Session, judge: str, before: int, limit: int) -> tuple[list[PastRun], bool]:
    """The newest runs with an id under `before` (0 for any), and whether there are older ones."""
    query = sa.select(*_PAST_RUN).where(col(Run.judge) == judge).order_by(col(Run.id).desc())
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


def full_check_behind(session: Session, run: Run) -> int:
    """The id of the run that last asked every case: this one, unless it reused replies."""
    query = select(Run.id).where(
        Run.judge == run.judge, Run.state == State.COMPLETE, Run.checked_at == run.checked_at
    )
    return session.exec(query.order_by(col(Run.id)).limit(1)).one()


def once_queued(session: Session, judge: str, item: str) -> QueueItem | None:
    """An item that was offered for labelling, though the queue may have been drawn up again."""
    found = session.get(QueuedItem, (judge, item)) if item.isalnum() else None
    return QueueItem(found.id, found.fields) if found else None


def count_cases(session: Session, run_id: int, only: Only, *, paired: bool) -> int:
    """The cases that have a judgment which passes the filter."""
    count = func.count(col(Judgment.position).distinct()) if paired else func.count()
    return session.exec(select(count).where(Judgment.run_id == run_id, FILTERS[only])).one()


def list_cases(
    session: Session, run_id: int, only: Only, offset: int, limit: int, *, paired: bool
) -> list[JudgedCase]:
    """Those cases, each once, by their worst judgment: false passes first."""
    query = select(Judgment.position).where(Judgment.run_id == run_id, FILTERS[only])
    if paired:
        query = query.group_by(col(Judgment.position)).order_by(func.min(Judgment.outcome))
    else:
        query = query.order_by(col(Judgment.outcome))
    page = query.order_by(col(Judgment.position)).offset(offset).limit(limit)
    return _cases_at(session, run_id, session.exec(page).all())


def stream_judgments(db: Database, run_id: int, only: Only) -> Iterator[list[tuple[Any, Fields]]]:
    """Judgments in reading order, as rows beside their case's text, a batch at a time.

    No transaction stays open between batches, however slowly they are consumed.
    """
    order = (col(Judgment.outcome), col(Judgment.position), col(Judgment.swapped))
    first = sa.select(Judgment).where(col(Judgment.run_id) == run_id, FILTERS[only])
    query = first = first.order_by(*order).limit(_CASES_PER_BATCH)
    while True:
        with db.read() as session:
            rows = session.connection().execute(query).all()
            fields = load_fields(session, {row.case_id for row in rows})
        if not rows:
            return
        yield [(row, fields[row.case_id]) for row in rows]
        last = rows[-1]
        query = first.where(sa.tuple_(*order) > (last.outcome, last.position, last.swapped))


def _cases_at(session: Session, run_id: int, positions: Sequence[int]) -> list[JudgedCase]:
    found: dict[int, list[Judgment]] = {position: [] for position in positions}
    query = select(Judgment).where(Judgment.run_id == run_id, col(Judgment.position).in_(positions))
    for judgment in sorted(session.exec(query), key=lambda judgment: judgment.swapped):
        found[judgment.position].append(judgment)
    fields = load_fields(session, (each[0].case_id for each in found.values() if each))
    return [JudgedCase(fields[each[0].case_id], each) for each in found.values() if each]
