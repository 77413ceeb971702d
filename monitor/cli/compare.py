"""`judge-monitor compare`: one candidate against the configured judge, or a race among many."""

import json
import logging
from collections.abc import Awaitable, Sequence
from contextlib import closing
from pathlib import Path

import click
import uvloop

from monitor.cli import compare_report, race_report
from monitor.cli.progress import question_bars
from monitor.cli.terminal import errors, inert
from monitor.compare.buyer import Buyer
from monitor.compare.candidates import Candidate, check_candidates, combinations, configured
from monitor.compare.cost import Estimator, expectation
from monitor.compare.entrants import line_up, read_entrants, seed_of
from monitor.compare.measure import measure, sides_of
from monitor.compare.plan import make_plan
from monitor.compare.race import Race
from monitor.compare.ranking import RaceResult, Ranking
from monitor.compare.result import CompareResult, read_result
from monitor.compare.shelf import Shelf
from monitor.config.load import Config, load_config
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
    base = load_config(base_config) if base_config else config
    for name in config.select([judge]):
        check_candidates(candidates, name, config)

    with closing(Shelf(config.settings.data_dir)) as shelf:
        if shelf.trouble:
            _say(shelf.trouble)
        if len(candidates) == 1:
            results = _compare_one(candidates[0], judge, config, base, shelf)
            click.echo(_json(judge, results) if as_json else compare_report.markdown(results))
        else:
            race = _race(candidates, judge, config, base, shelf)
            as_text = race.model_dump_json(indent=2, ensure_ascii=True)
            click.echo(as_text if as_json else race_report.markdown(race))
            if race.best is None or race.best.outcome is None:
                return 2
            results = race.comparisons
    return int(not all(result.passes for result in results))


def _compare_one(
    candidate: Candidate, judge: str, config: Config, base: Config, shelf: Shelf
) -> list[CompareResult]:
    plans = {}
    for name in config.select([judge]):
        variant = candidate.variant(name, config)
        plans[name] = make_plan(configured(name, base), variant, across_branches=base is not config)
    sides = sides_of(list(plans.values()))
    with question_bars() as show:
        buyer = Buyer(shelf, show)
        for side in sides:
            buyer.stock(side.variant, base.settings)
        estimator = Estimator(buyer)
        if any(map(buyer.missing, sides)):
            _say(expectation(estimator.least(sides), estimator.most(sides)))
        uvloop.run(_closing_providers(buyer, measure(buyer, list(plans.values()))))
    return [read_result(buyer, name, plan) for name, plan in plans.items()]


def _race(
    candidates: Sequence[Candidate], judge: str, config: Config, base: Config, shelf: Shelf
) -> RaceResult:
    judges = config.select([judge])
    entrants, baselines = read_entrants(candidates, judges, config, base)
    lined_up = line_up(entrants, baselines, shelf.seed_of_race(judge, seed_of(entrants)))
    for entrant in entrants:
        if entrant.error:
            _say(f"Leaving out {entrant.title}: {entrant.error}")
    with question_bars() as show:
        buyer = Buyer(shelf, show)
        entered = [side for entrant in lined_up.running for side in entrant.lined_up.values()]
        for side in (*baselines.values(), *entered):
            buyer.stock(side.variant, base.settings)
        race = Race(buyer, lined_up, _say)
        _say(race.expectation())
        uvloop.run(_closing_providers(buyer, race.run()))
    base_config = next((side.variant.config for side in baselines.values()), None)
    result = Ranking(buyer, lined_up, race).result(judge, config.judge(judges[0]), base_config)
    if not any(entrant.error for entrant in (*entrants, lined_up.baseline)):
        buyer.end()
        shelf.end_race(judge)
    return result


async def _closing_providers(buyer: Buyer, work: Awaitable[None]) -> None:
    try:
        await work
    finally:
        await buyer.aclose()


def _json(judge: str, results: Sequence[CompareResult]) -> str:
    """An object for a judge or one criterion, and a list for a judge with criteria."""
    if results[0].judge == judge:
        return results[0].model_dump_json(indent=2, ensure_ascii=True)
    return json.dumps([result.model_dump(mode="json") for result in results], indent=2)


def _say(news: str) -> None:
    errors.print(inert(redact(news)), soft_wrap=True)
