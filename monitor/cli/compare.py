"""`judge-monitor compare`: a candidate against the configured judge, for a pull request."""

import json
import logging
from pathlib import Path

import click
import uvloop

from monitor.cli.compare_report import markdown
from monitor.cli.progress import progress_bars
from monitor.compare.measure import comparison_context, measure_sides
from monitor.compare.plan import Variant, make_plan
from monitor.compare.result import read_result
from monitor.config.judge import JudgeConfig
from monitor.config.load import Config, load_config
from monitor.config.values import Source
from monitor.core.errors import InputError
from monitor.telemetry.logs import configure_logs


def run(
    config_path: Path,
    judge: str,
    rubric: Path | None,
    system: Path | None,
    model: str | None,
    base_config: Path | None,
    as_json: bool,
) -> int:
    """Return 1 if the candidate is worse or not trusted, or its gold edit needs a review.

    For a judge with criteria, that is so if it is for any. Raises ExplainedError if a run fails.
    """
    configure_logs(logging.CRITICAL)
    config = load_config(config_path)
    base = load_config(base_config) if base_config else config
    plans = {}
    for name in config.select([judge]):
        edited = _edited(name, config.judge(name), rubric, system, model)
        candidate = Variant.read(edited, config.providers)
        plans[name] = make_plan(_base(base, name), candidate, across_branches=base is not config)

    with comparison_context(config.settings, plans) as ctx:
        with progress_bars(ctx) as show:
            uvloop.run(measure_sides(ctx, plans, show))
        results = [read_result(ctx, name, plan) for name, plan in plans.items()]
    if not as_json:
        click.echo(markdown(results))
    elif judge in plans:
        click.echo(results[0].model_dump_json(indent=2, ensure_ascii=True))
    else:
        click.echo(json.dumps([result.model_dump(mode="json") for result in results], indent=2))
    return int(not all(result.passes for result in results))


def _edited(
    name: str, judge: JudgeConfig, rubric: Path | None, system: Path | None, model: str | None
) -> JudgeConfig:
    if judge.gold.verdict and (rubric or system or model):
        raise InputError(
            f'The verdicts of "{name}" are recorded, so there is no model or rubric to change. '
            "To compare two exports, use --base-config."
        )
    edits = {
        "rubric": rubric and Source(path=rubric.absolute()),
        "system": system and Source(path=system.absolute()),
        "model": model,
    }
    return judge.model_copy(update={key: value for key, value in edits.items() if value})


def _base(config: Config, judge: str) -> Variant | None:
    """The judge as that config has it, or None for one that the pull request adds."""
    if judge not in config.judges | config.broken_judges and not config.broken_files:
        return None
    return Variant.read(config.judge(judge), config.providers)
