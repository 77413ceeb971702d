"""Write a judge's gold files again with the queue's cases added, so as to replace them."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from monitor.config.gold import GoldConfig
from monitor.config.values import Source
from monitor.core.cases import Case
from monitor.core.errors import InputError
from monitor.core.gold import LabelWords, field_text, is_marked
from monitor.core.records import MISSING, Record, find, within
from monitor.core.version import Version
from monitor.sources.decoding import is_unmarked_wide
from monitor.sources.fetch import field_of, read_bytes
from monitor.sources.gold import read_gold_files, short_name
from monitor.sources.marks import EXPORTED, MARK, QUEUED, SWAPPED, Marks, unmarked
from monitor.sources.rows import RowReader
from monitor.sources.tables.delimited import open_delimited
from monitor.sources.tables.documents import is_json_lines
from monitor.sources.tables.encoding import as_utf8
from monitor.sources.tables.read import is_json, is_workbook, read_table, table_text
from monitor.sources.tables.table import MAX_BYTES
from monitor.sources.writing.additions import Additions
from monitor.sources.writing.delimited import as_csv, extend_delimited
from monitor.sources.writing.documents import as_json_lines, extend_document, extend_json_lines

Format = Literal["csv", "jsonl"]

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "jsonl": "application/x-ndjson",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class ExportedFile(NamedTuple):
    content: bytes
    extension: str

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.extension]


class GoldExport:
    """A judge's gold files as they are now. Blocking; raises InputError if they are unusable.

    `others` has the gold table of every other judge, none of which may gain a label by the export.
    """

    def __init__(
        self, judge: str, config: GoldConfig, version: Version, others: Mapping[str, GoldConfig]
    ) -> None:
        self._judge = judge
        self._config = config
        self._version = version
        self._others = others
        self._contents = {source: read_bytes(source, MAX_BYTES) for source in config.path}
        self._reader = RowReader(config, version)
        self._wanted = [*version.columns, *self._reader.optional]
        self.cases = read_gold_files(config, version, self._contents).gold.cases

    def file(self, queued: Sequence[Case], format: Format | None = None) -> ExportedFile:
        """Every row of the files, then the `queued` cases, which may lack some columns.

        One file keeps its own format, unless those cases have a column that it has no place for.
        """
        first = self._config.path[0]
        records = self._records()
        columns = set(self._version.columns)
        whole = [case for case in queued if columns <= case.fields.keys()]
        partial = [case for case in queued if not columns <= case.fields.keys()]
        queued = [*whole, *_not_among(records, partial)]
        extra = {column for case in queued for column in case.fields} - columns
        has_room = all(any(find(row, name) is not MISSING for row in records) for name in extra)
        additions = Additions(self._name(first), self._rows_for(queued, records), self._wanted)
        export = self._in_own_format(additions) if len(self._contents) == 1 and has_room else None
        if export is None or format not in (None, export.extension):
            names = {name: None for record in records for name in record}
            is_csv = all(map(self._is_delimited, self._contents))
            export = _converted([*records, *additions.rows_under(names)], format, is_csv)
        export = _readable_in(self._config.encoding, export)
        self._check(export, whole)
        return export

    def _in_own_format(self, additions: Additions) -> ExportedFile | None:
        ((source, content),) = self._contents.items()
        if is_workbook(content):
            from monitor.sources.writing.workbook import extend_workbook

            return ExportedFile(extend_workbook(content, self._config.sheet, additions), "xlsx")
        content, _ = table_text(content, self._config)
        if not is_json(content):
            file = open_delimited(content, self._wanted)
            extension = "tsv" if file.delimiter == "\t" else "csv"
            return ExportedFile(extend_delimited(file, additions), extension)
        if is_json_lines(content):
            return ExportedFile(extend_json_lines(content, additions), "jsonl")
        if source.field:
            content, _ = as_utf8(read_bytes(source.whole, MAX_BYTES), None)
        document = extend_document(content, source.field, additions)
        return ExportedFile(document, "json") if document else None

    def _records(self) -> list[Record]:
        """The marked records of all the files, but for copies whose original is among them."""
        read = [
            (source, record, self._reader.read(record, self._name(source), "")[0])
            for source in self._contents
            for record in self._records_of(source)
        ]
        held = {(row.file, *row.fields.values()) for _, _, row in read}
        judges = {source: self._judges_of(source) for source in self._contents}
        records: list[Record] = []
        for source, record, row in read:
            if row.origin == row.file or (row.origin, *row.fields.values()) not in held:
                record, marks = unmarked(record)
                marks = marks.copied_from(row.file)._replace(judges=marks.judges or judges[source])
                records.append({**record, MARK: str(marks)})
        return records

    def _records_of(self, source: Source) -> Iterator[Record]:
        table = read_table(self._contents[source], self._config, self._wanted)
        return (record for _, record in table.rows if isinstance(record, Mapping))

    def _judges_of(self, source: Source) -> tuple[str, ...]:
        """The judges to keep a file's rows to, if a judge on the first file would gain them."""
        first = self._config.path[0]
        readers = [name for name, other in self._others.items() if _reads(other, source)]
        would_gain = any(_reads(o, first) and not _reads(o, source) for o in self._others.values())
        return (self._judge, *readers) if would_gain else ()

    def _rows_for(self, queued: Sequence[Case], records: Sequence[Record]) -> list[Record]:
        """A row for each case, with its label written as the files write that class."""
        config = self._config
        used = (c for c in config.label if any(find(each, c) is not MISSING for each in records))
        column = next(used, config.label[0])
        words = LabelWords(self._version, config.values)
        labels: dict[str, Any] = {case.label: words.write(case.label) for case in queued}
        for record in reversed(records):
            cell = find(record, column)
            if isinstance(cell, str | bool) and (name := words.known(cell)):
                labels[name] = cell
        sharers = [o for o in self._others.values() if any(_reads(o, s) for s in config.path)]
        is_shared = any(_shares_labels(config, other) for other in sharers)
        judges = (self._judge,) if is_shared else ()
        return [
            _row(case, config, self._version, {column: labels[case.label]}, judges)
            for case in queued
        ]

    def _check(self, export: ExportedFile, queued: Sequence[Case]) -> None:
        """Raise InputError unless the export reads back as the same cases."""
        source, content = self._config.path[0], export.content
        if source.field and export.extension == "json":
            content = field_of(content, source.field, source)
        alone = self._config.model_copy(update={"path": (source,)})
        try:
            read_back = read_gold_files(alone, self._version, {source: content}).gold.cases
        except InputError:
            read_back = []
        if _labelled(read_back) != _labelled([*self.cases, *queued]):
            raise InputError(
                f"As {export.extension} these files would not read back as the same cases. "
                "Ask for ?format=jsonl."
            )

    def _is_delimited(self, source: Source) -> bool:
        content = self._contents[source]
        return not (is_workbook(content) or is_json(table_text(content, self._config)[0]))

    def _name(self, source: Source) -> str:
        return short_name(source, self._config)


