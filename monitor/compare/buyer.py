"""Get the replies that a comparison's sides lack, paying for each once."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product

from monitor.compare.replies import Replies, model_of, question_id, request_of
from monitor.compare.sides import Side, Variant
from monitor.core.cases import QuestionKey
from monitor.core.comparison import Measured
from monitor.core.errors import InputError
from monitor.core.recorded import recorded_reader
from monitor.core.reply import Reply, Stop
from monitor.core.verdict import ReadVerdict, SlowPatternError, VerdictReader
from monitor.core.version import Version
from monitor.providers.errors import ProviderError
from monitor.providers.provider import Provider
from monitor.providers.rendering import Renderer
from monitor.runs.ask import Question, questions_for
from monitor.runs.calls import Calls
from monitor.runs.failures import Failure
from monitor.runs.mixing import MixedModelsError
from monitor.store.judgments import TURNED_AWAY

CANNOT_MEASURE = (ProviderError, MixedModelsError, SlowPatternError, InputError)
"""The errors that are one variant's, and leave the others as they are."""

Progress = Callable[[str, int, int], object]
"""Is given a variant's title, how many questions it has answered, and how many it is asked."""


class Buyer:
    """Holds every side's replies, and makes the calls. Sides on one provider share its limits."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.costs: defaultdict[tuple[str, str], list[float | None]] = defaultdict(list)
        """Of each call, by the judge and title of the variant that made it."""
        self.serving: dict[str, str] = {}
        """By `model_of`, the model that the latest reply named."""
        self._replies: dict[str, Replies] = {}
        """By request."""
        self._providers: list[Provider] = []
        self._readers: dict[str, Callable[[str, Stop], ReadVerdict]] = {}

    @property
    def requests(self) -> list[str]:
        return list(self._replies)

    def has_replies_for(self, variant: Variant) -> bool:
        return request_of(variant.version) in self._replies

    def take_in(self, replies: Replies) -> None:
        """Start on a request, with the earlier replies to it. Do so before any side is asked."""
        self._replies[replies.request] = replies

    def costs_of(self, sides: Iterable[Side]) -> list[float | None]:
        """The cost of each call that these sides' variants have made."""
        payers = dict.fromkeys((side.variant.judge, side.variant.title) for side in sides)
        return [cost for payer in payers for cost in self.costs[payer]]

    def replies(self, variant: Variant) -> Replies:
        return self._replies[request_of(variant.version)]

    def replies_to(self, side: Side) -> dict[QuestionKey, Reply]:
        """The reply to each of a side's questions, which must all have been asked."""
        version = side.variant.version
        if version.is_recorded:
            return {(case.id, False): Reply(case.recorded or "") for case in side.cases}
        held = self.replies(side.variant).held
        keys = [(case.id, swapped) for case, swapped in product(side.cases, version.orders)]
        return {key: held[question_id(version, key)] for key in keys}

    def read(self, version: Version, reply: Reply) -> ReadVerdict:
        if version.hash not in self._readers:
            self._readers[version.hash] = _reader(version)
        return self._readers[version.hash](reply.text, reply.stop)

    def measured(self, side: Side) -> Measured:
        version = side.variant.version
        verdicts = {
            key: self.read(version, each).verdict for key, each in self.replies_to(side).items()
        }
        return Measured(version, side.cases, verdicts)

    def missing(self, side: Side) -> list[Question]:
        """The side's questions that it takes a call to answer."""
        version = side.variant.version
        if version.is_recorded:
            return []
        held = self.replies(side.variant).held
        questions = questions_for(version, side.cases)
        return [each for each in questions if question_id(version, each.key) not in held]

    async def ask(self, sides: Sequence[Side], *, urgent: bool = True) -> None:
        """Get a reply to each question of each side in turn. Raises one of `CANNOT_MEASURE`.

        Calls that are not `urgent` take only the room that the others leave.
        """
        # A change of model can cost a side the replies that it already had.
        while side := next(filter(self.missing, sides), None):
            replies = self.replies(side.variant)
            async with replies.turn:
                try:
                    missing = self.missing(side)
                    await _SideCalls(self, side, len(missing), urgent).settle(missing)
                except MixedModelsError:
                    replies.forget_all()
                    if replies.has_restarted:
                        raise
                    replies.has_restarted = True
        for side in sides:
            self.measured(side)  # A pattern may run away on replies that another side bought.

    async def ask_again(self, side: Side, questions: Sequence[Question]) -> list[Reply]:
        """New replies to some of a side's questions, which leave the held ones in place."""
        calls = _SideCalls(self, side, 0, urgent=True)
        return list(await asyncio.gather(*map(calls.try_once, questions)))

    def provider(self, variant: Variant) -> Provider:
        """The variant's provider, found by its settings: two checkouts may name theirs alike."""
        for provider in self._providers:
            if provider.config == variant.provider:
                return provider
        self._providers.append(Provider(variant.config.provider, variant.provider))
        return self._providers[-1]

    async def aclose(self) -> None:
        for provider in self._providers:
            await provider.aclose()


def _reader(version: Version) -> Callable[[str, Stop], ReadVerdict]:
    """A function that reads each of the version's replies once."""
    if version.is_recorded:
        read_recorded = recorded_reader(version)
        return lambda text, _: read_recorded(text)
    return cache(VerdictReader(version).read)


class _SideCalls(Calls):
    """The calls for one side, which lacks `missing` replies."""

    def __init__(self, buyer: Buyer, side: Side, missing: int, urgent: bool) -> None:
        self._buyer = buyer
        self._side = side
        self._version = side.variant.version
        self._replies = buyer.replies(side.variant)
        self._renderer = Renderer(self._version)
        self._urgent = urgent
        self._all = len(side.cases) * len(self._version.orders)
        self._answered = self._all - missing
        super().__init__(self._all, buyer.provider(side.variant), asyncio.Event())

    async def try_once(self, question: Question) -> Reply:
        """A reply that is not kept. A failure gives an invalid one."""
        try:
            return await self._ask(question)
        except ProviderError as error:
            return Failure(question, error, place=0).reply

    async def _ask(self, question: Question) -> Reply:
        version, variant = self._version, self._side.variant
        prompt = await self._renderer.render(question.fields(version))
        reply = await self._provider.ask(
            version, prompt, judge=self._replies.request, urgent=self._urgent, awaited=True
        )
        self._buyer.costs[variant.judge, variant.title].append(reply.cost_usd)
        if reply.served_model:
            self._buyer.serving[model_of(version)] = reply.served_model
        return reply

    async def _keep(self, question: Question, reply: Reply) -> None:
        self._buyer.read(self._version, reply)  # A pattern that runs away stops the calls.
        self._replies.add(question_id(self._version, question.key), reply)
        self._answered += 1
        self._buyer.progress(self._side.variant.title, self._answered, self._all)

    async def _keep_failures(self, failures: list[Failure]) -> None:
        """Hold them without shelving them, so that a later command tries them again."""
        for failure in failures:
            self._replies.held[question_id(self._version, failure.question.key)] = failure.reply

    async def _answered_question(self) -> Question | None:
        for question in questions_for(self._version, self._side.cases):
            reply = self._replies.held.get(question_id(self._version, question.key))
            if reply and reply.stop not in TURNED_AWAY:
                return question
        return None
