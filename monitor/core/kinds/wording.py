"""How a kind's verdicts are written in a reply, and asked for in a first rubric."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from monitor.core.scale import Scale, number_text

WordsByClass = Mapping[str, tuple[str, ...]]


class VerdictForms(NamedTuple):
    """How a kind's verdicts are written in a reply."""

    words: WordsByClass = {}
    """The words that name each class, where the judge answers with one."""
    scale: Scale | None = None
    """The lowest and highest number, where the judge answers with one."""
    names_an_answer: bool = False
    """A verdict picks one of the answers shown, as in "Response B" or "B is better"."""
    passing: tuple[str, ...] = ()
    """The classes that are not read when the judge hedges, as in "pass, but only in part"."""
    headings: tuple[str, ...] = ()
    """What may introduce a verdict, besides "Verdict:"."""


class StarterRubric(NamedTuple):
    """A kind's part in the rubric that `init` writes."""

    task: str
    last_line: str
    """What the judge is told to end its reply with."""
    answer_tags: tuple[str, ...]
    """The tag around each of the kind's `swapped_columns`."""

    @classmethod
    def for_scale(cls, scale: Scale) -> Self:
        low, high = map(number_text, scale)
        return cls(
            task=f"Rate the quality of the output below, from {low} (worst) to {high} (best).",
            last_line=f'"Score: " and a number from {scale}',
            answer_tags=(),
        )
