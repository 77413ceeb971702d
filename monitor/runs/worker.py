"""Claim the runs that are due, and execute them side by side."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlmodel import select

from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.runs.claim import PendingRuns, claim_next, decide, waits_for_a_sibling
from monitor.runs.execute import Executor
from monitor.runs.hooks import Hooks
from monitor.runs.lifecycle import Claim
from monitor.runs.rules import Urgency, rule_of
from monitor.store.tables import PENDING, Run

RUNS_PER_LANE = 8
GRACE_SECONDS = 8
"""How long calls in flight have to be saved, once their run must stop."""
_BUSY_SECONDS = 0.5
_IDLE_SECONDS = 1


class Lane(NamedTuple):
    """The runs of one provider and urgency. A run waits only for others in its lane."""

    provider: str
    urgency: Urgency


class _Execution(NamedTuple):
    lane: Lane
    claim: Claim
    task: asyncio.Task[None]


class Worker:
    def __init__(self, ctx: Context, hooks: Hooks, only: Collection[str] | None = None) -> None:
        """With `only`, it leaves the runs of other judges alone."""
        self._ctx = ctx
        self._only = only
        self._executor = Executor(ctx, hooks)
        self._executions: list[_Execution] = []
        self._queue_was_empty = True

    def seconds_between_steps(self) -> float:
        """How often to look at the queue, which other replicas fill too."""
        return _IDLE_SECONDS if self._queue_was_empty else _BUSY_SECONDS

    async def step(self) -> None:
        """Start the runs that are due, and return without waiting for them."""
        self._executions = [each for each in self._executions if not each.task.done()]
        standings = await asyncio.to_thread(self._judges_with_pending_runs)
        self._queue_was_empty = not standings
        if self._executions:
            self._cancel_lost(await asyncio.to_thread(self._own_tokens))
        if standings:
            for lane, claim in await asyncio.to_thread(self._claim_due, standings):
                self._execute(lane, claim)

    async def stop(self) -> None:
        """Give the calls in flight a moment to be saved. Their runs resume elsewhere, or later."""
        self._executor.stopping.set()
        if tasks := [execution.task for execution in self._executions]:
            await asyncio.wait(tasks, timeout=GRACE_SECONDS)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _execute(self, lane: Lane, claim: Claim) -> None:
        provider = self._ctx.providers.get(lane.provider)
        task = asyncio.create_task(self._executor.execute(provider, claim))
        task.add_done_callback(lambda _: self._ctx.wake_worker())
        self._executions.append(_Execution(lane, claim, task))

    def _cancel_lost(self, own_tokens: set[str]) -> None:
        """Stop the runs that have lost their lease: new calls at once, and hanging ones soon."""
        for execution in self._executions:
            if execution.claim.lease.token not in own_tokens:
                execution.claim.is_lost = True
                asyncio.get_running_loop().call_later(GRACE_SECONDS, execution.task.cancel)

    def _own_tokens(self) -> set[str]:
        with self._ctx.db.read() as session:
            return self._ctx.leases.own_tokens(session)

    def _judges_with_pending_runs(self) -> list[Standing]:
        with self._ctx.db.read() as session:
            if session.exec(select(Run.id).where(PENDING).limit(1)).first() is None:
                return []
        standings = self._ctx.standings.all()
        return [each for each in standings if each.running or each.queued or each.failed]

    def _claim_due(self, standings: list[Standing]) -> list[tuple[Lane, Claim]]:
        """Claim as many runs as their lanes have room for, the most urgent and oldest first."""
        own = {execution.claim.lease.name for execution in self._executions}
        in_lane = Counter(execution.lane for execution in self._executions)
        due = self._due_runs(standings, own)
        due.sort(key=lambda each: (-each[0].urgency, each[1].id))
        claimed = []
        for lane, run in due:
            if in_lane[lane] >= RUNS_PER_LANE:
                continue
            if claim := claim_next(self._ctx, run.judge, own):
                own.add(claim.lease.name)
                in_lane[lane] += 1
                claimed.append((lane, claim))
        return claimed

    def _due_runs(self, standings: list[Standing], own: set[str]) -> list[tuple[Lane, Run]]:
        """The runs that look due without any lock. `claim_next` decides again under one."""
        ctx = self._ctx
        with ctx.db.read() as session:
            busy = own | ctx.leases.held_by_others(session)
        now = ctx.db.now()
        started = _started_by_parent(standings)
        due = []
        for standing in standings:
            provider = ctx.provider_name(standing)
            if provider is None or (self._only is not None and standing.name not in self._only):
                continue
            pending = PendingRuns(standing.running, standing.queued, standing.failed)
            decision = decide(standing.judge, pending, busy, now)
            siblings = [r for r in started[standing.judge.criterion_of] if r.judge != standing.name]
            if decision and not waits_for_a_sibling(decision, siblings, busy):
                due.append((Lane(provider, rule_of(decision.run).urgency), decision.run))
        return due


def _started_by_parent(standings: list[Standing]) -> defaultdict[str | None, list[Run]]:
    """The runs of each parent's criteria that are running, or wait for another try."""
    started: defaultdict[str | None, list[Run]] = defaultdict(list)
    for standing in standings:
        if parent := standing.judge.criterion_of:
            runs = (standing.running, standing.failed)
            started[parent] += [run for run in runs if run and run.due_at]
    return started
