"""A complete run, for a person at a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from monitor.cli.terminal import STATUS_STYLES, inert, output
from monitor.config.judge import Thresholds
from monitor.core.confusion import ConfusionGrid, confusion_grid
from monitor.core.figure import Figure
from monitor.core.invalid_advice import invalid_advice
from monitor.core.kinds.base import JudgeKind
from monitor.core.phrases import money
from monitor.core.summary import FIGURE_NAMES, INVALID, NEWLY_LABELLED, Figures, Pooled, Summary
from monitor.core.text import shorten
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from monitor.replica.context import Context
from monitor.store.gold import load_fields
from monitor.store.judgments import JudgmentView, Only, count_judgments, list_judgments
from monitor.store.tables import Run

_MAX_EXAMPLES = 3
_MAX_SLICES = 12
_MAX_CLASSES = 6
_MAX_MISTAKES = 10
_EXAMPLE_HEADINGS: dict[Only, str] = {
    "false_pass": "False passes",
    "false_fail": "False fails",
    "flip": "Flips",
    "invalid": "Invalid replies",
}


def print_report(ctx: Context, run: Run, version: Version) -> None:
    """Print a complete run's status, its figures, and a few of the cases that went wrong."""
    standing = ctx.standings.one(run.judge, removed_too=True)
    trust = standing.trust_of(run, version)
    summary = run.summary
    assert trust
    assert summary
    assert standing.config
    output.print(
        Text.assemble((run.judge, "bold"), "  ", (trust.status, STATUS_STYLES[trust.status]))
    )
    parts: list[RenderableType] = [
        *(inert(line) for line in (*trust.reasons, *standing.notices)),
        Text(
            f"run {run.id}, version {run.version}, {inert(run.served_model or version.model)}, "
            f"{run.cases:,} cases, {run.calls:,} calls, {money(run.cost_usd)}",
            "dim",
        ),
        _figures(summary, run.pooled, standing.config.thresholds),
        *(inert(line) for line in invalid_advice(summary, version) if line not in trust.reasons),
        _confusion(summary, version),
        *_slices(summary),
        *_change(run),
        *_examples(ctx, run, version),
    ]
    for part in parts:
        output.print(Padding(part, (0, 0, 0, 2), expand=False))
    output.print()


def _table(*headings: str, rows: Sequence[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE, pad_edge=False)
    for position, heading in enumerate(headings):
        table.add_column(inert(heading), justify="right" if position else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(inert, row))
    return table


def _value(figure: Figure | None) -> str:
    return f"{figure.value:.3f}" if figure else "-"


def _figures(summary: Summary, pooled: Pooled | None, thresholds: Thresholds) -> Table:
    names = FIGURE_NAMES | {"first_slot_share": "first-slot share", "length_bias": "length bias"}
    limits = {
        "kappa": f"at least {thresholds.min_kappa:g}",
        "false_positive_rate": f"at most {thresholds.max_false_positive_rate:g}",
        "flip_rate": f"at most {thresholds.max_flip_rate:g}",
        "invalid_rate": f"at most {thresholds.max_invalid_rate:g}",
    }
    rows = []
    for key, name in names.items():
        if figure := getattr(summary, key):
            interval = f"{figure.low:.3f} to {figure.high:.3f}"
            over_runs = [_value(getattr(pooled, key))] if pooled else []
            rows.append((name, _value(figure), interval, *over_runs, limits.get(key, "")))
    pool_heading = [f"over {pooled.runs} runs"] if pooled else []
    return _table("figure", "value", "95% interval", *pool_heading, "threshold", rows=rows)


def _confusion(summary: Summary, version: Version) -> Table:
    kind = version.judge_kind
    grid = confusion_grid(kind, summary.confusion)
    if not kind.is_ordered and len(grid.verdicts) > _MAX_CLASSES + 1:
        return _commonest_mistakes(grid)
    # On a scale the headings are many, so the corner says what they are.
    corner, judge, human = (
        ("human \\ judge", "", "") if kind.is_ordered else ("", "judge ", "human ")
    )
    headings = [*(f"{judge}{verdict}" for verdict in grid.verdicts[:-1]), INVALID]
    rows = [
        (f"{human}{label}", *(f"{cell.judgments:,}" for cell in cells))
        for label, cells in grid.rows.items()
    ]
    return _table(corner, *headings, rows=rows)


def _commonest_mistakes(grid: ConfusionGrid) -> Table:
    """In place of a table too wide for a terminal. The run's page has all of it."""
    mistakes = [
        (cell.judgments, f"{label} as {verdict}")
        for label, cells in grid.rows.items()
        for verdict, cell in zip(grid.verdicts, cells, strict=True)
        if cell.judgments and not cell.agrees
    ]
    mistakes.sort(key=lambda mistake: -mistake[0])
    rows = [(words, f"{judgments:,}") for judgments, words in mistakes[:_MAX_MISTAKES]]
    return _table("most often mistaken", "cases", rows=rows or [("none", "0")])


def _slices(summary: Summary) -> Iterator[Table]:
    worst = sorted(summary.slices, key=lambda each: each.kappa.value if each.kappa else 2)
    named: list[tuple[str, Figures | None]] = [(NEWLY_LABELLED, summary.newly_labelled)]
    named += [(shorten(f"{each.column} = {each.value}", 40), each) for each in worst[:_MAX_SLICES]]
    rate = "flip_rate" if summary.flip_rate else "false_positive_rate"
    rows = [
        (name, f"{each.cases:,}", _value(each.kappa), _value(getattr(each, rate)))
        for name, each in named
        if each
    ]
    if rows:
        yield _table("slices, worst first", "cases", "kappa", FIGURE_NAMES[rate], rows=rows)


def _change(run: Run) -> Iterator[str]:
    if change := run.change:
        yield (
            f"Against run {run.previous_id}: {change.outcome.replace('_', ' ')}. Verdicts changed: "
            f"{change.changed} ({change.fixed} fixed, {change.broken} broken).\n"
        )


def _examples(ctx: Context, run: Run, version: Version) -> Iterator[RenderableType]:
    kind = version.judge_kind
    reader = VerdictReader(version)
    with ctx.db.read() as session:
        for only, heading in _EXAMPLE_HEADINGS.items():
            judgments = list_judgments(session, run.id, only, _MAX_EXAMPLES)
            if not judgments:
                continue
            total = count_judgments(session, run.id, only)
            yield Text(f"{heading}: {len(judgments)} of {total:,} judgments", "bold")
            cases = load_fields(session, {judgment.case_id for judgment in judgments})
            for judgment in judgments:
                grid = Table.grid(padding=(0, 2))
                grid.add_column(style="dim", no_wrap=True)
                for name, text in judgment.shown(cases, version).items():
                    grid.add_row(inert(name), inert(shorten(text, 160)))
                grid.add_row("human", inert(kind.class_title(judgment.label)))
                said = shorten(judgment.reply or "", 160)
                grid.add_row("judge", inert(f"{_verdict(judgment, kind, reader)}: {said}"))
                yield Padding(grid, (0, 0, 1, 2), expand=False)


def _verdict(judgment: JudgmentView, kind: JudgeKind, reader: VerdictReader) -> str:
    """The verdict with the number behind it, if there is one. Or else why there is no verdict."""
    if judgment.verdict is None:
        return str(judgment.invalid)
    number = reader.number_behind(judgment.reply)
    return kind.class_title(judgment.verdict) + ("" if number is None else f" ({number:g})")
