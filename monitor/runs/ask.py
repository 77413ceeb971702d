"""The questions that a gold set puts to a judge."""

from collections.abc import Sequence
from typing import NamedTuple

from monitor.core.cases import Case, Fields, QuestionKey
from monitor.core.version import Version


class Question(NamedTuple):
    """A case in one order of its answers: what one call asks."""

    position: int
    """The case's place in its gold set."""
    case: Case
    swapped: bool
    label: str
    """The case's label as it reads in this order."""

    @property
    def key(self) -> QuestionKey:
        return self.case.id, self.swapped

    def fields(self, version: Version) -> Fields:
        """The case as presented."""
        return version.judge_kind.presented_fields(self.case.fields, self.swapped)


def questions_for(version: Version, cases: Sequence[Case]) -> list[Question]:
    """Each case in each of the version's orders."""
    kind = version.judge_kind
    return [
        Question(position, case, swapped, kind.presented_label(case.label, swapped))
        for position, case in enumerate(cases)
        for swapped in kind.orders
    ]
