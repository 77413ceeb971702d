"""What differs between two versions of a judge, down to the words."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from monitor.core.version import Version
from monitor.web.pages.turns import outline, rubric_text

# Matching takes time that grows with the square of these two.
_MAX_LINES = 1000
_MAX_WORDS = 1000
_CONTEXT_LINES = 2
_CONTEXT_LETTERS = 120
_WORD = re.compile(r"\w+ ?|\s+|. ?")
_SIGNS = {"removed": "- ", "added": "+ ", "": "  "}


class Piece(NamedTuple):
    text: str
    is_marked: bool = False
    """These are the words that differ, within lines that both versions have in some form."""


class Passage(NamedTuple):
    """Lines that were removed, added or kept."""

    kind: str
    """Its class in the style sheet."""
    pieces: list[Piece]


def changes_between(old: Version, new: Version) -> list[tuple[str, list[Passage]]]:
    """Each part of the version that changed, with its diff."""
    before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
    return [
        (part, _diff(_lines(part, before[part]), _lines(part, after[part])))
        for part in after
        if before[part] != after[part]
    ]


def _lines(part: str, value: Any) -> list[str]:
    if value is None or value == {}:
        return []
    text = rubric_text(value) if part == "rubric" else outline(value)
    return text.split("\n")


def _diff(old: list[str], new: list[str]) -> list[Passage]:
    """The diff of up to `_MAX_LINES` lines, from just before the first that differs."""
    if old == new:
        return [_note("Only the way that it is written as JSON has changed.")]
    start = max(_equal_at_start(old, new) - _CONTEXT_LINES, 0)
    end = start + _MAX_LINES
    passages = list(_passages(old[start:end], new[start:end]))
    if old[end:] != new[end:]:
        passages.append(_note(f"… not compared past line {end:,}"))
    return passages


def _passages(old: list[str], new: list[str]) -> Iterator[Passage]:
    hunks = SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES)
    for number, hunk in enumerate(hunks):
        if number:
            yield _note("…")
        for action, old_start, old_end, new_start, new_end in hunk:
            removed, added = "\n".join(old[old_start:old_end]), "\n".join(new[new_start:new_end])
            if action == "replace":
                removed_pieces, added_pieces = _mark_words(removed, added)
                yield _signed("removed", removed_pieces)
                yield _signed("added", added_pieces)
            elif action == "delete":
                yield _signed("removed", [Piece(removed)])
            elif action == "insert":
                yield _signed("added", [Piece(added)])
            elif new_end > new_start:
                yield _signed("", [_unchanged(added)])


def _mark_words(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    """Both texts in pieces. Past `_MAX_WORDS` from the first that differs, the rest is one."""
    old_words, new_words = _words(old, new)
    removed, added = [], []
    matcher = SequenceMatcher(None, old_words, new_words)
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        was, now = "".join(old_words[old_start:old_end]), "".join(new_words[new_start:new_end])
        removed.append(_unchanged(was) if action == "equal" else Piece(was, is_marked=True))
        added.append(_unchanged(now) if action == "equal" else Piece(now, is_marked=True))
    return removed, added


def _words(old: str, new: str) -> list[list[str]]:
    """The words of each text. What both start with counts as one word, as does their ending."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    start = _equal_at_start(old_words, new_words)
    ending = _equal_at_start(old_words[start:][::-1], new_words[start:][::-1])

    def grouped(words: list[str]) -> list[str]:
        end = len(words) - ending
        cut = min(start + _MAX_WORDS, end)
        groups = ["".join(words[:start]), *words[start:cut]]
        groups += ["".join(words[cut:end]), "".join(words[end:])]
        return [group for group in groups if group]

    return [grouped(old_words), grouped(new_words)]


def _unchanged(text: str) -> Piece:
    """Text that both versions have, without its middle if it is long."""
    if len(text) <= 3 * _CONTEXT_LETTERS:
        return Piece(text)
    return Piece(f"{text[:_CONTEXT_LETTERS]} […] {text[-_CONTEXT_LETTERS:]}")


def _signed(kind: str, pieces: list[Piece]) -> Passage:
    """A passage with its sign at the start of each line, so that colour is not the only clue."""
    sign = _SIGNS[kind]
    signed = [Piece(text.replace("\n", f"\n{sign}"), marked) for text, marked in pieces if text]
    return Passage(kind, [Piece(sign), *signed])


def _note(text: str) -> Passage:
    return Passage("soft", [Piece(text)])


def _equal_at_start(old: list[str], new: list[str]) -> int:
    for number, (old_item, new_item) in enumerate(zip(old, new, strict=False)):
        if old_item != new_item:
            return number
    return min(len(old), len(new))
