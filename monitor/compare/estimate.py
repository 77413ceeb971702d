"""What a comparison's sides are expected to cost."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from monitor.compare.buyer import Buyer
from monitor.compare.replies import question_id, request_of
from monitor.compare.sides import Side
from monitor.core.phrases import counted, money
from monitor.core.text import shorten
from monitor.core.version import Version
from monitor.judges.forecast import prompt_tokens, reply_tokens
from monitor.providers.prices import price

_VERDICT_TOKENS = 2


class Estimate(NamedTuple):
    """The calls that some sides still need, and the cost of those whose price is known."""

    calls: int
    usd: float
    unpriced: frozenset[str]
    """The models of the others."""


class Estimator:
    """Estimates costs from the prompts' lengths, before any call."""

    def __init__(self, buyer: Buyer) -> None:
        self._buyer = buyer
        self._prompt_tokens: dict[str, int] = {}
        """By request."""

    def least(self, sides: Iterable[Side]) -> Estimate:
        """What these sides take if each reply is a bare verdict."""
        return self._estimate(sides, lambda _: _VERDICT_TOKENS)

    def most(self, sides: Iterable[Side]) -> Estimate:
        """What they take if each reply has the usual reasoning."""
        return self._estimate(sides, reply_tokens)

    def _estimate(self, sides: Iterable[Side], written: Callable[[Version], int]) -> Estimate:
        """A question that several sides share counts once."""
        prices = {}
        unpriced = set()
        for side in filter(self._buyer.missing, sides):
            version = side.variant.version
            request = request_of(version)
            if request not in self._prompt_tokens:
                self._prompt_tokens[request] = prompt_tokens(version, side.cases)
            call_price = price(version, self._prompt_tokens[request], written(version))
            if call_price is None:
                has_model = side.variant.provider.traits.takes_prompt
                unpriced.add(version.model if has_model else side.variant.config.provider)
            for question in self._buyer.missing(side):
                prices[request, question_id(version, question.key)] = call_price or 0
        return Estimate(len(prices), sum(prices.values()), frozenset(unpriced))


def expectation(least: Estimate, most: Estimate) -> str:
    """Such as "Expect 400 to 1,200 calls, costing about $0.80 to $2.40", as a sentence."""
    if not most.calls:
        return "No call is needed."
    calls, cost = counted(most.calls, "call"), money(most.usd)
    if least.calls != most.calls:
        calls = f"{least.calls:,} to {calls}"
    if money(least.usd) != cost:
        cost = f"${least.usd:,.2f} to {cost}"
    unknown = f"no price is known for {shorten(', '.join(sorted(most.unpriced)))}"
    if not most.unpriced:
        return f"Expect {calls}, costing about {cost}."
    if most.usd:
        return f"Expect {calls}, costing about {cost} and more: {unknown}."
    return f"Expect {calls}, at an unknown cost: {unknown}."
