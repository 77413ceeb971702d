"""Take a claimed run to its end. The daemon and `calibrate` both come through here."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from monitor.config.recorded import RECORDED
from monitor.config.secrets import redact
from monitor.core.errors import InputError
from monitor.core.verdict import SlowPatternError
from monitor.providers.configured import Provider
from monitor.providers.errors import ProviderError
from monitor.replica.context import Context
from monitor.runs import cap, endings, gathering, lifecycle
from monitor.runs.attempt import Attempt
from monitor.runs.batch import through_batches
from monitor.runs.borrow import borrow_replies
from monitor.runs.direct import DirectCalls
from monitor.runs.finish import finish
from monitor.runs.hooks import Hooks
from monitor.runs.lifecycle import Claim
from monitor.runs.mixing import ChangedMidRunError, MixedModelsError
from monitor.runs.recorded import copy_verdicts
from monitor.runs.reuse import reuse_earlier_replies
from monitor.runs.saver import retry_while_storage_fails
from monitor.store.database import StorageError
from monitor.store.leases import LeaseLostError
from monitor.store.tables import Run
from monitor.telemetry.logs import log

_SOON = timedelta(seconds=30)
_LATER = timedelta(minutes=30)


@dataclass
class Executor:
    ctx: Context
    hooks: Hooks
    stopping: asyncio.Event = field(default_factory=asyncio.Event)
    """Once it is set, no run asks anything new."""

    async def execute(self, provider: Provider, claim: Claim) -> None:
        """Complete the run or fail it. If it is left running, any worker may pick it up again."""
        run = claim.run
        about = log.bind(judge=run.judge, run=run.id)
        about.info("run started", triggers=sorted(run.kinds), cases=run.cases, saved=run.judged)
        try:
            completed = await self._try(provider, claim)
        except LeaseLostError:
            about.info("run superseded, cancelled or taken over")
        except StorageError as error:
            about.warning("run interrupted", cause=error.cause, error=str(error))
        except Exception as error:
            cause, _ = _diagnosis(error)
            about.error("run failed", cause=cause, error=str(error), exc_info=cause == "internal")
            with suppress(LeaseLostError):
                await retry_while_storage_fails(self._fail, claim, error)
        else:
            if completed and completed.summary:
                summary = completed.summary
                kappa = round(summary.kappa.value, 4) if summary.kappa else None
                invalid = summary.invalid_reasons
                about.info("run complete", kappa=kappa, calls=completed.calls, invalid=invalid)

    async def _try(self, provider: Provider, claim: Claim) -> Run | None:
        """The completed run, or None if it waits for a batch or this replica is stopping."""
        loading = asyncio.to_thread(Attempt, self.ctx.db, claim)
        if provider.config.kind == RECORDED:
            attempt = await loading
            await asyncio.to_thread(copy_verdicts, attempt)
            return await asyncio.to_thread(finish, attempt, self.hooks)
        attempt, _ = await asyncio.gather(loading, provider.prepare())
        await asyncio.to_thread(reuse_earlier_replies, attempt)
        try:
            answered = await self._ask(provider, attempt)
        except MixedModelsError:
            if attempt.run.restarted:
                raise
            await asyncio.to_thread(attempt.restart)
            answered = await self._ask(provider, attempt)
        return await asyncio.to_thread(finish, attempt, self.hooks) if answered else None

    async def _ask(self, provider: Provider, attempt: Attempt) -> bool:
        """Ask what is unanswered, and return whether every question now has its judgment."""
        await asyncio.to_thread(borrow_replies, attempt)
        if not await through_batches(attempt, provider, self.ctx.settings.poll_every):
            return False
        await DirectCalls(attempt, provider, self.stopping).ask_all()
        if self.stopping.is_set():
            return False
        await asyncio.to_thread(attempt.check_steady)
        return True

    def _fail(self, claim: Claim, error: Exception) -> None:
        cause, wait = _diagnosis(error)
        message = explain(error)
        with lifecycle.holding(self.ctx.db, claim) as (session, judge, run):
            now = self.ctx.db.now()
            if isinstance(error, MixedModelsError):
                gathering.restart(session, run, now)  # So that no later try builds on its replies.
            endings.fail(session, judge, run, now, cause=cause, error=message, first_wait=wait)


def explain(error: Exception) -> str:
    """Why a judge could not be measured: the cause, then the error's own words."""
    cause, _ = _diagnosis(error)
    return redact(f"{cause}: {str(error).removeprefix(f'{cause}: ')}")


def _diagnosis(error: Exception) -> tuple[str, timedelta | None]:
    """The cause, and the first wait before a retry, or None if a retry would fail the same way."""
    match error:
        case ProviderError():
            return error.cause, _SOON if error.transient else _LATER
        case cap.CapReachedError():
            return cap.CAUSE, _LATER
        case InputError():
            return "configuration", _LATER
        case ChangedMidRunError():
            return "mixed_models", _SOON
        case MixedModelsError():
            return "mixed_models", None
        case SlowPatternError():
            return "slow_pattern", None
        case _:
            return "internal", _LATER
