"""Decide which of a judge's runs goes next, and take it."""

import secrets
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from sqlmodel import Session, col, update

from monitor.core.triggers import joined
from monitor.replica.context import Context
from monitor.runs.budget import deferral, is_automatic
from monitor.runs.lifecycle import open_run, pin, supersede
from monitor.store.database import CLOCK_SLACK
from monitor.store.judges import lock_judge
from monitor.store.tables import Judge, Judgment, Run, State

REPLIES_LAST = timedelta(days=1)
_RECHECK_SECONDS = 60


class Pending(NamedTuple):
    running: Run | None
    queued: Run | None
    failed: Run | None


class Step(NamedTuple):
    action: Literal["start", "resume", "supersede"]
    run: Run


def next_step(
    judge: Judge, pending: Pending, is_held: Callable[[Run], bool], now: datetime
) -> Step | None:
    """What to do for this judge now. `is_held` says whether a run has a live worker."""
    running, queued, failed = pending
    ready = queued if queued and _is_due(queued, now) else None
    if running and is_held(running):
        replaced = running.version != judge.version and not running.batch
        return Step("supersede", running) if replaced and ready and not ready.deferred else None
    if running is None and ready:
        return Step("start", ready)
    unfinished = running or failed
    if unfinished is None or not _is_due(unfinished, now):
        return None
    # A batch run is always resumed: only its worker can cancel the batch before giving way.
    usable = unfinished.batch or _can_resume(judge, unfinished, now)
    return Step("resume" if usable else "supersede", unfinished)


def claim(ctx: Context, name: str, is_held: Callable[[Run], bool]) -> Run | None:
    """The judge's next run, now held by this process; or None if there is none to work on."""
    with ctx.db.write() as session:
        judge, now = lock_judge(session, name), ctx.db.now()

        def decide() -> Step | None:
            states = (State.RUNNING, State.QUEUED, State.FAILED)
            pending = Pending(*(open_run(session, name, state) for state in states))
            return next_step(judge, pending, is_held, now)

        if (step := decide()) and step.action == "supersede":
            supersede(session, judge, step.run, now)
            step = decide()
        if step is None:
            return None
        run = step.run
        run.queued_at = min(run.queued_at, now)
        if step.action == "start":
            pin(session, run, judge)
            run.deferred = deferral(session, judge, run, now)
            if run.deferred:
                run.due_at = now + timedelta(seconds=min(ctx.settings.poll_every, _RECHECK_SECONDS))
                return None
            run.automatic, run.started_at = is_automatic(run), now
            if failed := open_run(session, name, State.FAILED):
                _take_over(session, judge, failed, run, now)
        elif not run.judged and not run.batch:
            run.started_at = now
        run.state, run.due_at, run.finished_at = State.RUNNING, now, None
        run.worker, run.claim = ctx.replica, secrets.token_hex(8)
        return run


def _is_due(run: Run, now: datetime) -> bool:
    """A run queued in the future means that the clock has jumped back, so its wait is void."""
    return run.due_at is not None and (run.due_at <= now or run.queued_at > now + CLOCK_SLACK)


def _can_resume(judge: Judge, run: Run, now: datetime) -> bool:
    stale = run.judged and run.started_at and now - run.started_at >= REPLIES_LAST
    return run.version == judge.version and not stale


def _take_over(session: Session, judge: Judge, failed: Run, run: Run, now: datetime) -> None:
    """A new run answers a failed one's triggers, and keeps its replies where they still count."""
    keeps_replies = (
        failed.judged
        and failed.gold == run.gold
        and failed.checked_at is None
        and "model_change" not in run.kinds
        and _can_resume(judge, failed, now)
    )
    if keeps_replies:
        moved = update(Judgment).where(col(Judgment.run_id) == failed.id).values(run_id=run.id)
        session.exec(moved)
        run.judged, failed.judged = failed.judged, 0
        run.started_at, run.served_model = failed.started_at, failed.served_model
    run.triggers, failed.due_at = joined(failed.triggers, run.triggers), None
    run.batch, failed.batch = failed.batch, None
