"""Turn the labels given through the queue into cases, for the rubric now in force."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from monitor.core.cases import Case, Fields, case_id
from monitor.core.raters import decided_label
from monitor.core.version import Version


class LabelledItem(NamedTuple):
    """One person's vote on an item."""

    item: str
    fields: Fields
    """The columns that the rubric used when the item was queued."""
    label: str


class LabelledCases(NamedTuple):
    cases: list[Case]
    set_aside: dict[str, str]
    """Why each item that makes no case was left out."""


def shown_to(version: Version, fields: Fields) -> Fields | None:
    """The columns that the judge sees, or None if one is missing."""
    if any(column not in fields for column in version.columns):
        return None
    return {column: fields[column] for column in version.columns}


def ids_of(version: Version, shown: Fields) -> list[str]:
    """The case's id, then that of its mirror image if it is a pair."""
    kind = version.judge_kind
    return [case_id(kind.presented_fields(shown, swapped)) for swapped in kind.orders]


def labelled_cases(
    version: Version, labels: Iterable[LabelledItem], in_file: Container[str]
) -> LabelledCases:
    """Make cases of labelled items. Items that the judge cannot tell apart share their votes.

    A pair that the file has too takes the file's order of answers, and so its id.
    """
    kind = version.judge_kind
    set_aside: dict[str, str] = {}
    texts: dict[str, Fields] = {}
    votes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for item, fields, label in labels:
        shown = shown_to(version, fields)
        if shown is None:
            missing = next(column for column in version.columns if column not in fields)
            set_aside[item] = f'it has no column "{missing}", which the rubric now uses'
            continue
        if not kind.is_class(label):
            set_aside[item] = f'"{label}" is no longer one of the judge\'s classes'
            continue
        name, *mirrors = ids_of(version, shown)
        known_mirror = any(mirror in in_file or mirror in votes for mirror in mirrors)
        if known_mirror and name not in in_file:
            shown = kind.mirror_fields(shown)
            name = case_id(shown)
            label = kind.mirror_label(label)
        texts[name] = shown
        votes[name].append((item, label))

    cases = []
    for name, ballot in votes.items():
        items, chosen = zip(*ballot, strict=True)
        decided = decided_label(kind, chosen)
        if decided or name in in_file:
            cases.append(Case(name, texts[name], decided or chosen[0], from_queue=True))
        else:
            set_aside |= dict.fromkeys(items, _split_vote(chosen))
    return LabelledCases(cases, set_aside)


def _split_vote(labels: Sequence[str]) -> str:
    tally = ", ".join(f"{count} for {label}" for label, count in Counter(labels).most_common())
    return f"split vote ({tally})"
