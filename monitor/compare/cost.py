"""What a comparison's sides are expected to cost, and what they did cost."""

from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import NamedTuple

from pydantic import BaseModel

from monitor.compare.buyer import Buyer
from monitor.compare.plan import Side
from monitor.compare.replies import question_id, request_of
from monitor.core.phrases import counted, money
from monitor.core.reply import Reply, total_cost
from monitor.judges.forecast import prompt_tokens, reply_tokens
from monitor.providers.prices import price


class Bill(BaseModel):
    """What one variant took. A cost is None where the price is unknown."""

    calls: int = 0
    """Those that this command made."""
    cost_usd: float | None = 0
    reused: int = 0
    """The replies that it had from before this command."""
    cost_per_1000_usd: float | None = None
    """Of judging 1,000 cases, each in every order."""
    latency_ms: float | None = None
    """The median of one call."""


class Estimate(NamedTuple):
    """The calls that some sides still need, and the cost of those whose price is known."""

    calls: int
    usd: float
    unpriced: frozenset[str]
    """The models of the others."""


def bill(buyer: Buyer, sides: Sequence[Side]) -> Bill:
    """The bill of one variant, given the side that it has answered for each criterion."""
    replies: dict[tuple[str, str], Reply] = {}
    reused = set()
    for side in sides:
        shared = buyer.replies(side.variant)
        for key, reply in buyer.held(side).items():
            question = question_id(side.variant.version, key)
            replies[shared.request, question] = reply
            if question in shared.earlier:
                reused.add((shared.request, question))
    costs = [cost for each in sides for cost in buyer.costs[each.variant.judge, each.variant.title]]
    cases = len({case.id for side in sides for case in side.cases})
    latencies = [reply.latency for reply in replies.values() if reply.latency is not None]
    # A call that failed was not billed, and says nothing of what one costs.
    prices = [reply.cost_usd for reply in replies.values() if reply.input_tokens]
    is_priced = bool(prices) and None not in prices
    per_call = fmean(each or 0 for each in prices) if is_priced else None
    return Bill(
        calls=len(costs),
        cost_usd=total_cost(costs),
        reused=len(reused),
        cost_per_1000_usd=None if per_call is None else 1000 * per_call * len(replies) / cases,
        latency_ms=round(1000 * median(latencies), 1) if latencies else None,
    )


class Estimator:
    """Estimates costs from the prompts' lengths, before any call."""

    def __init__(self, buyer: Buyer) -> None:
        self._buyer = buyer
        self._prices: dict[str, float | None] = {}
        """Of one call, by request."""

    def estimate(self, sides: Iterable[Side]) -> Estimate:
        """A question that several sides share counts once."""
        prices = {}
        unpriced = set()
        for side in sides:
            version = side.variant.version
            missing = self._buyer.missing(side)
            if not missing:
                continue
            request = request_of(version)
            if request not in self._prices:
                sent = prompt_tokens(version, side.cases)
                self._prices[request] = price(version, sent, reply_tokens(version))
            if self._prices[request] is None:
                unpriced.add(version.model or side.variant.config.provider)
            for question in missing:
                prices[request, question_id(version, question.key)] = self._prices[request] or 0
        return Estimate(len(prices), sum(prices.values()), frozenset(unpriced))


def expectation(least: Estimate, most: Estimate) -> str:
    """Such as "Expect 400 to 1,200 calls, about $0.80 to $2.40."."""
    calls, cost = counted(most.calls, "call"), money(most.usd)
    if least.calls != most.calls:
        calls = f"{least.calls:,} to {calls}"
    if money(least.usd) != cost:
        cost = f"{money(least.usd)} to {cost}"
    unknown = f"the price of {', '.join(sorted(most.unpriced))} is unknown"
    if not most.unpriced:
        return f"Expect {calls}, costing about {cost}." if most.calls else "No call is needed."
    if most.usd:
        return f"Expect {calls}, costing about {cost} and more: {unknown}."
    return f"Expect {calls}. There is no cost to give: {unknown}."
