"""Turn the bytes of a rubric or gold file into text."""

import codecs
import logging
import re
from contextlib import suppress
from typing import NamedTuple

from monitor.core.errors import InputError

UTF8 = "utf-8"

_NEVER_GUESSED = [
    "iso-8859-1",
    "iso8859-3",
    "iso8859-4",
    "iso8859-10",
    "iso8859-14",
    "iso8859-15",
    "iso8859-16",
    "cp1006",
]
"""What chardet takes Western text for, in its spelling. Ruling them out leaves Windows-1252.

They accept any byte, and only the start of a file decides the guess, so a later curly quote would
become a control character.
"""
_UNMARKED_WIDE = re.compile(r"(?i)utf.?(16|32).?[lb]e")
"""Names of encodings in which English text is also valid UTF-8, full of NULs."""

# It warns when it replaces characters, which `decode` refuses anyway.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class Decoded(NamedTuple):
    text: str
    """Without its byte-order mark."""
    encoding: str
    guessed: bool


def decode(content: bytes, named: str | None = None) -> Decoded:
    """The text by its byte-order mark, else as UTF-8, else as `named`, else by a guess.

    Raises InputError rather than replace a character, or guess against a mark or a name.
    """
    if not is_unmarked_wide(named):
        with suppress(UnicodeDecodeError):
            return Decoded(content.decode("utf-8-sig"), UTF8, guessed=False)
    return _decode_other(content, named)


def _decode_other(content: bytes, named: str | None) -> Decoded:
    from bs4.dammit import UnicodeDammit  # It is slow to import, and most files are UTF-8.

    unguessed = _unguessed_encodings(named)
    excluded = [] if named else _NEVER_GUESSED
    # Not `known_definite_encodings`, which would be tried before the byte-order mark.
    result = UnicodeDammit(content, user_encodings=unguessed, exclude_encodings=excluded)
    text, encoding = result.unicode_markup, result.original_encoding
    marked = result.detector.sniffed_encoding
    stated = marked or named
    # The flag is also set for an empty text.
    if text is None or encoding is None or (text and result.contains_replacement_characters):
        raise _not_text_in(stated)

    expected = [marked] if marked else unguessed
    guessed = encoding not in map(result.find_codec, expected)
    if guessed and stated:
        raise _not_text_in(stated)
    return Decoded(text, encoding, guessed)


def is_unmarked_wide(named: str | None) -> bool:
    """Whether a named encoding is one that has to be tried before UTF-8."""
    return bool(named and _UNMARKED_WIDE.fullmatch(named))


def _unguessed_encodings(named: str | None) -> list[str]:
    """What to try on a file with no byte-order mark, in order."""
    if not named:
        return [UTF8]
    return [named, UTF8] if is_unmarked_wide(named) else [UTF8, named]


def _not_text_in(encoding: str | None) -> InputError:
    if encoding is None:
        return InputError("It is not text in a known encoding.")
    try:
        codecs.lookup(encoding)
    except (LookupError, ValueError):
        return InputError(f'gold.encoding "{encoding}" is not an encoding.')
    return InputError(f"It is not text in {encoding}.")
