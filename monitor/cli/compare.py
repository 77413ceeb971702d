"""`judge-monitor compare`: a candidate against the configured judge, for a pull request."""

import logging
from pathlib import Path

import click
import uvloop
from rich.progress import Progress

from monitor.cli.compare_report import markdown
from monitor.cli.terminal import errors
from monitor.compare.plan import Contender, plan
from monitor.compare.result import result_of
from monitor.config.judge import JudgeConfig
from monitor.config.load import load_config
from monitor.config.values import Source
from monitor.core.errors import ExplainedError
from monitor.core.verdict import SlowPatternError
from monitor.providers.errors import ProviderError
from monitor.runs.job import MixedModelsError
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
    """1 if the candidate is worse or not trusted. Raises ExplainedError if measuring fails."""
    configure_logs(logging.CRITICAL)
    config = load_config(config_path)
    configured = config.judge(judge)
    candidate = Contender.read(_edited(configured, rubric, system, model), config.providers)
    base = _base(base_config or config_path, judge)
    trial = plan(base, candidate, across_branches=base_config is not None)

    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as progress:
        task = progress.add_task("Asking", total=trial.calls)
        try:
            comparison = uvloop.run(trial.run(judge, lambda: progress.advance(task)))
        except (ProviderError, MixedModelsError, SlowPatternError) as error:
            raise ExplainedError(f"Could not measure {judge}: {error}") from None

    result = result_of(judge, trial, comparison)
    click.echo(result.model_dump_json(indent=2, ensure_ascii=True) if as_json else markdown(result))
    return int(result.outcome == "worse" or result.status not in (None, "trusted"))


def _edited(
    judge: JudgeConfig, rubric: Path | None, system: Path | None, model: str | None
) -> JudgeConfig:
    edits = {
        "rubric": rubric and Source(path=rubric.absolute()),
        "system": system and Source(path=system.absolute()),
        "model": model,
    }
    return judge.model_copy(update={key: value for key, value in edits.items() if value})


def _base(path: Path, judge: str) -> Contender | None:
    """None for a judge that the pull request adds."""
    config = load_config(path)
    if judge not in config.judges | config.broken_judges and not config.broken_files:
        return None
    return Contender.read(config.judge(judge), config.providers)
