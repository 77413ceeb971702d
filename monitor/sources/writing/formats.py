"""The formats of an export, and writing one from rows alone."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from typing import Literal, NamedTuple

from monitor.core.records import Record
from monitor.sources.decoding import is_unmarked_wide
from monitor.sources.writing.delimited import as_csv
from monitor.sources.writing.documents import as_json_lines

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


def rows_as_file(records: Sequence[Record], format: Format) -> ExportedFile:
    content = as_csv(records) if format == "csv" else as_json_lines(records)
    return ExportedFile(content, format)


def readable_in(encoding: str | None, export: ExportedFile) -> ExportedFile:
    """The export with a byte-order mark, if `gold.encoding` would otherwise be tried first."""
    if not is_unmarked_wide(encoding) or export.extension == "xlsx":
        return export
    return export._replace(content=BOM_UTF8 + export.content.removeprefix(BOM_UTF8))
