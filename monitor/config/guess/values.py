"""Which kind of judge a column of labels and a column of verdicts come from, if that is plain."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from pydantic import ValidationError

from monitor.config.guess.meanings import named_sides, unsure_words
from monitor.config.guess.value_counts import (
    USUAL_WORDS,
    Value,
    ValueCounts,
    stray_number,
    text_of,
    usual_scale,
    usual_sides,
)
from monitor.config.judge import JudgeConfig
from monitor.core.errors import InputError
from monitor.core.gold import SKIP, label_word
from monitor.core.kinds.category import MAX_CLASSES
from monitor.core.kinds.pairwise import TIE
from monitor.core.recorded import in_the_judges_words, recorded_reader
from monitor.core.text import shorten
from monitor.core.version import Version

Settings = dict[str, Any]

_REPLIES_TRIED = 200


class Stated(NamedTuple):
    """What a person has said about the judge, so that it need not be worked out."""

    kind: str | None = None
    scale: tuple[float, float] | None = None
    pass_mark: float | None = None
    passing: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    thresholds: Mapping[str, float | bool] = {}


def judge_for(
    labels: Counter[Value], verdicts: Counter[Value], stated: Stated, option: Callable[[str], str]
) -> JudgeConfig:
    """The judge that fits the values. Raises InputError, naming what to state, if several do.

    `option` gives the name by which the person can state a setting.
    """
    settings = _Guess(ValueCounts(labels), ValueCounts(verdicts), stated, option).settings()
    gold = {"verdict": "verdict", "values": settings.pop("values")}
    table = {**settings, "gold": gold, "thresholds": dict(stated.thresholds)}
    try:
        judge = JudgeConfig.model_validate(table, context={})
    except ValidationError as error:
        raise InputError(*map(_problem, error.errors())) from None
    tried = list(islice(verdicts, _REPLIES_TRIED))
    judge = max(_wordings(judge), key=lambda each: sum(_can_be_read(tried, each)))
    if not any(_can_be_read(verdicts, judge)):
        example = next(filter(None, map(text_of, verdicts)))
        raise InputError(
            f'No verdict can be read, such as "{shorten(example, 60)}". Check that this is the '
            f"judge's column. If each holds a score, as 4/5 does, set {option('scale')} and "
            f"{option('pass_mark')}. Else write them as plain numbers, or in the labels' words."
        )
    return judge


def version_of(judge: JudgeConfig) -> Version:
    """The version that reads such a judge's verdicts."""
    settings = judge.model_dump(include={"kind", "scale", "pass_mark", "passing"})
    return Version(provider_kind="recorded", verdicts=judge.verdict_words, **settings)


def _wordings(judge: JudgeConfig) -> Iterator[JudgeConfig]:
    """The judge, and then one whose replies say pass and fail in the labels' words, if any can."""
    yield judge
    if judge.kind == "pass_fail" and not judge.scale:
        words = {
            side: tuple(word for word in judge.gold.values.get(side, ()) if word[0].isalpha())
            for side in judge.judge_kind.classes
        }
        if all(words.values()):
            yield judge.model_copy(update={"verdicts": words})


def _can_be_read(verdicts: Iterable[Value], judge: JudgeConfig) -> Iterator[bool]:
    version = version_of(judge)
    as_reply, read = in_the_judges_words(version, judge.gold.values), recorded_reader(version)
    return (read(as_reply(text_of(each))).verdict is not None for each in verdicts)


def _problem(error: Mapping[str, Any]) -> str:
    key = ".".join(step for step in error["loc"] if isinstance(step, str) and "[" not in step)
    message = error["msg"].removeprefix("Value error, ")
    sentence = message if message.endswith((".", "?")) else f"{message}."
    return f"{key}: {sentence}" if key else sentence


