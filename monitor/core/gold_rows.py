"""Sort the rows of gold files into cases and unlabelled rows, and keep where each one is."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from monitor.core.cases import Case, Fields, GoldSet, Origin, case_id
from monitor.core.raters import LabelledRow, merge
from monitor.core.version import Version

Texts = tuple[str, ...]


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
    voted: dict[Texts, Origin] = {}
    blank: list[FileRow] = []

    def noting() -> Iterator[LabelledRow]:
        for each in rows:
            if each.row.votes:
                voted.setdefault(texts_of(each.row.fields), each.origin)
            else:
                blank.append(each)
            yield each.row

    gold = merge(noting(), version)
    places = ((case.id, voted.get(texts_of(case.fields))) for case in gold.cases)
    origins = {name: origin for name, origin in places if origin}
    return with_unlabelled(gold, origins, voted, blank, version)


def with_unlabelled(
    gold: GoldSet,
    origins: dict[str, Origin],
    voted: Container[Texts],
    blank: Iterable[FileRow],
    version: Version,
) -> SortedRows:
    """Add the `blank` rows that a person could label, unless another row has `voted` on them."""
    kind = version.judge_kind
    unlabelled = []
    offered: set[Texts] = set()
    for row, origin, recorded in blank:
        if not _can_be_labelled(row, version):
            continue
        orders = [texts_of(kind.presented_fields(row.fields, swapped)) for swapped in kind.orders]
        if any(texts in voted or texts in offered for texts in orders):
            continue
        offered.add(orders[0])
        name = case_id(row.fields)
        origins[name] = origin
        unlabelled.append(Case(name, row.fields, "", row.critical, row.slices, recorded=recorded))
    return SortedRows(gold, unlabelled, origins)


def texts_of(fields: Fields) -> Texts:
    """What tells a row's fields from another's, more cheaply than their id."""
    return tuple(fields.values())


def _can_be_labelled(row: LabelledRow, version: Version) -> bool:
    is_whole = len(row.fields) == len(version.columns) and not row.lacks
    return is_whole and not row.kept_for and any(map(str.strip, row.fields.values()))
