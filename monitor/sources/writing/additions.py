"""What an export adds to a gold file, whatever its format."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from monitor.core.records import MISSING, Record, as_text, find, path_of, steps_of, within
from monitor.sources.marks import MARK, QUEUED, unmarked
from monitor.sources.writing.edits import Editor


class Additions(NamedTuple):
    judge: str
    origin: str
    """The file's name, for the mark on each of its rows."""
    rows: Sequence[Record]
    """The rows to put after them, by the config's names for their columns."""
    wanted: Sequence[str]
    """The columns by which the reader finds the header or the list of records."""
    edit_of: Editor

    def changed_cells(self, record: Record) -> dict[str, Any]:
        """The mark of the file's next record, and its label if that changes. Ask once for each."""
        marks = unmarked(record)[1].copied_from(self.origin)
        edit = self.edit_of(record)
        if edit is None:
            return {MARK: str(marks)}
        marks = marks.settling(self.judge, "" if edit.cells else edit.label)
        if edit.is_queued and QUEUED not in marks.words:
            marks = marks._replace(words=(*marks.words, QUEUED))
        return {**edit.cells, MARK: str(marks)}

    def marked(self, record: Record) -> dict[str, Any]:
        """That record with those cells, and its text as it was before any export."""
        return {**unmarked(record)[0], **self.changed_cells(record)}

    def rows_under(self, names: Collection[str]) -> list[dict[str, Any]]:
        """The new rows, spelled and nested as they are in a file that has these names."""
        return [_shaped(row, names) for row in self.rows]


def _shaped(row: Record, names: Collection[str]) -> dict[str, Any]:
    shaped: dict[str, Any] = {}
    for column in sorted(row, key=lambda column: len(steps_of(column))):
        found = find(shaped, column)
        if found is not MISSING and as_text(found) == as_text(row[column]):
            continue  # Inside a column that the judge sees whole.
        holders = [name for name in names if name and within(column, name)]
        key = max(holders, key=lambda name: (len(path_of(name)), name == column), default=column)
        *outer, last = [key, *steps_of(column)[len(steps_of(key)) :]]
        place = shaped
        for step in outer:
            place = place.setdefault(step, {})
        place[last] = row[column]
    return shaped
