"""Decide what a `python` provider's function is called with, from its signature."""

import re
from collections.abc import Collection, Iterator, Sequence

from monitor.children.functions import Imported, Parameter
from monitor.core.version import CellType

_BY_KEYWORD = ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")
_AROUND_A_TYPE = {"None", "NoneType", "Optional", "Union", "typing"}


class Signature:
    """A function's parameters, as far as they can be given by keyword."""

    def __init__(self, imported: Imported) -> None:
        self._parameters = imported.parameters
        self.named = {each.name: each for each in imported.parameters if each.kind in _BY_KEYWORD}
        self.takes_any_name = any(each.kind == "VAR_KEYWORD" for each in imported.parameters)

    def takes(self, name: str) -> bool:
        return self.takes_any_name or name in self.named

    def optional(self, columns: Sequence[str]) -> tuple[str, ...]:
        """Those of the columns whose parameters have defaults."""
        return tuple(c for c in columns if c in self.named and self.named[c].has_default)

    def cell_types(self, columns: Sequence[str]) -> dict[str, CellType]:
        """How to read the CSV cells of the columns whose parameters say what they take."""
        types = {name: _cell_type(each) for name, each in self.named.items() if name in columns}
        return {name: cell_type for name, cell_type in types.items() if cell_type}

    def problems(self, given: Collection[str]) -> Iterator[str]:
        """Why a call with these keywords would fail, each the rest of a sentence."""
        for each in self._parameters:
            if each.kind == "POSITIONAL_ONLY" and not each.has_default:
                yield f'takes "{each.name}" only by position, but is called by keyword. Wrap it'
        for name, each in self.named.items():
            if not (each.has_default or name in given):
                yield f'needs "{name}". Add it to fields or to constants'
        for name in given:
            if not self.takes(name):
                yield f'has no parameter "{name}". Add one, or take it out of fields or params'


def _cell_type(parameter: Parameter) -> CellType | None:
    types = set(re.findall(r"\w+", parameter.annotation)) - _AROUND_A_TYPE
    if types == {"str"}:
        return "text"
    return "any" if types and types <= {"bool", "int", "float"} else None
