"""Find the JSON objects in a reply, and the prose around them.

A JSON parser gives nothing for an object that was cut off after its verdict, and trying one at
each brace takes quadratic time. This scanner keeps what it has read when an object breaks off,
and takes the single quotes and trailing commas that models write.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_DEPTH = 32
KeyPath = tuple[str | int, ...]

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_OBJECT = re.compile(r"""\{\s*+["']""")
_KEY = re.compile(rf"[\s,]*+({_STRING})\s*+:", re.DOTALL)
_VALUE = re.compile(rf"[\s,]*+(?:([{{\[])|({_STRING}|[\w.+-]++(?=\s*+[,}}\]])))", re.DOTALL)
_CLOSE = re.compile(r"[\s,]*+[}\]]")
_UNFINISHED = re.compile(r"""[\s,]*+(?:"(?:[^"\\]++|\\.)*+\\?|[\w.+-]*+)\Z""", re.DOTALL)


class ScannedReply(NamedTuple):
    """A reply, split into the values of its JSON objects and the prose around them."""

    values: list[tuple[KeyPath, str]]
    """Each scalar as written, under its keys (in lower case) and list positions."""
    prose: str


def scan(reply: str, cut_off: bool) -> ScannedReply:
    """Split a reply into JSON values and prose. `cut_off` says that it may end mid-object."""
    values: list[tuple[KeyPath, str]] = []
    prose = []
    position = 0
    while start := _OBJECT.search(reply, position):
        prose.append(reply[position : start.start()])
        position, closed = _read_object(reply, start.start() + 1, values)
        if cut_off and not closed and _UNFINISHED.match(reply, position):
            position = len(reply)
    # A mark stands in for each object, so that the text beside it does not seem to open a line.
    return ScannedReply(values, "{…}".join([*prose, reply[position:]]))


def values_at(path: KeyPath, scanned: ScannedReply) -> Iterator[str]:
    """The value at this path in each object that has it."""
    return (unquoted(value) for at, value in scanned.values if at == path)


def unquoted(value: str) -> str:
    """A scalar as written, without its quotes and escapes."""
    if value[0] not in "\"'":
        return value
    try:
        return str(json.loads(value, strict=False)) if "\\" in value else value[1:-1]
    except ValueError:
        return value[1:-1]


def _read_object(reply: str, position: int, values: list[tuple[KeyPath, str]]) -> tuple[int, bool]:
    """Add the object's scalars to `values`. Gives where it ended, and whether it was closed."""
    path: list[str | int] = [""]
    while path:
        if close := _CLOSE.match(reply, position):
            position = close.end()
            path.pop()
            continue
        if isinstance(path[-1], int):
            path[-1] += 1
        elif key := _KEY.match(reply, position):
            path[-1], position = unquoted(key[1]).casefold(), key.end()
        else:
            break
        if not (value := _VALUE.match(reply, position)):
            break
        position = value.end()
        if value[1]:
            path.append("" if value[1] == "{" else -1)
        elif len(path) <= MAX_DEPTH:
            values.append((tuple(path), value[2]))
    return position, not path
