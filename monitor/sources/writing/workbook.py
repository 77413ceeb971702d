"""An xlsx file with cells added to one sheet. A library would drop its formulas' results."""

import html
import io
import re
import zipfile
from collections import defaultdict

from monitor.core.records import as_text
from monitor.sources.marks import MARK
from monitor.sources.tables.grid import headed_rows
from monitor.sources.tables.workbook import open_sheet
from monitor.sources.tables.xlsx import XlsxArchive, column_index
from monitor.sources.writing.additions import Additions

_SHEET_DATA = re.compile(r"<((?:\w+:)?)sheetData>(.*)</\1sheetData>", re.DOTALL)
_ROW = re.compile(r"<((?:\w+:)?row)\b([^>]*?)(?:/>|>(.*?)</\1>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?c)\b([^>]*?)(?:/>|>.*?</\1>)", re.DOTALL)
_ADDRESS = re.compile(r'\br="([A-Z]*)(\d+)"')
_SIZE_HINT = re.compile(r'<(?:\w+:)?dimension\b[^>]*/>| spans="[\d: ]*"(?=[^<>]*>)')
_NOT_FOR_XML = re.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

Texts = dict[int, dict[int, str]]
"""By row and column, each counted from 0."""


def extend_workbook(content: bytes, sheet: str | None, additions: Additions) -> bytes:
    """The workbook with its other sheets, formats and formulas as they were."""
    name, grid, _ = open_sheet(content, sheet, additions.wanted)
    texts: Texts = defaultdict(dict)
    names: list[str] = []
    for index, names, is_header in headed_rows(grid, additions.wanted):
        record = dict(zip(names, grid[index], strict=False))
        changed = {MARK: MARK} if is_header else additions.changed_cells(record)
        for column, value in changed.items():
            texts[index][names.index(column) if column in names else len(names)] = as_text(value)
    names = names if MARK in names else [*names, MARK]
    for index, row in enumerate(additions.rows_under(names), len(grid)):
        texts[index] = {at: as_text(row[name]) for at, name in enumerate(names) if name in row}

    edited = XlsxArchive(content).worksheets[name]
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for part in old.infolist():
            xml = old.read(part)
            new.writestr(part, _with_texts(xml.decode(), texts) if part.filename == edited else xml)
    return result.getvalue()


def _with_texts(xml: str, texts: Texts) -> str:
    """A sheet's XML with these cells set. Rows and cells have to stay in order."""
    xml = _SIZE_HINT.sub("", xml)
    data = _SHEET_DATA.search(xml)
    assert data, "A sheet with cases has rows."
    prefix = data[1]
    rows: dict[int, tuple[str, str]] = {index: (f' r="{index + 1}"', "") for index in texts}
    index = -1
    for _, attributes, cells in _ROW.findall(data[2]):
        address = _ADDRESS.search(attributes)
        index = int(address[2]) - 1 if address else index + 1
        rows[index] = attributes, cells
    written = []
    for index, (attributes, old_cells) in sorted(rows.items()):
        cells = _cells(old_cells, index, texts.get(index, {}), prefix)
        written.append(f"<{prefix}row{attributes}>{cells}</{prefix}row>")
    return xml[: data.start(2)] + "".join(written) + xml[data.end(2) :]


def _cells(xml: str, row: int, texts: dict[int, str], prefix: str) -> str:
    cells = {}
    column = -1
    for cell in _CELL.finditer(xml):
        address = _ADDRESS.search(cell[2])
        column = column_index(address[1].encode()) if address else column + 1
        cells[column] = cell[0]
    for column, text in texts.items():
        escaped = _NOT_FOR_XML.sub(lambda char: f"_x{ord(char[0]):04X}_", html.escape(text, False))
        cells[column] = (
            f'<{prefix}c r="{_letters(column)}{row + 1}" t="inlineStr"><{prefix}is>'
            f'<{prefix}t xml:space="preserve">{escaped}</{prefix}t></{prefix}is></{prefix}c>'
        )
    return "".join(cells[column] for column in sorted(cells))


def _letters(column: int) -> str:
    """A column's letters from its index: 0 is A, and 26 is AA."""
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
