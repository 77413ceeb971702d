"""Pieces of Markdown in which users' text stays text."""

import re
from collections.abc import Sequence

from monitor.core.figure import Figure


def code(text: str) -> str:
    """A code span, where links, mentions and HTML are plain text. In a table, use `cell`."""
    line = "".join(char if char.isprintable() else " " for char in text).strip()
    if not line:
        return "(empty)"
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"`{line}`" if fence == "`" else f"{fence} {line} {fence}"


def cell(text: str) -> str:
    """The same for a table, where a bar would end the cell."""
    return code(text).replace("|", "\N{BROKEN BAR}")


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    header, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def interval(figure: Figure | None, sign: str = "") -> str:
    """Such as "0.71 (0.55 to 0.84)". With a `sign` of "+", rises have one too."""
    if figure is None:
        return "undefined"
    value, low, high = (f"{n:{sign}z.2f}" for n in (figure.value, figure.low, figure.high))
    return f"{value} ({low} to {high})"


def latency(milliseconds: float | None) -> str:
    return "unknown" if milliseconds is None else f"{milliseconds:,.0f} ms"


def in_words(name: str) -> str:
    """One of our own names, such as `false_pass`, with spaces."""
    return name.replace("_", " ")


def warning(sentence: str) -> str:
    """A paragraph that stands out. The sentence must be our own, as it is not escaped."""
    return f"> **Warning:** {sentence}"
