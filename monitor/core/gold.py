"""What the values in a gold set mean: label words, critical marks and the judge's fields."""

import re
from collections.abc import Callable, Mapping, Sequence

from monitor.core.errors import InputError
from monitor.core.records import MISSING, Record, as_text, find, folded
from monitor.core.text import shorten
from monitor.core.version import Version

SKIP = "skip"
SKIP_BESIDE_A_CLASS = "(skip)"
"""The word for `skip` that is left when the team has a class of that name."""

LabelValues = Mapping[str, Sequence[str]]
"""The label words of each class, and of `skip`."""

_MOST_NUMBERS_SHOWN = 11
_MARKED = frozenset({"yes", "y", "true", "t", "x", "✓", "✔", "✅", "critical", "incident"})
_UNMARKED = frozenset(
    {"", "no", "n", "false", "f", "0", "-", "–", "—", "none", "null", "nan", "na", "n/a", "#n/a"}
)
_WHOLE_NUMBER = re.compile(r"\+?(-?[0-9]+)(?:[.,]0+)?(?:e\+?0+)?")


def field_text(record: Record, column: str) -> str | None:
    """A (dotted) column of a record as the judge would see it, or None if there is none."""
    value = find(record, column)
    return None if value is MISSING else as_text(value)


def label_word(value: object) -> str:
    """A label as it is compared: ` Yes` is `yes`, and `1.0` is `1`."""
    word = folded(as_text(value))
    number = _WHOLE_NUMBER.fullmatch(word)
    return number[1] if number else word


class LabelWords:
    """The words with which raters name each class, and `skip`.

    A class's own name always does. Its usual words do unless `values` gives it others.
    """

    def __init__(self, version: Version, values: LabelValues) -> None:
        kind = self._kind = version.judge_kind
        self._values = {
            SKIP if key == SKIP_BESIDE_A_CLASS else kind.class_named(key): words
            for key, words in values.items()
        }
        self._spellings = {kind.class_named(key): key for key in kind.verdicts}
        usual = {name: w for name, w in kind.usual_label_words.items() if name not in self._values}
        own_names = {name: (name, self._spellings.get(name, name)) for name in kind.all_classes}
        skips = (SKIP, SKIP_BESIDE_A_CLASS) if SKIP in kind.verdicts else (SKIP,)
        self.classes = {
            label_word(word): name
            for table in (usual, {SKIP: skips}, own_names, self._values)
            for name, words in table.items()
            for word in words
        }
        """The class, or `skip`, that each word names. Any number on a scale also names itself."""

    def read(self, value: object) -> str:
        """The class, or `skip`, that a label names. Raises InputError for an unknown word."""
        if name := self.known(value):
            return name
        raise InputError(f'Unknown label "{shorten(as_text(value), 60)}". {self._fix(value)}')

    def known(self, value: object) -> str | None:
        """Like `read`, with None for an unknown word."""
        word = label_word(value)
        return self._class_of(word) or self._class_of(word.strip("*`'\"").rstrip(".!"))

    def write(self, name: str) -> str:
        """A word that reads back as this class: the team's own, if they have one."""
        spelling = self._spellings.get(name, name)
        for word in (*self._values.get(name, ()), spelling, *self.classes):
            if self.known(word) == name:
                return word
        raise InputError(f'No label word means "{name}". Give it one in gold.values.')

    def _class_of(self, word: str) -> str | None:
        scale = self._kind.label_scale
        return self.classes.get(word) or (scale.read(word) if scale else None)

    def _fix(self, value: object) -> str:
        if isinstance(value, dict) and value:
            return f'Name the field inside it, by ending gold.label with ".{next(iter(value))}".'
        if self._kind.label_scale:
            return f"Use a number from {self._kind.label_scale}, or list it in gold.values."
        scale = self._kind.verdict_forms.scale
        if scale and scale.read(label_word(value)):
            return 'If the humans give numbers too, set kind = "score".'
        return (
            f"Use one of {', '.join(sorted(self.classes, key=self.classes.__getitem__))}; "
            f"or list it in gold.values under {', '.join(self._kind.all_classes)} or {SKIP}."
        )


def words_to_show(version: Version, words: Mapping[str, str]) -> dict[str, str]:
    """Of the label words that occur, with their classes, all but a scale's many plain numbers."""
    scale = version.judge_kind.label_scale
    if scale is None or len(words) <= _MOST_NUMBERS_SHOWN:
        return dict(words)
    return {word: name for word, name in words.items() if scale.read(word) != name}


def label_reader(version: Version, values: LabelValues) -> Callable[[object], str]:
    """A function that reads a label as its class or `skip`, or else raises InputError.

    A class that the judge has no word for, such as a tie, is read as `skip`.
    """
    words = LabelWords(version, values)
    kind = version.judge_kind

    def read(value: object) -> str:
        name = words.read(value)
        return name if kind.is_class(name) else SKIP

    return read


def given_verdict_reader(version: Version, values: LabelValues) -> Callable[[object], str | None]:
    """A function that reads a verdict given as one value, as production sends it or a file has it.

    That is a number on the judge's scale, one of its words, or a label word. Else it gives None.
    """
    kind = version.judge_kind
    forms = kind.verdict_forms
    own_words = {label_word(word): name for name, words in forms.words.items() for word in words}
    label_words = LabelWords(version, values)

    def read(value: object) -> str | None:
        word = label_word(value)
        if forms.scale and (number := forms.scale.read(word)):
            return kind.class_of_number(number)
        if forms.scale and any(map(str.isdigit, word)):
            return None  # Off the scale, though as a label 0 would be a fail.
        name = own_words.get(word) or label_words.known(value)
        return name if name and kind.is_class(name) else None

    return read


def is_marked(text: str) -> bool:
    """Whether a cell marks its case as critical. A ticket number, date or link does."""
    word = label_word(text)
    if word in _UNMARKED:
        return False
    if word in _MARKED or "://" in word or any(map(str.isdigit, word)):
        return True
    raise InputError(
        f'Cannot tell whether "{shorten(text, 60)}" marks a critical case. '
        "Write yes or a ticket number, or leave the cell empty."
    )
