"""Column types that behave the same on SQLite and PostgreSQL."""

import json
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Dialect, Text, TypeDecorator
from sqlmodel import Field

from monitor.core.text import well_formed


class SafeText(TypeDecorator[str]):
    """Any text. PostgreSQL refuses NUL, and both databases refuse lone surrogates."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and well_formed(value).replace("\0", "\u2400")


class Document(TypeDecorator[Any]):
    """A typed value kept as JSON text. Assign a new value: changes in place are not saved.

    Unknown keys are ignored on reading, since a later release may have written them.
    """

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any, rebuildable: bool = False) -> None:
        """A `rebuildable` value is written again from its source, so an invalid one is None."""
        super().__init__()
        self.shape = shape
        self.rebuildable = rebuildable
        self._adapter: TypeAdapter[Any] = TypeAdapter(shape)
        self._parse: Callable[[str], Any] = partial(self._adapter.validate_json, extra="ignore")
        if getattr(shape, "model_config", {}).get("frozen"):  # Safe to share, and read often.
            self._parse = lru_cache(maxsize=1024)(self._parse)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        if value is None:
            return None
        plain = self._adapter.dump_python(value, mode="json")
        return well_formed(json.dumps(plain, ensure_ascii=False, separators=(",", ":")))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        try:
            return None if value is None else self._parse(value)
        except ValidationError:
            if self.rebuildable:
                return None
            raise


def text(**options: Any) -> Any:
    """A column for text that came from outside."""
    return Field(sa_type=SafeText, **options)


def document(shape: Any, *, rebuildable: bool = False, **options: Any) -> Any:
    """A column for a value of this type, kept as JSON.

    Give it `default=[]`, which is copied, and not `default_factory=list`: SQLModel would inspect
    that factory for every new row, at the cost of a copy of `sys.modules`.
    """
    return Field(sa_type=Document(shape, rebuildable), **options)
