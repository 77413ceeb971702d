"""Ask many candidates in rounds, and stop paying for each once it is clearly behind."""

import asyncio
from collections.abc import Callable, Sequence

from monitor.compare.bill import bill
from monitor.compare.buyer import CANNOT_MEASURE, Buyer
from monitor.compare.entrants import Entrant
from monitor.compare.estimate import Estimator, expectation
from monitor.compare.line_up import LineUp
from monitor.compare.same_model import forget_moved, forget_replaced
from monitor.compare.sides import Side
from monitor.compare.stats.rounds import FIRST_ROUND, Entry
from monitor.core.phrases import counted
from monitor.runs.execute import explain


class Race:
    """Takes a line-up to its end. One entrant's failure is noted on it, and the others go on."""

    def __init__(self, buyer: Buyer, line_up: LineUp, say: Callable[[str], object]) -> None:
        self._buyer = buyer
        self._line_up = line_up
        self._say = say
        self._cases = line_up.rounds.cases

    def expectation(self) -> str:
        """What it will cost, from a clear winner after one round to every candidate finishing."""
        line_up, estimator = self._line_up, Estimator(self._buyer)
        base = line_up.sides(line_up.base, self._cases)
        in_full = [line_up.sides(entrant, self._cases) for entrant in line_up.running]
        most = estimator.most([*base, *(side for sides in in_full for side in sides)])
        cheapest = min(in_full, key=lambda sides: estimator.least(sides).usd)
        opening = [side for each in line_up.running for side in line_up.sides(each, FIRST_ROUND)]
        least = estimator.least([*base, *cheapest, *opening])
        field = f"{counted(len(in_full), 'candidate')} on {counted(self._cases, 'case')}"
        return f"{field}. {expectation(least, most)}"

    async def run(self) -> None:
        """Ask until a winner and the base have finished, with replies that are in step."""
        line_up = self._line_up
        await self._round()
        # The base fills the provider's room while a round waits for its last replies.
        may_go_alongside = line_up.running and not self._shares_calls_with_base()
        alongside = [self._ask_base(urgent=False)] if may_go_alongside else []
        await asyncio.gather(self._rounds(), *alongside)
        if not line_up.running:
            return
        await self._finish()
        if forget_replaced(self._buyer, self._answered([*line_up.running, line_up.base])):
            await self._finish()
        furthest_first = sorted(line_up.running, key=lambda entrant: -entrant.asked)
        plans = [plan for each in furthest_first for plan in line_up.plans_so_far(each).values()]
        if await forget_moved(self._buyer, plans):
            await self._finish()

    def entry(self, entrant: Entrant) -> Entry:
        """What the rules of the race go by, of all that the entrant has answered."""
        sides = self._line_up.first(entrant, entrant.asked)
        codes = []
        for judge, side in sides.items():
            card = self._line_up.criteria[judge].yardstick.card
            codes.append(card.codes(side.cases, self._buyer.measured(side).verdicts))
        return Entry(entrant.asked, codes, bill(self._buyer, [*sides.values()]).cost_per_1000_usd)

    async def _rounds(self) -> None:
        while await self._round():
            pass

    async def _round(self) -> bool:
        """Ask the next round, and return whether there was one."""
        entrants = self._line_up.running
        await self._catch_up()
        entries = {at: self.entry(each) for at, each in enumerate(entrants) if not each.error}
        # In a thread, so that the base's calls go on meanwhile.
        wanted = await asyncio.to_thread(self._line_up.rounds.next_round, entries)
        if not wanted:
            return False
        self._say(
            f"Asking {len(wanted)} of {counted(len(self._line_up.entrants), 'candidate')} "
            f"up to case {max(wanted.values()):,} of {self._cases:,}."
        )
        await asyncio.gather(*(self._advance(entrants[at], cases) for at, cases in wanted.items()))
        forget_replaced(self._buyer, self._answered(self._line_up.running))
        return True

    async def _catch_up(self) -> None:
        """Ask again what candidates have answered, if a change of model has cost them replies."""
        while lacking := [each for each in self._line_up.running if self._lacks_replies(each)]:
            await asyncio.gather(*(self._advance(each, each.asked) for each in lacking))

    def _lacks_replies(self, entrant: Entrant) -> bool:
        return any(map(self._buyer.missing, self._answered([entrant])))

    async def _finish(self) -> None:
        """Ask whatever is still missing, of the candidates and the base."""
        await self._rounds()
        await self._ask_base()
        await self._catch_up()

    async def _advance(self, entrant: Entrant, cases: int) -> None:
        if await self._ask(entrant, self._line_up.sides(entrant, cases)):
            entrant.asked = cases

    async def _ask_base(self, *, urgent: bool = True) -> None:
        """Ask it the race's cases, its own, and any that a finisher's comparison needs."""
        base = self._line_up.base
        sides = self._line_up.sides(base, self._cases)
        for entrant in self._line_up.running:
            if self._line_up.has_finished(entrant):
                for plan in entrant.plans.values():
                    sides += filter(None, (plan.before, plan.before_in_full))
        if not base.error and await self._ask(base, sides, urgent=urgent):
            base.asked = self._cases

    async def _ask(self, entrant: Entrant, sides: Sequence[Side], *, urgent: bool = True) -> bool:
        """Returns whether the entrant answered them all."""
        try:
            await self._buyer.ask(sides, urgent=urgent)
        except CANNOT_MEASURE as error:
            entrant.error = explain(error)
            self._say(f"Could not measure {entrant.title}: {entrant.error}")
        return not entrant.error

    def _shares_calls_with_base(self) -> bool:
        """Whether a candidate sends what the base does, and so would have to wait for it."""
        line_up, replies = self._line_up, self._buyer.replies
        of_base = [replies(side.variant) for side in line_up.base.lined_up.values()]
        return any(replies(side.variant) in of_base for side in self._answered(line_up.running))

    def _answered(self, entrants: Sequence[Entrant]) -> list[Side]:
        return [side for each in entrants for side in self._line_up.sides(each, each.asked)]
