"""What a Jinja template needs from a case, once it is parsed. This needs no Jinja."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from monitor.core.version import CellType, JinjaOptions

Use = Literal["printed", "tested", "defaulted", "computed", "other"]
"""What a template does with a value: `computed` needs a number or boolean, as in `n > 3`."""

_EXTENSIONS = ("jinja2.ext.do", "jinja2.ext.loopcontrols")


@dataclass(frozen=True, slots=True)
class JinjaText:
    """A Jinja template, with what its syntax shows."""

    source: str
    uses: dict[str, set[Use]]
    """Each variable's dotted path, as far as the template spells it out."""
    literals: tuple[str, ...]
    """Its fixed pieces of text. The first is what it always opens with."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.uses)


def environment_arguments(options: JinjaOptions) -> dict[str, Any]:
    """What the `Environment` that parses a template and the one that fills it are made with."""
    return {"extensions": _EXTENSIONS, **options.model_dump()}


def column_uses(texts: Iterable[JinjaText]) -> dict[str, set[Use]]:
    """The columns of a prompt's templates. `doc.title` is no column if `doc` is used whole."""
    uses: dict[str, set[Use]] = defaultdict(set)
    paths = [(path, used) for text in texts for path, used in text.uses.items()]
    known = {path for path, _ in paths}
    for path, used in paths:
        steps = path.split(".")
        starts = (".".join(steps[:length]) for length in range(1, len(steps) + 1))
        column = next(start for start in starts if start in known)
        uses[column] |= used if column == path else {"other"}
    return dict(uses)


def is_optional(uses: set[Use]) -> bool:
    """Whether the template provides for a case that lacks the column."""
    return "tested" in uses or "defaulted" in uses


def cell_type(uses: set[Use]) -> CellType | None:
    """How to read a CSV cell, which has no type of its own, going by what is done with it."""
    if "computed" in uses or uses - {"defaulted"} == {"tested"}:
        return "any"
    return None if "other" in uses else "text"
