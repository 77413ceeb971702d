"""The result of `compare` as Markdown, for a comment on a pull request."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from monitor.cli.markdown import cell, code, in_words, interval, latency, table, warning
from monitor.compare.bill import Bill
from monitor.compare.result import ChangedVerdict, CompareResult, EditedCaseResult, SideResult
from monitor.core.comparison import SliceChange
from monitor.core.kinds.pairwise import Pairwise
from monitor.core.phrases import counted, money
from monitor.core.reply import total_cost
from monitor.core.sides import Answers
from monitor.core.summary import FIGURE_NAMES, Change
from monitor.core.text import shorten

T = TypeVar("T")

# Together these keep a report under GitHub's 65,536 characters a comment.
_SHOWN_VERDICTS = 20
_SHOWN_FIELDS = 6
_SHOWN_EDITS = 10
_SHOWN_SLICES = 20
_SLICE_FIGURES = ("false_positive_rate", "kappa", "flip_rate")


def markdown(results: Sequence[CompareResult]) -> str:
    """One section for the judge, or for each of its criteria, which share the room for cases."""
    blocks = [block for result in results for block in _blocks(result, len(results))]
    if len(results) > 1:
        blocks.append(_shared_calls(results))
    return "\n\n".join(blocks)


def _shared_calls(results: Sequence[CompareResult]) -> str:
    def bought(payers: Sequence[CompareResult | SideResult]) -> str:
        calls = counted(sum(each.calls for each in payers), "call")
        return f"{calls}, {money(total_cost([each.cost_usd for each in payers]))}"

    before = [result.before for result in results if result.before]
    after = [result.after for result in results if result.after]
    by_side = f" Before: {bought(before)}. After: {bought(after)}." if before else ""
    return f"The criteria share their calls: {bought(results)}.{by_side}"


def _blocks(result: CompareResult, sections: int) -> Iterator[str]:
    found = [in_words(result.outcome) if result.change else None, result.status]
    if result.gold_review:
        found.append("gold edit needs review")
    yield f"## Judge {code(result.judge)}: {', '.join(filter(None, found)) or 'unchanged'}"
    yield from map(warning, result.warnings)
    if result.note:
        yield result.note
    yield from _gold_edit(result, _SHOWN_EDITS // sections)
    if result.set_aside:
        quoted = counted(len(result.set_aside), "gold case")
        yield f"Set aside as quoted in a rubric or system prompt: {quoted}."
    if result.change:
        yield _movement(result.change)
    if result.reasons:
        yield "\n".join(f"- {code(reason)}" for reason in result.reasons)
    sides = {"Before": result.before, "After": result.after}
    measured = {title: side for title, side in sides.items() if side}
    if measured:
        yield table(_rows(measured, result.change, has_own_calls=sections == 1))
    if result.slices:
        yield from _slices(result.slices, _SHOWN_SLICES // sections)
    if result.after:
        write = partial(_changed_verdict, answers=result.after.answers)
        title = "Changed verdicts, false passes first"
        yield from _folded(title, result.changed_verdicts, write, _SHOWN_VERDICTS // sections)
    versions = [
        f"{title}: version `{side.version}`" + (f" on {code(side.model)}." if side.model else ".")
        for title, side in measured.items()
    ]
    own_calls = [f"{result.calls} calls, {money(result.cost_usd)}."] if sections == 1 else []
    yield " ".join([*versions, *own_calls])


def _gold_edit(result: CompareResult, shown: int) -> Iterator[str]:
    if result.gold_diff and not result.gold_diff.is_empty:
        yield f"Gold cases: {result.gold_diff}. The figures are by the labels after this edit."
    if result.gold_review:
        yield "After the merge, the judge is `unverified` until a person accepts the gold edit:"
        yield "\n".join(f"- {reason}" for reason in result.gold_review)
    yield from _folded("Edited gold cases", result.edited_cases, _edited_case, shown)


def _folded(title: str, items: Sequence[T], write: Callable[[T], str], shown: int) -> Iterator[str]:
    """The first items, as a list that opens on a click. Nothing if there are none."""
    if not items:
        return
    yield f"<details><summary>{title}</summary>"
    yield "\n".join(map(write, items[:shown]))
    if len(items) > shown:
        yield f"`--json` lists the other {len(items) - shown}."
    yield "</details>"


def _edited_case(edited: EditedCaseResult) -> str:
    labels = " to ".join(_class(label) for label in (edited.before, edited.after) if label)
    texts = " ".join(code(shorten(text, 60)) for text in list(edited.fields.values())[-2:])
    return f"- **{edited.edit}**{', critical case' * edited.critical} ({labels}): {texts}"


def _movement(change: Change) -> str:
    if not change.changed:
        return f"No verdict changed on the {change.shared_cases} shared cases."
    p_value = "p < 0.001" if change.p_value < 0.001 else f"p = {change.p_value:.3f}"
    return (
        f"Verdicts changed on the {change.shared_cases} shared cases: {change.changed}, with "
        f"{change.fixed} toward the human label and {change.broken} away from it ({p_value})."
    )


def _rows(
    sides: dict[str, SideResult], change: Change | None, *, has_own_calls: bool
) -> list[list[str]]:
    header = ["With 95% intervals", *sides]
    rows = [header, ["status", *map(_status, sides.values())]]
    rows.append(["cases", *(str(side.cases) for side in sides.values())])
    if change:
        for row, text in zip(rows, ("Change", "", ""), strict=True):
            row.append(text)
    for name, title in FIGURE_NAMES.items():
        if any(figures := [getattr(side, name) for side in sides.values()]):
            moved = [interval(change.differences.get(name), "+")] if change else []
            rows.append([title, *map(interval, figures), *moved])
    bills = {
        "cost per 1,000 cases": [money(side.cost_per_1000_usd) for side in sides.values()],
        "latency": [latency(side.latency_ms) for side in sides.values()],
    }
    if has_own_calls:
        bills["bought"] = list(map(_bought, sides.values()))
    if any(side.latency_ms is not None for side in sides.values()):
        rows += [[title, *cells, *[""] * bool(change)] for title, cells in bills.items()]
    return rows


def _bought(bill: Bill) -> str:
    reused = f", with {bill.reused:,} reused" if bill.reused else ""
    return f"{counted(bill.calls, 'call')}, {money(bill.cost_usd)}{reused}"


def _slices(slices: Sequence[SliceChange], shown: int) -> Iterator[str]:
    """A table of the change by slice. Those with a clear outcome, then the largest, get a row."""
    names = [name for name in _SLICE_FIGURES if any(name in each.differences for each in slices)]
    rows = [["Slice", "cases", "outcome", *(f"change in {FIGURE_NAMES[name]}" for name in names)]]
    by_interest = sorted(
        slices, key=lambda each: (each.outcome == "no_clear_difference", -each.shared_cases)
    )
    for each in sorted(by_interest[:shown], key=lambda each: each.column):
        title = cell(f"{shorten(each.column, 40)}: {shorten(each.value, 60)}")
        changes = [interval(each.differences.get(name), "+") for name in names]
        rows.append([title, str(each.shared_cases), in_words(each.outcome), *changes])
    yield table(rows)
    if len(slices) > shown:
        yield f"`--json` lists the other {counted(len(slices) - shown, 'slice')}."


def _status(side: SideResult) -> str:
    if side.status_cases == side.cases:
        return side.status
    return f"{side.status}, on its own {counted(side.status_cases, 'case')}"


def _changed_verdict(changed: ChangedVerdict, answers: Answers | None) -> str:
    """A case as the gold file has it. An answer of a pair goes by its column."""
    kind, swapped = Pairwise(answers=answers), changed.swapped
    label, before, after = (
        _class(kind.picked_column(name, swapped) or name)
        for name in (changed.label, changed.before, changed.after)
    )
    marks = ", critical case" * changed.critical + ", asked with the answers swapped" * swapped
    lines = [f"- **{in_words(changed.now)}**{marks}: human {label}, was {before}, now {after}"]
    in_file_order = kind.mirror_fields(changed.fields) if swapped else changed.fields
    for name, text in list(in_file_order.items())[-_SHOWN_FIELDS:]:
        lines.append(f"  - {code(shorten(name, 40))}: {code(text)}")
    return "\n".join([*lines, f"  - reply: {code(changed.reply)}"])


def _class(name: str) -> str:
    """A label or verdict: a plain word as it is, a number rounded, and other text as code."""
    if re.fullmatch(r"-?\d+\.\d+", name):
        return f"{float(name):.4g}"
    return name if name.isalnum() else code(shorten(name, 40))
