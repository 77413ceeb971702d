"""Put many questions to a judge at once."""

import asyncio
from collections.abc import Awaitable, Callable, Container, Sequence
from typing import NamedTuple

from monitor.core.cases import Case, QuestionKey
from monitor.core.prompt import Template
from monitor.core.reply import Prompt, Reply
from monitor.core.version import Version
from monitor.providers.configured import Provider


class Question(NamedTuple):
    """A case in one order of its answers: what one call asks."""

    position: int
    """The case's place in its gold set."""
    case: Case
    swapped: bool
    label: str
    """The case's label as it reads in this order."""

    @property
    def key(self) -> QuestionKey:
        return self.case.id, self.swapped

    def prompt(self, template: Template, version: Version) -> Prompt:
        return template.render(version.judge_kind.presented_fields(self.case.fields, self.swapped))


def questions_for(
    version: Version, cases: Sequence[Case], answered: Container[QuestionKey] = ()
) -> list[Question]:
    """Each case in each of the version's orders, less those that are answered."""
    kind = version.judge_kind
    return [
        Question(position, case, swapped, kind.presented_label(case.label, swapped))
        for position, case in enumerate(cases)
        for swapped in kind.orders
        if (case.id, swapped) not in answered
    ]


async def ask_all(
    provider: Provider,
    version: Version,
    questions: Sequence[Question],
    keep: Callable[[Question, Reply], Awaitable[None]],
    *,
    judge: str,
    urgent: bool,
    stop: asyncio.Event,
) -> None:
    """Ask the questions side by side, and hand each reply to `keep`.

    A caller asks its next question only once `keep` has returned.

    After an error, or once `stop` is set, no new question is asked. Calls in flight are paid for,
    so they are awaited and kept before the first error is raised.
    """
    template = Template(version)
    unasked = iter(questions)  # Shared by the callers.
    errors: list[Exception] = []

    async def caller() -> None:
        for question in unasked:
            if errors or stop.is_set():
                return
            try:
                prompt = question.prompt(template, version)
                reply = await provider.ask(version, prompt, judge=judge, urgent=urgent)
                await keep(question, reply)
            except Exception as error:
                errors.append(error)

    async with asyncio.TaskGroup() as group:
        for _ in range(min(provider.config.max_concurrency, len(questions))):
            group.create_task(caller())
    if errors:
        raise errors[0]