class _Guess:
    """Works out the settings that were not stated."""

    def __init__(
        self,
        labels: ValueCounts,
        verdicts: ValueCounts,
        stated: Stated,
        option: Callable[[str], str],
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
        settings: Settings = {"kind": kind, "values": {}}
        settings |= {"scale": self._stated.scale, "pass_mark": self._stated.pass_mark}
        if kind in rest_of:  # The config's own check names an unknown kind.
            settings |= rest_of[kind]()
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
        if labels.is_numeric and stated.pass_mark is not None and not self._judge_gives_numbers():
            return "pass_fail"
        if not stated.scale:
            self._refuse_stray_labels()
            self._refuse_worded_scores()
        is_scored = labels.is_numeric or (stated.scale and labels.opens_with_numbers)
        return "score" if is_scored else "category"

    def _refuse_worded_scores(self) -> None:
        """Raise InputError for labels such as 4/5. As categories, a near miss would be a miss."""
        if len(self._labels.words) > 2 and self._labels.opens_with_numbers:
            raise self._unclear(
                f"Set {self._option('scale')} if the labels are scores, written as 4 or 4/5, or "
                f"{self._option('kind')} to category"
            )

    def _judge_gives_numbers(self) -> bool:
        """Whether the verdicts are numbers or, on a stated scale, texts such as `Score: 4`."""
        words = self._verdicts.words
        with_digits = sum(rows for word, rows in words.items() if any(map(str.isdigit, word)))
        hold_numbers = self._stated.scale is not None and 2 * with_digits > words.total()
        return self._verdicts.is_numeric or hold_numbers

    def _refuse_stray_labels(self) -> None:
        """Raise InputError if the judge says only pass or fail, and some labels are neither.

        One typo would otherwise make another kind of it, which has no false-positive rate.
        """
        if len(self._verdicts.numbers) > 2:
            return
        verdicts = self._verdicts.names
        if len(set(usual_sides(verdicts[:2]).values())) < 2:
            return
        labels = self._labels.names
        sides = usual_sides(labels)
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
        sides = usual_sides(names)
        if sides.keys() != set(names):
            return False
        return len(set(sides.values())) == len(names) or USUAL_WORDS.issuperset(names)

    def _pass_fail(self) -> Settings:
        sides = self._sides_of_labels()
        verdicts, mark = self._verdicts, self._stated.pass_mark
        if self._judge_gives_numbers() and mark is not None:
            return {"values": _by_class(sides), "scale": self._stated.scale or self._scale_of(mark)}
        if verdicts.is_numeric and not self._verdicts_are_two_sided():
            raise self._unclear(
                f"Set {self._option('pass_mark')} to the lowest verdict that passes, or "
                f"{self._option('kind')} to score or category"
            )
        for word, side in self._sides_of(verdicts.names[:2]).items():
            if word != "error":  # That is a judge which broke, and no fail.
                sides.setdefault(word, side)
        return {"values": _by_class(sides), "scale": None, "pass_mark": None}

    def _scale_of(self, mark: float) -> tuple[float, float]:
        """The scale that holds the verdicts and their pass mark. One far above them is a slip."""
        numbers = self._verdicts.numbers
        if mark > 2 * usual_scale(numbers)[1] > 0:
            raise self._unclear(f"Set {self._option('pass_mark')} on their scale, not to {mark:g}")
        return usual_scale([*numbers, mark])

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
        usual = usual_sides(words)
        passing = list(map(label_word, self._stated.passing))
        said_to_pass = set(usual_sides(passing).values())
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
        if stray := stray_number(labels):
            raise self._unclear(
                f"The label {stray:g} stands apart from the rest. Delete it if it is a total or "
                f"means no label, or set {self._option('scale')}"
            )
        label_top, verdict_top = (max(map(abs, usual_scale(each))) for each in (labels, verdicts))
        far_above = verdict_top >= 2 * label_top
        far_below = label_top >= 2 * verdict_top and len(verdicts) > 2
        if far_above or far_below:
            raise self._unclear(
                f"Put them on one scale, or set {self._option('scale')} if they are"
            )
        # Below labels that are never negative, a verdict such as -1 stands for an error.
        scores = [number for number in verdicts if number >= 0] if min(labels) >= 0 else verdicts
        return {"scale": usual_scale([*labels, *scores])}

    def _category(self) -> Settings:
        labels, verdicts = self._labels, self._verdicts
        if len(labels.numbers) + len(labels.words) > MAX_CLASSES:
            raise self._unclear(f"That is over {MAX_CLASSES} classes. Check the labels' column")
        names = labels.names
        is_stated = self._stated.classes or self._stated.kind
        if not is_stated and set(names).isdisjoint(verdicts.names):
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


def _by_class(classes: Mapping[str, str]) -> dict[str, list[str]]:
    """From the class of each word to the words of each class."""
    words: dict[str, list[str]] = {}
    for word, name in classes.items():
        words.setdefault(name, []).append(word)
    return words
