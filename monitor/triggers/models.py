"""Ask providers what each model id stands for, and queue a run when an alias has moved."""

import asyncio
from collections import defaultdict
from datetime import datetime
from functools import partial

from sqlmodel import Session

from monitor.canary.queries import load_watch, save_watch
from monitor.core.errors import InputError
from monitor.core.reply import ModelInfo
from monitor.core.triggers import Trigger
from monitor.providers.errors import ProviderError
from monitor.replica.context import Context
from monitor.replica.tasks import begin
from monitor.runs.lifecycle import enqueue
from monitor.store.judges import load_version, lock_judge
from monitor.store.tables import Judge
from monitor.telemetry.logs import log

POLLS_PER_CHECK = 5


async def check_models(ctx: Context) -> None:
    """Start one request for each provider and model that is due, and return without waiting."""
    users: dict[tuple[str, str], list[Judge]] = defaultdict(list)
    for standing in await asyncio.to_thread(ctx.standings.all):
        judge, version = standing.judge, standing.version
        if judge.provider and version and ctx.providers.serves(judge.provider, version):
            users[judge.provider, version.model].append(judge)
    now = ctx.db.now()
    for (provider, model), judges in users.items():
        if model and (due := _due(ctx, judges, now)):
            check = partial(_check, ctx, provider, model, due, [judge.name for judge in judges])
            begin(ctx, f"check of {provider}/{model}", check)


def _due(ctx: Context, judges: list[Judge], now: datetime) -> list[str]:
    """The new users of a model; or else the first, which keeps the time for them all."""
    if new := [judge.name for judge in judges if judge.model_checked_at is None]:
        return new
    first = judges[0]
    assert first.model_checked_at
    age = abs(now - first.model_checked_at).total_seconds()
    return [first.name] if age >= POLLS_PER_CHECK * ctx.settings.poll_every else []


async def _check(ctx: Context, provider: str, model: str, due: list[str], names: list[str]) -> None:
    if not await asyncio.to_thread(_claim, ctx, due):
        return
    try:
        info = await ctx.providers.get(provider).describe(model)
    except (ProviderError, InputError) as error:
        log.warning("model check failed", provider=provider, model=model, error=str(error))
        return
    if info:
        await asyncio.to_thread(_record, ctx, provider, model, names, info)


def _claim(ctx: Context, names: list[str]) -> bool:
    """Marked before asking, so that replicas ask once and a failing API is not asked every poll."""
    with ctx.db.write() as session:
        judges, now = [lock_judge(session, name) for name in sorted(names)], ctx.db.now()
        if not _due(ctx, judges, now):
            return False
        for judge in judges:
            judge.model_checked_at = now
    return True


def _record(ctx: Context, provider: str, model: str, names: list[str], info: ModelInfo) -> None:
    outdated = [s.name for s in ctx.standings.all() if s.name in names and s.judge.model != info]
    for name in outdated:
        with ctx.db.write() as session:
            judge = lock_judge(session, name)
            in_force = judge.version and load_version(session, judge.version).model
            if (judge.provider, in_force) == (provider, model):
                _follow(session, judge, model, info, ctx.db.now())
    if outdated:
        ctx.wake_worker()


def _follow(session: Session, judge: Judge, model: str, info: ModelInfo, now: datetime) -> None:
    known, judge.model = judge.model, info
    watch = load_watch(session, judge.name, judge.version)
    if watch is None or known is None or known.resolved == info.resolved:
        return
    if watch.names.announced(info.resolved) and not judge.model_doubted_at:
        evidence = f'"{model}" now stands for "{info.resolved}", no longer "{known.resolved}"'
        enqueue(session, judge, Trigger(kind="model_change", evidence=evidence), now)
    save_watch(watch)
