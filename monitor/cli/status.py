"""`judge-monitor status`."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from monitor.cli.terminal import STATUS_STYLES, complain, inert, output
from monitor.core.errors import InputError
from monitor.core.phrases import beside, relative
from monitor.core.ranking import worst_first
from monitor.core.summary import Figures
from monitor.core.text import shorten
from monitor.core.thresholds import ThresholdCheck, checks
from monitor.gate.decision import age_limit, check_gate
from monitor.gate.from_daemon import judges_of_daemon
from monitor.web.schemas import JudgeJson, Page

_HEADLINE = {"kappa": "kappa", "false_positive_rate": "false pos.", "flip_rate": "flips"}


def run(
    config_path: Path,
    judges: tuple[str, ...],
    require: str | None,
    max_age: str | None,
    url: str | None,
    as_json: bool,
) -> int:
    if require:
        found, refusals = check_gate(judges, config_path, url, age_limit(max_age, "--max-age"))
    elif max_age is not None:
        raise InputError("--max-age is a limit of the gate. Add --require trusted.")
    else:
        found, refusals = judges_of_daemon(judges, config_path, url), []
    found.sort(key=lambda judge: worst_first(judge.status, _checks(judge)))
    if as_json:
        print(json.dumps(Page(items=found).model_dump(mode="json"), indent=2))
    elif found:
        _print(found, with_reasons=not require)  # The gate's refusals give them.
    else:
        output.print("There are no judges. Write one with: judge-monitor init GOLD_FILE")
    complain(*refusals)
    return 1 if refusals else 0


def _checks(judge: JudgeJson) -> dict[str, ThresholdCheck]:
    if not (judge.last_run and judge.thresholds):
        return {}
    figures = Figures.model_validate(judge.last_run, from_attributes=True)
    return {check.name: check for check in checks(figures, judge.thresholds)}


def _print(judges: list[JudgeJson], *, with_reasons: bool) -> None:
    table, now = Table(box=box.SIMPLE, pad_edge=False), datetime.now(UTC)
    table.add_column("judge", overflow="fold")
    table.add_column("status", no_wrap=True)
    for heading in (*_HEADLINE.values(), "last run"):
        table.add_column(heading, justify="right", no_wrap=True)
    for judge in judges:
        found, finished_at = _checks(judge), judge.last_run and judge.last_run.finished_at
        table.add_row(
            inert(judge.name),
            Text(judge.status, STATUS_STYLES[judge.status]),
            *(_cell(found.get(name)) for name in _HEADLINE),
            relative(finished_at, now) if finished_at else "never",
        )
    output.print(table)
    for judge in judges:
        for line in _remarks(judge, with_reasons=with_reasons):
            output.print(inert(f"{judge.name}: {shorten(line, 400)}"), soft_wrap=True)


def _remarks(judge: JudgeJson, *, with_reasons: bool) -> Iterator[str]:
    reasons = judge.reasons if judge.status != "trusted" else []
    if with_reasons:
        yield from reasons
    for cause in judge.causes:
        yield f"regressed: {cause.text}" if cause.regression else cause.text
    yield from (notice for notice in judge.notices if not any(notice in each for each in reasons))


def _cell(check: ThresholdCheck | None) -> Text:
    if check is None:
        return Text("-", "dim")
    value, limit = check.figure.value, check.threshold
    if check.past(value):
        return Text(f"{beside(value, limit)} {'<' if value < limit else '>'} {limit:g}", "red")
    return Text(f"{value:.2f}")
