"""Ask a run's questions directly, many at once, and save each reply as it comes."""

import asyncio
from collections import deque
from collections.abc import Iterable
from itertools import count

from monitor.core.reply import Reply
from monitor.providers.configured import Provider
from monitor.providers.errors import ProviderError
from monitor.providers.rendering import Renderer
from monitor.runs.ask import Question
from monitor.runs.attempt import Attempt
from monitor.runs.failures import Failures
from monitor.runs.permits import Permits
from monitor.runs.rules import Urgency, rule_of
from monitor.runs.saver import Saver, retry_while_storage_fails
from monitor.telemetry.logs import log


class DirectCalls:
    """One attempt's calls. Once `stop` is set, it asks nothing new."""

    def __init__(self, attempt: Attempt, provider: Provider, stop: asyncio.Event) -> None:
        self._attempt = attempt
        self._provider = provider
        self._stop = stop
        self._renderer = Renderer(attempt.version)
        self._urgency = rule_of(attempt.run).urgency
        self._saver = Saver(attempt)
        self._permits = Permits(attempt)
        self._failures = Failures(len(attempt.cases) * len(attempt.version.orders))
        self._places = count()
        self._errors: list[Exception] = []

    async def ask_all(self) -> None:
        """Give every question its judgment, or raise the error that fails the run."""
        async with self._permits.settling():
            await self._ask_until_settled()

    async def _ask_until_settled(self) -> None:
        attempt, failures = self._attempt, self._failures
        questions = _shortest_last(await asyncio.to_thread(attempt.unanswered))
        while questions and not self._stop.is_set():
            await self._ask_together(questions)
            if failures.fail_the_run:
                raise failures.commonest_error()
            questions = failures.to_ask_again()
        if self._stop.is_set() or not failures.all:
            return
        if failures.provider_may_be_down:
            await self._check_provider()
        for failure in failures.all:
            case, finding = failure.question.case.id, failure.error.finding
            log.warning("a case fails", judge=attempt.run.judge, case=case, error=finding)
        invalid = [(failure.question, failure.reply) for failure in failures.all]
        await retry_while_storage_fails(attempt.save, invalid)

    async def _ask_together(self, questions: Iterable[Question]) -> None:
        """Ask side by side. Calls in flight are paid for, so an error is raised only after them."""
        unasked = deque(questions)
        while unasked and not self._stop.is_set():
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._provider.config.max_concurrency, len(unasked))):
                    group.create_task(self._keep_asking(unasked))
            if self._errors:
                raise self._errors[0]
            if self._failures.nothing_gets_through:
                raise self._failures.commonest_error()

    async def _keep_asking(self, unasked: deque[Question]) -> None:
        """Take one question after another, each once the reply before it is saved."""
        try:
            while unasked and self._may_go_on():
                question = unasked.popleft()
                async with self._permits.one_call():
                    if self._may_go_on():  # The wait may have been long.
                        await self._ask_and_save(question)
                    else:
                        unasked.appendleft(question)
        except Exception as error:
            self._errors.append(error)

    def _may_go_on(self) -> bool:
        return not (self._errors or self._stop.is_set() or self._failures.nothing_gets_through)

    async def _ask_and_save(self, question: Question) -> None:
        place = next(self._places)
        try:
            reply = await self._ask(question)
        except ProviderError as error:
            if not error.may_be_the_case:
                raise
            self._failures.note_failure(question, place, error)
        else:
            self._failures.note_reply(question, place)
            await self._saver.keep(question, reply)

    async def _check_provider(self) -> None:
        """Ask once more a question that has got through. Raises ProviderError if it fails now."""
        question = await asyncio.to_thread(self._attempt.answered_question)
        if question is None:
            raise self._failures.commonest_error()
        async with self._permits.one_call():
            reply = await self._ask(question)
            await retry_while_storage_fails(self._attempt.pay_for, [reply])

    async def _ask(self, question: Question) -> Reply:
        version = self._attempt.version
        return await self._provider.ask(
            version,
            await self._renderer.render(question.fields(version)),
            judge=self._attempt.run.judge,
            urgent=self._urgency > Urgency.ROUTINE,
            awaited=self._urgency == Urgency.REQUESTED,
            on_wasted_attempt=self._permits.note_wasted,
        )


def _shortest_last(questions: list[Question]) -> list[Question]:
    """End on the question least likely to fail, so that its reply shows that the provider is up."""

    def size(question: Question) -> tuple[int, int]:
        return sum(map(len, question.case.fields.values())), -question.position

    shortest = min(questions, key=size, default=None)
    return sorted(questions, key=lambda question: question is shortest)
