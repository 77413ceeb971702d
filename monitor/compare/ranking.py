"""What a race found, in the shape of `compare --json` with several candidates."""

from collections.abc import Sequence

from pydantic import BaseModel

from monitor.compare.bill import Bill, bill
from monitor.compare.buyer import Buyer
from monitor.compare.entrants import Entrant
from monitor.compare.line_up import LineUp
from monitor.compare.race import Race
from monitor.compare.result import CompareResult, read_result
from monitor.config.judge import JudgeConfig
from monitor.core.cases import Remark
from monitor.core.comparison import compare
from monitor.core.reply import total_cost
from monitor.core.summarise import figures
from monitor.core.summary import Change, Direction, Figures
from monitor.core.trust import STATUSES, Status

_OUTCOMES: tuple[Direction, ...] = ("worse", "no_clear_difference", "better")


class Scored(Figures):
    """An entrant's figures on the race's cases that it was asked, for one judge or criterion."""

    outcome: Direction | None = None
    """Against the configured judge. None for that judge, and if the two were not compared."""
    status: Status | None = None
    reasons: list[str] = []
    change: Change | None = None


class EntrantResult(Bill, Scored):
    """With criteria, its figures are those of the weakest, and its status and outcome the worst."""

    title: str
    provider: str
    model: str
    rubric: str | None
    system: str | None
    finished: bool = False
    error: str | None = None
    criteria: dict[str, Scored] = {}


class RaceResult(BaseModel):
    judge: str
    best: EntrantResult | None
    cheapest: EntrantResult | None
    """Of those that finished and are not clearly worse than the best, if its price is known."""
    configured: EntrantResult | None
    candidates: list[EntrantResult]
    """The best first."""
    warnings: list[str]
    """Those of the `comparisons`, each once."""
    cases: int
    """Those that every candidate can be asked, and none quotes."""
    set_aside: list[Remark]
    calls: int
    cost_usd: float | None
    comparisons: list[CompareResult]
    """The best against the configured judge, for the judge or for each of its criteria."""


