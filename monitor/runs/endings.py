"""End a run with its figures, or with an error. Each function needs the judge's row locked."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlmodel import Session

from monitor.core.gold_edit import GoldDiff
from monitor.core.summary import Change, LostEvidence, Pooled, Summary
from monitor.core.traffic_status import Weighted
from monitor.core.triggers import joined
from monitor.core.version import Version
from monitor.judges.standing import Standing
from monitor.runs.causes import SinceBaselines, update_causes
from monitor.runs.lifecycle import end
from monitor.runs.sitting import continues_sitting
from monitor.store.judges import load_version
from monitor.store.runs import last_complete
from monitor.store.tables import Judge, Run, State

KAPPAS_KEPT = 24
LONGEST_BACK_OFF = timedelta(hours=6)


class RunResults(NamedTuple):
    """What a run has found, once every case has its judgments."""

    summary: Summary
    pooled: Pooled | None
    weighted: Weighted | None
    change: Change | None
    gold_diff: GoldDiff | None
    model_changed: bool | None
    lost: LostEvidence | None
    lost_cases: dict[int, list[str]]


def complete(
    session: Session,
    judge: Judge,
    run: Run,
    results: RunResults,
    since: SinceBaselines,
    now: datetime,
) -> None:
    """End a run with its figures, which become the judge's."""
    previous = last_complete(session, judge)
    reused = run.reuses_replies
    end(session, run, State.COMPLETE, now)
    for column, value in results._asdict().items():
        setattr(run, column, value)
    run.cause = run.error = run.batch = None
    run.checked_at = run.checked_at or now
    if not run.calls:
        run.cost_usd = 0
        run.automatic = False  # The daily limit is on what costs money.
    if previous:
        run.previous_id = previous.id
        worse = run.change is not None and run.change.outcome == "worse"
        # Old replies agree with themselves, which must not end the alert about them.
        same_replies = (previous.version, previous.checked_at) == (run.version, run.checked_at)
        comparable = not same_replies and previous.read_with == run.read_with
        run.regressed = worse if comparable else previous.regressed
        if comparable:
            update_causes(judge, run, previous, load_version(session, run.version), since)
        if continues_sitting(run, previous):
            _continue_sitting(judge, run, previous)
    _make_latest(session, judge, run, reused=reused)


def _continue_sitting(judge: Judge, run: Run, last: Run) -> None:
    """Have a run take the place of its sitting's last one in the history."""
    last.continued_by = run.id
    run.previous_id = last.previous_id
    run.triggers = joined(last.triggers, run.triggers)
    run.calls += last.calls
    if run.cost_usd is not None:
        run.cost_usd = None if last.cost_usd is None else run.cost_usd + last.cost_usd
    judge.kappas = judge.kappas[:-1]


def note_status(judge: Judge, run: Run, version: Version) -> None:
    """Keep the status and thresholds of a run that has just completed, as they stand now."""
    standing = Standing(judge, version, run, version, queued=None, running=None, failed=None)
    trust = standing.trust_of(run, version)
    run.status_then = trust.status if trust else None
    run.thresholds_then = judge.config.thresholds if judge.config else None


def _make_latest(session: Session, judge: Judge, run: Run, *, reused: bool) -> None:
    """Point the judge at a run that has just completed, and clear what that run has answered."""
    assert run.summary
    assert run.started_at
    judge.last_run_id = run.id
    kappa = run.summary.kappa.value if run.summary.kappa else None
    judge.kappas = [*judge.kappas, kappa][-KAPPAS_KEPT:]
    if run.model_changed:
        judge.model_changed_at = run.finished_at
    if not reused and judge.model_doubted_at and judge.model_doubted_at <= run.started_at:
        judge.model_doubted_at = None
    failed = session.get(Run, judge.failed_run_id) if judge.failed_run_id else None
    if failed and (not reused or failed.kinds <= run.kinds or failed.version != run.version):
        judge.failed_run_id = None


def fail(
    session: Session,
    judge: Judge,
    run: Run,
    now: datetime,
    *,
    cause: str,
    error: str,
    first_wait: timedelta | None,
) -> None:
    """End a run with no figures, keeping its judgments for a retry.

    The wait for the retry doubles with each failure. Without `first_wait` there is no retry.
    """
    end(session, run, State.FAILED, now)
    run.cause = cause
    run.error = error
    if first_wait:
        doublings = min(run.failures, 16)
        run.due_at = now + min(first_wait * 2**doublings, LONGEST_BACK_OFF)
    run.failures += 1
    judge.failed_run_id = run.id
