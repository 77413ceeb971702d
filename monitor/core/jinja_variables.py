"""Find the variables that a Jinja template takes from its case, and what it does with each.

Jinja's own `find_undeclared_variables` compiles the template, which runs its constant expressions.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from jinja2 import nodes
from jinja2.defaults import DEFAULT_NAMESPACE

Use = Literal["printed", "tested", "defaulted", "computed", "other"]
"""What a template does with a value: `computed` is beside a number or boolean, as in `n > 3`."""

_SET_BY_JINJA = frozenset({"loop", "caller", "varargs", "kwargs"})
_TEXT_FILTERS = frozenset(
    {"trim", "e", "escape", "safe", "string", "lower", "upper", "indent", "truncate", "replace"}
)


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
        case nodes.Test(name="true" | "false" | "number" | "even" | "odd"):
            uses = ["computed"]
        case nodes.Filter(name="default" | "d", node=nodes.Expr() as value):
            return [(value, "defaulted"), (value, use), *((each, use) for each in parts[1:])]
        case nodes.Filter(name="round" | "abs"):
            uses = ["computed"]
        case nodes.Filter() if node.name in _TEXT_FILTERS:
            uses = ["printed"]
        case nodes.Compare() | nodes.BinExpr():
            operands = [part.expr if isinstance(part, nodes.Operand) else part for part in parts]
            if any(map(_is_number, operands)):
                return [(operand, "computed") for operand in operands]
        case nodes.Call(node=nodes.Getattr(node=owner)):  # A method is no step of a path.
            parts[0] = owner
        case nodes.Call(node=nodes.Name(name=name)) if name in DEFAULT_NAMESPACE:
            del parts[0]
    return [(part, uses[at] if at < len(uses) else "other") for at, part in enumerate(parts)]


def _is_number(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Const) and isinstance(node.value, int | float)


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
