"""Read what production sent, keeping only the fields that are needed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import NamedTuple

from monitor.core.cases import Fields
from monitor.core.errors import InputError
from monitor.core.fields import field_of
from monitor.core.gold import LabelValues, field_text, given_verdict_reader, label_word
from monitor.core.records import Record, find
from monitor.core.summary import INVALID
from monitor.core.text import shorten
from monitor.core.version import Version

MAX_RECORD_BYTES = 256 << 10
VERDICT = "verdict"
_LISTED_FIELDS = 10
_FIELD_NAME = re.compile(r"[^\W\d][\w.-]{0,39}")
"""Only keys like this are named in a reason. Others may be the text of the traffic."""


class AcceptedRecord(NamedTuple):
    fields: Fields
    verdict: str | None
    """A class, `invalid`, or None if production gave no verdict."""
    band: str | None
    """What the verdict is counted as: itself, or on a scale one of a few classes."""
    size: int
    """Bytes of text."""


@dataclass
class RecordsRead:
    """What became of the records of one request."""

    accepted: list[AcceptedRecord] = field(default_factory=list)
    rejected: list[tuple[int, str]] = field(default_factory=list)
    """Positions, from 0, with reasons."""
    warnings: list[tuple[int, str]] = field(default_factory=list)
    """The same for accepted records whose verdict could not be read."""

    def outcomes(self) -> Iterator[AcceptedRecord | str]:
        """Each record in its turn: as it was accepted, or the reason for rejecting it."""
        accepted = iter(self.accepted)
        reasons = dict(self.rejected)
        for position in range(len(self.accepted) + len(self.rejected)):
            yield reasons.get(position) or next(accepted)


def compared_fields(version: Version, configured: Sequence[str]) -> tuple[str, ...]:
    """The fields that traffic is compared on: those configured, or else the rubric's.

    A recorded judge has no rubric, and takes its file's columns but for the id, which is optional.
    """
    if configured:
        return tuple(dict.fromkeys(configured))
    left_out = version.optional_columns if version.is_recorded else ()
    return tuple(column for column in version.columns if column not in left_out)


class RecordReader:
    """Reads records. One needs the compared fields, and the rubric's others to be labelled."""

    def __init__(self, version: Version, configured: Sequence[str], values: LabelValues) -> None:
        self.required = compared_fields(version, configured)
        self._kept = tuple(dict.fromkeys((*self.required, *version.columns)))
        self._version = version
        self._read_verdict = given_verdict_reader(version, values)

    def read(self, records: Iterable[object]) -> RecordsRead:
        """Accept or reject each record. An InputError stands for one that could not be parsed."""
        read = RecordsRead()
        verdict_of = cache(self._verdict_and_band)
        for position, record in enumerate(records):
            try:
                if isinstance(record, InputError):
                    raise record
                if not isinstance(record, dict):
                    raise InputError("it is not a JSON object.")
                fields, size = self._fields(record)
                word = None if VERDICT in self._kept else field_text(record, VERDICT)
            except InputError as error:
                read.rejected.append((position, str(error)))
                continue
            verdict, band = verdict_of(word) if word else (None, None)
            if word and verdict == INVALID and label_word(word) != INVALID:
                reason = f'unknown verdict "{shorten(word, 40)}", counted as {INVALID}.'
                read.warnings.append((position, f"{reason} Send one of the judge's words."))
            read.accepted.append(AcceptedRecord(fields, verdict, band, size))
        return read

    def _fields(self, record: Record) -> tuple[Fields, int]:
        if not self.required:
            raise InputError("the judge's export has no text to compare it with. Add that column.")
        found = {name: field_of(self._version, name, find(record, name)) for name in self._kept}
        fields = {name: text for name, text in found.items() if text is not None}
        if missing := [column for column in self.required if column not in fields]:
            raise InputError(_why_missing(missing[0], record))
        if self._version.is_recorded:  # It can be labelled without the export's other columns.
            fields = {name: field_text(record, name) or "" for name in self._kept}
        size = sum(len(text.encode()) for text in fields.values())
        if size > MAX_RECORD_BYTES:
            raise InputError(f"its fields are over {MAX_RECORD_BYTES >> 10} KB. Shorten them.")
        return fields, size

    def _verdict_and_band(self, word: str) -> tuple[str, str]:
        verdict = self._read_verdict(word)
        if verdict is None:
            return INVALID, INVALID
        return verdict, self._version.judge_kind.band_of(verdict)


def _why_missing(column: str, record: Record) -> str:
    """The field that is wanted beside those that came, so that a misnamed one stands out."""
    names = filter(_FIELD_NAME.fullmatch, record)
    seen = ", ".join(f'"{name}"' for name in islice(names, _LISTED_FIELDS))
    has = f", but has {seen}" if seen else ""
    return f'it has no "{column}"{has}. Send it under that name, or leave it out of traffic.fields.'
