"""Each kind of advice, as it is stored and as the API gives it."""

from pydantic import BaseModel

from monitor.core.figure import Figure


class Mark(BaseModel):
    """What one pass mark makes of a run's numbers."""

    mark: float
    false_passes: int
    false_fails: int
    narrow_passes: int
    """The human passes with the lowest number that it passes."""
    kappa: float


class Curve(BaseModel):
    """The errors at each pass mark worth considering, lowest mark first."""

    human_fails: int
    human_passes: int
    marks: list[Mark]


class PassMark(BaseModel):
    """The mark that meets the false-positive limit with the fewest false fails."""

    sentence: str
    mark: float | None
    """None if every mark that passes a good answer passes too many bad ones."""
    current: float
    limit: float
    false_positive_rate: Figure | None = None
    """With each case held out: scored by the mark that all the other cases choose."""
    false_negative_rate: Figure | None = None
    curve: Curve


class BothOrders(BaseModel):
    """What asking in both orders, and leaving flips to a person, would give and cost."""

    sentence: str
    kappa: Figure
    """On the pairs that the judge still decides."""
    kappa_with_person: Figure
    """On all pairs, if the person decides as the labels do."""
    sent_to_person: Figure
    """The share of pairs that flip, or lack a verdict."""
    extra_cost_per_1000_usd: float | None


class WeakSlice(BaseModel):
    """A slice where errors gather. Its figures are on cases that were held out of that choice."""

    sentence: str
    column: str
    value: str
    held_out_cases: int
    error_rate: Figure
    error_rate_elsewhere: Figure


class LabelToCheck(BaseModel):
    case_id: str
    own_id: str | None = None
    page: str | None = None
    """The path of the page on which it can be corrected. Null from `measure`."""
    label: str
    why: str
    contradicted: bool
    """False for a label that the judge agrees with, listed so that the check is even-handed."""


class SecondLook(BaseModel):
    """The labels most worth a second look."""

    sentence: str
    labels: list[LabelToCheck]


class Clues(BaseModel):
    """What a run stores as it finishes. None of it goes stale when a threshold is edited."""

    curve: Curve | None = None
    both_orders: BothOrders | None = None
    slices: list[WeakSlice] = []
    second_look: SecondLook | None = None


class Advice(BaseModel):
    """What would help. A kind that does not apply, or that the data does not support, is empty."""

    pass_mark: PassMark | None
    both_orders: BothOrders | None
    slices: list[WeakSlice]
    second_look: SecondLook | None

    @property
    def is_empty(self) -> bool:
        return not (self.pass_mark or self.both_orders or self.slices or self.second_look)
