"""Ask questions of one version directly, many at once, and keep each reply as it comes."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from itertools import count

from monitor.core.reply import Reply
from monitor.providers.configured import Provider
from monitor.providers.errors import ProviderError
from monitor.runs.ask import Question
from monitor.runs.failures import Failure, Failures


class Calls(ABC):
    """Tells a failure of one case from one of the provider. A subclass says where replies go.

    Once `stop` is set, it asks nothing new.
    """

    def __init__(self, all_questions: int, provider: Provider, stop: asyncio.Event) -> None:
        """`all_questions` counts those that have a reply already, too."""
        self._provider = provider
        self._stop = stop
        self._failures = Failures(all_questions)
        self._places = count()
        self._errors: list[Exception] = []

    @abstractmethod
    async def _ask(self, question: Question) -> Reply:
        """Make one call. Raises ProviderError."""

    @abstractmethod
    async def _keep(self, question: Question, reply: Reply) -> None:
        """Return once the reply would outlast a crash."""

    @abstractmethod
    async def _keep_failures(self, failures: list[Failure]) -> None:
        """Count as invalid replies these failures, which are their cases' own."""

    @abstractmethod
    async def _answered_question(self) -> Question | None:
        """Any question that has got through to the model."""

    async def _ask_again(self, question: Question) -> None:
        """Make one call whose reply is not kept. Raises ProviderError."""
        await self._ask(question)

    def _permit(self) -> AbstractAsyncContextManager[None]:
        """Wait until a call may start. Its reply is kept inside the block."""
        return nullcontext()

    async def settle(self, unanswered: list[Question]) -> None:
        """Get a reply, if only an invalid one, to each. Raises the error that prevents it."""
        failures = self._failures
        questions = _shortest_last(unanswered)
        while questions and not self._stop.is_set():
            await self._ask_together(questions)
            if failures.fail_the_run:
                raise failures.commonest_error()
            questions = failures.to_ask_again()
        if self._stop.is_set() or not failures.all:
            return
        if failures.provider_may_be_down:
            await self._check_provider()
        await self._keep_failures(failures.all)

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
                async with self._permit():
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
            await self._keep(question, reply)

    async def _check_provider(self) -> None:
        """Ask once more a question that has got through. Raises ProviderError if it fails now."""
        question = await self._answered_question()
        if question is None:
            raise self._failures.commonest_error()
        async with self._permit():
            await self._ask_again(question)


def _shortest_last(questions: list[Question]) -> list[Question]:
    """End on the question least likely to fail, so that its reply shows that the provider is up."""

    def size(question: Question) -> tuple[int, int]:
        return sum(map(len, question.case.fields.values())), -question.position

    shortest = min(questions, key=size, default=None)
    return sorted(questions, key=lambda question: question is shortest)
