"""A case as a row of a gold file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from monitor.config.gold import GoldConfig
from monitor.core.cases import Case
from monitor.core.fields import values_of
from monitor.core.gold import LabelWords, is_marked
from monitor.core.records import MISSING, JsonNumber, Record, find
from monitor.core.version import Version
from monitor.sources.marks import EXPORTED, MARK, QUEUED, SWAPPED, Marks


def label_column(config: GoldConfig, records: Sequence[Record]) -> str:
    """The column to write a label in: the first of `gold.label` that the files use."""
    used = (c for c in config.label if any(find(each, c) is not MISSING for each in records))
    return next(used, config.label[0])


def label_cells(
    labels: Iterable[str], config: GoldConfig, version: Version, records: Sequence[Record] = ()
) -> dict[str, Any]:
    """What to write for each class: what the files write for it, if they have it."""
    words = LabelWords(version, config.values)
    cells: dict[str, Any] = {label: words.write(label) for label in labels}
    if version.judge_kind.label_scale:
        cells |= {label: JsonNumber(label) for label, word in cells.items() if word == label}
    column = label_column(config, records)
    for record in reversed(records):
        cell = find(record, column)
        if isinstance(cell, str | bool) and (name := words.known(cell)):
            cells[name] = cell
    return cells


def row_of(
    case: Case,
    config: GoldConfig,
    version: Version,
    label: Mapping[str, Any],
    judges: tuple[str, ...] = (),
    *,
    as_json: bool,
) -> dict[str, Any]:
    """A case's fields, label and mark. With `first_wins`, their order stands for the label."""
    kind = version.judge_kind
    lacks = tuple(column for column in version.columns if column not in case.fields)
    fields = dict.fromkeys(version.columns, "") | case.fields
    words = [EXPORTED, QUEUED] if case.from_queue else [EXPORTED]
    if config.first_wins:
        label = {}
        if case.label not in kind.answer_classes:
            words.append(case.label)
        elif case.label != kind.answer_classes[0]:
            fields = kind.mirror_fields(fields)
            words.append(SWAPPED)
    marks = Marks(tuple(words), judges=judges, lacks=lacks)
    values = values_of(version, fields) if as_json else fields
    return {**_other_cells(case, config), **values, **label, MARK: str(marks)}


def _other_cells(case: Case, config: GoldConfig) -> dict[str, str]:
    """The case's slices, critical mark and recorded verdict, where it has them."""
    cells = {name: value for name, value in case.slices.items() if name in config.slices}
    if config.critical and is_marked(cells.get(config.critical, "")) != case.critical:
        cells[config.critical] = "yes" if case.critical else ""
    if config.verdict and case.recorded is not None:
        cells[config.verdict] = case.recorded
    return cells
