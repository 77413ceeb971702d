"""`judge-monitor calibrate`: be a replica for as long as the requested runs take."""

import asyncio
import json
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import uvloop

from monitor.cli.draft import draft_context
from monitor.cli.progress import progress_bars
from monitor.cli.report import print_report
from monitor.cli.terminal import complain, errors, inert
from monitor.config.load import Config, load_config
from monitor.core.errors import InputError
from monitor.daemon.hooks import HOOKS
from monitor.reload.served import displaced_config
from monitor.reload.sync import SourceSync
from monitor.replica.context import Context
from monitor.replica.heartbeat import live_replica
from monitor.replica.loops import Loops
from monitor.runs.working import wait_for_runs, working
from monitor.store.judges import load_version
from monitor.store.tables import Run, State
from monitor.telemetry.logs import configure_logs
from monitor.triggers import gold_review
from monitor.triggers.manual import request_runs, why_over_cap
from monitor.triggers.upgrade import read_old_replies_again
from monitor.web.schemas import RunJson


class _Result(NamedTuple):
    runs: list[Run]
    problems: list[str]
    """Of the judges that cannot be read, or would pass their spending cap."""
    reviews: list[str]
    """Of the judges whose gold edit waits for review."""


def run(
    config_path: Path,
    judges: tuple[str, ...],
    as_json: bool,
    accept_gold: bool,
    over_cap: bool,
) -> int:
    configure_logs(logging.CRITICAL)
    config = load_config(config_path)
    for name in set(judges) - config.broken_judges.keys():
        config.judge(name)
    names = list(dict.fromkeys(judges or config.names))
    if not names:
        raise InputError(*config.problems or [f"{config_path} has no judge. Add [judges.NAME]."])

    with _context_for(config_path, config, names) as ctx:
        work = _calibrate(ctx, config, names, accept_gold=accept_gold, over_cap=over_cap)
        runs, problems, reviews = uvloop.run(work)
        all_trusted = _report(ctx, runs, as_json)
    problems += [] if judges else config.broken_files
    unfinished = [run for run in runs if run.state != State.COMPLETE]
    problems += [f"{r.judge}: {r.deferred or r.error or r.state}" for r in unfinished]
    complain(*reviews, *problems)
    if problems:
        return 2
    return 0 if all_trusted and not reviews else 1


@contextmanager
def _context_for(path: Path, config: Config, names: list[str]) -> Iterator[Context]:
    """The configured database, or a scratch one if the config is a draft beside a daemon's."""
    ctx = Context.open(config)
    with closing(ctx.db):
        served = displaced_config(ctx, path, config, names)
        if served is None:
            yield ctx
            return
        note = (
            f"Measuring {path} as a draft: its runs are not stored, and what is in force stays. "
            f"This database's daemon serves {served}."
        )
        errors.print(inert(note), style="yellow", soft_wrap=True)
        with draft_context(ctx.db, path, config) as apart:
            yield apart


def _report(ctx: Context, runs: list[Run], as_json: bool) -> bool:
    """Print the runs, and return whether every one shows a trusted judge."""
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
    return all(result.status == "trusted" for result in results)


async def _calibrate(
    ctx: Context, config: Config, names: list[str], *, accept_gold: bool, over_cap: bool
) -> _Result:
    """Put the judges in force, and measure those that nothing holds back."""
    loops = Loops()
    async with live_replica(ctx, loops):
        broken = await asyncio.to_thread(SourceSync(ctx).sync, config, names)
        await asyncio.to_thread(read_old_replies_again, ctx)
        readable = [name for name in names if name not in broken]
        if accept_gold:
            for name in readable:
                with suppress(gold_review.NothingToAcceptError):
                    gold_review.accept_gold(ctx, name, "the command line")
        under_review = _under_review(ctx, readable)
        ready = [name for name in readable if name not in under_review]
        too_dear = {} if over_cap else _over_cap(ctx, ready)
        measured = [name for name in ready if name not in too_dear]
        evidence = "requested from the command line"
        runs = request_runs(ctx, measured, evidence, join_running=True, over_cap=over_cap)
        async with working(ctx, loops, HOOKS, only=measured):
            with progress_bars(ctx) as show:
                runs = await wait_for_runs(ctx, loops, runs, show)
    return _Result(runs, [*broken.values(), *too_dear.values()], list(under_review.values()))


def _over_cap(ctx: Context, names: list[str]) -> dict[str, str]:
    """For each judge whose run would pass its spending cap, by how much and the way out."""
    reasons = {name: why_over_cap(ctx, name) for name in names}
    return {
        name: f"{name}: {reason} Add --over-cap to run it anyway."
        for name, reason in reasons.items()
        if reason
    }


def _under_review(ctx: Context, names: list[str]) -> dict[str, str]:
    """For each judge whose gold edit waits for review, what it loses and the ways out."""
    standings = [ctx.standings.one(name) for name in names]
    return {
        each.name: f"{each.name} is unverified: {'; '.join(each.trust(ctx.db.now()).reasons)}"
        for each in standings
        if each.judge.gold_review
    }
