"""What the kinds that grade one answer share: a single order, and their length bias."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from monitor.core.kinds.base import JudgeKind

if TYPE_CHECKING:
    from monitor.core.resampling import Codes, Floats, Mask

_ANSWER = re.compile(
    "answer|response|output|completion|reply|candidate|prediction|generat|summary|submission",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"reference|(?<![a-z])ref(?![a-z])|gold|expected|ideal|correct|truth|target|accept",
    re.IGNORECASE,
)
_INPUT = re.compile(
    "question|query|prompt|instruction|input|request|context|document|ticket|topic", re.IGNORECASE
)
_KEY = re.compile(r"(?i:(?<![a-z])(id|uuid|url|path))$|[a-z](Id|ID|Url|URL)$")


class SingleAnswer(JudgeKind):
    """A base for kinds that are asked about each case once. It says nothing of their classes."""

    orders = (False,)
    answer_classes = ()
    labelling_hint = "Grade the case as the judge should."

    @property
    def all_classes(self) -> tuple[str, ...]:
        return self.classes

    def mirror_fields(self, fields: dict[str, str]) -> dict[str, str]:
        return fields

    def mirror_label(self, name: str) -> str:
        return name

    def graded_columns(self, columns: Sequence[str]) -> tuple[str, ...]:
        """The last column named like an answer, or else the last not named like something else."""
        texts = [name for name in columns if not (_REFERENCE.search(name) or _KEY.search(name))]
        answers = [name for name in texts if _ANSWER.search(name)]
        if answers or self.recorded:  # A recorded judge's columns are whatever the file has.
            return tuple(answers[-1:])
        return tuple([name for name in texts if not _INPUT.search(name)][-1:])

    def split_by_length(self, lengths: Sequence[Codes]) -> tuple[Mask, Mask]:
        """The two halves. Answers of the median length join whichever leaves them more even."""
        import numpy as np

        (length,) = lengths
        median = np.median(length)
        long = min(length > median, length >= median, key=lambda half: abs(half.mean() - 0.5))
        return long, ~long

    def length_bias(self, long: Floats, short: Floats) -> Floats:
        """The judge's mean excess over the humans on long answers, less that on short ones."""
        from monitor.core.resampling import ratio

        return ratio(long[..., 0], long[..., 1]) - ratio(short[..., 0], short[..., 1])
