"""Take a scheduled run through the provider's batch API, one step each time that it is claimed.

The API has no idempotency key and a batch carries no name of ours. So a submission is written down
before it is made, and if its id is then lost, the batch is looked for by its time and size and
recognised by the token in its requests' ids.
"""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import aclosing, suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from monitor.core.reply import Prompt, Reply
from monitor.providers.configured import Provider
from monitor.providers.errors import ProviderError
from monitor.providers.rendering import Renderer
from monitor.runs import batch_progress
from monitor.runs.ask import Question
from monitor.runs.attempt import Attempt
from monitor.runs.batch_progress import ROUNDS, BatchProgress, Submission
from monitor.runs.mixing import MixedModelsError
from monitor.runs.rules import rule_of
from monitor.runs.saver import retry_while_storage_fails
from monitor.store.leases import LeaseLostError
from monitor.telemetry.logs import log

if TYPE_CHECKING:
    from monitor.providers.batches import Batch

GRACE = timedelta(seconds=15)
"""How long a batch whose id was lost has to show up in the provider's list."""
_CLOCK_SKEW = timedelta(minutes=5)
_TRIES = 3
_SAVED_TOGETHER = 500


async def through_batches(attempt: Attempt, provider: Provider, poll_every: float) -> bool:
    """Collect what has ended and send what is left, if the run goes through batches.

    Returns True if the rest should be asked directly, and False if the run now waits for a batch.
    """
    run = attempt.run
    wants_batches = provider.config.batch and rule_of(run).may_batch
    if not (run.batch or wants_batches):
        return True
    batches = _RunBatches(attempt, provider)
    progress = batches.progress
    if progress.run != run.id:  # Left by a failed run that this one has replaced.
        await batches.abandon(None)
        return await through_batches(attempt, provider, poll_every)
    if await asyncio.to_thread(batch_progress.must_give_way, attempt):
        await batches.abandon(None)
        await retry_while_storage_fails(batch_progress.give_way, attempt)
        raise LeaseLostError
    try:
        await batches.advance()
        if not progress.waiting:
            return True
    except MixedModelsError:
        await batches.abandon(BatchProgress(run=run.id))
        raise
    except ProviderError as error:
        progress.failures += 1
        if not error.transient or progress.failures >= _TRIES:
            raise
        log.warning("batch step failed", run=run.id, cause=error.cause, error=str(error))
    await retry_while_storage_fails(batch_progress.wait_for_batches, attempt, progress, poll_every)
    return False


