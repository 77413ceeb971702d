"""Find the variables that a Jinja template takes from its case, and what it does with each.

Jinja's own `find_undeclared_variables` compiles the template, which runs its constant expressions.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from jinja2 import nodes
from jinja2.defaults import DEFAULT_NAMESPACE

from monitor.core.jinja_text import Use

_SET_BY_JINJA = frozenset({"loop", "caller", "varargs", "kwargs"})
_TEXT_FILTERS = frozenset(
    {"trim", "e", "escape", "safe", "string", "lower", "upper", "indent", "truncate", "replace"}
)
_ARITHMETIC = (nodes.Sub, nodes.Div, nodes.FloorDiv, nodes.Pow, nodes.Neg)
_ORDERINGS = ("lt", "lteq", "gt", "gteq")
_FORMAT_FIELD = re.compile(r"%[-+ #0-9.]*[a-z%]|\{[^{}]*\}")
_NUMBER_ENDINGS = ("d", "f", "d}", "f}", "%}")


class VariableReader:
    """Walks a template in the order that it runs, noting each variable that it has not set."""

    def __init__(self) -> None:
        self.uses: dict[str, set[Use]] = defaultdict(set)

    def read(self, node: nodes.Node, known: set[str], use: Use = "other") -> None:
        """`known` holds the names that are set at this point, and gains those that `node` sets."""
        if path := _path(node):
            if path[0] not in known:
                self.uses[".".join(path)].add(use)
        elif isinstance(node, nodes.Expr):
            for part, its_use in _parts(node, use):
                self.read(part, known, its_use)
        else:
            self._read_statement(node, known)

    def _read_statement(self, node: nodes.Node, known: set[str]) -> None:
        match node:
            case nodes.Template():
                known |= {macro.name for macro in node.find_all(nodes.Macro)}
                self._read_all(node.body, known)
            case nodes.Output():
                self._read_all(node.nodes, known, "printed")
            case nodes.If():
                self._read_branches(node, known)
            case nodes.Assign() | nodes.AssignBlock():
                self._read_all(node.iter_child_nodes(exclude=("target",)), known)
                known |= _names(node.target)
            case nodes.For():
                self.read(node.iter, known)
                inside = known | _names(node.target) | _SET_BY_JINJA
                self._read_all(filter(None, [node.test, *node.body]), inside)
                self._read_all(node.else_, set(known))
            case nodes.Macro() | nodes.CallBlock():
                inside = known | _names(*node.args) | _SET_BY_JINJA
                self._read_all(node.iter_child_nodes(exclude=("args",)), inside)
            case nodes.With():
                self._read_all(node.values, known)
                self._read_all(node.body, known | _names(*node.targets))
            case _:
                self._read_all(node.iter_child_nodes(), known)

    def _read_branches(self, node: nodes.If, known: set[str]) -> None:
        """After an `if`, a name is set only if every branch sets it."""
        for branch in (node, *node.elif_):
            self.read(branch.test, known, "tested")
        known_after = []
        for body in (node.body, *(branch.body for branch in node.elif_), node.else_):
            known_after.append(set(known))
            self._read_all(body, known_after[-1])
        known |= set.intersection(*known_after)

    def _read_all(self, some: Iterable[nodes.Node], known: set[str], use: Use = "other") -> None:
        for node in some:
            self.read(node, known, use)


def _parts(node: nodes.Expr, use: Use) -> list[tuple[nodes.Node, Use]]:
    """The parts of an expression that is put to `use`, each with the use that it is put to."""
    parts = list(node.iter_child_nodes())
    if _computes(node):
        return [(operand, "computed") for operand in _operands(node)]
    if formatted := _formatted(node):
        return formatted
    uses: list[Use] = []
    match node:
        case nodes.Not():
            uses = ["tested"]
        case nodes.And() | nodes.Or():
            return [(node.left, "tested"), (node.left, use), (node.right, use)]
        case nodes.CondExpr():
            uses = ["tested", use, use]
        case nodes.Test(name="defined" | "undefined" | "none"):
            uses = ["defaulted"]
        case nodes.Filter(name="default" | "d", node=nodes.Expr() as value):
            return [(value, "defaulted"), (value, use), *((each, use) for each in parts[1:])]
        case nodes.Filter() if node.name in _TEXT_FILTERS:
            uses = ["printed"]
        case nodes.Call(node=nodes.Getattr(node=owner)):  # A method is no step of a path.
            parts[0] = owner
        case nodes.Call(node=nodes.Name(name=name)) if name in DEFAULT_NAMESPACE:
            del parts[0]
    return [(part, uses[at] if at < len(uses) else "other") for at, part in enumerate(parts)]


def _computes(node: nodes.Expr) -> bool:
    """Whether an expression makes sense only for numbers or booleans."""
    match node:
        case nodes.And() | nodes.Or() | nodes.Mod(left=nodes.Const(value=str())):
            return False
        case nodes.Test(name="true" | "false" | "number" | "even" | "odd" | "divisibleby"):
            return True
        case nodes.Filter(name="round" | "abs") | nodes.Slice():
            return True
        case nodes.Call(node=nodes.Name(name="range")):
            return True
        case nodes.Compare() if any(each.op in _ORDERINGS for each in node.ops):
            return not any(map(_is_text, _operands(node)))  # As text, "10" is less than "9".
        case nodes.Compare() | nodes.BinExpr() if any(map(_is_number, _operands(node))):
            return True
    return isinstance(node, _ARITHMETIC)


def _operands(node: nodes.Expr) -> list[nodes.Node]:
    if isinstance(node, nodes.Call):
        return list(node.args)
    parts = node.iter_child_nodes()
    return [part.expr if isinstance(part, nodes.Operand) else part for part in parts]


def _is_text(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Const) and isinstance(node.value, str)


def _is_number(node: nodes.Node) -> bool:
    """Whether it is a number as written, or a list of those."""
    if isinstance(node, nodes.List | nodes.Tuple):
        return bool(node.items) and all(map(_is_number, node.items))
    return isinstance(node, nodes.Const) and isinstance(node.value, int | float)


def _formatted(node: nodes.Expr) -> list[tuple[nodes.Node, Use]]:
    """The values that fill a format such as `"%.2f"` or `"{:.0%}"`. Empty for any other node."""
    match node:
        case nodes.Filter(name="format", node=nodes.Const(value=str(text))):
            values = list(node.iter_child_nodes(exclude=("node",)))
        case nodes.Call(node=nodes.Getattr(attr="format", node=nodes.Const(value=str(text)))):
            values = list(node.iter_child_nodes(exclude=("node",)))
        case nodes.Mod(left=nodes.Const(value=str(text)), right=right):
            values = list(right.items) if isinstance(right, nodes.Tuple) else [right]
        case _:
            return []
    fields = [field for field in _FORMAT_FIELD.findall(text) if field != "%%"]
    numbers = [at for at, field in enumerate(fields) if field.endswith(_NUMBER_ENDINGS)]
    return [(value, "computed" if at in numbers else "other") for at, value in enumerate(values)]


def _path(node: nodes.Node) -> list[str]:
    """The steps of `a`, `a.b` or `a["b"]`. Empty for any other node."""
    match node:
        case nodes.Name(name=name):
            return [name]
        case nodes.Getattr(node=owner, attr=step):
            pass
        case nodes.Getitem(node=owner, arg=nodes.Const(value=str(step))) if "." not in step:
            pass
        case _:
            return []
    start = _path(owner)
    return [*start, step] if start else []


def _names(*targets: nodes.Node) -> set[str]:
    """The names that an assignment, a loop or a macro gives values to."""
    every = [each for target in targets for each in (target, *target.find_all(nodes.Name))]
    return {each.name for each in every if isinstance(each, nodes.Name)}
