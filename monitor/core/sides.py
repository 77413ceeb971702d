"""The two sides of a pair: the columns that trade places between the orders."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator

Side = tuple[str, ...]

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^\W_]+")
_LIKE_AN_ANSWER = re.compile("answer|response|output|completion|reply|candidate|model|assistant")
_LIKE_A_REFERENCE = re.compile("ref|gold|expected|ideal")


def _as_two_names(answers: tuple[str, str] | tuple[Side, Side]) -> object:
    """Sides of one column each are written as two names, so that both ways make one version."""
    first, second = sides_of(answers)
    return (*first, *second) if len(first) == len(second) == 1 else answers


Answers = Annotated[tuple[str, str] | tuple[Side, Side], AfterValidator(_as_two_names)]
"""A model's field that holds two columns, or two lists of them."""


def sides_of(answers: Answers | None) -> tuple[Side, Side]:
    """The columns of the first side, and those of the second. Both are empty without answers."""
    if answers is None:
        return (), ()
    first, second = ((side,) if isinstance(side, str) else tuple(side) for side in answers)
    return first, second


def side_texts(fields: Mapping[str, str], swapped_columns: Sequence[str]) -> list[tuple[str, ...]]:
    """What a case shows on its first side, and on its second. Sorted, its mirror gives the same."""
    texts = tuple([fields.get(name, "") for name in swapped_columns])
    half = len(texts) // 2
    return [texts[:half], texts[half:]]


def unswapped_twins(answers: Answers | None, columns: Sequence[str]) -> list[tuple[str, str]]:
    """The other pairs of `columns` whose names say that they belong to the two sides.

    Beside the answers `a1` and `b1`, those are `a2` and `b2`: the names differ in the same way.
    """
    first, second = sides_of(answers)
    others = {_words(name): name for name in columns if name not in (*first, *second)}
    marks = {_difference(_words(a), _words(b)) for a, b in zip(first, second, strict=False)}
    twins = []
    for ours, theirs in sorted(filter(None, marks)):
        for words, name in others.items():
            twin = _twin(words, ours, theirs, others)
            if twin and (not ours.isdigit() or _is_numbered_by_side(name)):
                twins.append((name, twin))
    return twins


def _words(column: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(column))


def _difference(first: Sequence[str], second: Sequence[str]) -> tuple[str, str] | None:
    """The one word in which two names differ, as each has it."""
    differing = [(a, b) for a, b in zip(first, second, strict=False) if a != b]
    return differing[0] if len(first) == len(second) and len(differing) == 1 else None


def _twin(
    words: tuple[str, ...], ours: str, theirs: str, columns: Mapping[tuple[str, ...], str]
) -> str | None:
    """The column with `theirs` in place of `ours`. None if a third makes a list of the two."""
    third = theirs[:-1] + chr(ord(theirs[-1]) + 1)
    for place, word in enumerate(words):
        before, after = words[:place], words[place + 1 :]
        twin = columns.get((*before, theirs, *after))
        if word == ours and twin and (*before, third, *after) not in columns:
            return twin
    return None


def _is_numbered_by_side(column: str) -> bool:
    """Numbers also count turns and documents, as in `question_1`, so they alone prove nothing."""
    name = column.casefold()
    return bool(_LIKE_AN_ANSWER.search(name)) and not _LIKE_A_REFERENCE.search(name)
