"""Line a race's entrants up on the cases that all can be asked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from monitor.compare.candidates import CONFIGURED, Candidate
from monitor.compare.entrants import Entrant
from monitor.compare.plan import Plan
from monitor.compare.sides import Side
from monitor.compare.stats.merit import Yardstick
from monitor.compare.stats.order import race_order
from monitor.compare.stats.rounds import Criterion, Rounds
from monitor.core.cases import Case
from monitor.core.errors import InputError
from monitor.core.gold_edit import take_the_same_cases
from monitor.core.matching import match_cases
from monitor.core.scorecard import Scorecard


class LineUp(NamedTuple):
    """Who is in a race, and its rules."""

    entrants: list[Entrant]
    base: Entrant
    """It has nothing for a judge or criterion that no candidate can be compared with."""
    criteria: dict[str, Criterion]
    rounds: Rounds

    @property
    def running(self) -> list[Entrant]:
        """The candidates that have not failed, whether or not they have been stopped."""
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
            sides += filter(None, (plan.after_in_full for plan in entrant.plans.values()))
        return sides

    def has_finished(self, entrant: Entrant) -> bool:
        return entrant.asked == self.rounds.cases

    def plans_so_far(self, entrant: Entrant) -> dict[str, Plan]:
        """The entrant's plans, cut down to what it and the base have answered."""
        if not self.has_finished(entrant):
            befores = {} if self.base.error else self.first(self.base, entrant.asked)
            afters = self.first(entrant, entrant.asked)
            return {
                judge: Plan(befores.get(judge), after, after_in_full=after)
                for judge, after in afters.items()
            }
        if self.base.error:
            return {
                judge: plan._replace(before=None, before_in_full=None)
                for judge, plan in entrant.plans.items()
            }
        return entrant.plans


def line_up(entrants: list[Entrant], bases: Mapping[str, Side], seed: str) -> LineUp:
    """Raises InputError if no candidate could be read, or they have no case in common."""
    readable = [entrant for entrant in entrants if not entrant.error]
    if not readable:
        raise InputError(*dict.fromkeys(entrant.error or "" for entrant in entrants))
    base = Entrant(Candidate(), CONFIGURED)
    common = {judge: _keep_common(judge, readable, base) for judge in readable[0].plans}

    classes: dict[str, str] = {}
    for side in common.values():
        kind = side.variant.version.judge_kind
        classes |= {case.id: kind.band_of(case.label) for case in side.cases}
    place_of = {case_id: place for place, case_id in enumerate(race_order(classes, seed))}

    criteria = {}
    for judge, side in common.items():
        places = np.array([place_of[case.id] for case in side.cases])
        order = np.argsort(places)
        for entrant in (*readable, base):
            if own := entrant.lined_up.get(judge):
                entrant.lined_up[judge] = own._replace(cases=[own.cases[at] for at in order])
        variant = readable[0].compared_side(judge).variant
        yardstick = Yardstick(Scorecard(variant.version.judge_kind), variant.config.thresholds)
        criteria[judge] = Criterion(yardstick, places[order])
    for judge, side in base.lined_up.items():
        base.plans[judge] = Plan(None, side, after_in_full=bases[judge].unquoted())
    return LineUp(entrants, base, criteria, Rounds(list(criteria.values()), len(place_of)))


def _keep_common(judge: str, entrants: Sequence[Entrant], base: Entrant) -> Side:
    """Give each entrant the cases that all have and none quotes. Returns one such side."""
    befores = [before for each in entrants if (before := each.plans[judge].before)]
    reference = befores[0] if befores else entrants[0].compared_side(judge)
    shared = {case.id for case in reference.cases}
    matched = []
    for entrant in entrants:
        own = _by_reference_id(reference, entrant.compared_side(judge))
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
        entrant.lined_up[judge] = entrant.compared_side(judge)._replace(cases=cases)
    if befores:
        base.lined_up[judge] = common
    return common


def _by_reference_id(reference: Side, side: Side) -> dict[str, Case]:
    """A side's cases, each under the id that it has among the reference's columns."""
    version = side.variant.version
    if take_the_same_cases(reference.variant.version, version):
        return {case.id: case for case in side.cases}
    matches = match_cases(reference.cases, side.cases, version.judge_kind.swapped_columns)
    return {match.before.id: match.after for match in matches}
