"""`judge-monitor calibrate`: be a replica for as long as the requested runs take."""

import asyncio
import json
import logging
from pathlib import Path

import uvloop
from rich.progress import MofNCompleteColumn, Progress
from sqlmodel import col, select

from monitor.cli.report import print_report
from monitor.cli.terminal import complain, errors
from monitor.config.load import Config, load_config
from monitor.core.errors import InputError
from monitor.reload.sync import Sources
from monitor.replica.context import Context
from monitor.replica.loops import Loops
from monitor.runs.worker import working
from monitor.store.judges import load_version
from monitor.store.tables import OPEN, Run, State
from monitor.telemetry.logs import configure_logs
from monitor.triggers.manual import request_run
from monitor.web.schemas import RunJson

_CHECK_EVERY_SECONDS = 0.1


def run(config_path: Path, judges: tuple[str, ...], as_json: bool) -> int:
    configure_logs(logging.CRITICAL)
    config = load_config(config_path)
    for name in set(judges) - config.broken_judges.keys():
        config.judge(name)
    names = list(dict.fromkeys(judges or [*config.judges, *config.broken_judges]))
    if not names:
        raise InputError(*config.problems or [f"{config_path} has no judge. Add [judges.NAME]."])

    ctx = Context.open(config)
    try:
        runs, problems = uvloop.run(_calibrate(ctx, config, names))
    except KeyboardInterrupt:
        complain("Interrupted. The replies so far are saved: run this again to resume.")
        return 130
    with ctx.db.read() as session:
        versions = [load_version(session, run.version) for run in runs]
    results = [
        RunJson.of(run, version, ctx.standings.one(run.judge, removed_too=True))
        for run, version in zip(runs, versions, strict=True)
    ]
    if as_json:
        print(json.dumps([result.model_dump(mode="json") for result in results], indent=2))
    else:
        for run, version in zip(runs, versions, strict=True):
            if run.state == State.COMPLETE:
                print_report(ctx, run, version)
    problems += [] if judges else config.broken_files
    problems += [f"{r.judge}: {r.error or r.state}" for r in runs if r.state != State.COMPLETE]
    complain(*problems)
    return 2 if problems else int(any(result.status != "trusted" for result in results))


async def _calibrate(ctx: Context, config: Config, names: list[str]) -> tuple[list[Run], list[str]]:
    loops, measurable = Loops(), set(names)
    async with working(ctx, loops, only=measurable) as start_work:
        broken = await asyncio.to_thread(Sources(ctx).sync, config, names)
        measurable.difference_update(broken)
        runs = [
            request_run(ctx, name, "requested from the command line", join_running=True)
            for name in names
            if name in measurable
        ]
        start_work()
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        shown = errors.is_terminal
        with Progress(*columns, console=errors, transient=True, disable=not shown) as progress:
            bars = [progress.add_task(run.judge, total=None) for run in runs]
            orders = [
                len(v.orders) if (v := ctx.standings.one(r.judge).version) else 1 for r in runs
            ]
            while any(run.state in OPEN for run in runs):
                await asyncio.sleep(_CHECK_EVERY_SECONDS)
                if trouble := loops.storage_errors.get("heartbeat") or loops.dead():
                    raise InputError(f"The run cannot go on: {trouble}. Run this again to resume.")
                runs = await asyncio.to_thread(_followed, ctx, runs)
                for bar, run, calls in zip(bars, runs, orders, strict=True):
                    progress.update(bar, completed=run.judged, total=run.cases * calls)
    return runs, list(broken.values())


def _followed(ctx: Context, runs: list[Run]) -> list[Run]:
    """Each run as it is now, or the one that took over its triggers or added new cases to it."""

    def follow(run: Run) -> Run:
        later = select(Run).where(Run.judge == run.judge, col(Run.id) >= run.id)
        chain = session.exec(later.order_by(col(Run.id))).all()
        current = (
            each for each in chain if each.gold == chain[-1].gold or each.state != State.COMPLETE
        )
        return next((each for each in current if each.state != State.SUPERSEDED), chain[-1])

    with ctx.db.read() as session:
        return [follow(run) if run.state in OPEN else run for run in runs]
