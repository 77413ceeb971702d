"""The replies that a comparison holds to one request, all from one model.

A *request* is what a version sends, whatever it makes of the replies. Criteria share one, and so
do candidates that differ in nothing that is sent.
"""

import asyncio
from collections.abc import Iterable

from monitor.compare.shelf import Shelf
from monitor.core.cases import QuestionKey
from monitor.core.criteria import READING
from monitor.core.reply import Reply
from monitor.core.text import digest
from monitor.core.version import Version
from monitor.runs.mixing import one_served_model


def request_of(version: Version) -> str:
    """Names the version's request."""
    return digest(version.model_dump(mode="json", exclude=READING, exclude_defaults=True), 24)


def model_of(version: Version) -> str:
    """Names the model that a version asks for, together with where it asks."""
    return digest([version.provider_kind, version.provider_url, version.function, version.model])


def question_id(version: Version, key: QuestionKey) -> str:
    """Names a question among a request's. What a swap sends depends on the version's `answers`."""
    case_id, swapped = key
    return f"{case_id} {version.answers}" if swapped else case_id


class Replies:
    """Each reply that is added is also shelved."""

    def __init__(
        self, request: str, shelf: Shelf, earlier: dict[str, Reply], *, is_resumed: bool
    ) -> None:
        self.request = request
        self.held = dict(earlier)
        """By `question_id`."""
        self.earlier = set(earlier)
        """The questions whose replies are from before this command."""
        self.turn = asyncio.Lock()
        """Is held while asking, so that no question is bought twice."""
        self.is_resumed = is_resumed
        """A comparison that was cut short bought some of the earlier replies."""
        self.has_restarted = False
        """Its replies have been given up once for coming from two models."""
        self.has_caught_up = False
        """They have been given up once for coming from a model that was since replaced."""
        self._shelf = shelf
        self._bought_from: str | None = None
        names = {reply.served_model for reply in earlier.values()} - {None}
        self._earlier_from = next(iter(names), None)
        if len(names) > 1:
            self.forget_earlier()

    @property
    def served_model(self) -> str | None:
        return self._bought_from or self._earlier_from

    def add(self, question: str, reply: Reply) -> None:
        """Raises MixedModelsError if this command has had replies from another model."""
        self._bought_from = one_served_model([self._bought_from, reply.served_model])
        if self._earlier_from not in (None, self.served_model):
            self.forget_earlier()
        self._shelf.save(self.request, question, reply)
        self.held[question] = reply
        self.earlier.discard(question)

    def forget_earlier(self) -> None:
        self._forget(self.earlier)

    def forget_all(self) -> None:
        self._forget(self.held)
        self._bought_from = None

    def _forget(self, questions: Iterable[str]) -> None:
        gone = list(questions)
        self._shelf.forget(self.request, gone)
        for question in gone:
            del self.held[question]
        self.earlier = set()
        self._earlier_from = None
