"""JSON Lines, and the shapes in which programs write a table as one JSON document."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from monitor.core.errors import InputError
from monitor.core.json_size import longest_list
from monitor.core.records import JSON, MAX_DEPTH, Unreadable, matches, record_of
from monitor.core.text import shorten
from monitor.sources.tables.grid import grid_rows
from monitor.sources.tables.table import MAX_ROWS, Rows, refuse_long

_COMMENT = ("#", "//", "```")
_GAP = re.compile(r"(?:[\s,\ufeff]++|(?:#|//|```).*+)*+")
_WRAPPERS = 4
"""How many objects deep a document's list of records is looked for."""


def read_json(content: bytes, wanted: Sequence[str]) -> Rows:
    lines = _lines(content)
    first, second = next(lines, None), next(lines, None)
    if first and second and _is_whole(first[1], second[1]):
        refuse_long(content.count(b"\n"))
        return _rows(((number, _parsed(line)) for number, line in _lines(content)), wanted)
    if content.count(b"{") + content.count(b"[") > MAX_ROWS:
        refuse_long(longest_list(content))
    return _rows(enumerate(_items(content.decode(), wanted), 1), wanted)


def _lines(content: bytes) -> Iterator[tuple[int, str]]:
    for number, raw in enumerate(io.BytesIO(content), 1):
        refuse_long(number)
        line = raw.decode().strip().removeprefix("\ufeff")
        if line and not line.startswith(_COMMENT):
            yield number, line


def _is_whole(*lines: str) -> bool:
    """Whether these look like lines of JSON Lines, even broken ones, and not a document's start."""
    return all(line.startswith(("{", '["')) for line in lines) and lines[0] != "{"


def _parsed(line: str) -> Any:
    try:
        return JSON.decode(line.removesuffix(","))
    except (json.JSONDecodeError, RecursionError) as error:
        return Unreadable(_explained(error))


def _explained(error: json.JSONDecodeError | RecursionError) -> str:
    if isinstance(error, RecursionError):
        return f"A value is nested more than {MAX_DEPTH} deep. Flatten it."
    line = f"line {error.lineno}, " if "\n" in error.doc else ""
    near = shorten(error.doc[max(error.pos - 30, 0) : error.pos + 30])
    return (
        f"It is not JSON at {line}column {error.colno} ({error.msg.removesuffix(' at')}), "
        f"near: {near} Correct it there."
    )


def _items(text: str, wanted: Sequence[str]) -> Iterator[Any]:
    """The records of a document, or of several in a row. A list is parsed an item at a time."""
    start = position = _after_gap(text, 0)
    in_list = False
    try:
        while position < len(text):
            if text[position] == ("]" if in_list else "["):
                in_list, position = not in_list, _after_gap(text, position + 1)
                continue
            value, end = JSON.raw_decode(text, position)
            alone, position = position == start, _after_gap(text, end)
            if alone and position == len(text) and isinstance(value, dict):
                yield from _unwrapped(value, wanted)
            else:
                yield value
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(_explained(error)) from None
    if in_list:
        raise InputError("It ends before its list does, so it may be cut off. Save it again.")


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _unwrapped(document: dict[str, Any], wanted: Sequence[str]) -> list[Any]:
    """The reading of a document that has the most wanted columns."""

    def named(records: list[Any]) -> int:
        return max(matches(record, wanted) for record in records[:10])

    lists = dict(_lists(document))
    by_length = sorted(lists.values(), key=len, reverse=True)
    best = max(filter(None, [*_frames(document), *by_length, [document]]), key=named)
    rivals = [path for path, records in lists.items() if 0 < named(records) == named(best)]
    if len(rivals) > 1:
        raise InputError(
            f"It has cases under each of {', '.join(rivals)}. Name each one that you want in "
            f'gold.path, as in {{ path = "...", field = "{rivals[0]}" }}.'
        )
    refuse_long(len(best))
    return best


def _frames(document: dict[str, Any]) -> Iterator[list[Any]]:
    """The ways in which data frames are written: split, by column, and by row id."""
    names, parts = list(document), list(document.values())
    columns, data = document.get("columns", []), document.get("data", [])
    if _all(str, columns) and _all(list, data):
        yield [record_of(list(zip(columns, row, strict=False))) for row in data]
    if _all(list, parts) and len(set(map(len, parts))) == 1 and not _all(dict, parts[0]):
        yield [dict(zip(names, row, strict=True)) for row in zip(*parts, strict=True)]
    if _all(dict, parts) and len(parts) > 1:
        if aligned := all(part.keys() == parts[0].keys() for part in parts):
            by_column = [{name: document[name][id_] for name in names} for id_ in parts[0]]
            numbered = all(map(str.isdecimal, parts[0]))
            yield from (by_column, parts) if numbered else (parts, by_column)
        if not aligned and not any(_lists(document)):
            yield parts


def _lists(document: dict[str, Any], depth: int = 1) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if _all(dict, value):
            yield key, value
        elif isinstance(value, dict) and depth < _WRAPPERS:
            yield from ((f"{key}.{path}", found) for path, found in _lists(value, depth + 1))


def _all(kind: type, values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _rows(items: Iterator[tuple[int, Any]], wanted: Sequence[str]) -> Rows:
    for number, item in items:
        refuse_long(number)
        if number == 1 and isinstance(item, list):  # A header, and then rows of cells.
            grid = [("row 1", item), *((f"row {n}", _cells(each)) for n, each in items)]
            refuse_long(len(grid))
            yield from grid_rows(grid, wanted, typed=True)
        elif not isinstance(item, dict | Unreadable | None):
            yield f"row {number}", Unreadable('It is not an object. Write {"column": value, ...}.')
        elif item:
            yield f"row {number}", item


def _cells(item: Any) -> list[Any]:
    return item if isinstance(item, list) else [item]
