"""Turn a record's value into a case's field, which is text, and back.

Most judges are sent only text. A Jinja template or a Python function is given values, so there a
field holds its value as JSON. Text that cannot be taken for JSON needs no quotes and has none,
which keeps nearly every field readable, and the same as for any other judge.
"""

import json
from typing import Any

from monitor.core.cases import Fields
from monitor.core.records import MISSING, as_json, as_text, unpacked
from monitor.core.version import CellType, Version

_LACKING = "undefined"
"""The field of an optional column that the record does not have."""
_OPENS_JSON = (*'"[{-0123456789', "true", "false", "null", "NaN", "Infinity")
_TRUTH = {"true": True, "false": False}


def keeps_types(version: Version) -> bool:
    """Whether the judge is given lists, objects, numbers and booleans as such."""
    return version.placeholders == "jinja" or version.function is not None


def field_of(version: Version, column: str, value: Any, *, is_cell: bool = False) -> str | None:
    """The field for what `find` gave, or None if that is MISSING and the judge needs the column.

    `is_cell` says that the value comes from a CSV file or a workbook, where everything is text.
    """
    if value is MISSING:
        return _LACKING if column in version.optional_columns else None
    if not keeps_types(version):
        return as_text(value)
    if is_cell:
        value = _cell_value(as_text(value), version.cell_types.get(column))
    if type(value) is str:  # Not a JsonNumber.
        text = as_text(value)
        return text if _decoded(text) is text else as_json(text)
    return as_json(_decoded(as_json(value)))  # So that 1.50 and 1.5 make one case.


def values_of(version: Version, fields: Fields) -> dict[str, Any]:
    """What the judge is given for each field, without the optional columns that the case lacks."""
    if not keeps_types(version):
        return dict(fields)
    values = {column: _decoded(field) for column, field in fields.items()}
    return {column: value for column, value in values.items() if value is not MISSING}


def variables_of(version: Version, fields: Fields) -> dict[str, Any]:
    """The same values as a template names them: the column `doc.title` is inside `doc`."""
    values = values_of(version, fields)
    variables: dict[str, Any] = {}
    for column in version.columns:
        *outer, name = column.split(".")
        place = variables
        for step in outer:
            place = place.setdefault(step, {})
        if column in values:
            place[name] = values[column]
    return variables


def is_blank(field: str) -> bool:
    """Whether a field shows the judge nothing."""
    return field.strip() in ("", "null", _LACKING)


def _cell_value(cell: str, cell_type: CellType | None) -> Any:
    if cell_type == "text":
        return cell
    if cell_type is None:
        return unpacked(cell)
    word = cell.strip()
    value = _TRUTH.get(word.lower(), _decoded(word))
    return cell if value is MISSING or isinstance(value, str) else value


def _decoded(field: str) -> Any:
    """The value that a field holds. Plain text is returned itself."""
    if field == _LACKING:
        return MISSING
    if not field.startswith(_OPENS_JSON):
        return field
    try:
        return json.loads(field)
    except (ValueError, RecursionError):
        return field
