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
from monitor.core.cases import Origin
from monitor.core.kinds.base import JudgeKind
from monitor.core.phrases import counted, money
from monitor.core.text import shorten
from monitor.core.version import Version
from monitor.judges.advice import advice_on
from monitor.replica.context import Context
from monitor.store.gold_rows import origins
from monitor.store.history import JudgedCase, count_cases, list_cases
from monitor.store.judgments import JudgmentView, Only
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
    print_indented([*_change(ctx, run, version.judge_kind), *_examples(ctx, run, version)])
    if advice := advice_on(run, standing):
        _print_advice(ctx, run, advice)
    output.print()


def _print_advice(ctx: Context, run: Run, advice: Advice) -> None:
    listed = advice.second_look.labels if advice.second_look else []
    with ctx.db.read() as session:
        places = origins(session, run.judge, [each.case_id for each in listed]) if listed else {}
    print_advice(advice, places, ctx.settings.url)


def _change(ctx: Context, run: Run, kind: JudgeKind) -> Iterator[str]:
    if run.summary and run.summary.corrections:
        yield f"{run.summary.corrections}."
    if change := run.change:
        with ctx.db.read() as session:
            cases = count_cases(session, run.id, "changed", paired=kind.can_flip)
        outcome = change.outcome.replace("_", " ")
        yield f"Against run {run.previous_id}: {outcome}. {change.in_words(cases)}.\n"
    elif run.previous_id:
        yield f"Its verdicts could not be compared with those of run {run.previous_id}.\n"


def _examples(ctx: Context, run: Run, version: Version) -> Iterator[RenderableType]:
    paired = version.judge_kind.can_flip
    with ctx.db.read() as session:
        for only, heading in _EXAMPLE_HEADINGS.items():
            cases = list_cases(session, run.id, only, 0, _MAX_EXAMPLES, paired=paired)
            if not cases:
                continue
            total = count_cases(session, run.id, only, paired=paired)
            yield Text(f"{heading}: {len(cases)} of {counted(total, 'case')}", "bold")
            places = origins(session, run.judge, [case.id for case in cases])
            for case in cases:
                example = _example(case, places.get(case.id), version)
                yield Padding(example, (0, 0, 1, 2), expand=False)


def _example(case: JudgedCase, origin: Origin | None, version: Version) -> Table:
    """A case as the gold file has it, then what people said, and the judge in each order."""
    kind = version.judge_kind
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    if origin:
        grid.add_row("case", inert(where(origin)))
    for name, text in case.fields.items():
        grid.add_row(inert(name), inert(shorten(text, 160)))
    grid.add_row("human", inert(kind.answer_title(case.label(kind))))
    for judgment in case.judgments:
        heading = "judge, swapped" if judgment.swapped else "judge"
        grid.add_row(heading, inert(_what_it_said(judgment, kind)))
    return grid


def _what_it_said(judgment: JudgmentView, kind: JudgeKind) -> str:
    """The verdict, then the start of the reply unless that says no more."""
    verdict, reply = _verdict(judgment, kind), shorten(judgment.reply or "", 160)
    return verdict if reply.casefold() in ("", verdict.casefold()) else f"{verdict}: {reply}"


def _verdict(judgment: JudgmentView, kind: JudgeKind) -> str:
    """The verdict with the number behind it, if there is one. Or else why there is no verdict."""
    if judgment.verdict is None:
        return str(judgment.invalid)
    title = kind.answer_title(judgment.verdict, judgment.swapped)
    return title if judgment.number is None else f"{title} ({judgment.number:g})"
