"""A status and its figures, for a person at a terminal. It needs no database."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from monitor.cli.terminal import STATUS_STYLES, inert, output
from monitor.config.judge import Thresholds
from monitor.core.confusion import Cell, ConfusionGrid, confusion_grid, lowest_class
from monitor.core.figure import Figure
from monitor.core.invalid_advice import invalid_advice
from monitor.core.kinds.base import JudgeKind
from monitor.core.phrases import digits_apart
from monitor.core.summary import FIGURE_NAMES, INVALID, NEWLY_LABELLED, Figures, Pooled, Summary
from monitor.core.text import shorten
from monitor.core.thresholds import checks
from monitor.core.trust import Trust
from monitor.core.version import Version

_MAX_SLICES = 12
_MAX_CLASSES = 6
_MAX_HEADING_LETTERS = 24
_MAX_MISTAKES = 10


def print_figures(
    title: str,
    trust: Trust,
    summary: Summary,
    version: Version,
    thresholds: Thresholds,
    *,
    pooled: Pooled | None = None,
    notes: Sequence[RenderableType] = (),
) -> None:
    """Print the status with its reasons and any `notes`, then the tables."""
    status = (trust.status, STATUS_STYLES[trust.status])
    output.print(Text.assemble((inert(title), "bold"), "  ", status))
    advice = [line for line in invalid_advice(summary, version) if line not in trust.reasons]
    print_indented([*map(inert, trust.reasons), *notes])
    print_indented([_figures(summary, pooled, thresholds), *map(inert, advice)])
    print_indented([_confusion(summary, version), *_slices(summary)])


def print_indented(parts: Iterable[RenderableType]) -> None:
    for part in parts:
        output.print(Padding(part, (0, 0, 0, 2), expand=False))


def text_table(*headings: str, rows: Sequence[Sequence[str]]) -> Table:
    """A table whose first column is set left, and the others right."""
    table = Table(box=box.SIMPLE, pad_edge=False)
    for position, heading in enumerate(headings):
        table.add_column(inert(heading), justify="right" if position else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(inert, row))
    return table


def _value(figure: Figure | None, limit: float | None = None) -> str:
    """With three decimals, or as many as tell it from its threshold."""
    if figure is None:
        return "-"
    digits = 3 if limit is None else max(3, digits_apart(figure.value, limit))
    return f"{figure.value:.{digits}f}"


def _bound(name: str, limit: float | None) -> str:
    if limit is None:
        return ""
    return f"at least {limit:g}" if name == "kappa" else f"at most {limit:g}"


def _figures(summary: Summary, pooled: Pooled | None, thresholds: Thresholds) -> Table:
    names = FIGURE_NAMES | {"first_slot_share": "first-slot share"}
    if summary.clear_length_bias:
        names["length_bias"] = "length bias"
    limits = {check.name: check.threshold for check in checks(summary, thresholds)}
    rows = []
    for key, name in names.items():
        if figure := getattr(summary, key):
            limit = limits.get(key)
            interval = f"{figure.low:.3f} to {figure.high:.3f}"
            over_runs = [_value(getattr(pooled, key), limit)] if pooled else []
            rows.append((name, _value(figure, limit), interval, *over_runs, _bound(key, limit)))
    pool_heading = [f"over {pooled.runs} runs"] if pooled else []
    return text_table("figure", "value", "95% interval", *pool_heading, "threshold", rows=rows)


def _confusion(summary: Summary, version: Version) -> Table:
    kind = version.judge_kind
    grid = confusion_grid(kind, summary.confusion)
    if not kind.is_ordered and len(grid.verdicts) > _MAX_CLASSES + 1:
        return _commonest_mistakes(grid)
    if kind.is_ordered or len("".join(grid.verdicts)) > _MAX_HEADING_LETTERS:
        return _narrow_confusion(kind, grid)
    headings = [*(f"judge {verdict}" for verdict in grid.verdicts[:-1]), INVALID]
    rows = [(f"human {label}", *_counts(cells)) for label, cells in grid.rows.items()]
    return text_table("", *headings, rows=rows)


def _narrow_confusion(kind: JudgeKind, grid: ConfusionGrid) -> Table:
    """With the fewest words: a band's column is headed only by its lowest number."""
    headings = [lowest_class(kind, verdict) for verdict in grid.verdicts]
    rows = [(label, *_counts(cells)) for label, cells in grid.rows.items()]
    table = text_table("human ↓ judge →", *headings, rows=rows)
    table.collapse_padding = True
    return table


def _counts(cells: Sequence[Cell]) -> list[str]:
    return [f"{cell.judgments:,}" for cell in cells]


def _commonest_mistakes(grid: ConfusionGrid) -> Table:
    """In place of a table too wide for a terminal. The run's page has all of it."""
    mistakes = grid.mistakes[:_MAX_MISTAKES]
    rows = [(f"{label} as {verdict}", f"{count:,}") for label, verdict, count in mistakes]
    return text_table("most often mistaken", "cases", rows=rows or [("none", "0")])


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
        yield text_table("slices, worst first", "cases", "kappa", FIGURE_NAMES[rate], rows=rows)
