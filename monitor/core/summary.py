"""The stored result of a run: its figures, and how they differ from the run before."""

from typing import Literal

from pydantic import BaseModel

from monitor.core.advice.models import Clues
from monitor.core.corrections import Corrections
from monitor.core.figure import Figure
from monitor.core.phrases import counted

INVALID = "invalid"
NEWLY_LABELLED = "newly labelled"
FIGURE_NAMES = {
    "false_positive_rate": "false-positive rate",
    "kappa": "kappa",
    "false_negative_rate": "false-negative rate",
    "flip_rate": "flip rate",
    "invalid_rate": "invalid rate",
}
"""What people call each field of `Figures`, in the order that they should read them."""

Direction = Literal["better", "worse", "no_clear_difference"]


class Figures(BaseModel):
    cases: int
    kappa: Figure | None = None
    false_positive_rate: Figure | None = None
    false_negative_rate: Figure | None = None
    flip_rate: Figure | None = None
    invalid_rate: Figure | None = None


class Slice(Figures):
    column: str
    value: str


class PassCounts(BaseModel):
    """Cases with a verdict, by human class and whether the judge passed them."""

    true_passes: int = 0
    false_fails: int = 0
    false_passes: int = 0
    true_fails: int = 0


class Summary(Figures):
    first_slot_share: Figure | None = None
    """Of the flips, those that went to the answer shown first."""
    length_bias: Figure | None = None
    length_columns: tuple[str, ...] = ()
    """The columns whose length `length_bias` is about."""
    confusion: dict[str, dict[str, int]] = {}
    """Judgments by human label, then by verdict or `invalid`. Empty cells are absent.

    Over 11 different numbers are counted by band, such as "3 to <4".
    """
    passes: PassCounts | None = None
    sampled_passes: PassCounts | None = None
    """The same without critical and queue-labelled cases, which were picked for being hard."""
    invalid_by_class: dict[str, float] = {}
    invalid_reasons: dict[str, int] = {}
    invalid_example: str | None = None
    critical_cases: int = 0
    critical_missed: int = 0
    slices: list[Slice] = []
    """By column, largest first."""
    slices_left_out: dict[str, int] = {}
    """For a column with too many values, how many of the rarest have no slice."""
    newly_labelled: Figures | None = None
    """The cases that came from the label queue."""
    corrections: Corrections | None = None
    clues: Clues | None = None
    """What its advice is made from."""

    @property
    def clear_length_bias(self) -> Figure | None:
        """The length bias if its interval rules out zero. Only then is it worth showing."""
        bias = self.length_bias
        return bias if bias and (bias.low > 0 or bias.high < 0) else None


class Spread(BaseModel):
    """How one figure varies between the runs of a pool."""

    worst: float
    """Its value in the run where it was worst."""
    noise: float
    """The standard error of its pooled value, were the same cases asked as often again."""


class Pooled(Summary):
    """The figures that decide a status, over several runs. Each case counts once.

    `critical_missed` counts the cases that any of the runs missed, and `passes` is rounded down.
    Fields that no status depends on are empty.
    """

    runs: int
    spreads: dict[str, Spread] = {}
    """By the figure's name in `Figures`."""


class LostEvidence(BaseModel):
    """The cases that edits of a judge set aside, and its figures with them counted in."""

    cases: int
    from_queue: int
    missed: int
    """Those with a wrong or invalid verdict when they were last asked."""
    critical_missed: int
    summary: Summary
    pooled: Pooled | None


class Change(BaseModel):
    """A paired comparison of two sets of verdicts, on the cases that they share."""

    outcome: Direction
    shared_cases: int
    changed: int
    """Judgments whose verdict differs."""
    fixed: int
    """Judgments that moved closer to the label."""
    broken: int
    p_value: float
    differences: dict[str, Figure] = {}
    """After minus before, by the figure's name in `Figures`."""

    def in_words(self, cases: int) -> str:
        """The counts as a sentence, given how many `cases` have a verdict that changed."""
        shared = f"the {counted(self.shared_cases, 'case')} that both runs have"
        if not self.changed:
            return f"No verdict changed on {shared}"
        moves = f"{self.fixed:,} toward people's label and {self.broken:,} away from it"
        if neither := self.changed - self.fixed - self.broken:
            moves += f", with {neither:,} as far off as before"
        if cases == self.changed:
            return f"The verdict changed on {cases:,} of {shared}: {moves}"
        verdicts = f"Counting both orders, that is {self.changed:,} verdicts"
        return f"A verdict changed on {cases:,} of {shared}. {verdicts}: {moves}"
