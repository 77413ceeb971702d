"""Bring a gold file to UTF-8, and tell its owner when that took a guess."""

import codecs
import re

from monitor.core.errors import InputError
from monitor.core.text import shorten, well_formed
from monitor.sources.decoding import UTF8, Decoded, decode

_FIX = 'Save it as UTF-8, or set gold.encoding, as in encoding = "cp1252".'
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_QUOTED_CHARACTERS = 30
"""On each side of the character that a caveat is about."""


def as_utf8(content: bytes, named: str | None) -> tuple[bytes, str | None]:
    """The content in UTF-8 with no byte-order mark, and a caveat if its encoding was guessed.

    The readers take bytes because Python may need four times the memory for the same text.
    """
    try:
        decoded = decode(content, named)
    except InputError as error:
        _refuse_damaged_utf8(content)
        raise InputError(f"{error} {_FIX}") from None
    if decoded.encoding == UTF8:
        return content.removeprefix(codecs.BOM_UTF8), None
    if not decoded.guessed:
        return well_formed(decoded.text).encode(), None
    _refuse_damaged_utf8(content)
    return well_formed(decoded.text).encode(), _caveat(decoded)


def _refuse_damaged_utf8(content: bytes) -> None:
    """Refuse a file that starts as UTF-8 and goes on as something else, as joined files can.

    No one encoding reads both parts, so any guess would garble one of them.
    """
    try:
        content.decode()
    except UnicodeDecodeError as error:
        lines_before = content[: content.rfind(b"\n", 0, error.start) + 1]
        if not lines_before.isascii():
            line = lines_before.count(b"\n") + 1
            message = f"Line {line} is not UTF-8, unlike the lines before it. {_FIX}"
            raise InputError(message) from None


def _caveat(decoded: Decoded) -> str:
    """Names the guess, and quotes the first text that depends on it."""
    text = decoded.text
    first = _NOT_ASCII.search(text)
    position = first.start() if first else 0
    line = text.count("\n", 0, position) + 1
    before = text[max(position - _QUOTED_CHARACTERS, 0) : position].rpartition("\n")[2]
    after = text[position : position + 1 + _QUOTED_CHARACTERS].partition("\n")[0]
    return (
        f"It is not UTF-8 and was read as {decoded.encoding}, "
        f'which makes line {line} say "{shorten(before + after)}". Is that wrong? {_FIX}'
    )
