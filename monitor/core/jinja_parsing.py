"""Learn what a Jinja template needs from its syntax alone. Nothing here runs or compiles it.

Jinja is slow to import and most rubrics do without it, so import this only where one has it.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.filters import FILTERS
from jinja2.tests import TESTS

from monitor.core.errors import InputError
from monitor.core.jinja_text import JinjaText, environment_arguments
from monitor.core.jinja_variables import VariableReader
from monitor.core.records import as_text
from monitor.core.text import did_you_mean
from monitor.core.version import JinjaOptions

_READS_A_FILE = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)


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
