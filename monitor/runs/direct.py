"""Ask a run's questions directly, within its spending cap, and save each reply as it comes."""

import asyncio
from contextlib import AbstractAsyncContextManager

from monitor.core.reply import Reply
from monitor.providers.configured import Provider
from monitor.providers.rendering import Renderer
from monitor.runs.ask import Question
from monitor.runs.attempt import Attempt
from monitor.runs.calls import Calls
from monitor.runs.failures import Failure
from monitor.runs.permits import Permits
from monitor.runs.rules import Urgency, rule_of
from monitor.runs.saver import Saver, retry_while_storage_fails
from monitor.telemetry.logs import log


class DirectCalls(Calls):
    """One attempt's calls."""

    def __init__(self, attempt: Attempt, provider: Provider, stop: asyncio.Event) -> None:
        all_questions = len(attempt.cases) * len(attempt.version.orders)
        super().__init__(all_questions, provider, stop)
        self._attempt = attempt
        self._renderer = Renderer(attempt.version)
        self._urgency = rule_of(attempt.run).urgency
        self._saver = Saver(attempt)
        self._permits = Permits(attempt)

    async def ask_all(self) -> None:
        """Give every question its judgment, or raise the error that fails the run."""
        async with self._permits.settling():
            await self.settle(await asyncio.to_thread(self._attempt.unanswered))

    def _permit(self) -> AbstractAsyncContextManager[None]:
        return self._permits.one_call()

    async def _ask(self, question: Question) -> Reply:
        version = self._attempt.version
        return await self._provider.ask(
            version,
            await self._renderer.render(question.fields(version)),
            judge=self._attempt.run.judge,
            urgent=self._urgency > Urgency.ROUTINE,
            awaited=self._urgency == Urgency.REQUESTED,
            before_attempt=self._attempt.check_not_lost,
            on_wasted_attempt=self._permits.note_wasted,
        )

    async def _keep(self, question: Question, reply: Reply) -> None:
        await self._saver.keep(question, reply)

    async def _keep_failures(self, failures: list[Failure]) -> None:
        for failure in failures:
            case, finding = failure.question.case.id, failure.error.finding
            log.warning("a case fails", judge=self._attempt.run.judge, case=case, error=finding)
        invalid = [(failure.question, failure.reply) for failure in failures]
        await retry_while_storage_fails(self._attempt.save, invalid)

    async def _answered_question(self) -> Question | None:
        return await asyncio.to_thread(self._attempt.answered_question)

    async def _ask_again(self, question: Question) -> None:
        reply = await self._ask(question)
        await retry_while_storage_fails(self._attempt.pay_for, [reply])
