"""Write a gold set as a file that the same config reads back as the same cases."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

import orjson

from monitor.config.judge import GoldConfig
from monitor.core.cases import Case
from monitor.core.gold import LabelWords, is_marked
from monitor.core.kinds.base import JudgeKind
from monitor.core.records import Record
from monitor.core.version import Version

Format = Literal["csv", "jsonl"]

MARK = "judge_monitor"
"""The column in which an exported row says what the config's own columns cannot."""
EXPORTED = "exported"
QUEUED = "queued"
SWAPPED = "swapped"
"""With `first_wins`: the answers were made to trade places, to put the winner first."""
_ESCAPED = "escaped"

# Apostrophes are passed over, so that text which already starts with one also comes back.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")
_NAMED_AS_CSV = re.compile(r"(?i)\bcsv(&|#|\?|$)")


class ExportedFile(NamedTuple):
    content: bytes
    media_type: str
    suffix: str


def spreadsheet_cell(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def gold_file(
    cases: Iterable[Case], config: GoldConfig, version: Version, format: Format | None = None
) -> ExportedFile:
    """The cases as a file: by default CSV if the first gold file is named so, else JSON Lines."""
    words = LabelWords(version, config.values)
    labels = () if config.first_wins else config.label
    others = filter(None, [config.rater, config.critical])
    blank = dict.fromkeys([*version.columns, *labels, *others, *config.slices, MARK], "")
    records = (_record(case, blank, config, version.judge_kind, words) for case in cases)
    if (format or _default_format(config)) == "csv":
        return ExportedFile(_csv(list(blank), records), "text/csv; charset=utf-8", ".csv")
    lines = (orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)
    return ExportedFile(b"".join(lines), "application/x-ndjson", ".jsonl")


def _default_format(config: GoldConfig) -> Format:
    first = config.path[0]
    return "csv" if _NAMED_AS_CSV.search(first.url or str(first)) else "jsonl"


def unmarked(record: Record) -> tuple[Record, list[str]]:
    """An exported record with its text as it was, and its marks. Any other is left alone."""
    mark = record.get(MARK)
    if not isinstance(mark, str):
        return record, []
    marks = mark.split()
    if _ESCAPED in marks:
        record = {name: _unescaped(cell) for name, cell in record.items()}
    return record, marks


def _unescaped(cell: object) -> object:
    return cell.removeprefix("'") if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _record(
    case: Case, blank: dict[str, str], config: GoldConfig, kind: JudgeKind, words: LabelWords
) -> dict[str, str]:
    """A case as one row, with the columns of `blank`."""
    record = blank | {name: value for name, value in case.slices.items() if name in blank}
    fields = case.fields
    marks = [EXPORTED, QUEUED] if case.from_queue else [EXPORTED]
    if not config.first_wins:
        record[config.label[0]] = words.write(case.label)
    elif case.label not in kind.answer_classes:
        marks.append(case.label)
    elif case.label != kind.answer_classes[0]:
        fields = kind.mirror_fields(fields)
        marks.append(SWAPPED)
    if config.critical and is_marked(record[config.critical]) != case.critical:
        record[config.critical] = "yes" if case.critical else ""
    record |= {name: fields[name] for name in blank if name in fields}
    record[MARK] = " ".join(marks)
    return record


def _csv(columns: list[str], records: Iterable[dict[str, str]]) -> bytes:
    # Rows end in a bare line feed, or the reader would take a cell's CRLF for a converted one.
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerow(map(spreadsheet_cell, columns))
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for record in records:
        if any(map(_FORMULA.match, record.values())):
            record[MARK] += f" {_ESCAPED}"
        writer.writerow(map(spreadsheet_cell, record.values()))
    text = out.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark.
