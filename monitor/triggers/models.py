"""Ask providers what each model id stands for, and queue a run when an alias has moved."""

import asyncio
from collections import defaultdict
from datetime import datetime
from functools import partial
from typing import NamedTuple

from sqlmodel import Session

from monitor.canary.queries import load_canary, save_canary
from monitor.core.errors import InputError
from monitor.core.reply import ModelInfo
from monitor.core.triggers import Trigger
from monitor.providers.errors import ProviderError
from monitor.replica.context import Context
from monitor.runs.lifecycle import enqueue
from monitor.store.judges import load_version, lock_judge
from monitor.store.leases import is_held, release
from monitor.store.tables import Judge, Lease
from monitor.telemetry.logs import log

POLLS_PER_CHECK = 5


class _Model(NamedTuple):
    provider: str
    id: str

    @property
    def lease_name(self) -> str:
        return f"model {self.provider}/{self.id}"


async def check_models(ctx: Context) -> None:
    """Start one look-up for each provider and model that is due, and return without waiting."""
    for model, judges in (await asyncio.to_thread(_judges_by_model, ctx)).items():
        if _due_judges(ctx, judges):
            ctx.tasks.start(model.lease_name, partial(_look_up, ctx, model))


def _judges_by_model(ctx: Context) -> dict[_Model, list[Judge]]:
    judges: dict[_Model, list[Judge]] = defaultdict(list)
    for standing in ctx.standings.all():
        provider = ctx.provider_name(standing)
        if provider and standing.version and standing.version.model:
            judges[_Model(provider, standing.version.model)].append(standing.judge)
    return judges


def _due_judges(ctx: Context, judges: list[Judge]) -> list[Judge]:
    """Those of one model's judges that make a look-up due.

    They are the ones that never had one; or else the first, which keeps the time for them all.
    """
    new = [judge for judge in judges if judge.model_checked_at is None]
    if new or not judges:
        return new
    first = judges[0]
    assert first.model_checked_at
    age = abs(ctx.db.now() - first.model_checked_at).total_seconds()
    return [first] if age >= POLLS_PER_CHECK * ctx.settings.poll_every else []


async def _look_up(ctx: Context, model: _Model) -> None:
    lease = await asyncio.to_thread(_take_lease, ctx, model)
    if lease is None:
        return
    # Read again, since another replica may have just finished the same look-up.
    judges = (await asyncio.to_thread(_judges_by_model, ctx))[model]
    due = {judge.name for judge in _due_judges(ctx, judges)}
    info = await _describe(ctx, model) if due else None
    outdated = {judge.name for judge in judges if info and judge.model != info}
    await asyncio.to_thread(_record, ctx, lease, model, due | outdated, info)


def _take_lease(ctx: Context, model: _Model) -> Lease | None:
    with ctx.db.write() as session:
        return ctx.leases.take(session, model.lease_name)


async def _describe(ctx: Context, model: _Model) -> ModelInfo | None:
    try:
        return await ctx.providers.get(model.provider).describe(model.id)
    except (ProviderError, InputError) as error:
        log.warning("model check failed", provider=model.provider, model=model.id, error=str(error))
        return None


def _record(
    ctx: Context, lease: Lease, model: _Model, names: set[str], info: ModelInfo | None
) -> None:
    """Note the look-up on these judges, even a failed one, so that it is not tried every poll."""
    for name in names:
        with ctx.db.write() as session:
            judge = lock_judge(session, name)
            if is_held(session, lease) and _uses(session, judge, model):
                judge.model_checked_at = now = ctx.db.now()
                if info:
                    _update_model(session, judge, model, info, now)
    with ctx.db.write() as session:
        release(session, lease)
    ctx.wake_worker()


def _uses(session: Session, judge: Judge, model: _Model) -> bool:
    in_force = load_version(session, judge.version).model if judge.version else None
    return (judge.provider, in_force) == model


def _update_model(
    session: Session, judge: Judge, model: _Model, info: ModelInfo, now: datetime
) -> None:
    """Store what the provider said, and queue a run if the id now stands for another model."""
    known = judge.model
    judge.model = info
    canary = load_canary(session, judge.name, judge.version)
    if canary is None or known is None or known.resolved == info.resolved:
        return
    is_news = canary.model_names.note_announced(info.resolved)
    save_canary(canary)
    if is_news and not judge.model_doubted_at:
        evidence = f'"{model.id}" now stands for "{info.resolved}", no longer "{known.resolved}"'
        enqueue(session, judge, Trigger(kind="model_change", evidence=evidence), now)
