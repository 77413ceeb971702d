"""The table of labels against verdicts, kept small enough to read.

Its keys are classes, or the titles of bands where a run has many different decimals. Many whole
scores are stored as they are, and banded only to be shown.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from monitor.core.kinds.base import JudgeKind
from monitor.core.scale import number_text
from monitor.core.summary import INVALID

MOST_ROWS = 11
"""A table shows this many different numbers as they are, as on a scale from 0 to 10."""
_UP_TO = " to <"

Confusion = Mapping[str, Mapping[str, int]]


class Cell(NamedTuple):
    judgments: int
    agrees: bool
    is_false_pass: bool


class Mistake(NamedTuple):
    """A cell of the table where the verdict is wrong or invalid."""

    label: str
    verdict: str
    judgments: int


class ConfusionGrid(NamedTuple):
    """A confusion table in order and with its gaps filled, for a page or a terminal."""

    verdicts: list[str]
    """The title of each column. The last is `invalid`."""
    rows: dict[str, list[Cell]]
    """By the title of the label."""

    @property
    def mistakes(self) -> list[Mistake]:
        """The commonest first."""
        found = [
            Mistake(label, verdict, cell.judgments)
            for label, cells in self.rows.items()
            for verdict, cell in zip(self.verdicts, cells, strict=True)
            if cell.judgments and not cell.agrees
        ]
        return sorted(found, key=lambda mistake: -mistake.judgments)


def band_title(kind: JudgeKind, name: str) -> str:
    """Such as "3 to <4" for the band that holds a number. The top of the scale stands alone."""
    if kind.label_scale is None or name == INVALID:
        return name
    start, following = kind.label_scale.band(float(name), kind.pass_mark)
    end = "" if following is None else f"{_UP_TO}{number_text(following)}"
    return f"{number_text(start)}{end}"


def lowest_class(kind: JudgeKind, key: str) -> str:
    """The class that a key of the table is, or that its band starts with."""
    return key.partition(_UP_TO)[0] if kind.label_scale else key


def label_counts(kind: JudgeKind, counts: Mapping[str, int]) -> dict[str, int]:
    """How many cases have each label, in order. Many different numbers are counted by band."""
    titles = _titles(kind, counts)
    totals: Counter[str] = Counter()
    for label, count in counts.items():
        totals[titles[label]] += count
    return {key: totals[key] for key in _shown(kind, totals)}


def confusion_grid(kind: JudgeKind, confusion: Confusion) -> ConfusionGrid:
    """Lay out a stored table, in bands if it has many different numbers."""
    titles = table_titles(kind, confusion) | {INVALID: INVALID}
    table: dict[str, Counter[str]] = defaultdict(Counter)
    for label, row in confusion.items():
        for verdict, count in row.items():
            table[titles[label]][titles[verdict]] += count

    keys = _shown(kind, set(titles.values()) - {INVALID})
    rows = {
        kind.class_title(label): [
            *(_cell(kind, label, verdict, table[label][verdict]) for verdict in keys),
            Cell(table[label][INVALID], agrees=False, is_false_pass=False),
        ]
        for label in keys
        if label in table
    }
    return ConfusionGrid([*map(kind.class_title, keys), INVALID], rows)


def table_titles(kind: JudgeKind, confusion: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """What each label and verdict of a stored table is counted under."""
    verdicts = {verdict for row in confusion.values() for verdict in row} - {INVALID}
    return _titles(kind, {*confusion, *verdicts})


def _titles(kind: JudgeKind, keys: Iterable[str]) -> dict[str, str]:
    """What each key is counted under: its band if there are too many, and else itself."""
    as_they_are = {key: key for key in keys}
    if len(as_they_are) <= MOST_ROWS:
        return as_they_are
    return {key: band_title(kind, lowest_class(kind, key)) for key in as_they_are}


def _shown(kind: JudgeKind, used: Iterable[str]) -> list[str]:
    """The keys in use, in order, and the kind's other classes too if there is room for them."""
    keys = set(used)
    is_banded = any(key != lowest_class(kind, key) for key in keys)
    if len(keys.union(kind.classes)) <= MOST_ROWS and not is_banded:
        keys.update(kind.classes)
    if kind.label_scale:
        return sorted(keys, key=lambda key: float(lowest_class(kind, key)))
    return [name for name in kind.all_classes if name in keys]


def _cell(kind: JudgeKind, label: str, verdict: str, judgments: int) -> Cell:
    label, verdict = lowest_class(kind, label), lowest_class(kind, verdict)
    is_false_pass = bool(judgments and kind.passes(verdict) and not kind.passes(label))
    return Cell(judgments, agrees=label == verdict, is_false_pass=is_false_pass)