class Ranking:
    """Reads the result of a race that has ended."""

    def __init__(self, buyer: Buyer, line_up: LineUp, race: Race) -> None:
        self._buyer = buyer
        self._line_up = line_up
        self._ranks = {
            each.title: line_up.rounds.rank(race.entry(each)) for each in line_up.running
        }
        # A candidate is better if any criterion is, so each of those is a try too.
        self._tried = len(line_up.running) * len(line_up.criteria)

    def result(self, judge: str, config: JudgeConfig) -> RaceResult:
        """`config` is what the candidates change."""
        line_up = self._line_up
        results = {each.title: self._result(each, config) for each in line_up.entrants}
        ranked = sorted(
            line_up.running,
            key=lambda each: (self._ranks[each.title], _tie_break(results[each.title])),
            reverse=True,
        )
        failed = [each for each in line_up.entrants if each.error]
        cheapest = self._cheapest(ranked, results)
        comparisons = self._comparisons(ranked[0], by_slice=True) if ranked else []
        warnings = [warning for each in comparisons for warning in each.warnings]
        plans = [plan for each in line_up.entrants for plan in each.plans.values()]
        costs = [cost for paid in self._buyer.costs.values() for cost in paid]
        return RaceResult(
            judge=judge,
            best=results[ranked[0].title] if ranked else None,
            cheapest=results[cheapest.title] if cheapest else None,
            configured=self._configured(),
            candidates=[results[each.title] for each in (*ranked, *failed)],
            warnings=list(dict.fromkeys(warnings)),
            cases=line_up.rounds.cases,
            set_aside=list({each.where: each for plan in plans for each in plan.quoted}.values()),
            calls=len(costs),
            cost_usd=total_cost(costs),
            comparisons=comparisons,
        )

    def _configured(self) -> EntrantResult | None:
        """The base's result. None if there is no base to compare with, or it was never asked."""
        base = self._line_up.base
        sides = list(base.lined_up.values())
        if not (sides and (base.asked or base.error)):
            return None
        return self._result(base, sides[0].variant.config)

    def _result(self, entrant: Entrant, config: JudgeConfig) -> EntrantResult:
        provider, model, rubric, system = entrant.candidate
        named = {
            "title": entrant.title,
            "provider": provider or config.provider,
            "model": model or config.model,
            "rubric": str(rubric or config.rubric or "") or None,
            "system": str(system or config.system or "") or None,
        }
        if entrant.error:
            costs = self._buyer.costs_of(entrant.lined_up.values())
            spent = {"calls": len(costs), "cost_usd": total_cost(costs), "cases": entrant.asked}
            return EntrantResult.model_validate(named | spent | {"error": entrant.error})
        scored = {each.judge: self._scored(entrant, each) for each in self._comparisons(entrant)}
        sides = list(self._line_up.first(entrant, entrant.asked).values())
        return EntrantResult.model_validate(
            named
            | dict(_weakest(list(scored.values())))
            | dict(bill(self._buyer, sides))
            | {
                "cases": entrant.asked,
                "finished": self._line_up.has_finished(entrant),
                "criteria": scored if config.criterion_of else {},
            }
        )

    def _scored(self, entrant: Entrant, result: CompareResult) -> Scored:
        line_up = self._line_up
        side = line_up.first(entrant, entrant.asked)[result.judge]
        status, reasons = result.status, result.reasons
        if not self._line_up.has_finished(entrant):
            stopped = f"stopped after {entrant.asked:,} of {line_up.rounds.cases:,} cases"
            is_untrusted = status == "untrusted"
            status = "untrusted" if is_untrusted else "inconclusive"
            reasons = [*reasons, stopped] if is_untrusted else [stopped]
        return Scored(
            **dict(figures(*self._buyer.measured(side))),
            outcome=result.outcome if self._has_outcome(entrant, result) else None,
            status=status,
            reasons=reasons,
            change=result.change,
        )

    def _has_outcome(self, entrant: Entrant, result: CompareResult) -> bool:
        """Whether it was compared with the base, or needs no comparison as it is the same judge."""
        base = self._line_up.base
        if entrant is base or base.error:
            return False
        return result.change is not None or entrant.plans[result.judge].is_identical

    def _comparisons(self, entrant: Entrant, *, by_slice: bool = False) -> list[CompareResult]:
        return [
            read_result(self._buyer, judge, plan, tried=self._tried, by_slice=by_slice)
            for judge, plan in self._line_up.plans_so_far(entrant).items()
        ]

    def _cheapest(
        self, ranked: Sequence[Entrant], results: dict[str, EntrantResult]
    ) -> Entrant | None:
        """A finisher that is not `worse` than the best, nor `untrusted` unless the best is."""
        for entrant in sorted(ranked, key=lambda each: _price(results[each.title])):
            own, best = results[entrant.title], results[ranked[0].title]
            if not own.finished or own.cost_per_1000_usd is None:
                continue
            loses_trust = own.status == "untrusted" and best.status != "untrusted"
            if not (loses_trust or self._is_worse(entrant, than=ranked[0])):
                return entrant
        return None

    def _is_worse(self, entrant: Entrant, than: Entrant) -> bool:
        measured = self._buyer.measured
        comparisons = [
            compare(measured(than.lined_up[judge]), measured(side))
            for judge, side in entrant.lined_up.items()
        ]
        return any(each and each.change.outcome == "worse" for each in comparisons)


def _weakest(criteria: Sequence[Scored]) -> Scored:
    """The criterion with the worst status and then kappa, with the outcome of them all."""

    def strength(each: Scored) -> tuple[int, float]:
        return STATUSES.index(each.status or "unverified"), each.kappa.value if each.kappa else 1

    outcomes = {each.outcome for each in criteria}
    clear = [outcome for outcome in ("worse", "better") if outcome in outcomes]
    weakest = min(criteria, key=strength)
    return weakest.model_copy(update={"outcome": clear[0]}) if clear else weakest


def _tie_break(result: EntrantResult) -> tuple[int, int, float]:
    """Among equals, the better status, then the better outcome, then the lower price."""
    return (
        STATUSES.index(result.status or "unverified"),
        _OUTCOMES.index(result.outcome or "no_clear_difference"),
        -_price(result),
    )


def _price(result: EntrantResult) -> float:
    """The price to sort by: rounded, so that equal prices tie, and 0 if it is unknown."""
    return round(result.cost_per_1000_usd or 0, 9)
