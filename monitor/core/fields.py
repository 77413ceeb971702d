"""Turn a record's value into a case's field, which is text, and back.

Most judges are sent only text. A Jinja template or a Python function is given values, and reads a
field as it would a CSV cell: see `Version.cell_types`. Where that would not give the value back,
as for the number 2 beside the text "2", the field is the value's JSON and then a tab. So a field is
exact, and still shows as what it is.
"""

import json
from contextlib import suppress
from typing import Any

from monitor.core.cases import Fields
from monitor.core.records import MISSING, as_json, as_text
from monitor.core.version import CellType, Version

_EXACT = "\t"
_NULL = f"null{_EXACT}"
_LACKING = f"(none){_EXACT}"
"""The field of an optional column that the record does not have."""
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
    if is_cell or not keeps_types(version):
        return as_text(value)
    # Through JSON, so that 1.50 and 1.5 make one case, as they make one prompt.
    value = as_text(value) if type(value) is str else _parsed(as_json(value))
    text = as_text(value)
    read_back = _value(text, version.cell_types.get(column))
    is_exact = type(read_back) is type(value) and read_back == value
    return text if is_exact else as_json(value) + _EXACT


def values_of(version: Version, fields: Fields) -> dict[str, Any]:
    """What the judge is given for each field, without the optional columns that the case lacks."""
    if not keeps_types(version):
        return dict(fields)
    values = {name: _value(field, version.cell_types.get(name)) for name, field in fields.items()}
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
    return not field.strip() or field in (_NULL, _LACKING)


def _value(field: str, cell_type: CellType | None) -> Any:
    if field == _LACKING:
        return MISSING
    if field.endswith(_EXACT):
        return _parsed(field)
    if cell_type == "any":
        return _TRUTH.get(field.strip().lower(), _parsed(field))
    is_structure = cell_type is None and field.startswith(("[", "{"))
    return _parsed(field) if is_structure else field


def _parsed(text: str) -> Any:
    """The value that a text is the JSON of, or else the text."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text
