"""Take a claimed run to its end. The daemon and `calibrate` both come through here."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from monitor.core.errors import InputError
from monitor.core.triggers import ROUTINE
from monitor.core.verdict import SlowPatternError
from monitor.providers.errors import ProviderError
from monitor.providers.pool import Provider
from monitor.replica.context import Context
from monitor.runs.ask import ask_all
from monitor.runs.batch import through_batches
from monitor.runs.finish import complete, fail
from monitor.runs.job import Job, MixedModelsError
from monitor.runs.lifecycle import ClaimLostError
from monitor.runs.saver import Saver, patiently
from monitor.store.database import StorageError
from monitor.store.tables import Run
from monitor.telemetry.logs import log

_SOON = timedelta(seconds=30)
_LATER = timedelta(minutes=30)


async def execute(ctx: Context, provider: Provider, run: Run, stop: asyncio.Event) -> None:
    """If this returns with the run still open, any worker may pick it up again."""
    about = log.bind(judge=run.judge, run=run.id)
    about.info("run started", triggers=sorted(run.kinds), cases=run.cases, saved=run.judged)
    try:
        if (ended := await _attempt(ctx, provider, run, stop)) and (summary := ended.summary):
            kappa = summary.kappa and round(summary.kappa.value, 4)
            about.info(
                "run complete", kappa=kappa, calls=ended.calls, invalid=summary.invalid_reasons
            )
    except ClaimLostError:
        about.info("run superseded or taken over")
    except StorageError as error:
        about.warning("run interrupted", cause=error.cause, error=str(error))
    except Exception as error:
        cause, retry_in = _diagnosis(error)
        about.error("run failed", cause=cause, error=str(error), exc_info=cause == "internal")
        message = str(error)
        with suppress(ClaimLostError):
            await patiently(lambda: fail(ctx.db, run, cause, message, retry_in))


async def _attempt(ctx: Context, provider: Provider, run: Run, stop: asyncio.Event) -> Run | None:
    job, _ = await asyncio.gather(asyncio.to_thread(Job.load, ctx.db, run), provider.prepare())
    await asyncio.to_thread(job.reuse_old_replies)
    try:
        answered = await _ask(ctx, job, provider, stop)
    except MixedModelsError:
        if job.run.restarted:
            raise
        await asyncio.to_thread(job.start_again)
        answered = await _ask(ctx, job, provider, stop)
    return await asyncio.to_thread(complete, job) if answered else None


async def _ask(ctx: Context, job: Job, provider: Provider, stop: asyncio.Event) -> bool:
    """Whether every question now has its judgment."""
    if not await through_batches(job, provider, ctx.settings.poll_every):
        return False
    await ask_all(
        provider,
        job.version,
        await asyncio.to_thread(job.unanswered),
        Saver(job).keep,
        judge=job.run.judge,
        urgent=not job.run.kinds <= ROUTINE,
        stop=stop,
    )
    return not stop.is_set()


def _diagnosis(error: Exception) -> tuple[str, timedelta | None]:
    """The cause, and the first wait before another try, or None if that would buy the same."""
    match error:
        case ProviderError():
            return error.cause, _SOON if error.transient else _LATER
        case InputError():
            return "configuration", _LATER
        case MixedModelsError():
            return "mixed_models", None
        case SlowPatternError():
            return "slow_pattern", None
        case _:
            return "internal", _LATER
