"""A judge's config as guessed so far, and the words in which `init` tells of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from monitor.config.guess.columns import Column
from monitor.core.kinds.table import KindName
from monitor.core.problems import some_of


class Choice(NamedTuple):
    """Stands for a value that the file does not settle."""

    question: str
    options: list[Any]


@dataclass
class Proposal:
    """A judge's config as guessed so far, with what to tell the person about it."""

    kind: KindName = "pass_fail"
    columns: list[str] = field(default_factory=list)
    """What the rubric shows, besides the two answers of a pair."""
    answer: Choice | None = None
    """Among the columns of which the rubric should show one more."""
    judge: dict[str, Any] = field(default_factory=dict)
    """Keys for the judge's table, each with a value or a Choice."""
    gold: dict[str, Any] = field(default_factory=dict)
    """Likewise for its `gold` table."""
    guesses: list[str] = field(default_factory=list)
    """Each guess as a sentence, for the person to confirm."""
    is_labelled: bool = True
    """False for a log, whose rows people have yet to label."""

    @property
    def is_recorded(self) -> bool:
        """Whether the verdicts are in the file, so that it needs no model or rubric."""
        return "verdict" in self.gold


def distinct(values: list[Any]) -> list[Any]:
    return [value for index, value in enumerate(values) if value not in values[:index]]


def quoted_names(columns: Sequence[Column]) -> str:
    return quoted([column.name for column in columns])


def quoted(names: Sequence[str]) -> str:
    return some_of([f'"{name}"' for name in names], 20)
