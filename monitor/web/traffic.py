"""Traffic from production, as JSON."""

import io
from collections.abc import Sequence
from itertools import islice

from fastapi import APIRouter, HTTPException, Request

from monitor.core.errors import InputError
from monitor.traffic.records import RecordsRead
from monitor.web.inputs import parse_json, read_body, unpack_in_turn
from monitor.web.intake import MAX_BYTES, MAX_RECORDS, TrafficIntake, noting_refusal
from monitor.web.schemas import Schema

LISTED_PROBLEMS = 100

_RECORD = {"type": "object", "additionalProperties": True}
_BODY = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {"type": "array", "items": _RECORD, "maxItems": MAX_RECORDS}
        },
        "application/x-ndjson": {"schema": {"type": "string"}},
    },
}

router = APIRouter(prefix="/api/v1")


class RecordProblem(Schema):
    position: int
    """From 0. In JSON Lines, blank lines are not counted."""
    reason: str


class Receipt(Schema):
    accepted: int
    rejected: int
    errors: list[RecordProblem]
    """The first 100 rejected records."""
    warnings: list[RecordProblem]
    """The first 100 accepted records whose verdict could not be read."""


@router.post("/judges/{name}/traffic", status_code=202, openapi_extra={"requestBody": _BODY})
async def send_traffic(intake: TrafficIntake, name: str, request: Request) -> Receipt:
    """Records with the gold set's columns and, optionally, production's `verdict`.

    Sent to a judge with criteria, they feed each, and `verdict` is an object with a key for each.
    A JSON list or JSON Lines, perhaps gzipped, of at most 16 MB and 100,000 records.
    A bad record is reported and does not lose the rest. After a 429, send the same body again.
    """
    async with noting_refusal(intake, name, "a JSON list of records, or JSON Lines"):
        body = await read_body(request, MAX_BYTES)
        return await unpack_in_turn(
            body, lambda: _receipt(intake.take_records(name, _records(body)))
        )


def _receipt(batch: RecordsRead) -> Receipt:
    return Receipt(
        accepted=len(batch.accepted),
        rejected=len(batch.rejected),
        errors=_listed(batch.rejected),
        warnings=_listed(batch.warnings),
    )


def _listed(problems: Sequence[tuple[int, str]]) -> list[RecordProblem]:
    first = problems[:LISTED_PROBLEMS]
    return [RecordProblem(position=position, reason=reason) for position, reason in first]


def _records(body: bytes) -> list[object]:
    """The records in a JSON or JSON Lines body. A line that is not JSON comes back as its error."""
    try:
        whole = parse_json(body)
    except InputError:
        records = _json_lines(body)
        if not any(isinstance(record, dict) for record in records):
            raise
    else:
        if not isinstance(whole, list | dict):
            raise InputError("Send a JSON list of records, or one record a line.")
        records = whole if isinstance(whole, list) else [whole]
    if len(records) > MAX_RECORDS:
        raise HTTPException(413, f"Send at most {MAX_RECORDS:,} records at a time.")
    return records


def _json_lines(body: bytes) -> list[object]:
    """Each line that is not blank, up to one over the limit. A broken JSON list has none."""
    if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"["):
        return []
    lines = (line for line in io.BytesIO(body) if line.strip())
    return [_line(line) for line in islice(lines, MAX_RECORDS + 1)]


def _line(line: bytes) -> object:
    try:
        return parse_json(line)
    except InputError:
        return InputError("its line is not JSON in UTF-8.")
