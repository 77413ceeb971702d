"""The run queue. A judge has at most one queued and one running run; indexes enforce that."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from monitor.core.errors import InputError
from monitor.core.triggers import EDITS, ROUTINE, Trigger, joined
from monitor.store.database import Database
from monitor.store.gold import size_of
from monitor.store.judges import lock_judge
from monitor.store.tables import Judge, Run, State
from monitor.telemetry import counters

_MOST_WAITS = 10
"""Edits that never pause hold a run back for only so many times their wait."""


class ClaimLostError(Exception):
    """The run was superseded, or another worker has taken it over."""


def enqueue(
    session: Session, judge: Judge, trigger: Trigger, now: datetime, wait: float = 0
) -> Run:
    """Queue a run that starts after `wait` seconds, or join the one that is queued.

    The judge must be locked. Write the marker that the trigger consumes in the same transaction.
    """
    if judge.version is None or judge.gold is None:
        raise InputError(f'Judge "{judge.name}" cannot run yet: {judge.problem}')
    due = now + timedelta(seconds=wait)
    run = open_run(session, judge.name, State.QUEUED)
    if run is None:
        run = Run(
            judge=judge.name, triggers=[], version=judge.version, gold=judge.gold, queued_at=now
        )
        session.add(run)
    elif trigger.kind != "manual" and run.due_at and not run.deferred:
        latest = run.queued_at + timedelta(seconds=wait * _MOST_WAITS)
        due = run.due_at if "manual" in run.kinds else max(min(due, latest), run.due_at)
    run.triggers, run.due_at = joined(run.triggers, [trigger]), due
    pin(session, run, judge)
    if trigger.kind == "model_change":
        judge.model_doubted_at = now
    if trigger.kind not in ROUTINE and (running := open_run(session, judge.name, State.RUNNING)):
        running.due_at = now  # If it is waiting for a batch, it must notice and give way.
    session.flush()
    return run


def pin(session: Session, run: Run, judge: Judge) -> None:
    """Point the run at the version and gold set that are in force."""
    assert judge.version
    assert judge.gold
    run.version, run.gold = judge.version, judge.gold
    run.cases = size_of(session, judge.gold) or 0


def withdraw_if_undone(session: Session, judge: Judge, now: datetime) -> None:
    """Drop a run queued by edits that have been taken back, such as a half-written file."""
    queued = open_run(session, judge.name, State.QUEUED)
    measured = open_run(session, judge.name, State.RUNNING) or last_complete(session, judge)
    if not (queued and measured and queued.kinds <= EDITS) or judge.failed_run_id:
        return
    if (measured.version, measured.gold) == (judge.version, judge.gold):
        end(queued, State.SUPERSEDED, now)


def supersede(session: Session, judge: Judge, run: Run, now: datetime) -> None:
    """End a started run that can no longer answer its triggers, and pass them to the next."""
    end(run, State.SUPERSEDED, now)
    session.flush()
    # A person's request lifts the limits for one edit, or endless edits would buy endless runs.
    spent = {"by_person": False} if run.kinds & EDITS else {}
    for trigger in run.triggers:
        enqueue(session, judge, trigger.model_copy(update=spent), now)


def end(run: Run, state: State, now: datetime) -> None:
    run.state, run.finished_at = state, now
    run.due_at = run.worker = run.claim = run.deferred = None
    for kind in run.kinds:
        counters.RUNS.labels(kind, state).inc()


@contextmanager
def holding(db: Database, claimed: Run) -> Iterator[tuple[Session, Judge, Run]]:
    """A transaction on a run and its judge, for the worker that still holds the claim."""
    with db.write() as session:
        judge = lock_judge(session, claimed.judge)
        run = session.get_one(Run, claimed.id, with_for_update=True)
        if run.claim is None or run.claim != claimed.claim:
            raise ClaimLostError
        yield session, judge, run


def open_run(session: Session, judge: str, state: State) -> Run | None:
    pending = col(Run.due_at).is_not(None)
    return session.exec(select(Run).where(Run.judge == judge, Run.state == state, pending)).first()


def last_complete(session: Session, judge: Judge) -> Run | None:
    return session.get(Run, judge.last_run_id) if judge.last_run_id else None


def is_settled(session: Session, judge: Judge) -> bool:
    """Whether the judge's newest run is complete."""
    newest = session.exec(select(func.max(Run.id)).where(Run.judge == judge.name)).one()
    return newest is not None and newest == judge.last_run_id
