"""A judge that picks the better of two answers, and is asked about them in both orders."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.wording import StarterRubric, VerdictForms

if TYPE_CHECKING:
    from monitor.core.resampling import Codes, Floats, Mask

FIRST = "a"
SECOND = "b"
TIE = "tie"

_OTHER_SIDE = {FIRST: SECOND, SECOND: FIRST}


def mirror_label(label: str) -> str:
    """The class that picks the same answer once the two have traded places."""
    return _OTHER_SIDE.get(label, label)


class Pairwise(JudgeKind):
    title = "pairwise"
    own_keys = ("gold.answers", "gold.first_wins")
    # A tie is always among them, so that versions with and without a word for it can be compared.
    all_classes = (FIRST, SECOND, TIE)
    grades = (1.0, 0.0, 0.5)
    answer_classes = (FIRST, SECOND)
    label_scale = None
    has_other_disagreements = True
    default_verdicts = {FIRST: ("A",), SECOND: ("B",)}
    usual_label_words = {FIRST: ("1",), SECOND: ("2",)}
    labelling_hint = "Choose the better answer."

    def check_settings(self) -> None:
        if self.recorded and self.answers is None:
            return
        first, second = self.sides
        if not first or len(set(self.swapped_columns)) < len(self.swapped_columns):
            raise ValueError(
                "a pairwise judge needs gold.answers: the two columns to swap, or two lists of "
                "them, with no column named twice"
            )
        if len(first) != len(second):
            raise ValueError(
                f"the sides in gold.answers have {len(first)} and {len(second)} columns, so they "
                "cannot trade places. Give each as many, in matching order"
            )

    @property
    def classes(self) -> tuple[str, ...]:
        return self.all_classes if TIE in self.verdicts else self.answer_classes

    def passes(self, name: str) -> None:
        return None

    @property
    def orders(self) -> tuple[bool, ...]:
        return (False,) if self.recorded else (False, True)

    def mirror_fields(self, fields: dict[str, str]) -> dict[str, str]:
        mirrored = dict(fields)
        for first, second in zip(*self.sides, strict=True):
            mirrored[first], mirrored[second] = fields[second], fields[first]
        return mirrored

    def mirror_label(self, name: str) -> str:
        return mirror_label(name)

    @property
    def verdict_forms(self) -> VerdictForms:
        return VerdictForms(words=self.verdicts or self.default_verdicts, names_an_answer=True)

    @property
    def starter_rubric(self) -> StarterRubric:
        tie = ', or "Verdict: tie" if neither is better' if TIE in self.classes else ""
        first, _ = self.sides
        parts = [f"_{number}" for number in range(1, len(first) + 1)] if len(first) > 1 else [""]
        return StarterRubric(
            task=(
                "Decide which of the two answers below is better: more correct, then more helpful."
            ),
            last_line=f'"Verdict: A" or "Verdict: B"{tie}',
            # Not the columns' own names: "chosen" would tell the judge the answer.
            answer_tags=tuple(f"answer_{side}{part}" for side in "ab" for part in parts),
        )

    def graded_columns(self, columns: Sequence[str]) -> tuple[str, ...]:
        return self.swapped_columns

    def split_by_length(self, lengths: Sequence[Codes]) -> tuple[Mask, Mask]:
        """The pairs whose first answer is the longer, and those where it is the shorter."""
        import numpy as np

        half = len(lengths) // 2
        first, second = np.sum(lengths[:half], axis=0), np.sum(lengths[half:], axis=0)
        return first > second, first < second

    def length_bias(self, long: Floats, short: Floats) -> Floats:
        """The share of the judge's votes that go to the longer answer, less the humans' share."""
        from monitor.core.resampling import ratio

        return ratio(long[..., 0] - short[..., 0], long[..., 1] + short[..., 1])
