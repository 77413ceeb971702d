"""The candidates of a race, each with what it would take to compare it on its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from monitor.compare.candidates import Candidate
from monitor.compare.plan import Plan, plan_between
from monitor.compare.sides import Side, SideReader
from monitor.config.load import Config
from monitor.core.errors import InputError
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

    def compared_side(self, judge: str) -> Side:
        """Its side of the plan for this judge or criterion."""
        side = self.plans[judge].after
        assert side
        return side


def read_entrants(
    reader: SideReader,
    candidates: Sequence[Candidate],
    judges: Sequence[str],
    config: Config,
    bases: Mapping[str, Side],
) -> list[Entrant]:
    """Each candidate with its plans against the `bases`, which go by judge, or with its error."""
    entrants = [Entrant(candidate, candidate.title) for candidate in candidates]
    for judge, entrant in product(judges, entrants):
        try:
            after = reader.candidate(entrant.candidate.variant(judge, config))
        except InputError as error:
            entrant.error = " ".join(error.problems)
        else:
            entrant.plans[judge] = plan_between(
                bases.get(judge), after, across_branches=reader.across_branches
            )
    return entrants


def seed_of(entrants: Sequence[Entrant]) -> str:
    """A seed for the order of the cases, which differs from one set of candidates to the next."""
    sides = [entrant.compared_side(judge) for entrant in entrants for judge in entrant.plans]
    versions = [side.variant.version for side in sides]
    return digest(sorted([each.model, each.rubric, each.system or ""] for each in versions))
