"""How one gold set differs from another, and an edit that waits for a person."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, NamedTuple

from pydantic import BaseModel

from monitor.core.cases import Case
from monitor.core.fields import keeps_types
from monitor.core.sides import side_texts
from monitor.core.version import Version

DECIDE_THE_FIELDS = ("columns", "optional_columns", "cell_types", "placeholders", "function")
"""The settings of a version by which a row becomes a case's fields."""
_FEW_TEXTS = 5
"""Two columns can have this many texts in common by chance, as two of yes and no have."""


class GoldDiff(BaseModel):
    """How many cases an edit of the gold set added, removed and gave another label."""

    added: int
    removed: int
    relabelled: int

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.removed or self.relabelled)

    def __str__(self) -> str:
        return f"{self.added:,} added, {self.removed:,} removed, {self.relabelled:,} relabelled"


class GoldReview(BaseModel):
    """An edit of the gold files that loses evidence, and so waits for a person to accept it."""

    reasons: list[str]
    """What the edit loses."""
    version: str = ""
    """The version that the edited files were read for."""
    file_gold: str = ""
    """The hash of their cases."""


class Losses(BaseModel):
    """The ids of what edits too small for a review have taken, since a person last accepted one."""

    cases: set[str] = set()
    fails: set[str] = set()
    """Human fails that were removed, or relabelled as passes."""


class VersionCases(NamedTuple):
    """Cases, with the version whose columns and classes they have."""

    version: Version
    cases: Sequence[Case]


class Relabel(NamedTuple):
    """A case as it was, and the label that it has now, with its answers in their old order."""

    case: Case
    label: str


class EditedCase(NamedTuple):
    what: Literal["relabelled", "removed", "added"]
    case: Case
    label: str
    """For a relabelled case its new label, and otherwise its own."""


@dataclass(frozen=True)
class GoldEdit:
    """What became of a gold set's cases. All but those added are given as they were before."""

    added: list[Case]
    removed: list[Case]
    relabelled: list[Relabel]
    unmarked: list[Case]
    """Still there, but no longer critical."""

    @property
    def takes_away(self) -> bool:
        """Whether it does anything but add cases."""
        return bool(self.removed or self.relabelled or self.unmarked)

    @property
    def cases(self) -> list[EditedCase]:
        """Those relabelled, then those removed with the critical first, then those added."""
        removed = sorted(self.removed, key=lambda case: not case.critical)
        return [
            *(EditedCase("relabelled", case, label) for case, label in self.relabelled),
            *(EditedCase("removed", case, case.label) for case in removed),
            *(EditedCase("added", case, case.label) for case in self.added),
        ]

    @property
    def diff(self) -> GoldDiff:
        return GoldDiff(
            added=len(self.added), removed=len(self.removed), relabelled=len(self.relabelled)
        )


def edit_between(before: VersionCases, after: VersionCases) -> GoldEdit:
    """Return the edit that turns one gold set into the other, each case matching at most one.

    A case's id changes with the columns shown, so cases are matched by the text that both sides
    have. Across a change of kind or scale no case counts as relabelled: the question is another.
    """
    matcher = _Matcher(before, after)
    pairs = matcher.pairs()
    kept = {old.id for old, _ in pairs}
    known = {new.id for _, new in pairs}
    labels = [Relabel(old, matcher.label_now(old, new)) for old, new in pairs]
    return GoldEdit(
        added=[case for case in after.cases if case.id not in known],
        removed=[case for case in before.cases if case.id not in kept],
        relabelled=[each for each in labels if each.label != each.case.label],
        unmarked=[old for old, new in pairs if old.critical and not new.critical],
    )


def same_cases(before: VersionCases, after: VersionCases) -> list[tuple[Case, Case]]:
    """Each case that both gold sets have, as it was and as it is."""
    return _Matcher(before, after).pairs()


