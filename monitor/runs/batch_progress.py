"""What the database knows about a run that goes through batches. Every function blocks."""

from datetime import datetime, timedelta

from pydantic import BaseModel
from sqlmodel import Session, select

from monitor.runs import gathering, lifecycle
from monitor.runs.attempt import Attempt
from monitor.runs.rules import Urgency, rule_of
from monitor.store.database import Database
from monitor.store.runs import pending_run
from monitor.store.tables import PENDING, Judge, Run, State

ROUNDS = 2
"""How many times a run sends batches. Each can take a day, so the rest is then asked directly."""
_LONGEST_RUN = timedelta(days=ROUNDS + 1)
_SECONDS_BETWEEN_LOOKS = (60, 600)


class Submission(BaseModel):
    """One batch that was sent, or that was about to be."""

    at: datetime
    size: int
    id: str | None = None
    not_ours: list[str] = []
    """Without an id: the lookalikes that have turned out to be someone else's."""


class BatchProgress(BaseModel):
    """What `Run.batch` holds."""

    run: int
    token: str = ""
    """Opens the id of each request of the round under way."""
    rounds: int = 0
    """How many have ended."""
    failures: int = 0
    waiting: list[Submission] = []


def save_progress(attempt: Attempt, progress: BatchProgress | None) -> None:
    with attempt.holding() as (_, _, run):
        gathering.note_batch(run, progress.model_dump(mode="json") if progress else None)


def wait_for_batches(attempt: Attempt, progress: BatchProgress, poll_every: float) -> None:
    """Set the run down until the next look. The longer it has waited, the rarer the looks."""
    with attempt.holding() as (session, judge, run):
        now = attempt.db.now()
        shortest, longest = _SECONDS_BETWEEN_LOOKS
        seconds = max(_age(run, now).total_seconds() / 10, min(poll_every, shortest))
        next_look = now + timedelta(seconds=min(seconds, longest))
        overtaken = _is_overtaken(session, judge, run, now)
        gathering.note_batch(run, progress.model_dump(mode="json"))
        lifecycle.set_down(session, run, now if overtaken else next_look)


def must_give_way(attempt: Attempt) -> bool:
    """Whether something more urgent is queued, or the replies would no longer count."""
    with attempt.holding() as (session, judge, run):
        return _is_overtaken(session, judge, run, attempt.db.now())


def give_way(attempt: Attempt) -> None:
    with attempt.holding() as (session, judge, run):
        lifecycle.supersede(session, judge, run, attempt.db.now())


def known_batches(db: Database) -> set[str]:
    """The ids of the batches that any pending run is waiting for."""
    with db.read() as session:
        stored = session.exec(select(Run.batch).where(PENDING)).all()
    progresses = [BatchProgress.model_validate(each) for each in stored if each]
    return {each.id for progress in progresses for each in progress.waiting if each.id}


def _is_overtaken(session: Session, judge: Judge, run: Run, now: datetime) -> bool:
    queued = pending_run(session, judge.name, State.QUEUED)
    urgent = queued is not None and rule_of(queued).urgency > Urgency.ROUTINE
    stale = run.judged > 0 and _age(run, now) > _LONGEST_RUN
    return urgent or stale or judge.version != run.version


def _age(run: Run, now: datetime) -> timedelta:
    return now - (run.started_at or now)
