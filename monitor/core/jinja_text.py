"""Learn what a Jinja template needs from its syntax alone. Nothing here runs or compiles it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.filters import FILTERS
from jinja2.tests import TESTS

from monitor.core.errors import InputError
from monitor.core.jinja_variables import Use, VariableReader
from monitor.core.records import as_text
from monitor.core.text import did_you_mean
from monitor.core.version import CellType, JinjaOptions

_EXTENSIONS = ("jinja2.ext.do", "jinja2.ext.loopcontrols")
_READS_A_FILE = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)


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


def parse_jinja(source: str, constants: Mapping[str, Any], options: JinjaOptions) -> JinjaText:
    """Raises InputError for a template that is broken, or reaches outside its case."""
    try:
        tree = _environment(options).parse(source)
        reader = VariableReader()
        reader.read(tree, set(constants))
        pieces = [piece.data for piece in tree.find_all(nodes.TemplateData)]
        for node in tree.find_all(nodes.Node):
            _refuse_if_unusable(node)
    except TemplateSyntaxError as error:
        reason = str(error.message).rstrip(".")
        raise InputError(f"It is not valid Jinja at line {error.lineno}: {reason}.") from None
    except (RecursionError, ValueError):
        raise InputError("It is nested too deep, or holds a huge number. Simplify it.") from None
    opening, whole_pieces = _opening(tree, constants)
    return JinjaText(source, dict(reader.uses), (opening, *pieces[whole_pieces:]))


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


@cache
def _environment(options: JinjaOptions) -> Environment:
    return Environment(**environment_arguments(options))


def _refuse_if_unusable(node: nodes.Node) -> None:
    problem = None
    if isinstance(node, _READS_A_FILE):
        problem = "reads another file, which a rubric may not. Paste that file's text in"
    elif isinstance(node, nodes.Getattr) and node.attr.startswith("__"):
        problem = f'reaches for "{node.attr}", which is internal to Python. Remove it'
    elif isinstance(node, nodes.Filter) and node.name not in FILTERS:
        problem = (
            f'has the unknown filter "{node.name}". {did_you_mean(node.name, FILTERS)} '
            "A filter of your own needs a python provider"
        )
    elif isinstance(node, nodes.Test) and node.name not in TESTS:
        problem = f'has the unknown test "{node.name}". {did_you_mean(node.name, TESTS)}'
    if problem:
        end = "" if problem.endswith((".", "?")) else "."
        raise InputError(f"Line {node.lineno} {problem}{end}")


def _opening(tree: nodes.Template, constants: Mapping[str, Any]) -> tuple[str, int]:
    """The text before anything that may vary, and how many of the fixed pieces that takes."""
    text, pieces = "", 0
    first = tree.body[0] if tree.body else None
    for node in first.nodes if isinstance(first, nodes.Output) else ():
        if isinstance(node, nodes.TemplateData):
            text += node.data
            pieces += 1
        elif isinstance(node, nodes.Name) and isinstance(constants.get(node.name), str):
            text += as_text(constants[node.name])
        else:
            break
    return text, pieces
