"""The result of `compare` as Markdown, for a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence

from monitor.compare.result import ChangedVerdict, CompareResult, EditedCaseResult, SideResult
from monitor.core.figure import Figure
from monitor.core.phrases import counted, money
from monitor.core.summary import FIGURE_NAMES, Change
from monitor.core.text import shorten

# Together these keep a report under GitHub's 65,536 characters a comment.
_SHOWN_VERDICTS = 20
_SHOWN_FIELDS = 6
_SHOWN_EDITS = 10


def markdown(results: Sequence[CompareResult]) -> str:
    """One section for the judge, or for each of its criteria, which share the room for cases."""
    return "\n\n".join(block for result in results for block in _blocks(result, len(results)))


def _blocks(result: CompareResult, sections: int) -> Iterator[str]:
    shown = _SHOWN_VERDICTS // sections
    found = [result.outcome.replace("_", " ") if result.change else None, result.status]
    if result.gold_review:
        found.append("gold edit needs review")
    yield f"## Judge {_code(result.judge)}: {', '.join(filter(None, found)) or 'unchanged'}"
    if result.note:
        yield result.note
    yield from _gold_edit(result, _SHOWN_EDITS // sections)
    if result.set_aside:
        quoted = counted(len(result.set_aside), "gold case")
        yield f"Set aside as quoted in a rubric or system prompt: {quoted}."
    if result.change:
        yield _movement(result.change)
    if result.reasons:
        yield "\n".join(f"- {_code(reason)}" for reason in result.reasons)
    sides = {"Before": result.before, "After": result.after}
    measured = {title: side for title, side in sides.items() if side}
    if measured:
        yield "\n".join(f"| {' | '.join(row)} |" for row in _table(measured, result.change))
    if changed := result.changed_verdicts:
        yield "<details><summary>Changed verdicts, false passes first</summary>"
        yield "\n".join(line for each in changed[:shown] for line in _case(each))
        if len(changed) > shown:
            yield f"`--json` lists the other {len(changed) - shown}."
        yield "</details>"
    versions = [
        f"{title}: version `{side.version}`" + (f" on {_code(side.model)}." if side.model else ".")
        for title, side in measured.items()
    ]
    yield " ".join([*versions, f"{result.calls} calls, {money(result.cost_usd)}."])


def _gold_edit(result: CompareResult, shown: int) -> Iterator[str]:
    if result.gold_diff and not result.gold_diff.is_empty:
        yield f"Gold cases: {result.gold_diff}. The figures are by the labels after this edit."
    if result.gold_review:
        yield "After the merge, the judge is `unverified` until a person accepts the gold edit:"
        yield "\n".join(f"- {reason}" for reason in result.gold_review)
    if edited := result.edited_cases:
        yield "<details><summary>Edited gold cases</summary>"
        yield "\n".join(map(_edited_case, edited[:shown]))
        if len(edited) > shown:
            yield f"`--json` lists the other {len(edited) - shown}."
        yield "</details>"


def _edited_case(edited: EditedCaseResult) -> str:
    labels = " to ".join(_class(label) for label in (edited.before, edited.after) if label)
    texts = " ".join(_code(shorten(text, 60)) for text in list(edited.fields.values())[-2:])
    return f"- **{edited.edit}**{', critical case' * edited.critical} ({labels}): {texts}"


def _movement(change: Change) -> str:
    if not change.changed:
        return f"No verdict changed on the {change.shared_cases} shared cases."
    p_value = "p < 0.001" if change.p_value < 0.001 else f"p = {change.p_value:.3f}"
    return (
        f"Verdicts changed on the {change.shared_cases} shared cases: {change.changed}, with "
        f"{change.fixed} toward the human label and {change.broken} away from it ({p_value})."
    )


def _table(sides: dict[str, SideResult], change: Change | None) -> list[list[str]]:
    header = ["With 95% intervals", *sides]
    rows = [header, ["status", *map(_status, sides.values())]]
    rows.append(["cases", *(str(side.cases) for side in sides.values())])
    if change:
        for row, cell in zip(rows, ("Change", "", ""), strict=True):
            row.append(cell)
    for name, title in FIGURE_NAMES.items():
        if any(figures := [getattr(side, name) for side in sides.values()]):
            moved = [_figure(change.differences.get(name), "+")] if change else []
            rows.append([title, *map(_figure, figures), *moved])
    return [header, ["---"] * len(header), *rows[1:]]


def _status(side: SideResult) -> str:
    if side.status_cases == side.cases:
        return side.status
    return f"{side.status}, on its own {counted(side.status_cases, 'case')}"


def _figure(figure: Figure | None, sign: str = "") -> str:
    if figure is None:
        return "undefined"
    value, low, high = (f"{n:{sign}z.2f}" for n in (figure.value, figure.low, figure.high))
    return f"{value} ({low} to {high})"


def _case(changed: ChangedVerdict) -> Iterator[str]:
    marks = ", critical case" * changed.critical + ", answers swapped" * changed.swapped
    yield (
        f"- **{changed.now.replace('_', ' ')}**{marks}: human {_class(changed.label)}, "
        f"was {_class(changed.before)}, now {_class(changed.after)}"
    )
    for name, text in list(changed.fields.items())[-_SHOWN_FIELDS:]:
        yield f"  - {_code(shorten(name, 40))}: {_code(text)}"
    yield f"  - reply: {_code(changed.reply)}"


def _class(name: str) -> str:
    """A label or verdict: a plain word as it is, a number rounded, and other text as code."""
    if re.fullmatch(r"-?\d+\.\d+", name):
        return f"{float(name):.4g}"
    return name if name.isalnum() else _code(shorten(name, 40))


def _code(text: str) -> str:
    """A code span, where links, mentions and HTML are plain text. Not safe in a table cell."""
    line = "".join(char if char.isprintable() else " " for char in text).strip()
    if not line:
        return "(empty)"
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"`{line}`" if fence == "`" else f"{fence} {line} {fence}"
