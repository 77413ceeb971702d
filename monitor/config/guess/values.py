"""Which kind of judge a column of labels and a column of verdicts come from, if that is plain."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from monitor.config.guess.meanings import named_sides, pass_or_fail, scale_of, unsure_words
from monitor.config.judge import JudgeConfig
from monitor.core.errors import InputError
from monitor.core.gold import SKIP, label_word
from monitor.core.kinds.category import MAX_CLASSES
from monitor.core.kinds.pairwise import TIE
from monitor.core.kinds.pass_fail import PassFail
from monitor.core.problems import some_of
from monitor.core.scale import number_text
from monitor.core.text import shorten

Value = str | float
"""One label or verdict. Empty text is a missing one."""
Settings = dict[str, Any]

_NO_VALUE = frozenset({"nan", "null", "na", "n/a", "#n/a", "-"})
_ROWS_UNDER_A_TOTAL = 10
_TOTAL_RATIO = 5
_USUAL_WORDS = frozenset({"pass", "fail"}).union(*PassFail.usual_label_words.values())


class Stated(NamedTuple):
    """What a person has said about the judge, so that it need not be worked out."""

    kind: str | None = None
    scale: tuple[float, float] | None = None
    pass_mark: float | None = None
    passing: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    thresholds: Mapping[str, float | bool] = {}


def text_of(value: Value) -> str:
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


class _Column:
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
    return undecorated if undecorated in _USUAL_WORDS else word


def _number_in(value: Value) -> float | None:
    try:
        number = value if isinstance(value, float) else float(value.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def judge_for(
    labels: Counter[Value], verdicts: Counter[Value], stated: Stated, option: Callable[[str], str]
) -> JudgeConfig:
    """The judge that fits the values. Raises InputError, naming what to state, if several do.

    `option` gives the name by which the person can state a setting.
    """
    settings = _Guess(_Column(labels), _Column(verdicts), stated, option).settings()
    gold = {"verdict": "verdict", "values": settings.pop("values")}
    table = {**settings, "gold": gold, "thresholds": dict(stated.thresholds)}
    try:
        return JudgeConfig.model_validate(table, context={})
    except ValidationError as error:
        raise InputError(*map(_problem, error.errors())) from None


def _problem(error: Mapping[str, Any]) -> str:
    key = ".".join(step for step in error["loc"] if isinstance(step, str) and "[" not in step)
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{key}: {message}." if key else f"{message}."


class _Guess:
    """Works out the settings that were not stated."""

    def __init__(
        self, labels: _Column, verdicts: _Column, stated: Stated, option: Callable[[str], str]
    ) -> None:
        self._labels, self._verdicts = labels, verdicts
        self._stated = stated
        self._option = option
        classes = verdicts.words.keys() | map(label_word, stated.classes)
        unsure = unsure_words(labels.words).keys() - classes
        self._skipped = sorted(unsure | labels.blanks)
        for word in unsure:
            del labels.words[word]

    def settings(self) -> Settings:
        for name, column in (("label", self._labels), ("verdict", self._verdicts)):
            if not (column.numbers or column.words):
                raise InputError(f"No row has a {name}, so there is nothing to measure.")
        kind = self._stated.kind or self._kind()
        rest_of = {
            "pass_fail": self._pass_fail,
            "score": self._score,
            "category": self._category,
            "pairwise": self._pairwise,
        }
        stated = {"scale": self._stated.scale, "pass_mark": self._stated.pass_mark, "values": {}}
        settings = {"kind": kind} | stated | (rest_of[kind]() if kind in rest_of else {})
        if self._skipped:
            settings["values"] = settings["values"] | {SKIP: self._skipped}
        return settings

    def _kind(self) -> str:
        stated, labels = self._stated, self._labels
        is_uncut_scale = stated.scale and stated.pass_mark is None
        if self._labels_are_two_sided() and not (stated.classes or is_uncut_scale):
            return "pass_fail"
        if stated.classes or stated.passing:
            return "category"
        if labels.is_numeric and stated.pass_mark is not None and not self._verdicts.is_numeric:
            return "pass_fail"
        if not stated.scale:
            self._refuse_stray_labels()
        return "score" if labels.is_numeric else "category"

    def _refuse_stray_labels(self) -> None:
        """Raise InputError if the judge says only pass or fail, and some labels are neither.

        One typo would otherwise make another kind of it, which has no false-positive rate.
        """
        if len(self._verdicts.numbers) > 2:
            return
        verdicts = self._verdicts.names
        if len(set(_usual_sides(verdicts[:2]).values())) < 2:
            return
        labels = self._labels.names
        sides = _usual_sides(labels)
        others = [name for name in labels if name not in sides]
        if len(set(sides.values())) == 2 and set(others or labels).isdisjoint(verdicts[2:]):
            raise self._unclear(
                f"Correct the labels that are neither pass nor fail, or set "
                f"{self._option('kind')} to pass_fail with {self._option('passing')}, or to "
                "category or score"
            )

    def _labels_are_two_sided(self) -> bool:
        """Whether the labels are words for pass and fail, and not several for either."""
        if len(self._labels.numbers) > 2:
            return False
        names = self._labels.names
        sides = _usual_sides(names)
        if sides.keys() != set(names):
            return False
        return len(set(sides.values())) == len(names) or _USUAL_WORDS.issuperset(names)

    def _pass_fail(self) -> Settings:
        sides = self._sides_of_labels()
        verdicts, mark = self._verdicts, self._stated.pass_mark
        if verdicts.is_numeric and mark is not None:
            scale = self._stated.scale or _usual_scale([*verdicts.numbers, mark])
            return {"values": _by_class(sides), "scale": scale}
        if verdicts.is_numeric and not self._verdicts_are_two_sided():
            raise self._unclear(
                f"Set {self._option('pass_mark')} to the lowest verdict that passes, or "
                f"{self._option('kind')} to score or category"
            )
        for word, side in self._sides_of(verdicts.names[:2]).items():
            if word != "error":  # That is a judge which broke, and no fail.
                sides.setdefault(word, side)
        return {"values": _by_class(sides), "scale": None, "pass_mark": None}

    def _verdicts_are_two_sided(self) -> bool:
        numbers = self._verdicts.numbers.keys()
        labelled = self._labels.numbers.keys()
        return numbers <= {0, 1} or numbers <= {-1, 1} or numbers <= labelled

    def _sides_of_labels(self) -> dict[str, str]:
        """`pass` or `fail`, for each label that is known to be one."""
        labels, stated = self._labels, self._stated
        if self._labels_are_two_sided():
            return self._sides_of(labels.names)
        if stated.passing:
            passing = set(map(label_word, stated.passing))
            return {name: "pass" if name in passing else "fail" for name in labels.names}
        mark = stated.pass_mark
        if labels.is_numeric and mark is not None:
            return {text_of(n): "pass" if n >= mark else "fail" for n in labels.numbers}
        return self._sides_of(labels.names)

    def _sides_of(self, words: list[str]) -> dict[str, str]:
        """What those of the words usually mean, or the opposite if a 0 or a no is said to pass."""
        usual = _usual_sides(words)
        passing = list(map(label_word, self._stated.passing))
        said_to_pass = set(_usual_sides(passing).values())
        if passing and len(said_to_pass) != 1 and self._labels_are_two_sided():
            raise self._unclear(f"Set {self._option('passing')} to one of the labels")
        if said_to_pass == {"fail"}:
            return {word: "pass" if side == "fail" else "fail" for word, side in usual.items()}
        return usual

    def _score(self) -> Settings:
        labels, verdicts = self._labels.numbers, self._verdicts.numbers
        if self._stated.scale:
            return {}
        if not (self._labels.is_numeric and self._verdicts.is_numeric):
            raise self._unclear(
                f"Set {self._option('pass_mark')} to the lowest label that passes, or "
                f"{self._option('scale')} if each verdict holds a score"
            )
        if _has_a_total(labels):
            raise self._unclear(
                f"One label is far above the rest. Delete it if it is a total, or set "
                f"{self._option('scale')}"
            )
        label_top, verdict_top = (max(map(abs, _usual_scale(each))) for each in (labels, verdicts))
        far_above = verdict_top >= 2 * label_top
        far_below = label_top >= 2 * verdict_top and len(verdicts) > 2
        if far_above or far_below:
            raise self._unclear(
                f"Put them on one scale, or set {self._option('scale')} if they are"
            )
        # Below labels that are never negative, a verdict such as -1 stands for an error.
        scores = [number for number in verdicts if number >= 0] if min(labels) >= 0 else verdicts
        return {"scale": _usual_scale([*labels, *scores])}

    def _category(self) -> Settings:
        labels, verdicts = self._labels, self._verdicts
        if len(labels.numbers) + len(labels.words) > MAX_CLASSES:
            raise self._unclear(f"That is over {MAX_CLASSES} classes. Check the labels' column")
        names = labels.names
        if (
            not self._stated.classes
            and not self._stated.kind
            and not set(names) & {*verdicts.names}
        ):
            raise self._unclear(
                f"Write both in the same words, or set {self._option('classes')} if each verdict "
                "is a text that names one"
            )
        if len(names) == 1:
            names = list(dict.fromkeys([*names, *verdicts.names[:2]]))
        spelled = [labels.spellings.get(name, name) for name in sorted(names)]
        classes = {label_word(name): name for name in self._stated.classes or spelled}
        passing = [classes.get(label_word(name), name) for name in self._stated.passing]
        return {"verdicts": {name: [name] for name in classes.values()}, "passing": passing}

    def _pairwise(self) -> Settings:
        names = [*self._labels.names, *self._verdicts.names[:3]]
        sides = {word: side for word, side in named_sides(names).items() if side != SKIP}
        has_ties = TIE in map(sides.get, self._verdicts.names)
        return {"values": _by_class(sides), "verdicts": {TIE: [TIE]} if has_ties else {}}

    def _unclear(self, fix: str) -> InputError:
        return InputError(
            f"The labels are {self._labels}, and the verdicts are {self._verdicts}. {fix}."
        )


def _has_a_total(numbers: Mapping[float, int]) -> bool:
    """Whether one number dwarfs many others. As a case, it would all but decide kappa."""
    if len(numbers) < 3 or sum(numbers.values()) < _ROWS_UNDER_A_TOTAL:
        return False
    highest, second = heapq.nlargest(2, numbers)
    return numbers[highest] == 1 and 0 < _TOTAL_RATIO * second < highest


def _usual_sides(words: list[str]) -> dict[str, str]:
    """`pass` or `fail`, for each of the words that usually means one."""
    sides = pass_or_fail(words, yes="pass")
    return {word: side for word, side in sides.items() if side != SKIP}


def _usual_scale(numbers: Collection[float]) -> tuple[float, float]:
    low, high = min(numbers), max(numbers)
    usual = scale_of([number_text(low), number_text(high)])
    if usual:
        return min(usual[0], math.floor(low)), max(usual[1], usual[0] + 1)
    return math.floor(low), max(math.ceil(high), math.floor(low) + 1)


def _by_class(classes: Mapping[str, str]) -> dict[str, list[str]]:
    """From the class of each word to the words of each class."""
    words: dict[str, list[str]] = {}
    for word, name in classes.items():
        words.setdefault(name, []).append(word)
    return words
