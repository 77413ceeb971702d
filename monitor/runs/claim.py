"""Decide which of a judge's runs goes next, and take it."""

from collections.abc import Container, Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from sqlmodel import Session

from monitor.replica.context import Context
from monitor.runs import gathering, lifecycle
from monitor.runs.budget import deferral
from monitor.runs.lifecycle import Claim, lease_name
from monitor.runs.reusable import is_fresh
from monitor.runs.rules import Reuse, rule_of
from monitor.store.criteria import pending_siblings
from monitor.store.database import CLOCK_SLACK
from monitor.store.judges import lock_judge
from monitor.store.runs import pending_run
from monitor.store.tables import Judge, Run, State

_RECHECK_SECONDS = 60


class PendingRuns(NamedTuple):
    """A judge's runs that still need a worker."""

    running: Run | None
    queued: Run | None
    failed: Run | None


class Decision(NamedTuple):
    action: Literal["start", "resume", "supersede"]
    run: Run


def decide(
    judge: Judge, pending: PendingRuns, busy: Container[str], now: datetime
) -> Decision | None:
    """What to do for this judge now. `busy` has the lease names of the runs being worked on."""
    running, queued, failed = pending
    ready = queued if queued and _is_due(queued, now) else None
    if running and lease_name(running.id) in busy:
        replaced = running.version != judge.version and not running.batch
        successor_ready = ready and not ready.deferred
        return Decision("supersede", running) if replaced and successor_ready else None
    if running is None and ready:
        return Decision("start", ready)
    unfinished = running or failed
    if unfinished is None or not _is_due(unfinished, now):
        return None
    # A batch run is always resumed: only its worker can cancel the batch before giving way.
    usable = unfinished.batch or _can_resume(judge, unfinished, now)
    return Decision("resume" if usable else "supersede", unfinished)


def waits_for_a_sibling(decision: Decision, siblings: Iterable[Run], busy: Container[str]) -> bool:
    """Whether another criterion's run is buying replies that this one will be able to borrow."""
    action, run = decision
    if action == "supersede":
        return False
    can_wait_for_a_batch = rule_of(run).may_batch and not run.requests_in_batches
    return any(
        lease_name(sibling.id) in busy or (can_wait_for_a_batch and sibling.requests_in_batches)
        for sibling in siblings
    )


def claim_next(ctx: Context, name: str, own: set[str]) -> Claim | None:
    """Take the judge's next run for this replica, or return None if there is none to work on.

    `own` has the lease names of the runs that this replica is working on already.
    """
    with ctx.db.write() as session:
        judge = lock_judge(session, name)
        now = ctx.db.now()
        busy = own | ctx.leases.held_by_others(session)
        decision = decide(judge, _pending_runs(session, name), busy, now)
        if decision and decision.action == "supersede":
            lifecycle.supersede(session, judge, decision.run, now)
            decision = decide(judge, _pending_runs(session, name), busy, now)
        if decision is None:
            return None
        if waits_for_a_sibling(decision, pending_siblings(session, judge), busy):
            return None

        action, run = decision
        if action == "start":
            lifecycle.pin(session, judge, run)
            if reason := deferral(session, judge, run, now):
                lifecycle.defer(run, reason, now, min(ctx.settings.poll_every, _RECHECK_SECONDS))
                return None
        lease = ctx.leases.take(session, lease_name(run.id))
        if lease is None:  # Its holder has just woken up.
            return None
        if action == "start":
            _start(session, judge, run, now)
        else:
            lifecycle.resume(run, now)
        return Claim(run, lease)


def _start(session: Session, judge: Judge, run: Run, now: datetime) -> None:
    lifecycle.start(run, now)
    failed = pending_run(session, judge.name, State.FAILED)
    if failed is None:
        return
    keep_replies = (
        rule_of(run).reuse >= Reuse.FAILED_RUN
        and failed.judged > 0
        and failed.gold == run.gold
        and not failed.reuses_replies
        and _can_resume(judge, failed, now)
    )
    gathering.take_over(session, run, failed, keep_replies=keep_replies)


def _pending_runs(session: Session, name: str) -> PendingRuns:
    return PendingRuns(
        running=pending_run(session, name, State.RUNNING),
        queued=pending_run(session, name, State.QUEUED),
        failed=pending_run(session, name, State.FAILED),
    )


def _is_due(run: Run, now: datetime) -> bool:
    """Whether the run's wait is over, or void because the clock has jumped back."""
    if run.due_at is None:
        return False
    return run.due_at <= now or run.queued_at > now + CLOCK_SLACK


def _can_resume(judge: Judge, run: Run, now: datetime) -> bool:
    """Whether the run is still of the version in force, and its replies still count."""
    stale = run.judged and not is_fresh(run.started_at, now)
    return run.version == judge.version and not stale
