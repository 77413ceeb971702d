"""Find the header in rows of cells, and make records of the rows under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from monitor.core.errors import InputError
from monitor.core.records import Unreadable, as_text, matches, record_of
from monitor.core.text import shorten
from monitor.sources.tables.table import MAX_COLUMNS, PlacedRecords

HEADER_SEARCH_ROWS = 100
"""How many rows with content are searched for the header."""
_LONGEST_NAME = 500
_FEW_WORDS = 5
_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")

Cells = Sequence[Any]


class Header(NamedTuple):
    """The row that names the columns."""

    matches: int
    """How many of the wanted columns it names."""
    position: int


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def has_content(cells: Cells) -> bool:
    return not all(map(is_blank, cells))


def find_header(head: Sequence[Cells], wanted: Sequence[str]) -> Header:
    """The first row that names the most wanted columns and, of those, is too full to be a title."""
    if any(len(cells) > MAX_COLUMNS for cells in head):
        raise InputError(f"It is over the limit of {MAX_COLUMNS:,} columns. Remove unused ones.")
    filled = [sum(not is_blank(cell) for cell in cells) for cells in head]
    counts = Counter(count for count in filled if count > 1)
    usual_filled = max(counts, key=lambda count: (counts[count], count), default=1)

    def merit(position: int) -> tuple[int, bool]:
        cells = head[position]
        names = [cell for cell in cells if isinstance(cell, str) and len(cell) <= _LONGEST_NAME]
        unnamed_index = filled[position] > 1 and is_blank(cells[0])
        return matches(names, wanted), filled[position] + unnamed_index >= usual_filled

    best = max(range(len(head)), key=merit, default=0)
    return Header(merit(best)[0] if head else 0, best)


def records_under_header(
    grid: Iterable[tuple[str, Cells]], wanted: Sequence[str], *, typed: bool
) -> PlacedRecords:
    """A record for each row below the header, but for blank rows and repeats of the header.

    Unless the cells are `typed`, a row of the wrong length may have been cut in the wrong places.
    """
    rows: Iterator[tuple[str, Cells]] = (row for row in grid if has_content(row[1]))
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    if not head:
        return
    named, position = find_header([cells for _, cells in head], wanted)
    names = _names(head[position][1])
    below = head[position + 1 :]
    if wanted and not (named or below):
        raise InputError(
            f'Its only row, "{shorten(" | ".join(names), 80)}", names none of the columns. '
            "Add a header row, and a row for each case."
        )
    if not named and _is_one_more_row(names, [_names(cells) for _, cells in below]):
        raise InputError(
            f'It has no header row: {head[position][0]}, "{shorten(" | ".join(names), 80)}", is '
            "like the rows under it. Add a first row that names the columns."
        )
    known = {name.lower() for name in names}
    distinct = len(known) == len(names)
    # Some programs end every row but the header with a delimiter.
    narrowest_row = min((len(cells) for _, cells in below), default=0)
    widest = max(len(names), narrowest_row)
    before: Cells = names
    for place, cells in chain(below, rows):
        if _repeats_header(cells, known):
            names = _names(cells)  # Files that were joined may order their columns differently.
        elif len(cells) > len(names) and not typed and _spills(cells, len(names), widest):
            yield place, _too_long(cells, names)
        elif len(before) < len(names) and not typed and _continues(before, cells, len(names)):
            yield place, _broken_line(before)
        else:
            pairs = zip(names, cells, strict=False)
            yield place, dict(pairs) if distinct else record_of(list(pairs))
        before = cells


def headed_rows(
    grid: Sequence[Cells], wanted: Sequence[str]
) -> Iterator[tuple[int, list[str], bool]]:
    """From the header on, each filled row's index, the columns' names, and if it is a header."""
    filled = [index for index, cells in enumerate(grid) if has_content(cells)]
    position = find_header([grid[index] for index in filled[:HEADER_SEARCH_ROWS]], wanted).position
    names = _names(grid[filled[position]])
    known = {name.lower() for name in names}
    for index in filled[position:]:
        is_header = index == filled[position] or _repeats_header(grid[index], known)
        names = _names(grid[index]) if is_header else names
        yield index, names, is_header


def _is_one_more_row(first: list[str], below: list[list[str]]) -> bool:
    """Whether some cell of a row is like those under it, and none stands out as a name would."""
    if first == [str(number) for number in range(len(first))]:  # How pandas names columns.
        return False
    below = [row for row in below if not _repeats_header(row, {name.lower() for name in first})]
    alike = False
    for index, cell in enumerate(first):
        column = [row[index] for row in below if row[index:] and row[index]]
        if not (cell and column):
            continue
        are_numbers = all(map(_NUMBER.fullmatch, column))
        are_few_words = not are_numbers and 4 * len(set(column)) <= len(column)
        is_terse = len(cell.split()) <= 3 and 1.5 * len(cell) < min(map(len, column))
        if cell in column or (are_numbers and _NUMBER.fullmatch(cell)):
            alike = True
        elif are_numbers or is_terse or (are_few_words and len(set(column)) <= _FEW_WORDS):
            return False
    return alike


def _continues(before: Cells, cells: Cells, width: int) -> bool:
    """Whether a short row that is no comment and the next would together make a whole one."""
    return len(before) + len(cells) - 1 == width and not before[0].startswith(("#", "//"))


def _spills(cells: Cells, width: int, widest: int) -> bool:
    """Whether a row longer than the header has more than a trailing delimiter to show for it."""
    return len(cells) > widest or has_content(cells[width:])


def _repeats_header(cells: Cells, known: set[str]) -> bool:
    """Whether a row has the `known` names, in any order. Its first cell rules out most rows."""
    first = cells[0]
    if not isinstance(first, str) or len(first) > _LONGEST_NAME:
        return False
    return _name(first).lower() in known and {name.lower() for name in _names(cells)} == known


def _names(cells: Cells) -> list[str]:
    return ["" if isinstance(cell, Unreadable) else _name(as_text(cell)) for cell in cells]


def _name(cell: str) -> str:
    """A header cell as a name. In joined files it may start with a byte-order mark and quotes."""
    return (cell[1:].strip('"') if cell.startswith("\ufeff") else cell).strip()


def _too_long(cells: Cells, names: list[str]) -> Unreadable:
    return Unreadable(
        f"It has {len(cells)} cells and the header has {len(names)}; the last are "
        f'"{shorten(" | ".join(cells[-3:]), 80)}". Put quotes around text that holds the delimiter.'
    )


def _broken_line(before: Cells) -> Unreadable:
    return Unreadable(
        f'It may be the rest of the short row above, which ends "{shorten(before[-1][-60:])}". '
        "Put quotes around text with a line break, or complete or delete that row."
    )
