"""Find the mustache or Python placeholders in one text, and fill them in a single pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from monitor.core.cases import Fields
from monitor.core.records import MISSING, Record, as_text, find
from monitor.core.text import shorten
from monitor.core.version import Placeholders

# Quotes, a colon before a space, or no letter at all make braces part of an example.
_NAME = r"""[ \t]*+(?!['"])(?=[^\w{}\n]{0,9}\w)((?:[^{}\n":]|:(?![\s"'])){1,200}+)"""
_MUSTACHE = re.compile(rf"\{{\{{\{{{_NAME}\}}\}}\}}|\{{\{{{_NAME}\}}\}}")
_PYTHON = re.compile(rf"\{{{_NAME}\}}")
_PYTHON_OR_ESCAPE = re.compile(rf"\{{\{{|\}}\}}|{_PYTHON.pattern}")
_SINGLE_BRACES = re.compile(rf"\$?{_PYTHON.pattern}")
_INDEX = re.compile(r"\[(\w+)\]")

_QUOTED = r"""(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+')"""
_BLOCK = re.compile(
    r"\{%[-+]?\s*+\w.{0,500}?%\}|(?<!\{)\{#\s.{0,500}?#\}|\{\{~?[#/^]\w[^{}]{0,200}+\}\}", re.DOTALL
)
_DOUBLE_BRACES = re.compile(
    rf"\{{\{{((?:{_QUOTED}|[^{{}}]|\{{[^{{}}]{{0,500}}+\}}){{1,2000}}+)\}}\}}"
)
_KEY_OF_AN_EXAMPLE = re.compile(rf"\A[\s{{]*+[\w -]++:|(?:^|[{{,])\s*+{_QUOTED}\s*+:", re.MULTILINE)
_VARIABLE = re.compile(r"\b(?!or\b)[^\W\d]")
# Single braces also hold code samples, so fewer forms count.
_PYTHON_EXPRESSION = re.compile(
    rf"""
    \{{
    (?: \ ?[\w.]++ (?: \[ | \ ?\|\ ?\w++\( )   # An index or a filter,
      | [\w.]++ (?: \( | \ if\  )                # a call or a condition,
      | {_QUOTED} (?: \.\w++\( | \ if\  )        # or one that starts with a text.
    )
    [^{{}}\n]{{0,500}}+ \}}
    """,
    re.VERBOSE,
)
_SUBSCRIPT = re.compile(r"""\[\s*+["']?([\w -]++)["']?\s*+\]""")
_OPERATOR = re.compile(r"""[|()\[\]"'!+*~<>&#%:]|^[-=]| if """)
_IF_JINJA = 'If it is Jinja, set placeholders = "jinja".'


@dataclass(frozen=True, slots=True)
class ParsedText:
    """A text, split at its placeholders."""

    literals: tuple[str, ...]
    """What stands before, between and after the placeholders."""
    columns: tuple[str, ...]

    def fill(self, fields: Fields) -> str:
        """The text with each placeholder replaced by its column's value."""
        parts = [self.literals[0]]
        for column, literal in zip(self.columns, self.literals[1:], strict=True):
            parts += (fields[column], literal)
        return "".join(parts)


def parse_text(text: str, style: Placeholders, constants: Record | None = None) -> ParsedText:
    """Split a text at the placeholders that name columns. `row[key]` names the column `row.key`."""
    literals: list[list[str]] = [[]]
    columns = []
    position = 0
    for match in _syntax(text, style).finditer(text):
        literals[-1].append(text[position : match.start()])
        position = match.end()
        if not match.lastindex:
            literals[-1].append(match[0][0])
            continue
        name = _INDEX.sub(r".\1", match[match.lastindex].strip())
        constant = find(constants, name) if constants else MISSING
        if constant is MISSING:
            columns.append(name)
            literals.append([])
        else:
            literals[-1].append(as_text(constant))
    literals[-1].append(text[position:])
    return ParsedText(tuple(map("".join, literals)), tuple(columns))


def unfillable(text: str, style: Placeholders) -> str | None:
    """What is wrong with the first template code in a text that `parse_text` would leave as it is.

    It is the rest of a sentence that starts with the text's name. An example of JSON is no code.
    """
    if block := _BLOCK.search(text):
        return (
            f"uses template loops or conditions, or a template comment ({shorten(block[0], 60)}), "
            f"which would reach the judge unfilled. {_IF_JINJA} Otherwise put the text that they "
            "produce in a gold column"
        )
    for literal in parse_text(text, style).literals:
        for code in _expressions(literal, style):
            fix = expression_fix(code.strip("{} \t\n"), style)
            return f"has {shorten(code, 80)}, which would reach the judge unfilled. {fix}"
    return None


def names_in_braces(text: str, style: Placeholders) -> Iterator[tuple[str, str]]:
    """Each `{name}` or `${name}` that is left in a filled text, with its name."""
    for literal in parse_text(text, style).literals:
        yield from ((match[0], match[1].strip()) for match in _SINGLE_BRACES.finditer(literal))


def spelled(column: str, style: Placeholders) -> str:
    """The placeholder for a column."""
    return f"{{{column}}}" if style == "python" else f"{{{{{column}}}}}"


def is_expression(column: str) -> bool:
    """Whether a placeholder that names no column looks like template code."""
    return bool(_OPERATOR.search(column))


def expression_fix(code: str, style: Placeholders) -> str:
    """How to get the value of some template code with a placeholder that can be filled."""
    path = _SUBSCRIPT.sub(r".\1", code)
    if re.fullmatch(r"[\w. -]+", path) and not is_expression(path):
        return (
            f"{_IF_JINJA} Otherwise a placeholder is a column's dotted name, "
            f"so write {spelled(path, style)}"
        )
    return (
        "A placeholder is a column's dotted name, with no filter, format or expression. "
        f"{_IF_JINJA} Otherwise put the text that it produces in a gold column, and name that"
    )


def _expressions(literal: str, style: Placeholders) -> Iterator[str]:
    if style == "python":
        yield from _PYTHON_EXPRESSION.findall(literal)
        return
    for match in _DOUBLE_BRACES.finditer(literal):
        has_a_variable = _VARIABLE.search(re.sub(_QUOTED, "", match[1]))
        if has_a_variable and not _KEY_OF_AN_EXAMPLE.search(match[1]):
            yield match[0]


def _syntax(text: str, style: Placeholders) -> re.Pattern[str]:
    """The pattern that finds this text's placeholders and escaped braces."""
    if style != "python":
        return _MUSTACHE
    # `str.format` rejects a lone brace, so production fills such a text by replacing names, and
    # the `}}` that ends its nested JSON example is not an escape.
    rest = _PYTHON_OR_ESCAPE.sub("", text)
    return _PYTHON if "{" in rest or "}" in rest else _PYTHON_OR_ESCAPE
