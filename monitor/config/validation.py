"""Check a table against its model, and say what is wrong by file and key."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from monitor.config.values import Table
from monitor.core.errors import InputError

T = TypeVar("T", bound=Table)
KeysAsWritten = Callable[[list[str]], list[str]]
"""Leads from a value's keys in the table that was checked to its keys in the file."""


def validated(
    model: type[T], table: Any, path: Path, *location: str, as_written: KeysAsWritten = list
) -> T:
    """The table at `location` in the file, as its model. Raises InputError if it does not fit."""
    try:
        return model.model_validate(table, context={"folder": path.parent})
    except ValidationError as error:
        raise as_input_error(error, path, *location, as_written=as_written) from None


def as_input_error(
    error: ValidationError, path: Path | str, *location: str, as_written: KeysAsWritten = list
) -> InputError:
    """One sentence for each key that pydantic refused, naming the file and the key."""
    problems: dict[str, str] = {}
    for each in error.errors():
        keys = [key for key in each["loc"] if isinstance(key, str) and "[" not in key]
        message = each["msg"].removeprefix("Value error, ")
        if each["type"] == "missing":
            message = "this is required"
        if not message.endswith((".", "?")):
            message += "."
        problems.setdefault(".".join([*location, *as_written(keys)]), message)
    return InputError(*(f"{path}: {key}: {message}" for key, message in problems.items()))
