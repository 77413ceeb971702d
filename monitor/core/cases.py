"""Human-labelled cases, and the notes from reading them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import BaseModel, Field

from monitor.core.text import digest

Fields = dict[str, str]
"""The text of each column."""
QuestionKey = tuple[str, bool]
"""A case's id and whether its answers are swapped: what one call asks."""
Verdicts = Mapping[QuestionKey, str | None]
"""The class that the judge named for each question, as presented; None for an invalid reply."""


def case_id(fields: Fields) -> str:
    """A case's id: a hash of what the judge sees, so that a new label leaves it the same."""
    return digest(fields, 20)


@dataclass(frozen=True, slots=True)
class Case:
    """One example with its human label."""

    id: str
    fields: Fields
    """The columns that the judge sees, and no others."""
    label: str
    critical: bool = False
    slices: dict[str, str] = field(default_factory=dict)
    from_queue: bool = False
    """Picked from traffic by the label queue, so not a random sample of anything."""
    recorded: str | None = None
    """The judge's reply as its row holds it, where `gold.verdict` names a column."""


class Origin(NamedTuple):
    """Where a case is in the gold files now. It is only shown, and is part of no hash."""

    file: str
    place: str
    """Such as `row 7`."""
    own_id: str | None
    """The team's own name for the case, from `gold.id`."""


class Remark(BaseModel):
    """Something to tell a person about one row, such as why it was set aside."""

    where: str
    reason: str


class RaterPair(BaseModel):
    """Kappa between two raters over the rows that both labelled."""

    raters: tuple[str, str]
    rows: int
    kappa: float | None
    low: float | None = None
    high: float | None = None


class GoldNotes(BaseModel):
    """What reading a gold set turned up besides its cases."""

    words: dict[str, str] = {}
    """Each label word that occurs, and the class (or `skip`) that it maps to."""
    set_aside: list[Remark] = []
    disputed: list[Remark] = []
    disputes: dict[str, str] = {}
    """By id, how the raters were split on each disputed case that was kept."""
    human_ceiling: list[RaterPair] = []
    majorities: dict[str, str | None] = Field({}, exclude=True)
    """By id, the majority's label for each case whose label is a mean. An upgrade needs it."""


class GoldSet(NamedTuple):
    """All of a judge's cases, with the notes from reading them."""

    cases: list[Case]
    notes: GoldNotes
