"""Sort the rows of gold files into cases and unlabelled rows, and keep where each one is."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from monitor.core.cases import Case, GoldSet, Origin, case_id
from monitor.core.raters import LabelledRow, merge
from monitor.core.version import Version


class FileRow(NamedTuple):
    """One row of a gold file, with what it holds besides its fields and labels."""

    row: LabelledRow
    origin: Origin
    recorded: str | None


class SortedRows(NamedTuple):
    gold: GoldSet
    unlabelled: list[Case]
    origins: dict[str, Origin]


def merged_cases(rows: Iterable[FileRow], version: Version) -> SortedRows:
    """The cases of a judge that is called, for which rows with the same text are one case."""
    voted: dict[str, Origin] = {}
    blank: list[FileRow] = []

    def noting() -> Iterator[LabelledRow]:
        for each in rows:
            if each.row.votes:
                voted.setdefault(case_id(each.row.fields), each.origin)
            else:
                blank.append(each)
            yield each.row

    gold = merge(noting(), version)
    return with_unlabelled(gold, voted, blank, version)


def with_unlabelled(
    gold: GoldSet, voted: dict[str, Origin], blank: Iterable[FileRow], version: Version
) -> SortedRows:
    """Add the `blank` rows that a person could label. `voted` has the rows that someone has."""
    kind = version.judge_kind
    origins = dict(voted)
    unlabelled = []
    for row, origin, recorded in blank:
        if not _can_be_labelled(row, version):
            continue
        ids = [case_id(kind.presented_fields(row.fields, swapped)) for swapped in kind.orders]
        if not any(each in origins for each in ids):
            origins[ids[0]] = origin
            unlabelled.append(
                Case(ids[0], row.fields, "", row.critical, row.slices, recorded=recorded)
            )
    return SortedRows(gold, unlabelled, origins)


def _can_be_labelled(row: LabelledRow, version: Version) -> bool:
    is_whole = len(row.fields) == len(version.columns) and not row.lacks
    return is_whole and not row.kept_for and any(map(str.strip, row.fields.values()))
