"""Take a scheduled run through the provider's batch API, one step each time that it is claimed.

The API has no idempotency key and a batch carries no name of ours. So a submission is written down
before it is made, and if its id is then lost, the batch is looked for by its time and size and
recognised by the token in its requests' ids.
"""

import asyncio
import secrets
from contextlib import aclosing
from datetime import timedelta
from typing import TYPE_CHECKING

from monitor.core.prompt import Template
from monitor.core.reply import Reply
from monitor.providers.errors import DeclinedError, ProviderError
from monitor.providers.pool import Provider
from monitor.runs import batch_state
from monitor.runs.ask import Question
from monitor.runs.batch_state import ROUNDS, Progress, Submission
from monitor.runs.job import Job, MixedModelsError
from monitor.runs.lifecycle import ClaimLostError
from monitor.runs.saver import patiently
from monitor.telemetry.logs import log

if TYPE_CHECKING:
    from monitor.providers.batches import Batch

GRACE = timedelta(seconds=15)
"""How long a batch whose id was lost has to show up in the provider's list."""
_CLOCK_SKEW = timedelta(minutes=5)
_TRIES = 3
_SAVED_TOGETHER = 500


async def through_batches(job: Job, provider: Provider, poll_every: float) -> bool:
    """True if what is left should be asked directly. False if the run now waits for a batch."""
    if not (job.run.batch or (provider.config.batch and job.run.kinds == {"schedule"})):
        return True
    step = _Step(job, provider)
    progress = step.progress
    if progress.run != job.run.id:  # Left by a failed run that this one has replaced.
        await step.abandon(None)
        return await through_batches(job, provider, poll_every)
    if await asyncio.to_thread(batch_state.is_overtaken, job):
        await step.abandon(None)
        await patiently(lambda: batch_state.give_way(job))
        raise ClaimLostError
    try:
        await step.advance()
        if not progress.waiting:
            return True
    except MixedModelsError:
        await step.abandon(Progress(run=job.run.id))
        raise
    except ProviderError as error:
        progress.failures += 1
        if not error.transient or progress.failures >= _TRIES:
            raise
        log.warning("batch step failed", run=job.run.id, cause=error.cause, error=str(error))
    await patiently(lambda: batch_state.hand_back(job, progress, poll_every))
    return False


class _Step:
    def __init__(self, job: Job, provider: Provider) -> None:
        self._job, self._provider = job, provider
        self.progress = Progress.model_validate(job.run.batch or {"run": job.run.id})

    async def advance(self) -> None:
        progress = self.progress
        for submission in list(progress.waiting):
            if await (self._settle if submission.id else self._look_for)(submission):
                progress.waiting.remove(submission)
                progress.rounds += bool(submission.id) and not progress.waiting
                await self._save(progress)
        if not progress.waiting and progress.rounds < ROUNDS and self._provider.config.batch:
            await self._submit(await asyncio.to_thread(self._job.unanswered))

    async def abandon(self, instead: Progress | None) -> None:
        """A batch whose id was lost is not cancelled: a lookalike could be production's."""
        for submission in self.progress.waiting:
            if submission.id:
                await self._cancel(submission.id)
        await self._save(instead)

    async def _submit(self, questions: list[Question]) -> None:
        progress, version, api = self.progress, self._job.version, self._provider.batches()
        progress.token = secrets.token_hex(8)
        template = Template(version)
        prompts = ((self._request_id(q), q.prompt(template, version)) for q in questions)
        groups = api.pack(version, prompts, cache=len(questions) > 1)
        while requests := await asyncio.to_thread(next, groups, None):
            submission = Submission(at=self._job.db.now(), size=len(requests))
            progress.waiting.append(submission)
            await self._save(progress)
            try:
                submission.id = (await api.create(version, requests)).id
            except ProviderError as error:
                if not error.transient:  # Refused for certain, so there is nothing to look for.
                    progress.waiting.pop()
                    await self._save(progress)
                raise
            progress.failures = 0
            try:
                await self._save(progress)
            except ClaimLostError:
                await self._cancel(submission.id)
                raise
            log.info("batch submitted", run=progress.run, batch=submission.id, size=len(requests))

    async def _settle(self, submission: Submission) -> bool:
        """Save the results if the batch has ended. Whether there is no more to wait for."""
        batch = await self._provider.batches().find(str(submission.id))
        if batch and batch.ended:
            await self._collect(batch)
        self.progress.failures = 0
        return batch is None or batch.ended

    async def _look_for(self, submission: Submission) -> bool:
        """The same for a batch that may or may not have been made. Only its results can tell."""
        overdue = self._job.db.now() - submission.at > GRACE
        latest = submission.at + timedelta(seconds=self._provider.config.timeout) + _CLOCK_SKEW
        made = await self._provider.batches().made_between(submission.at - _CLOCK_SKEW, latest)
        known = await asyncio.to_thread(batch_state.known_batches, self._job.db)
        known.update(submission.not_ours)
        lookalikes = [b for b in made if b.size == submission.size and b.id not in known]
        for batch in lookalikes:
            if batch.ended and await self._collect(batch):
                submission.id = batch.id
                return True
            if batch.ended:
                submission.not_ours.append(batch.id)
        return overdue and all(batch.ended for batch in lookalikes)

    async def _collect(self, batch: "Batch") -> bool:
        """Save the replies that are still wanted. Whether the batch is ours."""
        job, ours = self._job, False
        wanted = {self._request_id(q): q for q in await asyncio.to_thread(job.unanswered)}
        answers: list[tuple[Question, Reply]] = []
        async with aclosing(self._provider.batches().results(batch)) as results:
            async for request_id, outcome in results:
                if not (ours := request_id.startswith(self.progress.token)):
                    break
                if (question := wanted.pop(request_id, None)) is None:
                    continue
                if isinstance(outcome, DeclinedError) or not isinstance(outcome, ProviderError):
                    answers.append((question, self._provider.reply(job.version, outcome)))
                elif not outcome.transient:
                    self.progress.rounds = ROUNDS  # A direct call will fail the run with the cause.
                if len(answers) == _SAVED_TOGETHER:
                    await patiently(lambda: job.save(answers))
                    answers.clear()
        if answers:
            await patiently(lambda: job.save(answers))
        return ours

    async def _cancel(self, batch_id: str) -> None:
        try:
            await self._provider.batches().cancel(batch_id)
        except ProviderError as error:
            log.warning("batch not cancelled", batch=batch_id, cause=error.cause, error=str(error))

    async def _save(self, progress: Progress | None) -> None:
        await patiently(lambda: batch_state.save_progress(self._job, progress))

    def _request_id(self, question: Question) -> str:
        return f"{self.progress.token}-{question.position}-{question.swapped:d}"
