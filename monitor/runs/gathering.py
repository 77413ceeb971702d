"""Note what a running run has gathered so far. Each function needs the judge's row locked."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam
from sqlmodel import Session, col, update

from monitor.core.reader_revision import READER_REVISION
from monitor.core.triggers import joined
from monitor.runs import judging
from monitor.store.criteria import has_replies_of_others
from monitor.store.tables import Run

_COUNT_REPLIES = update(Run).where(
    col(Run.id) == bindparam("run"), col(Run.calls) == bindparam("calls_before")
)


class RunCounts(NamedTuple):
    """The columns of a run that grow as its replies are saved."""

    judged: int
    calls: int
    cost_usd: float | None
    served_model: str | None


def take_over(session: Session, run: Run, failed: Run, *, keep_replies: bool) -> None:
    """Have a run that has just started answer a failed one's triggers, in place of its retry."""
    if keep_replies:
        judging.move_judgments(session, failed.id, run.id)
        run.judged = failed.judged
        run.started_at = failed.started_at
        run.served_model = failed.served_model
        run.read_with = failed.read_with
        failed.judged = 0
    run.triggers = joined(failed.triggers, run.triggers)
    run.batch = failed.batch
    failed.batch = None
    failed.due_at = None
    failed.successor_id = run.id


def reuse_replies(run: Run, complete: Run, judgments: int) -> None:
    """Note that the run starts with this many judgments from a complete run."""
    run.base_run_id = complete.base_id
    run.judged = judgments
    run.served_model = complete.served_model
    run.checked_at = complete.checked_at


def adopt_replies(run: Run, unfinished: Run, judgments: int) -> None:
    """Note that the run goes on from where an unfinished one stopped, with this many judgments."""
    run.judged += judgments
    run.served_model = run.served_model or unfinished.served_model
    run.started_at = unfinished.started_at
    run.read_with = unfinished.read_with


def count_recorded(run: Run, judgments: int, recorded_at: datetime) -> None:
    """Note that the run has this many more judgments from verdicts that date from then."""
    run.judged += judgments
    run.checked_at = recorded_at


def borrow_replies(run: Run, lender: Run, judgments: int, *, fresh: bool) -> None:
    """Note that a criterion's run has made this many judgments of another run's replies."""
    assert run.started_at
    assert lender.started_at
    run.judged += judgments
    run.served_model = run.served_model or lender.served_model
    if fresh:
        # This also gives it the lender's order of asking, in which a change of model shows.
        run.started_at = min(run.started_at, lender.started_at)
    else:
        run.checked_at = min(run.checked_at or lender.started_at, lender.started_at)


def count_replies(session: Session, run: Run, counts: RunCounts) -> bool:
    """Store the run's new counts, given the worker's copy with the old ones.

    False if they are stored already, as when a commit went through but its answer was lost.
    """
    before = {"run": run.id, "calls_before": run.calls}
    return session.connection().execute(_COUNT_REPLIES, counts._asdict() | before).rowcount > 0


def restart(session: Session, run: Run, now: datetime) -> None:
    """Throw the run's judgments away, because its replies came from two models."""
    if run.round_at and has_replies_of_others(session, run):
        run.round_at = now  # Or it would borrow them again.
    judging.delete_judgments(session, run.id)
    run.restarted = True
    run.judged = 0
    note_reading(run)
    run.base_run_id = run.served_model = run.checked_at = None


def note_reading(run: Run) -> None:
    """Note that this release reads all the run's replies as they are stored."""
    run.read_with = READER_REVISION


def note_batch(run: Run, progress: dict[str, Any] | None) -> None:
    """Store what the run has sent to the provider's batch API."""
    run.batch = progress