class _RunBatches:
    """One run's batches at the provider."""

    def __init__(self, attempt: Attempt, provider: Provider) -> None:
        self._attempt = attempt
        self._provider = provider
        self.progress = BatchProgress.model_validate(attempt.run.batch or {"run": attempt.run.id})

    async def advance(self) -> None:
        """Collect the batches that have ended. Once all have, send another round if it may."""
        progress = self.progress
        for submission in list(progress.waiting):
            check = self._check_known if submission.id else self._check_lost
            if not await check(submission):
                continue
            progress.waiting.remove(submission)
            if submission.id and not progress.waiting:
                progress.rounds += 1
            await self._save(progress)
        if not progress.waiting and progress.rounds < ROUNDS and self._provider.config.batch:
            await self._send_round(await asyncio.to_thread(self._attempt.unanswered))

    async def abandon(self, instead: BatchProgress | None) -> None:
        """Cancel the batches, except one whose id was lost: a lookalike could be production's."""
        for submission in self.progress.waiting:
            if submission.id:
                await self._cancel(submission.id)
        await self._save(instead)

    async def _send_round(self, questions: list[Question]) -> None:
        version = self._attempt.version
        self.progress.token = secrets.token_hex(8)
        prompts = self._prompts(questions)
        groups = self._provider.batches().pack(version, prompts, cache=len(questions) > 1)
        while requests := await asyncio.to_thread(next, groups, None):
            await self._send(requests)

    def _prompts(self, questions: list[Question]) -> Iterator[tuple[str, Prompt]]:
        """Each request's id and prompt. One whose template fails is left to the direct calls."""
        version = self._attempt.version
        renderer = Renderer(version)
        for question in questions:
            with suppress(ProviderError):
                yield self._request_id(question), renderer.render_blocking(question.fields(version))

    async def _send(self, requests: list[bytes]) -> None:
        """Write the submission down, make the batch, then write down its id."""
        progress = self.progress
        submission = Submission(at=self._attempt.db.now(), size=len(requests))
        progress.waiting.append(submission)
        await self._save(progress)
        try:
            batch = await self._provider.batches().create(self._attempt.version, requests)
        except ProviderError as error:
            if not error.transient:  # Refused for certain, so there is nothing to look for.
                progress.waiting.pop()
                await self._save(progress)
            raise
        submission.id = batch.id
        progress.failures = 0
        try:
            await self._save(progress)
        except LeaseLostError:
            await self._cancel(batch.id)
            raise
        log.info("batch submitted", run=progress.run, batch=batch.id, size=len(requests))

    async def _check_known(self, submission: Submission) -> bool:
        """Save a batch's results if it has ended. Returns whether the wait for it is over."""
        batch = await self._provider.batches().find(str(submission.id))
        if batch and batch.ended:
            await self._collect(batch)
        self.progress.failures = 0
        return batch is None or batch.ended

    async def _check_lost(self, submission: Submission) -> bool:
        """The same for a batch that may or may not have been made. Only its results can tell."""
        overdue = self._attempt.db.now() - submission.at > GRACE
        lookalikes = await self._lookalikes(submission)
        for batch in lookalikes:
            if not batch.ended:
                continue
            if await self._collect(batch):
                submission.id = batch.id
                return True
            submission.not_ours.append(batch.id)
        return overdue and all(batch.ended for batch in lookalikes)

    async def _lookalikes(self, submission: Submission) -> list["Batch"]:
        """The batches of the submission's time and size that are not known to be another's."""
        earliest = submission.at - _CLOCK_SKEW
        latest = submission.at + timedelta(seconds=self._provider.config.timeout) + _CLOCK_SKEW
        made = await self._provider.batches().made_between(earliest, latest)
        known = await asyncio.to_thread(batch_progress.known_batches, self._attempt.db)
        known.update(submission.not_ours)
        return [batch for batch in made if batch.size == submission.size and batch.id not in known]

    async def _collect(self, batch: "Batch") -> bool:
        """Save the replies that are still wanted, and return whether the batch is ours."""
        attempt = self._attempt
        unanswered = await asyncio.to_thread(attempt.unanswered)
        wanted = {self._request_id(question): question for question in unanswered}
        answered: list[tuple[Question, Reply]] = []
        ours = False
        async with aclosing(self._provider.batches().results(batch)) as results:
            async for request_id, result in results:
                ours = request_id.startswith(self.progress.token)
                if not ours:
                    break
                question = wanted.pop(request_id, None)
                if question is None:
                    continue
                if not isinstance(result, ProviderError):
                    answered.append((question, self._provider.reply(attempt.version, result)))
                elif not result.transient:
                    self.progress.rounds = ROUNDS  # Direct calls will tell whose fault it is.
                if len(answered) == _SAVED_TOGETHER:
                    await retry_while_storage_fails(attempt.save, answered)
                    answered.clear()
        if answered:
            await retry_while_storage_fails(attempt.save, answered)
        return ours

    async def _cancel(self, batch_id: str) -> None:
        try:
            await self._provider.batches().cancel(batch_id)
        except ProviderError as error:
            log.warning("batch not cancelled", batch=batch_id, cause=error.cause, error=str(error))

    async def _save(self, progress: BatchProgress | None) -> None:
        await retry_while_storage_fails(batch_progress.save_progress, self._attempt, progress)

    def _request_id(self, question: Question) -> str:
        return f"{self.progress.token}-{question.position}-{question.swapped:d}"
