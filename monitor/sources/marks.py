"""The column in which an exported row says what the config's own columns cannot."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from monitor.core.records import Record

MARK = "judge_monitor"
EXPORTED = "exported"
"""A decided label, and not one rater's vote."""
QUEUED = "queued"
SWAPPED = "swapped"
"""With `first_wins`: the answers were made to trade places, to put the winner first."""
ESCAPED = "escaped"

_FROM = "from:"
_FOR = "for:"
_LACKS = "lacks:"
_SETTLED = "settled:"
# Apostrophes are passed over, so that text which already starts with one also comes back.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")


class Marks(NamedTuple):
    """One cell of that column."""

    words: tuple[str, ...] = ()
    origin: str = ""
    """The file that the row was copied from."""
    judges: tuple[str, ...] = ()
    """The only judges for which the row's label counts. With none, it counts for all."""
    lacks: tuple[str, ...] = ()
    """Columns whose text is unknown. A judge that sees one skips the row while it is blank."""
    settled: tuple[tuple[str, str], ...] = ()
    """Each judge for which this row overrules all other votes on its case, and with which class.

    The class is empty where the row's own label is meant.
    """

    def settled_for(self, names: Collection[str]) -> str | None:
        """That class for a judge that has or had these names. None if the row settles nothing."""
        return next((label for judge, label in reversed(self.settled) if judge in names), None)

    def settling(self, judge: str, label: str) -> Self:
        """These marks, with the row now settling its case for the judge."""
        others = [each for each in self.settled if each[0] != judge]
        return self._replace(settled=(*others, (judge, label)))

    def count_for(self, names: Collection[str]) -> bool:
        """Whether the row's label counts for a judge that has or had these names."""
        return not (self.judges and names) or any(name in names for name in self.judges)

    def copied_from(self, file: str) -> Self:
        """The marks of this row in an export of its file. A row that an export made has none."""
        return self if EXPORTED in self.words else self._replace(origin=file)

    def __str__(self) -> str:
        origin = [_FROM + quote(self.origin)] if self.origin else []
        lacks = [_LACKS + quote(column) for column in self.lacks]
        judges = [_FOR + name for name in self.judges]
        settled = [f"{_SETTLED}{name}={quote(label)}".rstrip("=") for name, label in self.settled]
        return " ".join([*self.words, *origin, *judges, *lacks, *settled])


_NO_MARKS = Marks()


def unmarked(record: Record) -> tuple[Record, Marks]:
    """An exported record with its text as it was, and its marks. Any other is left alone."""
    cell = record.get(MARK)
    if not isinstance(cell, str):
        return record, _NO_MARKS
    marks = _parsed(cell)
    if ESCAPED not in marks.words:
        return record, marks
    words = tuple(word for word in marks.words if word != ESCAPED)
    return {name: unescaped(cell) for name, cell in record.items()}, marks._replace(words=words)


def spreadsheet_cell(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(cell: str) -> str:
    """The text that `spreadsheet_cell` was given."""
    return cell.removeprefix("'") if isinstance(cell, str) and _FORMULA.match(cell) else cell


@lru_cache(maxsize=256)
def _parsed(cell: str) -> Marks:
    words = cell.split()
    origins = [unquote(word.removeprefix(_FROM)) for word in words if word.startswith(_FROM)]
    settled = [w.removeprefix(_SETTLED).partition("=") for w in words if w.startswith(_SETTLED)]
    return Marks(
        words=tuple(word for word in words if not word.startswith((_FROM, _FOR, _LACKS, _SETTLED))),
        origin=origins[0] if origins else "",
        judges=tuple(word.removeprefix(_FOR) for word in words if word.startswith(_FOR)),
        lacks=tuple(unquote(w.removeprefix(_LACKS)) for w in words if w.startswith(_LACKS)),
        settled=tuple((judge, unquote(label)) for judge, _, label in settled),
    )
