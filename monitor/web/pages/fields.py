"""A case's fields as a person reads them."""

from heapq import nlargest
from typing import Any, NamedTuple

from monitor.core.cases import Fields
from monitor.core.fields import values_of
from monitor.core.records import as_text
from monitor.core.text import shorten
from monitor.core.version import Version

Shown = list[tuple[str, Any]]
"""Columns with their values. Lists and objects stay so for a judge that is given them as such."""


class ShownSide(NamedTuple):
    """One answer of a pair."""

    title: str
    shown: Shown


class Layout(NamedTuple):
    shared: Shown
    sides: list[ShownSide]


def in_order(fields: Fields, version: Version) -> Shown:
    """The columns that the judge sees, in the rubric's order."""
    values = values_of(version, fields)
    return [(column, values[column]) for column in version.columns if column in values]


def side_by_side(fields: Fields, version: Version) -> Layout:
    """The same, with the columns of each answer of a pair together."""
    kind = version.judge_kind
    shown = in_order(fields, version)
    sides = [
        ShownSide(kind.class_title(name), [each for each in shown if each[0] in columns])
        for name, columns in zip(kind.answer_classes, kind.sides, strict=False)
        if columns
    ]
    return Layout([each for each in shown if each[0] not in kind.swapped_columns], sides)


def telling(fields: Fields, version: Version) -> Shown:
    """The few columns by which to recognise a case.

    A rubric tends to end with the question and the answer. The order of a recorded judge's columns
    says nothing, so its longest are taken.
    """
    shared, sides = side_by_side(fields, version)
    if sides:
        return shared[-1:] + [each for side in sides for each in side.shown]
    if version.is_recorded:
        longest = nlargest(2, shared, key=lambda each: len(as_text(each[1])))
        return [each for each in shared if each in longest]
    return shared[-2:]


def excerpt(fields: Fields, version: Version | None, length: int = 100) -> str:
    """The start of each of those, on one line. A case may have none of today's columns."""
    shown = telling(fields, version) if version else []
    values = [value for _, value in shown] or list(fields.values())[-2:]
    return " · ".join(shorten(as_text(value), length) for value in values)
