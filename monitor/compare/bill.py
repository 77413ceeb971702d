"""What one variant of a judge cost in a comparison, and how fast it was."""

from collections.abc import Sequence
from statistics import fmean, median

from pydantic import BaseModel

from monitor.compare.buyer import Buyer
from monitor.compare.replies import question_id
from monitor.compare.sides import Side
from monitor.core.reply import Reply, total_cost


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


def bill(buyer: Buyer, sides: Sequence[Side]) -> Bill:
    """The bill of one variant, given the side that it has answered for each criterion."""
    replies: dict[tuple[str, str], Reply] = {}
    reused = set()
    for side in sides:
        shared = buyer.replies(side.variant)
        for key, reply in buyer.replies_to(side).items():
            question = question_id(side.variant.version, key)
            replies[shared.request, question] = reply
            if question in shared.earlier:
                reused.add((shared.request, question))
    costs = buyer.costs_of(sides)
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
