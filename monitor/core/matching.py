"""Which cases of two gold snapshots are the same case."""

from collections import Counter
from collections.abc import Hashable, Sequence
from operator import eq
from typing import NamedTuple

from monitor.core.cases import Case
from monitor.core.sides import side_texts


class CaseMatch(NamedTuple):
    """One case as two gold snapshots have it."""

    before: Case
    after: Case
    mirrored: bool
    """The two list their answers in opposite orders."""


def match_cases(
    before: Sequence[Case], after: Sequence[Case], answers: Sequence[str] | None
) -> list[CaseMatch]:
    """Pair cases by the columns that both sides have, so that they outlive a rubric edit.

    `answers` are the columns that trade places, which match in either order.
    The same rows read through other columns are paired in order. Otherwise, cases that the shared
    columns cannot tell apart are left out: one verdict would count twice.
    """
    if not before or not after:
        return []
    shared = before[0].fields.keys() & after[0].fields.keys()
    if _are_the_same_rows(before, after, shared):
        return [CaseMatch(old, new, mirrored=False) for old, new in zip(before, after, strict=True)]
    if not shared:
        return []
    pair = answers if answers and shared.issuperset(answers) else ()
    others = sorted(shared.difference(pair))

    def key_of(case: Case) -> Hashable:
        """The same for a case and its mirror image."""
        fields = case.fields
        return (*[fields[name] for name in others], *sorted(side_texts(fields, pair)))

    def by_key(cases: Sequence[Case]) -> dict[Hashable, Case]:
        keys = list(map(key_of, cases))
        times = Counter(keys)
        return {key: case for key, case in zip(keys, cases, strict=True) if times[key] == 1}

    earlier = by_key(before)
    matches = []
    for key, new in by_key(after).items():
        if old := earlier.get(key):
            mirrored = side_texts(old.fields, pair) != side_texts(new.fields, pair)
            matches.append(CaseMatch(old, new, mirrored))
    return matches


def _are_the_same_rows(before: Sequence[Case], after: Sequence[Case], shared: set[str]) -> bool:
    """Whether the cases have the same labels and the same shared columns, in the same order."""

    def row(case: Case) -> tuple[object, ...]:
        return case.label, case.critical, *[case.fields[name] for name in shared]

    return len(before) == len(after) and all(map(eq, map(row, before), map(row, after)))