def cases_as_file(
    cases: Sequence[Case], config: GoldConfig, version: Version, format: Format | None = None
) -> ExportedFile:
    """Stored cases as a file that the same config reads, for when the gold files cannot serve."""
    words = LabelWords(version, config.values)
    optional = filter(None, [*config.slices, config.rater, config.critical])
    blank = dict.fromkeys([*optional, *(() if config.first_wins else config.label)], "")
    rows: list[Record] = []
    for case in cases:
        row = blank | {name: value for name, value in case.slices.items() if name in blank}
        if config.critical and is_marked(row[config.critical]) != case.critical:
            row[config.critical] = "yes" if case.critical else ""
        own = _row(case, config, version, {config.label[0]: words.write(case.label)})
        rows.append(dict.fromkeys(version.columns) | row | own)
    is_csv = PurePath(str(config.path[0])).suffix.lower() == ".csv"
    return _readable_in(config.encoding, _converted(rows, format, is_csv))


def _not_among(records: Sequence[Record], cases: Sequence[Case]) -> list[Case]:
    """The cases whose texts no record has, in either order of answers."""
    known = {
        columns: {frozenset(field_text(row, column) for column in columns) for row in records}
        for columns in {tuple(case.fields) for case in cases}
    }
    return [c for c in cases if frozenset(c.fields.values()) not in known[tuple(c.fields)]]


def _row(
    case: Case,
    config: GoldConfig,
    version: Version,
    label: Mapping[str, Any],
    judges: tuple[str, ...] = (),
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
    return {**fields, **label, MARK: str(Marks(tuple(words), judges=judges, lacks=lacks))}


def _converted(records: Sequence[Record], format: Format | None, is_csv: bool) -> ExportedFile:
    if format == "csv" or (is_csv and not format):
        return ExportedFile(as_csv(records), "csv")
    return ExportedFile(as_json_lines(records), "jsonl")


def _readable_in(encoding: str | None, export: ExportedFile) -> ExportedFile:
    """The export with a byte-order mark, if `gold.encoding` would otherwise be tried first."""
    if not is_unmarked_wide(encoding) or export.extension == "xlsx":
        return export
    return export._replace(content=BOM_UTF8 + export.content.removeprefix(BOM_UTF8))


def _reads(config: GoldConfig, source: Source) -> bool:
    return _place(source) in map(_place, config.path)


def _place(source: Source) -> tuple[object, str | None]:
    return source.path.resolve() if source.path else str(source), source.field


def _shares_labels(config: GoldConfig, other: GoldConfig) -> bool:
    """Whether another judge would find a label for itself in a row that was added for this one."""
    pairs = ((one, two) for one in config.label for two in other.label)
    return other.first_wins or any(within(one, two) or within(two, one) for one, two in pairs)


def _labelled(cases: Sequence[Case]) -> dict[str, tuple[object, ...]]:
    return {case.id: (case.label, case.critical, case.slices) for case in cases}
