"""Write a judge's gold files again with people's labels in them, so as to replace them."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from monitor.config.gold import GoldConfig
from monitor.config.values import Source
from monitor.core.cases import Case, case_id
from monitor.core.errors import InputError
from monitor.core.gold import field_text
from monitor.core.records import MISSING, Record, find
from monitor.core.version import Version
from monitor.sources.fetch import field_of, read_bytes
from monitor.sources.gold import read_gold_files, short_name
from monitor.sources.marks import MARK, unmarked
from monitor.sources.rows import RowReader
from monitor.sources.tables.delimited import open_delimited
from monitor.sources.tables.documents import is_json_lines
from monitor.sources.tables.encoding import as_utf8
from monitor.sources.tables.read import is_json, is_workbook, read_table, table_text
from monitor.sources.tables.table import MAX_BYTES
from monitor.sources.writing.additions import Additions
from monitor.sources.writing.delimited import extend_delimited
from monitor.sources.writing.documents import extend_document, extend_json_lines
from monitor.sources.writing.edits import RowEdit, editor, own_label_cell
from monitor.sources.writing.formats import ExportedFile, Format, readable_in, rows_as_file
from monitor.sources.writing.rows import label_cells, label_column, row_of
from monitor.sources.writing.sharing import Sharing


class GoldExport:
    """A judge's gold files as they are now. Blocking; raises InputError if they are unusable.

    `others` has the gold table of every other judge, none of which may gain a label by the export.
    """

    def __init__(
        self, judge: str, config: GoldConfig, version: Version, others: Mapping[str, GoldConfig]
    ) -> None:
        self._judge = judge
        self._config = config = config if config.judge_names else config.of_judge(judge)
        self._version = version
        self._sharing = Sharing(judge, config, others)
        self._contents = {source: read_bytes(source, MAX_BYTES) for source in config.path}
        self._reader = RowReader(config, version)
        self._wanted = [*version.columns, *self._reader.optional]
        files = read_gold_files(config, version, self._contents)
        self.cases = files.gold.cases
        self._origins = files.origins
        self._unlabelled = {row.id for row in files.unlabelled}
        self._rows = {source: self._rows_of(source) for source in self._contents}
        self._originals = [record for rows in self._rows.values() for _, record in rows]

    def file(
        self,
        queued: Sequence[Case],
        format: Format | None = None,
        corrected: Mapping[str, str] = {},
    ) -> ExportedFile:
        """Every row of the files, with the `corrected` labels by case id, and the `queued` cases.

        A queued case fills in its unlabelled row if it can, and is otherwise a new one, which may
        lack some columns. One file keeps its own format, unless it has no place for a column.
        """
        columns = set(self._version.columns)
        whole = [case for case in queued if columns <= case.fields.keys()]
        partial = [case for case in queued if not columns <= case.fields.keys()]
        labels = {*corrected.values(), *(case.label for case in queued)}
        cells = label_cells(labels, self._config, self._version, self._originals)
        edits = self._edits(whole, corrected, cells)
        new = [case for case in whole if case.id not in edits] + _not_among(
            self._originals, partial
        )

        first = self._config.path[0]
        export = None
        if len(self._contents) == 1 and self._has_room(new, edits):
            rows = self._new_rows(new, cells, as_json=self._is_json(first))
            export = self._in_own_format(self._additions(first, edits, rows))
        if export is None or format not in (None, export.extension):
            format = format or ("csv" if all(map(self._is_delimited, self._contents)) else "jsonl")
            records = self._records(edits)
            additions = self._additions(
                first, {}, self._new_rows(new, cells, as_json=format != "csv")
            )
            names = {name: None for record in records for name in record}
            export = rows_as_file([*records, *additions.rows_under(names)], format)
        export = readable_in(self._config.encoding, export)
        in_file = [replace(case, label=corrected.get(case.id, case.label)) for case in self.cases]
        self._check(export, in_file, whole)
        return export

    def _has_room(self, new: Sequence[Case], edits: Mapping[str, RowEdit]) -> bool:
        """Whether the files have every column that is to be written."""
        needed = {column for case in new for column in case.fields} - set(self._version.columns)
        if (new or edits) and not self._config.first_wins:
            needed.add(label_column(self._config, self._originals))
        return all(
            any(find(row, name) is not MISSING for row in self._originals) for name in needed
        )

    def _new_rows(
        self, cases: Sequence[Case], cells: Mapping[str, Any], *, as_json: bool
    ) -> list[Record]:
        column = label_column(self._config, self._originals)
        judges = (self._judge,) if self._sharing.shares_labels else ()
        return [
            row_of(
                case,
                self._config,
                self._version,
                {column: cells[case.label]},
                judges,
                as_json=as_json,
            )
            for case in cases
        ]

    def _edits(
        self, queued: Sequence[Case], corrected: Mapping[str, str], cells: Mapping[str, Any]
    ) -> dict[str, RowEdit]:
        """By case id, how to put its label on the row that the files have for it."""
        records = {
            (self._name(source), place): record
            for source, rows in self._rows.items()
            for place, record in rows
        }
        filled = {case.id: case.label for case in queued if case.id in self._unlabelled}
        edits = {}
        for name, label in {**corrected, **filled}.items():
            origin = self._origins[name]
            cell = own_label_cell(records[origin.file, origin.place], self._config)
            if cell and not self._sharing.shares_labels:
                # Every judge on the file reads that mark.
                is_queued = name in filled and not self._sharing.shares_files
                edits[name] = RowEdit(label, {cell: cells[label]}, is_queued)
            elif name in corrected:
                edits[name] = RowEdit(label, {}, is_queued=False)
        return edits

    def _additions(
        self, source: Source, edits: Mapping[str, RowEdit], new_rows: Sequence[Record] = ()
    ) -> Additions:
        name = self._name(source)
        origins = self._origins
        here = {origins[case].place: edits[case] for case in edits if origins[case].file == name}
        edit_of = editor(self._rows[source], here, self._wanted)
        return Additions(self._judge, name, new_rows, self._wanted, edit_of)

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

    def _records(self, edits: Mapping[str, RowEdit]) -> list[Record]:
        """The marked records of all the files, but for copies whose original is among them."""
        read = [
            (source, record, self._reader.read(record, self._name(source), "")[0])
            for source, rows in self._rows.items()
            for _, record in rows
        ]
        held = {(row.file, *row.fields.values()) for _, _, row in read}
        judges = {source: self._sharing.judges_of(source) for source in self._contents}
        additions = {source: self._additions(source, edits) for source in self._contents}
        records: list[Record] = []
        for source, record, row in read:
            record, marks = unmarked(additions[source].marked(record))
            is_copy = row.origin != row.file and (row.origin, *row.fields.values()) in held
            if marks.settled or not is_copy:
                marks = marks._replace(judges=marks.judges or judges[source])
                records.append({**record, MARK: str(marks)})
        return records

    def _rows_of(self, source: Source) -> list[tuple[str, Record]]:
        """Each of a file's records, with its place."""
        table = read_table(self._contents[source], self._config, self._wanted)
        return [(place, record) for place, record in table.rows if isinstance(record, Mapping)]

    def _check(self, export: ExportedFile, in_file: Sequence[Case], queued: Sequence[Case]) -> None:
        """Raise InputError unless the export reads back as the same cases."""
        source, content = self._config.path[0], export.content
        if source.field and export.extension == "json":
            content = field_of(content, source.field, source)
        alone = self._config.model_copy(update={"path": (source,)})
        try:
            read_back = read_gold_files(alone, self._version, {source: content}).gold.cases
        except InputError:
            read_back = []
        same_labels = _labels(read_back) == _labels([*in_file, *queued])
        if not (same_labels and _details(in_file) <= _details(read_back)):
            raise InputError(
                f"As {export.extension} these files would not read back as the same cases. "
                "Ask for ?format=jsonl."
            )

    def _is_json(self, source: Source) -> bool:
        content = self._contents[source]
        return not is_workbook(content) and is_json(table_text(content, self._config)[0])

    def _is_delimited(self, source: Source) -> bool:
        return not (is_workbook(self._contents[source]) or self._is_json(source))

    def _name(self, source: Source) -> str:
        return short_name(source, self._config)


