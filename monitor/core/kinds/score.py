"""A judge that gives a number on a scale, perhaps with a mark from which it passes."""

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.single_answer import SingleAnswer
from monitor.core.kinds.wording import StarterRubric, VerdictForms, WordsByClass
from monitor.core.scale import DECIMALS, Scale, check_scale, number_text

_MOST_LISTED = 101
_DECIMALS_SHOWN = 3


class Score(SingleAnswer):
    title = "score"
    own_keys = ("scale", "pass_mark")
    has_other_disagreements = True
    grades = None
    default_verdicts: WordsByClass = {}
    usual_label_words: WordsByClass = {}

    def check_settings(self) -> None:
        if not self.scale:
            raise ValueError("a score judge needs a scale, such as [1, 5]")
        check_scale(self.label_scale, self.pass_mark)

    @cached_property
    def label_scale(self) -> Scale:
        assert self.scale
        return Scale(*self.scale)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        whole = self.label_scale.whole_numbers
        return tuple(map(str, whole)) if len(whole) <= _MOST_LISTED else ()

    def is_class(self, name: str) -> bool:
        return self.label_scale.read(name) == name

    def class_named(self, name: str) -> str:
        return self.label_scale.read(name) or name

    @property
    def has_passing(self) -> bool:
        return self.pass_mark is not None

    def passes(self, name: str) -> bool | None:
        return None if self.pass_mark is None else float(name) >= self.pass_mark

    def agrees(self, label: str, verdict: str) -> bool:
        """They do within half a band, on one side of the mark: a mean is seldom hit exactly."""
        gap = round(abs(float(label) - float(verdict)), DECIMALS)
        return gap <= self.label_scale.step / 2 and self.passes(label) == self.passes(verdict)

    def band_of(self, name: str) -> str:
        start, _ = self.label_scale.band(float(name), self.pass_mark)
        return number_text(start)

    def decide(self, labels: Sequence[str]) -> str | None:
        """Their mean."""
        return number_text(fmean(map(float, labels))) if labels else None

    def is_dispute(self, labels: Sequence[str]) -> bool:
        """They do across the pass mark, or by over a band. Near scores are just averaged."""
        if not labels:
            return False
        lowest, highest = min(labels, key=float), max(labels, key=float)
        gap = round(float(highest) - float(lowest), DECIMALS)
        return gap > self.label_scale.step or self.passes(lowest) != self.passes(highest)

    def class_title(self, name: str) -> str:
        """A long decimal is rounded, unless that would take it across the pass mark."""
        _, _, decimals = name.partition(".")
        if len(decimals) <= _DECIMALS_SHOWN or not decimals.isdigit():
            return name
        rounded = number_text(float(name), _DECIMALS_SHOWN)
        return rounded if self.passes(rounded) == self.passes(name) else name

    @property
    def verdict_forms(self) -> VerdictForms:
        return VerdictForms(scale=self.label_scale)

    @property
    def starter_rubric(self) -> StarterRubric:
        return StarterRubric.for_scale(self.label_scale)

    def asks_the_same_as(self, other: JudgeKind) -> bool:
        return self.label_scale == other.label_scale
