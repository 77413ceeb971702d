"""Start each canary's calls when they are due."""

import asyncio
from datetime import datetime, timedelta
from functools import partial

from monitor.canary.probing import probe
from monitor.canary.queries import lease_name
from monitor.canary.timing import next_call_at, period_of
from monitor.config.canary import Sharing, canaries_of, has_canary
from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.store.judges import lock_judge

_LONGEST_REST = timedelta(minutes=1)


class CanaryLoop:
    """Looks after every canary of the judges in force."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._standings: list[Standing] | None = None
        self._settings = ctx.settings
        self._looked_at = self._next_due_at = ctx.db.now()
        self._last_started: dict[str, Sharing] = {}

    async def step(self) -> None:
        """Start the calls that are due, and return without waiting for them."""
        ctx = self._ctx
        standings = await asyncio.to_thread(ctx.standings.all)
        now = ctx.db.now()
        # Looking at hundreds of judges every second would be much of an idle daemon's work.
        unchanged = standings is self._standings and ctx.settings is self._settings
        if unchanged and self._looked_at <= now < self._next_due_at:
            return
        self._standings, self._settings, self._looked_at = standings, ctx.settings, now

        self._clear_statuses(standings)
        by_name = {standing.name: standing for standing in standings}
        configs = {each.name: each.config for each in standings if each.config}
        due_times = [
            self._start_if_due(sharing, [by_name[name] for name in sharing.judges], now)
            for sharing in canaries_of(configs, ctx.providers.configs)
        ]
        self._next_due_at = min([now + _LONGEST_REST, *filter(None, due_times)])

    def _start_if_due(
        self, sharing: Sharing, standings: list[Standing], now: datetime
    ) -> datetime | None:
        """Start the canary's calls if they are due. Returns when they next are, if ever."""
        ctx = self._ctx
        measured = [
            each for each in standings if each.last and each.last.version == each.judge.version
        ]
        if not any(map(ctx.provider_name, measured)):
            return None
        due_at = next_call_at([each.judge for each in measured], period_of(sharing), now)
        if self._must_describe(sharing, standings):
            due_at = now
        task_name = lease_name(sharing.name)
        if due_at <= now and task_name not in ctx.tasks.running:
            self._last_started[sharing.name] = sharing
            ctx.tasks.start(task_name, partial(probe, ctx, sharing))
        return due_at

    def _must_describe(self, sharing: Sharing, standings: list[Standing]) -> bool:
        """Whether a judge's status lacks the canary's new period or size.

        A replica says so once, or two with different configs would keep correcting each other.
        """
        if self._last_started.get(sharing.name) == sharing:
            return False
        statuses = [standing.judge.canary for standing in standings]
        described = {each and (each.period_seconds, each.judges) for each in statuses}
        return described != {(sharing.period, len(sharing.families))}

    def _clear_statuses(self, standings: list[Standing]) -> None:
        """Take the status from each judge that no longer has a canary."""
        for standing in standings:
            if standing.judge.canary and not (standing.config and has_canary(standing.config)):
                clear = partial(asyncio.to_thread, _clear_status, self._ctx, standing.name)
                self._ctx.tasks.start(f"end of canary {standing.name}", clear)


def _clear_status(ctx: Context, name: str) -> None:
    with ctx.db.write() as session:
        lock_judge(session, name).canary = None
