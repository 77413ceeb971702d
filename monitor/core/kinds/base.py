"""What a kind of judge must supply, and what follows from that for every kind."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from monitor.core.kinds.wording import StarterRubric, VerdictForms, WordsByClass
from monitor.core.scale import Scale
from monitor.core.sides import Answers, Side, sides_of

if TYPE_CHECKING:
    from monitor.core.resampling import Codes, Floats, Mask


@dataclass(frozen=True, kw_only=True)
class JudgeKind(ABC):
    """The rules of one kind of judge, under one judge's settings.

    Other code asks these members, and never tests a kind's name or settings. No abstract member
    has a default, so a kind that leaves one out cannot be built. A class attribute can stand in
    for an abstract property.
    """

    verdicts: WordsByClass = field(default_factory=dict)
    passing: tuple[str, ...] = ()
    answers: Answers | None = None
    scale: tuple[float, float] | None = None
    pass_mark: float | None = None
    recorded: bool = False
    """The verdicts are in the gold files, one a row, and the judge is never asked."""

    # The config

    @property
    @abstractmethod
    def own_keys(self) -> tuple[str, ...]:
        """The config keys that this kind takes and some other kinds refuse."""

    @abstractmethod
    def check_settings(self) -> None:
        """Raise ValueError, naming the fix, for settings that this kind cannot work with."""

    # Classes

    @property
    @abstractmethod
    def classes(self) -> tuple[str, ...]:
        """The classes that can be listed. On a scale there are more: ask `is_class`."""

    @property
    @abstractmethod
    def all_classes(self) -> tuple[str, ...]:
        """`classes`, then any that a rater may choose though this judge has no word for them."""

    @property
    @abstractmethod
    def label_scale(self) -> Scale | None:
        """The lowest and highest label where labels are numbers, or None where they are names."""

    @abstractmethod
    def passes(self, name: str) -> bool | None:
        """Whether a class counts as a pass. None for every class, where none passes or fails."""

    @property
    @abstractmethod
    def has_other_disagreements(self) -> bool:
        """Whether a wrong verdict can be something besides a false pass or a false fail."""

    # Orders

    @property
    @abstractmethod
    def orders(self) -> tuple[bool, ...]:
        """The values of `swapped` that each case is asked with, False first."""

    @property
    @abstractmethod
    def answer_classes(self) -> tuple[str, ...]:
        """The class that picks the answer shown first, then that for the second, if any do."""

    @abstractmethod
    def mirror_fields(self, fields: dict[str, str]) -> dict[str, str]:
        """A case's fields in the other order."""

    @abstractmethod
    def mirror_label(self, name: str) -> str:
        """The class that means the same in the other order."""

    # Words

    @property
    @abstractmethod
    def title(self) -> str:
        """What the pages call this kind."""

    @property
    @abstractmethod
    def default_verdicts(self) -> WordsByClass:
        """The judge's words for each class that `verdicts` leaves out."""

    @property
    @abstractmethod
    def verdict_forms(self) -> VerdictForms:
        """How the judge writes its verdicts."""

    @property
    @abstractmethod
    def usual_label_words(self) -> WordsByClass:
        """What raters often write for a class in place of its name."""

    @property
    @abstractmethod
    def labelling_hint(self) -> str:
        """The sentence that tells a person in the label queue what to do."""

    @property
    @abstractmethod
    def starter_rubric(self) -> StarterRubric:
        """How a first rubric asks for this kind of verdict."""

    # Length bias

    @property
    @abstractmethod
    def grades(self) -> Sequence[float] | None:
        """How good each of `all_classes` calls the (first) answer, from 0 to 1.

        None on a scale, which says so itself, and where no class is better than another.
        """

    @abstractmethod
    def graded_columns(self, columns: Sequence[str]) -> tuple[str, ...]:
        """Of the columns that the judge sees, those that hold the text which it grades."""

    @abstractmethod
    def split_by_length(self, lengths: Sequence[Codes]) -> tuple[Mask, Mask]:
        """The long cases and the short ones, from the lengths of each graded column.

        A case that is in neither is left out of the length bias.
        """

    @abstractmethod
    def length_bias(self, long: Floats, short: Floats) -> Floats:
        """The bias, from the totals of the long cases and of the short ones. NaN if undefined.

        The last axis of each holds how far the judge's grades exceed the humans' in all, then
        the number of cases.
        """

    # What a kind may do its own way

    def is_class(self, name: str) -> bool:
        """Whether a case's label, or the judge's verdict, can be this."""
        return name in self.classes

    def class_named(self, name: str) -> str:
        """The class that a key of `verdicts` or `gold.values` stands for."""
        return name

    def class_of_number(self, number: str) -> str:
        """The verdict of a judge that answers with this number on its scale."""
        return number

    def agrees(self, label: str, verdict: str) -> bool:
        """Whether a verdict is right."""
        return label == verdict

    def band_of(self, name: str) -> str:
        """The lowest class of this one's band. A judge has few bands, and each passes or fails."""
        return name

    def decide(self, labels: Sequence[str]) -> str | None:
        """A case's label from those of its raters, or None if they do not settle it."""
        return majority(labels)

    def is_dispute(self, labels: Sequence[str]) -> bool:
        """Whether the raters of a case differ enough for a person to look at it."""
        return len(set(labels)) > 1

    # What follows from the above

    @property
    def sides(self) -> tuple[Side, Side]:
        """The columns of the answer shown first, and of the second. Empty if there is no pair."""
        return sides_of(self.answers)

    @property
    def swapped_columns(self) -> tuple[str, ...]:
        """The columns that trade places between the orders: one side's, then the other's."""
        first, second = self.sides
        return (*first, *second)

    @property
    def cuts_a_number(self) -> bool:
        """Whether the judge answers with a number that its verdict no longer shows."""
        return self.verdict_forms.scale is not None and self.label_scale is None

    @property
    def is_ordered(self) -> bool:
        """Whether a near miss is better than a far one, so that kappa has quadratic weights."""
        return self.label_scale is not None

    @property
    def has_passing(self) -> bool:
        """Whether each class is a pass or a fail, so that there can be false passes."""
        return self.passes(self.classes[0]) is not None

    @property
    def has_grades(self) -> bool:
        """Whether some classes are better than others, so that there can be a length bias."""
        return self.is_ordered or self.grades is not None

    @property
    def can_flip(self) -> bool:
        """Whether a case is asked in both orders, so that its verdicts can differ."""
        return len(self.orders) > 1

    @property
    def rates(self) -> tuple[str, ...]:
        """The rates that this judge has, by their names in `Figures`."""
        passing = ("false_positive_rate", "false_negative_rate") if self.has_passing else ()
        flipping = ("flip_rate",) if self.can_flip else ()
        return (*passing, *flipping, "invalid_rate")

    @property
    def verdict_key(self) -> str:
        """The config key that says what the judge answers with."""
        return "scale" if self.verdict_forms.scale else "verdicts"

    def pass_or_fail(self, name: str) -> str:
        """A class as `pass` or `fail`. Only for a kind that `has_passing`."""
        return "pass" if self.passes(name) else "fail"

    def presented_fields(self, fields: dict[str, str], swapped: bool) -> dict[str, str]:
        """A case's fields as the judge sees them in one order."""
        return self.mirror_fields(fields) if swapped else fields

    def presented_label(self, name: str, swapped: bool) -> str:
        """A case's label as it reads in one order."""
        return self.mirror_label(name) if swapped else name

    def picked_column(self, name: str, swapped: bool = False) -> str | None:
        """The name of the side that a class picks in one order, or None if it picks no answer."""
        if name not in self.answer_classes or not self.answers:
            return None
        position = self.answer_classes.index(self.presented_label(name, swapped))
        return " + ".join(self.sides[position])

    def class_title(self, name: str) -> str:
        """A class as the pages write it. One that picks an answer is a capital letter."""
        return name.upper() if name in self.answer_classes else name

    def answer_title(self, name: str, swapped: bool = False) -> str:
        """A class as it reads in either order: the columns that it picks, or else its title."""
        return self.picked_column(name, swapped) or self.class_title(name)

    def flipped(self, verdicts: Sequence[str | None]) -> bool:
        """Whether a case's verdicts, one for each of `orders`, contradict each other.

        An invalid reply, given as None, contradicts nothing.
        """
        meanings = {
            self.presented_label(verdict, swapped)
            for verdict, swapped in zip(verdicts, self.orders, strict=True)
            if verdict is not None
        }
        return len(meanings) > 1

    def asks_the_same_as(self, other: JudgeKind) -> bool:
        """Whether the two judges' verdicts can be compared class by class."""
        return type(self) is type(other) and self.all_classes == other.all_classes

    def makes_the_same_cases_as(self, other: JudgeKind) -> bool:
        """Whether the same columns of a gold file give both judges the same cases."""
        same_labels = self.asks_the_same_as(other) and set(self.classes) == set(other.classes)
        return same_labels and self.sides == other.sides


def majority(labels: Sequence[str]) -> str | None:
    """The label that more than half of these are, if there is one."""
    counts = Counter(labels)
    return next((label for label, count in counts.items() if 2 * count > len(labels)), None)
