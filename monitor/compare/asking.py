"""Ask one candidate and the configured judge, for a judge or for each of its criteria."""

from collections.abc import Sequence

from monitor.compare.buyer import CANNOT_MEASURE, Buyer
from monitor.compare.plan import Plan
from monitor.compare.same_model import forget_moved, forget_replaced
from monitor.compare.sides import Side
from monitor.core.errors import ExplainedError
from monitor.runs.execute import explain

_RESUME = "Run the same command again within a day to keep the replies so far."


def sides_of(plans: Sequence[Plan]) -> list[Side]:
    """The sides in the order in which to ask them: every criterion's candidate first."""
    candidates = [plan.after for plan in plans if plan.after]
    return candidates + [side for plan in plans for side in plan.sides]


async def ask_plans(buyer: Buyer, plans: Sequence[Plan]) -> None:
    """Get every reply that the plans need. Raises ExplainedError if a side cannot be measured."""
    sides = sides_of(plans)
    await _ask_each(buyer, sides)
    if forget_replaced(buyer, sides):
        await _ask_each(buyer, sides)
    if await forget_moved(buyer, plans):
        await _ask_each(buyer, sides)


async def _ask_each(buyer: Buyer, sides: Sequence[Side]) -> None:
    try:
        await buyer.ask(sides)
    except CANNOT_MEASURE as error:
        failed = next(filter(buyer.missing, sides), sides[0])
        has_replies = any(buyer.replies(side.variant).held for side in sides)
        advice = [_RESUME] if has_replies else []
        problem = f"Could not measure {failed.variant.judge}: {explain(error)}"
        raise ExplainedError(problem, *advice) from None
