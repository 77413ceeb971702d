"""The labels that a form offers for each kind of judge, and reading the one that was chosen."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase, digits
from typing import NamedTuple

from monitor.config.judge import JudgeConfig
from monitor.core.errors import InputError
from monitor.core.gold import SKIP, LabelWords, label_word
from monitor.core.kinds.base import JudgeKind
from monitor.core.scale import Scale
from monitor.core.text import shorten
from monitor.core.version import Version
from monitor.judges.standing import Standing

_MOST_BUTTONS = 12
_FREE_KEYS = frozenset(ascii_lowercase + digits) - {"s", "u"}
"""S is for Skip, and U for Undo."""


class Choice(NamedTuple):
    label: str
    title: str
    key: str | None


class Choices(NamedTuple):
    buttons: list[Choice]
    menu: list[Choice]
    """In place of the buttons, where there would be too many."""
    scale: Scale | None
    """Where any number on it can be typed in."""


def choices_for(kind: JudgeKind) -> Choices:
    scale, classes = kind.label_scale, kind.classes
    if scale:
        has_few_points = 2 < len(classes) < _MOST_BUTTONS
        points = classes if has_few_points else ()
        return Choices(_choices(kind, points, _score_keys(points)), [], scale)
    if len(classes) > _MOST_BUTTONS:
        return Choices([], _choices(kind, classes, {}), None)
    return Choices(_choices(kind, classes, _name_keys(classes)), [], None)


def title_of(kind: JudgeKind, label: str) -> str:
    """A label as the forms write it. One that picks an answer is that answer's columns."""
    return kind.answer_title(label) if kind.is_class(label) else label


def label_rules(standing: Standing) -> tuple[Version, JudgeConfig]:
    """What a judge's labels are read by. Raises InputError if the judge has never been read."""
    if not (standing.version and standing.config):
        raise InputError(f'Judge "{standing.name}" cannot take labels yet: {standing.problem}')
    return standing.version, standing.config


def chosen_word(version: Version, config: JudgeConfig, chosen: str) -> str:
    """The label word for what a form sent. Raises InputError if that is no class, nor `skip`.

    A form names a class, and `gold.values` may give that very word to another class.
    """
    kind = version.judge_kind
    scale = kind.label_scale
    label = chosen if scale is None or chosen == SKIP else scale.read(label_word(chosen))
    if label and (label == SKIP or kind.is_class(label)):
        return LabelWords(version, config.gold.values).write(label)
    if scale:
        raise InputError(f'"{shorten(chosen, 30)}" is not a number from {scale}.')
    raise InputError("Choose one of the labels.")


def _choices(kind: JudgeKind, labels: Sequence[str], keys: Mapping[str, str]) -> list[Choice]:
    return [Choice(label, title_of(kind, label), keys.get(label)) for label in labels]


def _score_keys(points: Sequence[str]) -> dict[str, str]:
    """Each point's one digit. On a scale from 1, the key 0 is 10."""
    keys = {point: point for point in points if len(point) == 1}
    return keys if "0" in points else keys | {"10": "0"}


def _name_keys(names: Sequence[str]) -> dict[str, str]:
    """Each name's first letter, or its place in the row if any two keys would clash."""
    initials = {name: name[:1].lower() for name in names}
    if len(_FREE_KEYS.intersection(initials.values())) == len(names):
        return initials
    return dict(zip(names, "1234567890", strict=False))
