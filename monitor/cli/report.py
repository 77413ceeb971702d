"""A complete run, for a person at a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from monitor.cli.advice import print_advice, where
from monitor.cli.figures import print_figures, print_indented
from monitor.cli.terminal import inert, output
from monitor.core.advice.models import Advice
from monitor.core.kinds.base import JudgeKind
from monitor.core.phrases import money
from monitor.core.text import shorten
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from monitor.judges.advice import advice_on
from monitor.replica.context import Context
from monitor.store.gold import load_fields
from monitor.store.gold_rows import origins
from monitor.store.judgments import JudgmentView, Only, count_judgments, list_judgments
from monitor.store.tables import Run

_MAX_EXAMPLES = 3
_EXAMPLE_HEADINGS: dict[Only, str] = {
    "false_pass": "False passes",
    "false_fail": "False fails",
    "flip": "Flips",
    "invalid": "Invalid replies",
}


def print_report(ctx: Context, run: Run, version: Version) -> None:
    """Print a complete run's status, its figures, a few of its errors, and what would help."""
    standing = ctx.standings.one(run.judge, removed_too=True)
    trust = standing.trust_of(run, version)
    summary = run.summary
    assert trust
    assert summary
    assert standing.config
    asked = run.served_model or version.model or version.function
    sizes = f"{run.cases:,} cases, {run.calls:,} calls, {money(run.cost_usd)}"
    about = inert(", ".join(filter(None, [f"run {run.id}, version {run.version}", asked, sizes])))
    notes: list[RenderableType] = [*map(inert, standing.notices), Text(about, "dim")]
    thresholds = standing.config.thresholds
    print_figures(run.judge, trust, summary, version, thresholds, pooled=run.pooled, notes=notes)
    print_indented([*_change(run), *_examples(ctx, run, version)])
    if advice := advice_on(run, standing):
        _print_advice(ctx, run, advice)
    output.print()


def _print_advice(ctx: Context, run: Run, advice: Advice) -> None:
    listed = advice.second_look.labels if advice.second_look else []
    with ctx.db.read() as session:
        places = origins(session, run.judge, [each.case_id for each in listed]) if listed else {}
    print_advice(advice, places, ctx.settings.url)


def _change(run: Run) -> Iterator[str]:
    if run.summary and run.summary.corrections:
        yield f"{run.summary.corrections}."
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
            places = origins(session, run.judge, cases)
            for judgment in judgments:
                grid = Table.grid(padding=(0, 2))
                grid.add_column(style="dim", no_wrap=True)
                if origin := places.get(judgment.case_id):
                    grid.add_row("case", inert(where(origin)))
                for name, text in judgment.shown(cases, version).items():
                    grid.add_row(inert(name), inert(shorten(text, 160)))
                grid.add_row("human", inert(kind.class_title(judgment.label)))
                grid.add_row("judge", inert(_what_it_said(judgment, kind, reader)))
                yield Padding(grid, (0, 0, 1, 2), expand=False)


def _what_it_said(judgment: JudgmentView, kind: JudgeKind, reader: VerdictReader) -> str:
    """The verdict, then the start of the reply unless that says no more."""
    verdict, reply = _verdict(judgment, kind, reader), shorten(judgment.reply or "", 160)
    return verdict if reply.casefold() in ("", verdict.casefold()) else f"{verdict}: {reply}"


def _verdict(judgment: JudgmentView, kind: JudgeKind, reader: VerdictReader) -> str:
    """The verdict with the number behind it, if there is one. Or else why there is no verdict."""
    if judgment.verdict is None:
        return str(judgment.invalid)
    number = reader.number_behind(judgment.reply)
    return kind.class_title(judgment.verdict) + ("" if number is None else f" ({number:g})")
