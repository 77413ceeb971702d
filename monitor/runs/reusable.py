"""Which earlier runs of its version a run may take replies from."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlmodel import Session, col, select

from monitor.runs.rules import Reuse, rule_of
from monitor.store.runs import last_complete
from monitor.store.tables import Judge, Run, State

REPLIES_LAST = timedelta(days=1)


class ReusableRuns(NamedTuple):
    complete: Run | None = None
    unfinished: Run | None = None
    """One that came after it, and was superseded, cancelled or failed with some replies saved."""


def reusable_runs(session: Session, judge: Judge, run: Run, now: datetime) -> ReusableRuns:
    """The newest runs of the same version whose replies still stand for the model in service."""
    reuse = rule_of(run).reuse
    if reuse == Reuse.NOTHING or judge.model_doubted_at:
        return ReusableRuns()
    recent = _runs_since_model_change(session, run, now)
    same_version = [each for each in recent if each.version == run.version and each.judged]
    unfinished = _cut_short(same_version[0], now) if same_version else None
    if reuse == Reuse.FAILED_RUN:  # A failed run itself is taken over as this one starts.
        was_cancelled = unfinished and unfinished.state == State.CANCELLED
        return ReusableRuns(unfinished=unfinished if was_cancelled else None)
    complete = next((each for each in same_version if each.state == State.COMPLETE), None)
    last = last_complete(session, judge)
    if reuse == Reuse.LAST_RUN and last and last.version == run.version:
        complete = last
    elif complete and not is_fresh(complete.checked_at, now):
        complete = None
    return ReusableRuns(complete, unfinished)


def _cut_short(run: Run, now: datetime) -> Run | None:
    """The ended run, if it did not complete and its replies still count."""
    return run if run.state != State.COMPLETE and is_fresh(run.started_at, now) else None


def same_model_since(judge: Judge, now: datetime) -> datetime:
    """The time from which replies are fresh, and as far as is known from the model in service."""
    if judge.model_doubted_at:
        return now
    return max(now - REPLIES_LAST, judge.model_changed_at or now - REPLIES_LAST)


def is_fresh(asked_at: datetime | None, now: datetime) -> bool:
    """Whether replies from this time may still stand in for new ones."""
    return asked_at is not None and now - asked_at < REPLIES_LAST


def _runs_since_model_change(session: Session, run: Run, now: datetime) -> list[Run]:
    """The judge's runs that ended in the last day, newest first, back to a change of model."""
    ended = select(Run).where(
        Run.judge == run.judge, Run.id < run.id, col(Run.finished_at) > now - REPLIES_LAST
    )
    runs = []
    for each in session.exec(ended.order_by(col(Run.id).desc())):
        runs.append(each)
        if each.model_changed or rule_of(each).doubts_model:
            break
    return runs
