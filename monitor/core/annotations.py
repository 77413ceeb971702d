"""Labels as annotation tools export them: some are withdrawn, and a task may ask several things."""

import re
from collections.abc import Iterator
from typing import Any

from monitor.core.records import MAX_DEPTH, MISSING, Record, find, unpacked, within

_UNSUBMITTED = ("discarded", "draft")
_LABEL_STUDIO_PATH = re.compile(r"((?:.*\.)?result)\.(value\b.*)", re.IGNORECASE)


def submitted_labels(record: Record, column: str) -> Any:
    """What `find` gives for a label column, with None for each label that was not submitted."""
    if _is_cancelled(record):  # A file with one annotation a row.
        return MISSING if find(record, column) is MISSING else None
    if column not in record:
        return find(_without_withdrawn(record, column), column)
    # Argilla's flat export lists the statuses in a column of their own.
    status_column = f"{column}.status"
    if status_column not in record:
        return record[column]
    labels, statuses = unpacked(record[column]), unpacked(record[status_column])
    if isinstance(labels, list) and isinstance(statuses, list) and len(labels) == len(statuses):
        pairs = zip(labels, statuses, strict=True)
        return [None if status in _UNSUBMITTED else label for label, status in pairs]
    return record[column]


def question_columns(record: Record, column: str) -> list[str]:
    """For each Label Studio question that a label column takes answers from, its own column."""
    path = _LABEL_STUDIO_PATH.fullmatch(column)
    if not path:
        return []
    results, answer = path.groups()
    return [
        f"{results}[from_name={result['from_name']}].{answer}"
        for result in flattened(submitted_labels(record, results))
        if isinstance(result, dict) and "from_name" in result
        if find(result, answer) is not MISSING
    ]


def flattened(value: Any) -> Iterator[Any]:
    """The value, or each item of it if it is a list, however deeply nested."""
    pending = [unpacked(value)]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += reversed(item)
        else:
            yield item


def _without_withdrawn(record: Record, column: str) -> Record:
    """The part of a record that holds the column, with None for each withdrawn annotation."""
    return {key: _pruned(unpacked(cell)) for key, cell in record.items() if within(column, key)}


def _pruned(value: Any, depth: int = 0) -> Any:
    if depth < MAX_DEPTH and isinstance(value, dict):
        return {key: _pruned(item, depth + 1) for key, item in value.items()}
    if depth < MAX_DEPTH and isinstance(value, list):
        return [None if _is_withdrawn(item) else _pruned(item, depth + 1) for item in value]
    return value


def _is_withdrawn(item: Any) -> bool:
    """Whether an item of a list is such an annotation. A row's own `status` may mean anything."""
    return isinstance(item, dict) and (_is_cancelled(item) or item.get("status") in _UNSUBMITTED)


def _is_cancelled(annotation: Record) -> bool:
    return annotation.get("was_cancelled") in (True, "true", "True", "TRUE", "1")
