"""What the reader of each format gives back, and the limits that they share."""

from collections.abc import Iterator
from dataclasses import dataclass

from monitor.core.errors import InputError
from monitor.core.records import Record, Unreadable

MAX_BYTES = 256 << 20
MAX_ROWS = 1 << 20
"""As many as a spreadsheet holds, blank ones included."""
MAX_COLUMNS = 1 << 14

PlacedRecords = Iterator[tuple[str, Record | Unreadable]]
"""Each row's place, such as `row 7`, with its record or what is wrong with it."""


@dataclass
class GoldTable:
    """An opened gold file."""

    rows: PlacedRecords
    """Read as they are asked for. Like opening the table, that can raise InputError."""
    sheet: str | None = None
    """The worksheet that was chosen, where there was a choice."""
    caveat: str | None = None
    """A guess about the file that its owner should confirm."""
    has_cells: bool = True
    """Every value is a cell of text, as in CSV or a workbook, and unlike in JSON."""


def check_row_count(rows: int) -> None:
    """Raise InputError if a file may not have that many rows."""
    if rows > MAX_ROWS:
        raise InputError(f"It is over the limit of {MAX_ROWS:,} rows. Use a sample of them.")