class _Matcher:
    """Finds the cases of two gold sets that come from the same rows."""

    def __init__(self, before: VersionCases, after: VersionCases) -> None:
        self._before, self._after = before, after
        self._old_kind, self._kind = before.version.judge_kind, after.version.judge_kind
        self._same_question = self._old_kind.asks_the_same_as(self._kind)
        self._columns = _common_columns(before, after)
        answers = {self._columns.get(name) for name in self._old_kind.swapped_columns}
        self._same_answers = answers == set(self._kind.swapped_columns) and bool(answers)

    def pairs(self) -> list[tuple[Case, Case]]:
        """Each case that is on both sides, as it was and as it is."""
        before, after = self._before.cases, self._after.cases
        if not self._columns:
            marks = attrgetter("label", "critical")
            same_rows = list(map(marks, before)) == list(map(marks, after))
            return list(zip(before, after, strict=True)) if same_rows else []
        earlier = _grouped(before, self._key(self._columns, self._old_kind.swapped_columns))
        later = _grouped(after, self._key(self._columns.values(), self._kind.swapped_columns))
        return [
            pair
            for key, olds in earlier.items()
            for pair in _pair_lookalikes(olds, later.get(key, []))
        ]

    def label_now(self, old: Case, new: Case) -> str:
        """The new case's label, as it reads for the old one."""
        if not self._same_question:
            return old.label
        if not self._same_answers:
            return new.label
        sides_before = side_texts(old.fields, self._old_kind.swapped_columns)
        mirrored = sides_before != side_texts(new.fields, self._kind.swapped_columns)
        return self._kind.presented_label(new.label, mirrored)

    def _key(self, columns: Iterable[str], answers: Sequence[str]) -> Callable[[Case], Hashable]:
        """A function that gives a case's text in these columns, the same for its mirror image."""
        pair = answers if self._same_answers else ()
        others = [name for name in columns if name not in pair]
        return lambda case: (
            *[case.fields[name] for name in others],
            *sorted(side_texts(case.fields, pair)),
        )


def _common_columns(before: VersionCases, after: VersionCases) -> dict[str, str]:
    """The later name of each column that both sides have. A renamed one is told by its texts."""
    old_names, new_names = before.version.columns, after.version.columns
    common = {name: name for name in old_names if name in new_names}
    unclaimed = {name: _texts(after, name) for name in new_names if name not in common}
    for name in old_names:
        if name in common or not unclaimed:
            continue
        texts = _texts(before, name)
        overlaps = {other: len(texts & theirs) for other, theirs in unclaimed.items()}
        likeliest = max(overlaps, key=overlaps.__getitem__)
        fewer_texts = min(len(texts), len(unclaimed[likeliest]))
        if overlaps[likeliest] > max(fewer_texts / 2, _FEW_TEXTS):
            common[name] = likeliest
            del unclaimed[likeliest]
    return common


def _texts(side: VersionCases, column: str) -> set[str]:
    return {case.fields[column] for case in side.cases}


def _grouped(cases: Iterable[Case], key: Callable[[Case], Hashable]) -> dict[Hashable, list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return groups


def _pair_lookalikes(olds: list[Case], news: list[Case]) -> list[tuple[Case, Case]]:
    """Pair cases that the common columns cannot tell apart, the most alike first."""
    if len(olds) == len(news) == 1:
        return [(olds[0], news[0])]
    pairs = []
    for likeness in (attrgetter("label", "critical"), attrgetter("label"), lambda _: None):
        waiting = _grouped(news, likeness)
        unpaired = []
        for old in olds:
            if alike := waiting.get(likeness(old)):
                pairs.append((old, alike.pop()))
            else:
                unpaired.append(old)
        olds = unpaired
        news = [case for group in waiting.values() for case in group]
    return pairs


def gives_the_same_fields(old: Version, new: Version) -> bool:
    """Whether a row gives both versions the same columns, with the same text in each."""

    def reading(version: Version) -> tuple[object, ...]:
        columns = set(version.columns), set(version.optional_columns)
        return *columns, keeps_types(version), version.cell_types

    return reading(old) == reading(new)


def take_the_same_cases(old: Version, new: Version) -> bool:
    """Whether a gold file gives both versions the same cases."""
    same_fields = gives_the_same_fields(old, new)
    return same_fields and old.judge_kind.makes_the_same_cases_as(new.judge_kind)
