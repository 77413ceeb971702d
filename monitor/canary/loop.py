"""Start each canary's calls when they are due."""

import asyncio
from datetime import datetime, timedelta
from functools import partial

from monitor.canary.probing import probe
from monitor.canary.queries import lease_name
from monitor.canary.timing import next_call_at, period_of
from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.store.judges import lock_judge

_LONGEST_REST = timedelta(minutes=1)


class CanaryLoop:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._standings: list[Standing] | None = None
        self._looked_at = self._next_due_at = ctx.db.now()

    async def step(self) -> None:
        """Start the calls that are due, and return without waiting for them."""
        standings = await asyncio.to_thread(self._ctx.standings.all)
        now = self._ctx.db.now()
        # Looking at hundreds of judges every second would be much of an idle daemon's work.
        if standings is self._standings and self._looked_at <= now < self._next_due_at:
            return
        self._standings = standings
        self._looked_at = now
        due_times = [self._start_if_due(standing, now) for standing in standings]
        self._next_due_at = min([now + _LONGEST_REST, *filter(None, due_times)])

    def _start_if_due(self, standing: Standing, now: datetime) -> datetime | None:
        """Start the judge's calls if they are due. Returns when they next are, if ever."""
        ctx, judge = self._ctx, standing.judge
        task_name = lease_name(judge.name)
        period = period_of(judge)
        if period is None:
            if judge.canary is None:
                return None
            ctx.tasks.start(task_name, partial(asyncio.to_thread, _clear_status, ctx, judge.name))
            return now
        if standing.last is None or standing.last.version != judge.version:
            return None
        due_at = next_call_at(judge, period, now)
        if due_at <= now and ctx.provider_name(standing):
            ctx.tasks.start(task_name, partial(probe, ctx, standing))
        return due_at


def _clear_status(ctx: Context, name: str) -> None:
    with ctx.db.write() as session:
        lock_judge(session, name).canary = None
