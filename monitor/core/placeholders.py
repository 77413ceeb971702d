"""Find the placeholders in one text, in either style, and fill them in a single pass."""

import re
from dataclasses import dataclass

from monitor.core.cases import Fields
from monitor.core.version import Placeholders

# Quotes, a colon before a space, or no letter at all make braces part of an example.
_NAME = r"""[ \t]*+(?!['"])(?=[^\w{}\n]{0,9}\w)((?:[^{}\n":]|:(?![\s"'])){1,200}+)"""
_MUSTACHE = re.compile(rf"\{{\{{\{{{_NAME}\}}\}}\}}|\{{\{{{_NAME}\}}\}}")
_PYTHON = re.compile(rf"\{{{_NAME}\}}")
_PYTHON_OR_ESCAPE = re.compile(rf"\{{\{{|\}}\}}|{_PYTHON.pattern}")
_INDEX = re.compile(r"\[(\w+)\]")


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


def parse_text(text: str, style: Placeholders) -> ParsedText:
    """Split a text at its placeholders. `row[key]` names the column `row.key`."""
    literals: list[list[str]] = [[]]
    columns = []
    position = 0
    for match in _syntax(text, style).finditer(text):
        literals[-1].append(text[position : match.start()])
        position = match.end()
        if match.lastindex:
            columns.append(_INDEX.sub(r".\1", match[match.lastindex].strip()))
            literals.append([])
        else:
            literals[-1].append(match[0][0])
    literals[-1].append(text[position:])
    return ParsedText(tuple(map("".join, literals)), tuple(columns))


def _syntax(text: str, style: Placeholders) -> re.Pattern[str]:
    """The pattern that finds this text's placeholders and escaped braces."""
    if style == "mustache":
        return _MUSTACHE
    # `str.format` rejects a lone brace, so production fills such a text by replacing names, and
    # the `}}` that ends its nested JSON example is not an escape.
    rest = _PYTHON_OR_ESCAPE.sub("", text)
    return _PYTHON if "{" in rest or "}" in rest else _PYTHON_OR_ESCAPE
