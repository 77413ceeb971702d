"""`monitor.measure`: the figures of two columns, one of labels and one of verdicts."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from monitor.config.guess.value_counts import Value, text_of
from monitor.config.guess.values import Stated, judge_for, version_of
from monitor.config.judge import JudgeConfig
from monitor.core.cases import Case, QuestionKey
from monitor.core.comparison import Measured
from monitor.core.errors import InputError
from monitor.core.gold import SKIP, label_reader, label_word
from monitor.core.recorded import in_the_judges_words, number_reader, recorded_reader
from monitor.core.scale import DECIMALS, number_text
from monitor.core.version import Version
from monitor.python.errors import as_monitor_error
from monitor.python.garbage import collecting_seldom
from monitor.python.measurement import Measurement, Unread, measurement_of

_DOUBLE_BYTES = 8
_NOTHING: dict[str, str] = {}


def measure(
    labels: Iterable[object],
    verdicts: Iterable[object],
    *,
    kind: str | None = None,
    scale: tuple[float, float] | None = None,
    pass_mark: float | None = None,
    passing: Sequence[object] = (),
    classes: Sequence[object] = (),
    thresholds: Mapping[str, float | bool] | None = None,
) -> Measurement:
    """Hold a judge's verdicts against the humans' labels, which are paired by position.

    Each is a list, array or column of booleans, numbers or words. A row with no label is set
    aside, and one with no verdict counts as invalid. The keywords are a judge's settings, and are
    needed only where the values leave them open. Raises MonitorError if they do.
    """
    with collecting_seldom(), as_monitor_error():
        label_values, verdict_values = _values(labels, "labels"), _values(verdicts, "verdicts")
        if len(label_values) != len(verdict_values):
            raise InputError(
                f"There are {len(label_values):,} labels and {len(verdict_values):,} verdicts. "
                "Give one of each for every case, with None for one that is missing."
            )
        stated = Stated(kind, scale, pass_mark, _texts(passing), _texts(classes), thresholds or {})
        judge = judge_for(Counter(label_values), Counter(verdict_values), stated, option=str)
        return _measured(judge, label_values, verdict_values)


def _measured(judge: JudgeConfig, labels: list[Value], verdicts: list[Value]) -> Measurement:
    version = version_of(judge)
    label_classes = map(_label_reader(judge, version), labels)
    readings = map(_verdict_reader(judge, version), verdicts)

    alike: dict[tuple[str, str | Unread], list[Value]] = defaultdict(list)
    for label, reading, value in zip(label_classes, readings, verdicts, strict=True):
        alike[label, reading].append(value)

    # Rows that read alike are one object many times over, and a case's id is its verdict.
    cases: list[Case] = []
    read: dict[QuestionKey, str | None] = {}
    unread: list[Unread] = []
    given: list[Value] = []
    for (label, verdict), values in alike.items():
        if label == SKIP:
            continue
        if isinstance(verdict, Unread):
            unread += [verdict] * len(values)
            verdict = ""
        read[verdict, False] = verdict or None
        cases += [Case(verdict, _NOTHING, label, slices=_NOTHING)] * len(values)
        given += values
    set_aside = len(labels) - len(cases)
    measured, numbers = Measured(version, cases, read), _numbers_behind(version, given)
    return measurement_of(measured, unread, judge.thresholds, set_aside, numbers)


def _numbers_behind(version: Version, verdicts: list[Value]) -> list[float | None]:
    """The number that each verdict is or states. Empty unless a pass mark hides it."""
    kind = version.judge_kind
    scale = kind.verdict_forms.scale
    if not (scale and kind.cuts_a_number):
        return []
    read_text = number_reader(version)

    def read(value: Value) -> float | None:
        if isinstance(value, float) and scale.low <= value <= scale.high:
            return round(value, DECIMALS)
        return read_text(text_of(value))

    return list(map(read, verdicts))


def _label_reader(judge: JudgeConfig, version: Version) -> Callable[[Value], str]:
    """A function that reads a label as a gold file's is read, but a number without its text."""
    read_label = label_reader(version, judge.gold.values)
    scale = version.judge_kind.label_scale

    @cache
    def read_text(value: Value) -> str:
        text = text_of(value)
        return read_label(text) if label_word(text) else SKIP

    def read(value: Value) -> str:
        if scale and isinstance(value, float) and scale.low <= value <= scale.high:
            return number_text(value)
        return read_text(value)

    return read


def _verdict_reader(judge: JudgeConfig, version: Version) -> Callable[[Value], str | Unread]:
    """The same for a verdict."""
    as_reply, read_reply = in_the_judges_words(version, judge.gold.values), recorded_reader(version)
    kind = version.judge_kind
    scale = kind.verdict_forms.scale

    @cache
    def read_text(value: Value) -> str | Unread:
        text = text_of(value)
        verdict, invalid = read_reply(as_reply(text))
        return verdict or Unread(text, str(invalid))

    def read(value: Value) -> str | Unread:
        if scale and isinstance(value, float) and scale.low <= value <= scale.high:
            return kind.class_of_number(number_text(value))
        return read_text(value)

    return read


def _texts(values: Sequence[object]) -> tuple[str, ...]:
    listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return tuple(text_of(_value(each)) for each in listed)


def _values(column: Any, name: str) -> list[Value]:
    """The items of a list, array or column. Raises InputError for anything else."""
    is_flat = len(getattr(column, "shape", [None])) == 1
    is_ordered = isinstance(column, Iterable) and not isinstance(column, Mapping | Set)
    if not (is_flat and is_ordered) or isinstance(column, str | bytes):
        raise InputError(
            f"{name} must be a list or one column, and not this {type(column).__name__}."
        )
    if hasattr(column, "__array__"):
        array = np.asanyarray(column)
        if array.dtype.kind == "f" and array.itemsize < _DOUBLE_BYTES:
            array = array.astype(str).astype(float)  # As a double, a single's 0.7 is under 0.7.
        column = array.tolist()
    return list(map(_value, column))


def _value(item: Any) -> Value:
    """A number as a float, a missing item as empty text, and anything else as its text."""
    if isinstance(item, float):
        return "" if math.isnan(item) else float(item)
    if isinstance(item, bool):
        return "true" if item else "false"
    if isinstance(item, Enum):
        return _value(item.value)
    if isinstance(item, str):
        return str(item)
    if isinstance(item, int):
        return float(item)
    if isinstance(item, list | tuple | dict | np.ndarray):
        raise InputError(f"Each label or verdict must be one value, not a {type(item).__name__}.")
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    text = str(item)
    return "" if item is None or text in ("<NA>", "NaT", "nan") else text
