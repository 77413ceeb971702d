"""Take one `compare` command from its configs to its result."""

from collections.abc import Awaitable, Callable, Iterable, Sequence

import uvloop

from monitor.compare.asking import ask_plans, sides_of
from monitor.compare.buyer import Buyer, Progress
from monitor.compare.candidates import Candidate, configured
from monitor.compare.earlier import earlier_replies
from monitor.compare.entrants import read_entrants, seed_of
from monitor.compare.estimate import Estimator, expectation
from monitor.compare.line_up import line_up
from monitor.compare.plan import make_plan
from monitor.compare.race import Race
from monitor.compare.ranking import RaceResult, Ranking
from monitor.compare.result import CompareResult, read_result
from monitor.compare.shelf import Shelf
from monitor.compare.sides import Side, SideReader
from monitor.compare.stored import StoredJudges
from monitor.config.load import Config


class Command:
    """Candidates are changes to `config`. The base is in `base_config`, or else in `config` too.

    `say` is given each line of news. Its methods raise ExplainedError if there is no result.
    """

    def __init__(
        self,
        config: Config,
        base_config: Config | None,
        say: Callable[[str], object],
        progress: Progress,
    ) -> None:
        self._config = config
        self._base_config = base_config or config
        self._say = say
        self._shelf = Shelf(config.settings.data_dir)
        if self._shelf.trouble:
            say(self._shelf.trouble)
        self._stored = StoredJudges(self._base_config.settings, say)
        self._reader = SideReader(self._stored, across_branches=base_config is not None)
        self._buyer = Buyer(progress)

    def compare(self, judge: str, candidate: Candidate) -> list[CompareResult]:
        """The result for the judge, or one for each of its criteria."""
        plans = {}
        for name in self._config.select([judge]):
            variant = candidate.variant(name, self._config)
            plans[name] = make_plan(self._reader, configured(name, self._base_config), variant)
        sides = sides_of(list(plans.values()))
        self._take_in_earlier_replies(sides)
        if any(map(self._buyer.missing, sides)):
            estimator = Estimator(self._buyer)
            self._say(expectation(estimator.least(sides), estimator.most(sides)))
        self._make_calls(ask_plans(self._buyer, list(plans.values())))
        self._shelf.end(self._buyer.requests)
        return [read_result(self._buyer, name, plan) for name, plan in plans.items()]

    def race(self, judge: str, candidates: Sequence[Candidate]) -> RaceResult:
        """The candidates in order. If one could not be measured, the race can be resumed."""
        names = self._config.select([judge])
        variants = filter(None, (configured(name, self._base_config) for name in names))
        bases = {variant.judge: self._reader.base(variant) for variant in variants}
        entrants = read_entrants(self._reader, candidates, names, self._config, bases)
        lined_up = line_up(entrants, bases, self._shelf.seed_of_race(judge, seed_of(entrants)))
        for entrant in entrants:
            if entrant.error:
                self._say(f"Leaving out {entrant.title}: {entrant.error}")
        entered = [side for entrant in lined_up.running for side in entrant.lined_up.values()]
        self._take_in_earlier_replies([*bases.values(), *entered])
        race = Race(self._buyer, lined_up, self._say)
        self._say(race.expectation())
        self._make_calls(race.run())
        if not any(entrant.error for entrant in (*entrants, lined_up.base)):
            self._shelf.end(self._buyer.requests)
            self._shelf.end_race(judge)
        return Ranking(self._buyer, lined_up, race).result(judge, self._config.judge(names[0]))

    def close(self) -> None:
        self._stored.close()
        self._shelf.close()

    def _take_in_earlier_replies(self, sides: Iterable[Side]) -> None:
        """Of the sides that send the same requests, the first decides which may serve them."""
        for side in sides:
            if not self._buyer.has_replies_for(side.variant):
                self._buyer.take_in(earlier_replies(side.variant, self._shelf, self._stored))

    def _make_calls(self, work: Awaitable[None]) -> None:
        async def then_close_the_providers() -> None:
            try:
                await work
            finally:
                await self._buyer.aclose()

        uvloop.run(then_close_the_providers())
