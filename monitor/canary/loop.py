"""Make each canary's calls when they are due, and queue a run when the replies have changed."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from weakref import WeakKeyDictionary

from monitor.canary.queries import load_watch, save_watch
from monitor.canary.stats.confirm import change_before_setup
from monitor.canary.stats.detector import Call
from monitor.canary.stats.panel import PANEL_SIZE, repeat_noise
from monitor.canary.stats.signals import Sample
from monitor.canary.tables import Watch
from monitor.config.secrets import redact
from monitor.core.canary_status import CanaryStatus
from monitor.core.cases import Case, Fields
from monitor.core.prompt import Template
from monitor.core.reply import Reply
from monitor.core.text import shorten
from monitor.core.triggers import Trigger
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.replica.tasks import begin
from monitor.runs.lifecycle import enqueue
from monitor.store.gold import load_fields
from monitor.store.judges import lock_judge
from monitor.store.replicas import alive
from monitor.store.spend import record_spend
from monitor.store.tables import Judge
from monitor.telemetry.logs import log

_CATCH_UP = timedelta(seconds=2)
"""Calls that are later than this were missed, not delayed, and are not made up for."""
_RESTS: WeakKeyDictionary[Standing, tuple[datetime, datetime]] = WeakKeyDictionary()
"""When nothing can be due unless the judge changes, so that an idle tick costs next to nothing."""


@dataclass(slots=True)
class _Attempt:
    call: Call
    fields: Fields
    reply: Reply | None = None
    sample: Sample | None = None
    error: str | None = None


async def tick(ctx: Context) -> None:
    """Start the calls that are due, and return without waiting for them."""
    now = ctx.db.now()
    for standing in await asyncio.to_thread(ctx.standings.all):
        if (rest := _RESTS.get(standing)) and rest[0] <= now < rest[1]:
            continue
        _RESTS[standing] = now, _rests_until(standing.judge, now)
        judge, version, last = standing.judge, standing.version, standing.last
        name = f"canary of {judge.name}"
        if _period(judge) is None:
            if judge.canary:
                begin(ctx, name, partial(asyncio.to_thread, _switch_off, ctx, judge.name))
        elif (
            version
            and judge.provider
            and last
            and last.version == judge.version
            and (_in_a_hurry(judge) or _owed(judge, now)[0])
            and ctx.providers.serves(judge.provider, version)
        ):
            begin(ctx, name, partial(_work, ctx, judge.name, judge.provider, version))


def _rests_until(judge: Judge, now: datetime) -> datetime:
    period, last = _period(judge), judge.canary and judge.canary.ticked_at
    if period is None:
        return now if judge.canary else now + timedelta(hours=1)
    return last + period if last and last <= now and not _in_a_hurry(judge) else now


def _period(judge: Judge) -> timedelta | None:
    every = judge.config.canary_every if judge.config and judge.active else "off"
    return None if every == "off" else timedelta(seconds=max(every, 0.001))


def _owed(judge: Judge, now: datetime) -> tuple[int, datetime]:
    """How many scheduled calls are due, and the time up to which they serve the schedule."""
    period, last = _period(judge), judge.canary and judge.canary.ticked_at
    if period is None:
        return 0, now
    # A tick from the future means that the clock has jumped back.
    if not last or not -_CATCH_UP < now - last < period + _CATCH_UP:
        return 1, now
    calls = max((now - last) // period, 0)
    return min(calls, PANEL_SIZE), last + calls * period


def _in_a_hurry(judge: Judge) -> bool:
    """After a failure only scheduled calls are made, until one of them gets through."""
    status = judge.canary
    if judge.model_doubted_at or (status and status.error):
        return False
    return status is None or status.phase in ("learning", "suspicious")


def _switch_off(ctx: Context, name: str) -> None:
    with ctx.db.write() as session:
        lock_judge(session, name).canary = None


async def _work(ctx: Context, name: str, provider_name: str, version: Version) -> None:
    template, reader = Template(version), VerdictReader(version)

    async def ask(attempt: _Attempt) -> None:
        case, swapped = attempt.call.slot
        try:
            prompt = template.render(Case(case, attempt.fields, "").shown(version.answers, swapped))
            provider = ctx.providers.get(provider_name)
            reply = attempt.reply = await provider.ask(version, prompt, judge=name)
            verdict, _ = await asyncio.to_thread(reader.read, reply.text, reply.stop)
            attempt.sample = Sample(verdict, reply.output_tokens, reply.input_tokens)
        except Exception as error:  # Whatever it is, it must be recorded to end the hurry.
            attempt.error = shorten(redact(str(error)), 300)

    while ctx.providers.serves(provider_name, version) and (
        attempts := await asyncio.to_thread(_claim, ctx, name, version)
    ):
        await asyncio.gather(*map(ask, attempts))
        if not await asyncio.to_thread(_record, ctx, name, version, attempts):
            return


def _claim(ctx: Context, name: str, version: Version) -> list[_Attempt]:
    """The calls to make now. No other replica makes any for this judge until they are recorded."""
    with ctx.db.write() as session:
        judge, now = lock_judge(session, name), ctx.db.now()
        watch = load_watch(session, name, judge.version)
        if watch is None or watch.version != version.hash or _period(judge) is None:
            return []
        others = alive(ctx.db, session, ctx.settings.claim_timeout) - {ctx.replica}
        if watch.worker in others:
            return []
        canary, (scheduled, ticked_at) = watch.canary, _owed(judge, now)
        if canary.setup_left and _in_a_hurry(judge):
            scheduled = min(canary.setup_left, len(canary.probes))
        calls = [canary.next_call(scheduled=True) for _ in range(scheduled)]
        if not calls and canary.suspicious and _in_a_hurry(judge):
            calls = [canary.next_call(scheduled=False)]
        if not calls:
            return []
        status = judge.canary or CanaryStatus(started_at=now)
        judge.canary = status.model_copy(update={"ticked_at": ticked_at})
        watch.worker = ctx.replica
        save_watch(watch)
        fields = load_fields(session, {call.slot[0] for call in calls})
    return [_Attempt(call, fields[call.slot[0]]) for call in calls]


def _record(ctx: Context, name: str, version: Version, attempts: list[_Attempt]) -> bool:
    """Weigh the replies, and say whether more are wanted at once."""
    with ctx.db.write() as session:
        judge, now = lock_judge(session, name), ctx.db.now()
        if replies := [attempt.reply for attempt in attempts if attempt.reply]:
            record_spend(session, name, replies, now)
        watch = load_watch(session, name, version.hash)
        if watch is None or watch.worker != ctx.replica:
            return False
        watch.worker = None
        if judge.canary is None or judge.version != version.hash:
            return False
        if not judge.model_doubted_at and (finding := _weigh(watch, attempts)):
            log.warning("canary alarm", judge=name, evidence=finding)
            enqueue(session, judge, Trigger(kind="model_change", evidence=finding), now)
        save_watch(watch)

        status = judge.canary = judge.canary.model_copy()
        status.phase = "alarmed" if judge.model_doubted_at else watch.canary.phase
        status.calls += len(replies)
        if any(attempt.sample for attempt in attempts):
            status.last_success_at, status.error = now, None
            status.repeat_noise = repeat_noise(watch.canary.probes)
        else:
            status.error = attempts[0].error
            log.warning("canary call failed", judge=name, error=status.error)
    if judge.model_doubted_at:
        ctx.wake_worker()
    return _in_a_hurry(judge)


def _weigh(watch: Watch, attempts: list[_Attempt]) -> str | None:
    """The evidence for an alarm, if these replies raise one. A failed call is no evidence."""
    canary, names = watch.canary, watch.names
    for attempt in attempts:
        if attempt.reply is None or attempt.sample is None:
            continue
        served, ends_setup = attempt.reply.served_model, canary.setup_left == 1
        canary.pay(attempt.call)
        if names.served(served):
            return f'a canary reply came from "{served}", the last run from "{names.measured}"'
        if not names.is_other(served):
            canary.observe(attempt.call, attempt.sample)
        if canary.alarmed:
            return canary.finding
        if ends_setup and (finding := change_before_setup(canary)):
            return finding
    return None
