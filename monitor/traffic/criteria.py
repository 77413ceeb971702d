"""Pick one criterion's verdict from a record that carries those of all its judge's criteria."""

from collections.abc import Sequence

from monitor.core.criteria import short_name
from monitor.core.errors import InputError
from monitor.core.records import MISSING, find, unpacked
from monitor.judges.standing import Standing
from monitor.traffic.records import VERDICT, RecordsRead

_ONE_VERDICT_FOR_ALL = (
    'its verdict does not say which criterion it is for, and is left out. Send "verdict" as an '
    "object with a key for each criterion."
)


def for_criterion(standing: Standing, record: object, *, sent_to_it_alone: bool = False) -> object:
    """The record with only this judge's verdict: the one under its name or its `verdict_field`.

    A record for any other judge, or one that is unreadable, is returned as it is.
    """
    parent, version = standing.judge.criterion_of, standing.version
    if not (parent and version and isinstance(record, dict)) or VERDICT in version.columns:
        return record
    try:
        for key in filter(None, (short_name(standing.name, parent), version.verdict_field)):
            verdict = find(record, f"{VERDICT}.{key}")
            if verdict is not MISSING:
                return record | {VERDICT: verdict}
    except InputError as error:
        return error
    if sent_to_it_alone and _has_single_verdict(record):
        return record
    return record | {VERDICT: None}


def single_verdict_warnings(records: Sequence[object], read: RecordsRead) -> list[tuple[int, str]]:
    """A warning for each accepted record that has one verdict for several criteria."""
    rejected = dict(read.rejected)
    return [
        (position, _ONE_VERDICT_FOR_ALL)
        for position, record in enumerate(records)
        if position not in rejected and _has_single_verdict(record)
    ]


def _has_single_verdict(record: object) -> bool:
    """Whether the record's verdict is one value, and not an object with several."""
    verdict = unpacked(record.get(VERDICT)) if isinstance(record, dict) else None
    return verdict not in (None, "") and not isinstance(verdict, dict)
