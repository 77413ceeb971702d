"""What differs between two versions of a judge, line by line."""

import json
from difflib import unified_diff
from itertools import islice
from typing import Any, NamedTuple

from monitor.core.version import Version

_STYLES = {"+": "added", "-": "removed", "@": "soft", " ": ""}
_MAX_LINES = 1000  # Matching takes time that grows with the square of this.
_CONTEXT = 2


class DiffLine(NamedTuple):
    kind: str
    """Its class in the style sheet."""
    text: str


def changes_between(old: Version, new: Version) -> list[tuple[str, list[DiffLine]]]:
    """Each part of the version that changed, with its diff."""
    before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
    return [
        (part, _diff(_lines(before[part]), _lines(after[part])))
        for part in after
        if before[part] != after[part]
    ]


def _lines(value: Any) -> list[str]:
    if value is None:
        return []
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.split("\n")


def _diff(old: list[str], new: list[str]) -> list[DiffLine]:
    """A unified diff of up to `_MAX_LINES` lines, from just before the first that differs."""
    start = max(_equal_lines_at_start(old, new) - _CONTEXT, 0)
    end = start + _MAX_LINES
    diff = unified_diff(old[start:end], new[start:end], n=_CONTEXT, lineterm="")
    lines = []
    for line in islice(diff, 3, None):  # The first three name the files and the first hunk.
        sign, text = line[0], line[1:]
        lines.append(DiffLine(_STYLES[sign], "…" if sign == "@" else f"{sign} {text}"))
    if old[end:] != new[end:]:
        lines.append(DiffLine("soft", f"… not compared past line {end:,}"))
    return lines


def _equal_lines_at_start(old: list[str], new: list[str]) -> int:
    for number, (old_line, new_line) in enumerate(zip(old, new, strict=False)):
        if old_line != new_line:
            return number
    return min(len(old), len(new))
