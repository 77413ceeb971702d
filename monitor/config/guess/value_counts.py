"""The numbers and words in a column of labels or verdicts, and what they usually mean."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Collection, Mapping

from monitor.config.guess.meanings import pass_or_fail, scale_of
from monitor.core.gold import SKIP, label_word
from monitor.core.kinds.pass_fail import PassFail
from monitor.core.problems import some_of
from monitor.core.scale import number_text
from monitor.core.text import shorten

Value = str | float
"""One label or verdict. Empty text is a missing one."""

_NO_VALUE = frozenset({"nan", "null", "na", "n/a", "#n/a", "-"})
_OPENING_NUMBER = re.compile(r"[0-9]+(?![^\W_])")
_FEW_ROWS = 10
_RARE_SHARE = 0.25
_DWARFING_RATIO = 5
_NEGATIVE_CODES = (-1, -9, -99, -100, -999)
USUAL_WORDS = frozenset({"pass", "fail"}).union(*PassFail.usual_label_words.values())


def text_of(value: Value) -> str:
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


class ValueCounts:
    """A column's numbers and words, each with how often it occurs."""

    def __init__(self, values: Counter[Value]) -> None:
        self.numbers: dict[float, int] = {}
        self.words: Counter[str] = Counter()
        self.spellings: dict[str, str] = {}
        self.blanks: set[str] = set()
        """The words that stand for a missing value."""
        for value, count in values.items():
            number = _number_in(value)
            if number is not None:
                self.numbers[number] = self.numbers.get(number, 0) + count
            elif (word := _word_in(value)) in _NO_VALUE:
                self.blanks.add(word)
            elif word:
                self.words[word] += count
                self.spellings.setdefault(word, " ".join(text_of(value).split()))

    @property
    def is_numeric(self) -> bool:
        return sum(self.numbers.values()) > self.words.total()

    @property
    def opens_with_numbers(self) -> bool:
        """Whether most rows are a number with more after it, such as `4/5`, `90%` or `4 stars`."""
        opening = sum(rows for word, rows in self.words.items() if _OPENING_NUMBER.match(word))
        return 2 * opening > self.words.total() + sum(self.numbers.values())

    @property
    def names(self) -> list[str]:
        """Every value as a word, the commonest word first, then the numbers in order."""
        return [*dict(self.words.most_common()), *map(text_of, sorted(self.numbers))]

    def __str__(self) -> str:
        if self.is_numeric and len(self.numbers) > 2:
            return f"numbers from {min(self.numbers):g} to {max(self.numbers):g}"
        return some_of([f'"{shorten(name, 30)}"' for name in self.names])


def _word_in(value: Value) -> str:
    """The value as labels are compared. `**Pass.**` is the word `pass`, but `C*` is not `c`."""
    word = label_word(text_of(value))
    undecorated = word.strip("*`'\".!")
    return undecorated if undecorated in USUAL_WORDS else word


def _number_in(value: Value) -> float | None:
    try:
        number = value if isinstance(value, float) else float(value.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def stray_number(numbers: Mapping[float, int]) -> float | None:
    """A number that looks like a total, or like a code for no score such as 99 or -1.

    Counted as a score, it would all but decide kappa.
    """
    rows = sum(numbers.values())
    if len(numbers) < 3 or rows < _FEW_ROWS:
        return None
    highest, second = heapq.nlargest(2, numbers)
    is_rare = numbers[highest] <= max(1, _RARE_SHARE * rows)
    if is_rare and 0 < _DWARFING_RATIO * second < highest:
        return highest
    lowest, next_lowest = heapq.nsmallest(2, numbers)
    is_lone_negative = lowest < 0 <= next_lowest and -lowest != highest
    return lowest if is_lone_negative and lowest in _NEGATIVE_CODES else None


def usual_sides(words: list[str]) -> dict[str, str]:
    """`pass` or `fail`, for each of the words that usually means one."""
    sides = pass_or_fail(words, yes="pass")
    return {word: side for word, side in sides.items() if side != SKIP}


def usual_scale(numbers: Collection[float]) -> tuple[float, float]:
    """A common scale that holds the numbers, such as 1 to 5, or else their own range."""
    low, high = min(numbers), max(numbers)
    usual = scale_of([number_text(low), number_text(high)])
    if usual:
        return min(usual[0], math.floor(low)), max(usual[1], usual[0] + 1)
    return math.floor(low), max(math.ceil(high), math.floor(low) + 1)
