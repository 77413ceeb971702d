"""The loop that claims due runs and executes them side by side."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from sqlmodel import col, select

from monitor.core.triggers import ROUTINE
from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.replica.loops import Loops, wait_at_most
from monitor.runs.claim import Pending, claim, next_step
from monitor.runs.execute import execute
from monitor.store import replicas
from monitor.store.database import StorageError
from monitor.store.tables import Run

RUNS_PER_LANE = 8
GRACE_SECONDS = 8
_THREADS = 32
_BUSY_LOOK, _IDLE_LOOK = 0.5, 1
"""Seconds between looks at the queue, which other replicas fill too."""


class Lane(NamedTuple):
    """Runs wait only for others of their provider and urgency."""

    provider: str
    urgency: int


def _urgency(run: Run) -> int:
    return 2 if "manual" in run.kinds else 0 if run.kinds <= ROUTINE else 1


def _claims(standings: list[Standing]) -> set[str | None]:
    return {standing.running.claim for standing in standings if standing.running}


@asynccontextmanager
async def working(
    ctx: Context, loops: Loops, only: Collection[str] | None = None
) -> AsyncIterator[Callable[[], None]]:
    """Be a live replica while the block runs. The function that it yields starts claiming runs."""
    worker, loop = Worker(ctx, only), asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    own_thread = ThreadPoolExecutor(1)  # Heavy work must not hold a heartbeat up.

    async def heartbeat() -> None:
        timeout = ctx.settings.claim_timeout
        await loop.run_in_executor(own_thread, replicas.beat, ctx.db, ctx.replica)
        await loop.run_in_executor(own_thread, replicas.end_stalled_transactions, ctx.db, timeout)
        await asyncio.sleep(timeout / 5)

    replicas.beat(ctx.db, ctx.replica)
    loops.start("heartbeat", heartbeat)
    try:
        yield lambda: loops.start("worker", worker.step)
    finally:
        await loops.stop("worker")
        await worker.stop()
        await loops.stop()
        for chore in (chores := list(ctx.chores.values())):
            chore.cancel()
        await asyncio.gather(*chores, return_exceptions=True)
        await ctx.providers.aclose()
        with suppress(StorageError):
            await loop.run_in_executor(own_thread, replicas.leave, ctx.db, ctx.replica)
        ctx.db.close()


class Worker:
    def __init__(self, ctx: Context, only: Collection[str] | None = None) -> None:
        self._ctx = ctx
        self._only = only
        self._active: dict[str | None, tuple[Lane, asyncio.Task[None]]] = {}
        """By claim."""
        self._stop = asyncio.Event()
        self._wake = asyncio.Event()
        loop = asyncio.get_running_loop()
        ctx.wake_worker = lambda: loop.call_soon_threadsafe(self._wake.set)

    async def step(self) -> None:
        """Start what is due, then wait until there may be more."""
        self._wake.clear()
        self._active = {held: job for held, job in self._active.items() if not job[1].done()}
        standings = await asyncio.to_thread(self._busy_judges)
        self._give_up_on(self._active.keys() - _claims(standings))
        claimed = await asyncio.to_thread(self._claim_due, standings) if standings else []
        for lane, run in claimed:
            provider = self._ctx.providers.get(lane.provider)
            task = asyncio.create_task(execute(self._ctx, provider, run, self._stop))
            task.add_done_callback(lambda _: self._wake.set())
            self._active[run.claim] = lane, task
        await wait_at_most(self._wake, _BUSY_LOOK if standings else _IDLE_LOOK)

    async def stop(self) -> None:
        """Give the calls in flight a moment to be saved. Their runs resume elsewhere, or later."""
        self._stop.set()
        if tasks := [task for _, task in self._active.values()]:
            await asyncio.wait(tasks, timeout=GRACE_SECONDS)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _give_up_on(self, lost: set[str | None]) -> None:
        """A run that was superseded must not keep the provider's slots with calls that hang."""
        for held in lost:
            asyncio.get_running_loop().call_later(GRACE_SECONDS, self._active[held][1].cancel)

    def _busy_judges(self) -> list[Standing]:
        with self._ctx.db.read() as session:
            work = session.exec(select(Run.id).where(col(Run.due_at).is_not(None)).limit(1)).first()
        standings = self._ctx.standings.all() if work else []
        return [each for each in standings if each.running or each.queued or each.failed]

    def _claim_due(self, standings: list[Standing]) -> list[tuple[Lane, Run]]:
        ctx, seen = self._ctx, _claims(standings) | {None}
        with ctx.db.read() as session:
            alive = replicas.alive(ctx.db, session, ctx.settings.claim_timeout)

        def is_held(run: Run) -> bool:
            if run.worker == ctx.replica:
                return run.claim in self._active
            # A claim newer than the list of live replicas may come from one that has just started.
            return run.worker in alive or run.claim not in seen

        now, wanted = ctx.db.now(), []
        for standing in standings:
            judge, pending = (
                standing.judge,
                Pending(standing.running, standing.queued, standing.failed),
            )
            if not (judge.provider and standing.version):
                continue
            step = next_step(judge, pending, is_held, now)
            mine = self._only is None or judge.name in self._only
            if step and mine and ctx.providers.serves(judge.provider, standing.version):
                wanted.append((Lane(judge.provider, _urgency(step.run)), step.run))

        busy = Counter(lane for lane, _ in self._active.values())
        claimed = []
        for lane, candidate in sorted(wanted, key=lambda w: (-w[0].urgency, w[1].id)):
            if busy[lane] < RUNS_PER_LANE and (run := claim(ctx, candidate.judge, is_held)):
                busy[lane] += 1
                claimed.append((lane, run))
        return claimed
