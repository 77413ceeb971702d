"""`judge-monitor check`: read everything that a run would, and say what was understood."""

import gc
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from monitor.cli.terminal import complain, inert, output
from monitor.config.load import load_config
from monitor.config.secrets import redact
from monitor.core.cases import RaterPair, Remark
from monitor.core.errors import InputError
from monitor.core.problems import some_of
from monitor.judges.preflight import Preflight, preflight
from monitor.notify.destinations import notify_problems

_LISTED = 5


def run(config_path: Path, as_json: bool) -> int:
    """Report on every judge. Returns the exit code: 2 if anything has a problem, or else 0."""
    gc.set_threshold(200_000)  # Looking for cycles among the rows takes a tenth of the time.
    judges, problems, warnings = _check(config_path)
    if as_json:
        report = {
            "judges": [judge.model_dump(mode="json") for judge in judges],
            "problems": list(map(redact, problems)),
            "warnings": warnings,
        }
        print(json.dumps(report, indent=2))
    else:
        for judge in judges:
            _print(judge)
        for warning in warnings:
            output.print(inert(f"Warning: {warning}"), style="yellow", soft_wrap=True)
    complain(*problems)
    if not problems and not as_json:
        output.print(f"The config is valid. Judges: {len(judges)}.", style="green")
    return 2 if problems else 0


def _check(config_path: Path) -> tuple[list[Preflight], list[str], list[str]]:
    """The report on each judge that can be read, every problem, and warnings about no one judge."""
    try:
        config = load_config(config_path)
    except InputError as error:
        return [], list(error.problems), []
    if not (config.names or config.problems):
        return [], [f"{config_path} has no judge. Add [judges.NAME]."], []
    judges, problems = preflight(config, datetime.now(UTC))
    # Only warnings, since the secrets that the daemon has are often absent where this runs.
    return judges, [*config.problems, *problems], notify_problems(config)


def _print(judge: Preflight) -> None:
    about = ", ".join(
        filter(None, [judge.kind, judge.function, judge.model, f"version {judge.version}"])
    )
    output.print(inert(f"{judge.name} ({about})"), style="bold", soft_wrap=True)
    lines = [
        f"  {heading if index == 0 else '':<15}{line}"
        for heading, section in _sections(judge)
        for index, line in enumerate(section)
    ]
    output.print(inert("\n".join(lines)), soft_wrap=True)
    for warning in judge.warnings:
        output.print(inert(f"  Warning: {warning}"), style="yellow", soft_wrap=True)
    output.print()


def _sections(judge: Preflight) -> Iterator[tuple[str, list[str]]]:
    """Each heading of a judge's report, with its lines."""
    counts = ", ".join(f"{label}: {count:,}" for label, count in judge.labels.items() if count)
    critical = f"; {judge.critical:,} critical" if judge.critical else ""
    yield "Cases", [f"{judge.cases:,} ({counts}){critical}" if judge.cases else "0"]
    yield "Unlabelled", [f"{judge.unlabelled:,}"] if judge.unlabelled else []
    yield "Judge sees", [] if judge.is_recorded else [", ".join(judge.columns)]
    yield "Label words", list(_label_words(judge))
    yield "Set aside", _remarks(judge.set_aside_rows)
    yield "Disputed", _remarks(judge.disputed)
    pairs = sorted(judge.human_ceiling, key=lambda pair: -pair.rows)
    yield "Human ceiling", _abridged([_rater_agreement(pair) for pair in pairs])
    yield "A month", list(_month(judge))


def _label_words(judge: Preflight) -> Iterator[str]:
    for name in sorted(set(judge.words.values()), key=lambda name: (len(name), name)):
        words = [f'"{word}"' for word, meaning in judge.words.items() if meaning == name]
        yield f"{some_of(words)} -> {name}"


def _remarks(remarks: list[Remark]) -> list[str]:
    lines = [f"{remark.where}: {remark.reason}" for remark in remarks]
    return [f"{len(lines):,}", *_abridged(lines)] if lines else []


def _abridged(lines: list[str]) -> list[str]:
    """A short list whole, or the start of a long one and how many lines that leaves out."""
    if len(lines) <= 2 * _LISTED:
        return lines
    return [*lines[:_LISTED], f"and {len(lines) - _LISTED:,} more, which --json lists"]


def _rater_agreement(pair: RaterPair) -> str:
    between = f"{' and '.join(pair.raters)}, over {pair.rows:,} labels each"
    if pair.kappa is None:
        return f"no kappa: {between}"
    return f"kappa {pair.kappa:.2f} ({pair.low:.2f} to {pair.high:.2f}): {between}"


def _month(judge: Preflight) -> Iterator[str]:
    if judge.is_recorded:
        yield "no calls: its verdicts are recorded"
        return
    if judge.shares_calls_with:
        yield f"no calls of its own: it shares those of {judge.shares_calls_with}"
        return
    month = judge.forecast
    yield (
        f"{month.calls_per_month:,} calls: {month.runs_per_month:g} x {month.calls_per_run:,} "
        f"on the schedule and {month.canary_calls_per_month:,} for the canary"
    )
    if judge.function:
        yield "cost unknown: the function makes its own calls, which the monitor does not see"
    elif month.cost_per_month_usd is None:
        yield "cost unknown: there is no price for this model at this provider"
    else:
        yield (
            f"cost about ${month.cost_per_month_usd:,.2f} (${month.cost_per_run_usd:,.2f} a run), "
            f"if a call is {month.input_tokens_per_call:,} tokens in "
            f"and {month.output_tokens_per_call:,} out"
        )