def cases_as_file(
    cases: Sequence[Case],
    config: GoldConfig,
    version: Version,
    format: Format | None = None,
    own_ids: Mapping[str, str] = {},
) -> ExportedFile:
    """Stored cases as a file that the same config reads, for when no gold file can serve."""
    is_csv = any(PurePath(str(source)).suffix.lower() == ".csv" for source in config.path[:1])
    format = format or ("csv" if is_csv else "jsonl")
    labels = () if config.first_wins else config.label
    named = [config.id, *config.slices, config.rater, config.critical, config.verdict]
    blank = dict.fromkeys([*filter(None, named), *labels, *config.sibling_columns], "")
    cells = label_cells({case.label for case in cases}, config, version)
    rows: list[Record] = []
    for case in cases:
        own_id = {config.id: own_ids.get(case.id, "")} if config.id else {}
        label = {config.label[0]: cells[case.label]}
        row = blank | own_id | row_of(case, config, version, label, as_json=format != "csv")
        shown_first = {column: row[column] for column in version.columns if column in row}
        rows.append(shown_first | row)
    return readable_in(config.encoding, rows_as_file(rows, format))


def _not_among(records: Sequence[Record], cases: Sequence[Case]) -> list[Case]:
    """The cases whose texts no record has, in either order of answers."""
    known = {
        columns: {frozenset(field_text(row, column) for column in columns) for row in records}
        for columns in {tuple(case.fields) for case in cases}
    }
    return [c for c in cases if frozenset(c.fields.values()) not in known[tuple(c.fields)]]


def _labels(cases: Sequence[Case]) -> Counter[Hashable]:
    """Cases are told by their text, since the id of a recorded one may depend on its label."""
    return Counter((case_id(case.fields), case.label, case.recorded) for case in cases)


def _details(cases: Sequence[Case]) -> Counter[Hashable]:
    return Counter(
        (case_id(case.fields), case.critical, frozenset(case.slices.items())) for case in cases
    )
