"""Put a label that people have decided on the row that a gold file already has for its case."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from monitor.config.gold import GoldConfig
from monitor.core.gold import field_text
from monitor.core.records import MISSING, Record, find, path_of, steps_of, unpacked
from monitor.sources.marks import unmarked


class RowEdit(NamedTuple):
    label: str
    cells: dict[str, Any]
    """The label's cell, by name. Empty where only the row's mark can hold the label."""
    is_queued: bool


Editor = Callable[[Record], RowEdit | None]
"""Given each of a file's records in their order, it says which are to be edited, and how."""


def editor(
    rows: Iterable[tuple[str, Record]], edits: Mapping[str, RowEdit], columns: Sequence[str]
) -> Editor:
    """An editor for one pass over a file, given its records and the edits, each by its place.

    The writers do not know places, so a record is told by its `columns` and by how many like it
    came before.
    """
    if not edits:
        return lambda _: None

    def numbering() -> Callable[[Record], Hashable]:
        seen: Counter[Hashable] = Counter()

        def name_of(record: Record) -> Hashable:
            plain, _ = unmarked(record)
            texts = tuple(field_text(plain, column) or "" for column in columns)
            seen[texts] += 1
            return texts, seen[texts]

        return name_of

    as_read, as_written = numbering(), numbering()
    by_name = {as_read(record): edits.get(place) for place, record in rows}
    return lambda record: by_name.get(as_written(record))


def own_label_cell(record: Record, config: GoldConfig) -> str | None:
    """The name of the record's one plain label cell, which may be new to it.

    None where a label is a named rater's, or lies inside a list or an object.
    """
    if config.first_wins or config.rater or len(config.label) > 1:
        return None
    (column,) = config.label
    name = next((name for name in record if path_of(name) == path_of(column)), None)
    if name is None:
        is_new = len(steps_of(column)) == 1 and find(record, column) is MISSING
        return column if is_new else None
    return None if isinstance(unpacked(record[name]), list | dict) else name
