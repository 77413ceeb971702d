"""Read the candidates of a race, and line them up on the cases that all can be asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from monitor.compare.candidates import CONFIGURED, Candidate, configured
from monitor.compare.plan import Plan, Side, Variant, plan_between
from monitor.compare.stats.merit import Yardstick
from monitor.compare.stats.order import race_order
from monitor.compare.stats.rounds import Criterion, Rounds
from monitor.config.load import Config
from monitor.core.cases import Case
from monitor.core.errors import InputError
from monitor.core.gold_edit import take_the_same_cases
from monitor.core.matching import match_cases
from monitor.core.scorecard import Scorecard
from monitor.core.text import digest


@dataclass
class Entrant:
    """A candidate in a race, or the configured judge. Its dicts are by judge or criterion."""

    candidate: Candidate
    title: str
    plans: dict[str, Plan] = field(default_factory=dict)
    """What it takes to finish: the same as if it were the only candidate."""
    lined_up: dict[str, Side] = field(default_factory=dict)
    """The cases of the race, in its order."""
    asked: int = 0
    """How many of those it has answered."""
    error: str | None = None
    """Why it could not be measured."""


class LineUp(NamedTuple):
    entrants: list[Entrant]
    baseline: Entrant
    """It has nothing for a judge or criterion that no candidate can be compared with."""
    criteria: dict[str, Criterion]
    rounds: Rounds

    @property
    def running(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if not entrant.error]

    def first(self, entrant: Entrant, cases: int) -> dict[str, Side]:
        """An entrant's sides on the race's first cases."""
        return {
            judge: side.first(int(np.searchsorted(self.criteria[judge].places, cases)))
            for judge, side in entrant.lined_up.items()
        }

    def sides(self, entrant: Entrant, cases: int) -> list[Side]:
        """What it must be asked to come so far. At the end, that is all its own cases too."""
        sides = list(self.first(entrant, cases).values())
        if cases == self.rounds.cases:
            sides += [plan.candidate for plan in entrant.plans.values() if plan.candidate]
        return sides

    def has_finished(self, entrant: Entrant) -> bool:
        return entrant.asked == self.rounds.cases

    def plans_so_far(self, entrant: Entrant) -> dict[str, Plan]:
        """The entrant's plans, cut down to what it and the baseline have answered."""
        if not self.has_finished(entrant):
            befores = {} if self.baseline.error else self.first(self.baseline, entrant.asked)
            afters = self.first(entrant, entrant.asked)
            return {
                judge: Plan(befores.get(judge), after, candidate=after)
                for judge, after in afters.items()
            }
        if self.baseline.error:
            return {
                judge: plan._replace(before=None, base=None)
                for judge, plan in entrant.plans.items()
            }
        return entrant.plans


def read_entrants(
    candidates: Sequence[Candidate], judges: Sequence[str], config: Config, base: Config
) -> tuple[list[Entrant], dict[str, Side]]:
    """Each candidate with its plans or its error, and the configured judge with all its cases."""
    variants = {judge: configured(judge, base) for judge in judges}
    across_branches = base is not config
    baseline = {
        judge: _with_cases(each, [], across_branches) for judge, each in variants.items() if each
    }
    entrants = [Entrant(candidate, candidate.title) for candidate in candidates]
    for judge in judges:
        before = baseline.get(judge)
        already_read = [before] if before and not across_branches else []
        for entrant in entrants:
            try:
                variant = entrant.candidate.variant(judge, config)
                after = _with_cases(variant, already_read, across_branches)
            except InputError as error:
                entrant.error = " ".join(error.problems)
            else:
                already_read.append(after)
                entrant.plans[judge] = plan_between(before, after, across_branches=across_branches)
    return entrants, baseline


def _with_cases(variant: Variant, already_read: Sequence[Side], across_branches: bool) -> Side:
    """A Jinja template has its cases read again, since that tries it on them."""
    version = variant.version
    alike = [side for side in already_read if take_the_same_cases(side.variant.version, version)]
    if alike and version.placeholders != "jinja":
        return Side(variant, alike[0].cases)
    return Side(variant, variant.read_cases(across_branches=across_branches))


def seed_of(entrants: Sequence[Entrant]) -> str:
    """A seed for the order of the cases, which differs from one set of candidates to the next."""
    versions = [_after(each, judge).variant.version for each in entrants for judge in each.plans]
    return digest(sorted([each.model, each.rubric, each.system or ""] for each in versions))


def line_up(entrants: list[Entrant], configured_sides: Mapping[str, Side], seed: str) -> LineUp:
    """Raises InputError if no candidate could be read, or they have no case in common."""
    readable = [entrant for entrant in entrants if not entrant.error]
    if not readable:
        raise InputError(*dict.fromkeys(entrant.error or "" for entrant in entrants))
    baseline = Entrant(Candidate(), CONFIGURED)
    common = {judge: _keep_common(judge, readable, baseline) for judge in readable[0].plans}

    classes: dict[str, str] = {}
    for side in common.values():
        kind = side.variant.version.judge_kind
        classes |= {case.id: kind.band_of(case.label) for case in side.cases}
    place_of = {case_id: place for place, case_id in enumerate(race_order(classes, seed))}

    criteria = {}
    for judge, side in common.items():
        places = np.array([place_of[case.id] for case in side.cases])
        order = np.argsort(places)
        for entrant in (*readable, baseline):
            if own := entrant.lined_up.get(judge):
                entrant.lined_up[judge] = own._replace(cases=[own.cases[at] for at in order])
        variant = _after(readable[0], judge).variant
        yardstick = Yardstick(Scorecard(variant.version.judge_kind), variant.config.thresholds)
        criteria[judge] = Criterion(yardstick, places[order])
    for judge, side in baseline.lined_up.items():
        baseline.plans[judge] = Plan(None, side, candidate=configured_sides[judge].unquoted())
    return LineUp(entrants, baseline, criteria, Rounds(list(criteria.values()), len(place_of)))


def _keep_common(judge: str, entrants: Sequence[Entrant], baseline: Entrant) -> Side:
    """Give each entrant the cases that all have and none quotes. Returns one such side."""
    bases = [before for each in entrants if (before := each.plans[judge].before)]
    reference = bases[0] if bases else _after(entrants[0], judge)
    shared = {case.id for case in reference.cases}
    matched = []
    for entrant in entrants:
        own = _by_reference_id(reference, _after(entrant, judge))
        if own:
            shared &= own.keys()
            matched.append((entrant, own))
        else:
            entrant.error = "It has no case in common with the others. Compare it on its own."
    common = reference._replace(cases=[case for case in reference.cases if case.id in shared])
    if not common.cases:
        raise InputError(
            f'No case of "{judge}" is left that every candidate can be asked and none quotes. '
            "Compare them one at a time."
        )
    for entrant, own in matched:
        cases = [own[case.id] for case in common.cases]
        entrant.lined_up[judge] = _after(entrant, judge)._replace(cases=cases)
    if bases:
        baseline.lined_up[judge] = common
    return common


def _by_reference_id(reference: Side, side: Side) -> dict[str, Case]:
    """A side's cases, each under the id that it has among the reference's columns."""
    version = side.variant.version
    if take_the_same_cases(reference.variant.version, version):
        return {case.id: case for case in side.cases}
    matches = match_cases(reference.cases, side.cases, version.judge_kind.swapped_columns)
    return {match.before.id: match.after for match in matches}


def _after(entrant: Entrant, judge: str) -> Side:
    side = entrant.plans[judge].after
    assert side
    return side
