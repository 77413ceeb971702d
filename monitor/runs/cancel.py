"""Cancel a run at a person's word: its calls and batches stop, and its judge gains nothing.

A request ends with its run. Any other trigger is still owed an answer, so it passes to a new run
that is held back for a day. Whichever run comes next keeps the replies so far (`runs.reusable`),
so cancelling a run that is going badly buys no second draw.
"""

import asyncio
from datetime import datetime, timedelta

from sqlmodel import Session

from monitor.core.triggers import Trigger
from monitor.providers.errors import ProviderError
from monitor.replica.context import Context
from monitor.runs import gathering, lifecycle
from monitor.runs.batch_progress import BatchProgress
from monitor.store.criteria import recent_runs
from monitor.store.judges import lock_judge
from monitor.store.runs import last_complete
from monitor.store.tables import Judge, Run, State

HELD_FOR = timedelta(days=1)
_BATCH_LASTS = timedelta(days=1)


class BatchNotCancelledError(Exception):
    """The run is cancelled, but the provider may still be working on its batch."""


async def cancel_run(ctx: Context, run: Run, by: str) -> None:
    """Cancel a pending run, with those queued behind it and those of its judge's other criteria.

    Doing it again changes no run, and tries again any batch that could not be cancelled.
    """
    with_batches = await asyncio.to_thread(_end_runs, ctx, run, by)
    ctx.wake_worker()
    for each in with_batches:
        await _cancel_batches(ctx, each)


def _end_runs(ctx: Context, target: Run, by: str) -> list[Run]:
    """End the runs, and return the cancelled ones whose batches may still be at work."""
    with ctx.db.write() as session:
        judge = lock_judge(session, target.judge)
        now = ctx.db.now()
        recent = recent_runs(session, judge, now - _BATCH_LASTS)
        stopping = _stopping_with(session.get_one(Run, target.id), judge, recent)
        for run in stopping:
            lifecycle.end(session, run, State.CANCELLED, now)
            run.superseded_because = f"{by} cancelled it"
        session.flush()  # A judge's next queued run needs the place of its last.
        for run in stopping:
            _hold_what_is_owed(session, lock_judge(session, run.judge), run, by, now)
        return [run for run in recent if run.state == State.CANCELLED and run.batch]


def _stopping_with(target: Run, judge: Judge, recent: list[Run]) -> list[Run]:
    """The runs that end with this one, oldest first. None do if it has ended already."""
    if target.due_at is None:
        return []
    if target.state == State.QUEUED and judge.criterion_of is None:
        return [target]
    return [run for run in reversed(recent) if run.due_at]


def _hold_what_is_owed(session: Session, judge: Judge, run: Run, by: str, now: datetime) -> None:
    """Pass the cancelled run's unanswered triggers to a queued run, and hold that one back."""
    owed = _owed_triggers(session, judge, run)
    if not owed:
        return
    for trigger in owed:
        successor = lifecycle.enqueue(session, judge, trigger, now, round_at=now)
    run.successor_id = successor.id
    reason = (
        f"A run is waiting: {by} cancelled run {run.id}, but its check is still owed. "
        f"It starts by {now + HELD_FOR:%Y-%m-%d %H:%M} UTC, or at once if you recalibrate."
    )
    lifecycle.defer(successor, reason, now, HELD_FOR.total_seconds())


def _owed_triggers(session: Session, judge: Judge, run: Run) -> list[Trigger]:
    """All but the requests, unless a request brought in new cases, which no run has measured."""
    owed = [trigger for trigger in run.triggers if trigger.kind != "manual"]
    last = last_complete(session, judge)
    if not owed and last and last.gold != judge.gold:
        return [Trigger(kind="gold_change", evidence="the gold set has new cases")]
    return owed


async def _cancel_batches(ctx: Context, run: Run) -> None:
    """Stop the run's batches at the provider. One whose id was lost cannot be told from others."""
    standing = await asyncio.to_thread(ctx.standings.one, run.judge, removed_too=True)
    submissions = BatchProgress.model_validate(run.batch).waiting
    try:
        for batch_id in [each.id for each in submissions if each.id]:
            provider = ctx.providers.get(standing.judge.provider or "")
            await provider.prepare()
            batch = await provider.batches().find(batch_id)
            if batch and not batch.ended:
                await provider.batches().cancel(batch_id)
    except ProviderError as error:
        raise BatchNotCancelledError(
            f"Run {run.id} is cancelled, but its batch {batch_id} is not: {error} "
            "Send this request again, or cancel the batch at the provider."
        ) from None
    await asyncio.to_thread(_forget_batches, ctx, run)


def _forget_batches(ctx: Context, run: Run) -> None:
    with ctx.db.write() as session:
        lock_judge(session, run.judge)
        gathering.note_batch(session.get_one(Run, run.id), None)
