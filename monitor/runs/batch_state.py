"""What the database knows about a run that goes through batches. Every function blocks."""

from datetime import datetime, timedelta

from pydantic import BaseModel
from sqlmodel import col, select

from monitor.core.triggers import ROUTINE
from monitor.runs.job import Job
from monitor.runs.lifecycle import holding, open_run, supersede
from monitor.store.database import Database
from monitor.store.tables import Run, State

ROUNDS = 2
"""A batch can take a day, so what two have left unanswered is asked directly."""
_LONGEST_RUN = timedelta(days=ROUNDS + 1)


class Submission(BaseModel):
    at: datetime
    size: int
    id: str | None = None
    not_ours: list[str] = []
    """Without an id: the lookalikes that have turned out to be someone else's."""


class Progress(BaseModel):
    """What `Run.batch` holds."""

    run: int
    token: str = ""
    """Opens the id of each request of the round under way."""
    rounds: int = 0
    """How many have ended."""
    failures: int = 0
    waiting: list[Submission] = []


def save_progress(job: Job, progress: Progress | None) -> None:
    with holding(job.db, job.run) as (_, _, run):
        run.batch = progress.model_dump(mode="json") if progress else None
    job.run.batch = run.batch


def hand_back(job: Job, progress: Progress, poll_every: float) -> None:
    """Give up the claim. The longer a run has waited, the less often it is looked at."""
    with holding(job.db, job.run) as (_, _, run):
        now = job.db.now()
        waited = (now - (run.started_at or now)).total_seconds()
        seconds = min(max(min(poll_every, 60), waited / 10), 600)
        run.batch, run.worker, run.claim = progress.model_dump(mode="json"), None, None
        if run.due_at == job.run.due_at:  # Otherwise an urgent trigger has just made it due.
            run.due_at = now + timedelta(seconds=seconds)


def is_overtaken(job: Job) -> bool:
    """Whether something more urgent is queued, or the replies would no longer count."""
    with holding(job.db, job.run) as (session, judge, run):
        queued, now = open_run(session, judge.name, State.QUEUED), job.db.now()
        stale = run.judged and now - (run.started_at or now) > _LONGEST_RUN
        urgent = queued and not queued.kinds <= ROUTINE
        return bool(urgent or stale or judge.version != run.version)


def give_way(job: Job) -> None:
    with holding(job.db, job.run) as (session, judge, run):
        run.batch = None
        supersede(session, judge, run, job.db.now())


def known_batches(db: Database) -> set[str]:
    """The ids that any open run is waiting for."""
    with db.read() as session:
        held = session.exec(select(Run.batch).where(col(Run.due_at).is_not(None))).all()
    return {each.id for batch in held if batch for each in Progress(**batch).waiting if each.id}
