"""`judge-monitor compare`: one candidate against the configured judge, or a race among many."""

import json
import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from monitor.cli import compare_report, race_report
from monitor.cli.progress import question_bars
from monitor.cli.terminal import errors, inert
from monitor.compare.candidates import check_candidates, combinations
from monitor.compare.command import Command
from monitor.compare.ranking import RaceResult
from monitor.compare.result import CompareResult
from monitor.config.load import load_config
from monitor.config.secrets import redact
from monitor.telemetry.logs import configure_logs


def run(
    config_path: Path,
    judge: str,
    rubrics: Sequence[Path],
    systems: Sequence[Path],
    models: Sequence[str],
    providers: Sequence[str],
    base_config: Path | None,
    as_json: bool,
) -> int:
    """Return 1 if the candidate, or the best, is worse, not trusted, or needs a gold review.

    For a judge with criteria, that is so if it is for any. Where there is nothing to go by, it
    returns 2 or raises ExplainedError.
    """
    configure_logs(logging.CRITICAL)
    candidates = combinations(providers, models, rubrics, systems)
    config = load_config(config_path)
    base = load_config(base_config) if base_config else None
    for name in config.select([judge]):
        check_candidates(candidates, name, config)

    with question_bars() as show, closing(Command(config, base, _say, show)) as command:
        if len(candidates) == 1:
            found: RaceResult | list[CompareResult] = command.compare(judge, candidates[0])
        else:
            found = command.race(judge, candidates)
    if isinstance(found, RaceResult):
        return _report_race(found, as_json)
    click.echo(_json(judge, found) if as_json else compare_report.markdown(found))
    return _exit_code(found)


def _report_race(race: RaceResult, as_json: bool) -> int:
    """Print the result, and return the exit code."""
    if as_json:
        click.echo(race.model_dump_json(indent=2, ensure_ascii=True))
    else:
        click.echo(race_report.markdown(race))
    if race.best is None or (race.configured and race.configured.error):
        return 2
    return _exit_code(race.comparisons)


def _exit_code(results: Sequence[CompareResult]) -> int:
    return 0 if all(result.passes for result in results) else 1


def _json(judge: str, results: Sequence[CompareResult]) -> str:
    """An object for a judge or one criterion, and a list for a judge with criteria."""
    if results[0].judge == judge:
        return results[0].model_dump_json(indent=2, ensure_ascii=True)
    return json.dumps([result.model_dump(mode="json") for result in results], indent=2)


def _say(news: str) -> None:
    errors.print(inert(redact(news)), soft_wrap=True)
