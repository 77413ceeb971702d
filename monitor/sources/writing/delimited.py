"""CSV and TSV that a spreadsheet opens with no text taken for a formula."""

import re
from collections.abc import Iterable, Sequence

from monitor.core.records import Record, as_text, path_of
from monitor.sources.marks import ESCAPED, MARK, spreadsheet_cell, unescaped
from monitor.sources.tables.delimited import DelimitedFile
from monitor.sources.tables.grid import headed_rows
from monitor.sources.writing.additions import Additions

_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)?")
# A spreadsheet may split at another delimiter than ours, and so start a cell inside a text.
_NEEDS_QUOTES = re.compile(r'["\r\n]|^[\s\ufeff]|[,;\t]\s*+[=+\-@]')


def extend_delimited(file: DelimitedFile, additions: Additions) -> bytes:
    """The file with its delimiter, line ends, title rows and every cell kept."""
    grid = [list(cells) for _, cells in file.rows]
    names: list[str] = []
    for index, names, is_header in headed_rows(grid, additions.wanted):
        cells = grid[index] + [""] * (len(names) - len(grid[index]))
        old = dict(zip(names, cells, strict=False))
        at = names.index(MARK) if MARK in names else len(names)
        if MARK in names:
            del cells[at]
        if is_header:
            grid[index] = [*map(_name, cells[:at]), MARK, *cells[at:]]
        else:
            texts = list(map(unescaped, cells)) if ESCAPED in old.get(MARK, "").split() else cells
            changed = additions.changed_cells(old)
            for column, name in enumerate(name for name in names if name != MARK):
                if name in changed:
                    texts[column] = as_text(changed[name])
            grid[index] = _row(texts, changed[MARK], at)
    at = names.index(MARK) if MARK in names else len(names)
    others = [name for name in names if name != MARK]
    for row in additions.rows_under(names):
        grid.append(_row([as_text(row.get(name)) for name in others], row[MARK], at))
    text = file.sep_line + _text(grid, file.delimiter)
    return _encoded(text.replace("\n", "\r\n") if file.crlf and "\r" not in text else text)


def as_csv(records: Sequence[Record]) -> bytes:
    """Marked records as CSV. Names that differ between them only in spelling share a column."""
    spellings: dict[str, str] = {}
    rows = []
    for record in records:
        row = {}
        for name, value in record.items():
            first = spellings.setdefault(path_of(name), name)
            row[name if first in record else first] = as_text(value)
        rows.append(row)
    names = list(dict.fromkeys(name for row in rows for name in row if name != MARK))
    lines = (_row([row.get(name, "") for name in names], row[MARK], len(names)) for row in rows)
    return _encoded(_text([[*map(_name, names), MARK], *lines], ","))


def _name(cell: str) -> str:
    """A header cell. Names are compared without their leading apostrophes."""
    return cell if cell.startswith("'") else spreadsheet_cell(cell)


def _row(texts: list[str], mark: str, mark_at: int) -> list[str]:
    cells = [text if _NEGATIVE_NUMBER.fullmatch(text) else spreadsheet_cell(text) for text in texts]
    cells.insert(mark_at, mark if cells == texts else f"{mark} {ESCAPED}")
    return cells


def _text(grid: Iterable[Sequence[str]], delimiter: str) -> str:
    # Rows end in a bare line feed, or the reader would take a cell's CRLF for a converted one.
    return "".join(delimiter.join(_quoted(cell, delimiter) for cell in row) + "\n" for row in grid)


def _quoted(cell: str, delimiter: str) -> str:
    is_plain = delimiter not in cell and not _NEEDS_QUOTES.search(cell)
    return cell if is_plain else '"' + cell.replace('"', '""') + '"'


def _encoded(text: str) -> bytes:
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark.
