"""Measure judges now, as a replica that lasts as long as their runs take."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from monitor.config.load import Config, load_config
from monitor.core.errors import InputError
from monitor.core.version import Version
from monitor.daemon.hooks import HOOKS
from monitor.python.draft import draft_context
from monitor.reload.served import displaced_config
from monitor.reload.sync import SourceSync
from monitor.replica.context import Context
from monitor.replica.heartbeat import live_replica
from monitor.replica.loops import Loops
from monitor.runs.working import wait_for_runs, working
from monitor.store.judges import load_version
from monitor.store.tables import Run, State
from monitor.triggers import gold_review
from monitor.triggers.manual import request_runs, why_over_cap
from monitor.triggers.upgrade import read_old_replies_again
from monitor.web.schemas import RunJson


class Request(NamedTuple):
    """Who asks for the runs, and what they allow."""

    by: str
    """Such as "the command line"."""
    accept_gold: bool
    over_cap: bool


class EndedRun(NamedTuple):
    run: Run
    version: Version
    json: RunJson


class Calibrated(NamedTuple):
    runs: list[EndedRun]
    problems: list[str]
    """Of the judges that cannot be read, would pass their spending cap, or have no figures."""
    reviews: list[str]
    """Of the judges whose gold edit waits for review."""


@dataclass(frozen=True)
class Calibration:
    """Some judges of a config, with the database that their runs go to."""

    ctx: Context
    config: Config
    names: list[str]
    hidden_problems: list[str]
    """Of the files that may hide judges which were asked for."""
    draft_note: str | None = None
    """Why the runs will not be stored, if so."""

    async def run(self, request: Request, show: Callable[[list[Run]], object]) -> Calibrated:
        """Put the judges in force, and measure those that nothing holds back.

        `show` is given the runs' progress several times a second.
        """
        ctx, loops = self.ctx, Loops()
        async with live_replica(ctx, loops):
            sources = SourceSync(ctx)
            try:
                broken = await asyncio.to_thread(sources.sync, self.config, self.names)
            finally:
                sources.stop()  # Or Ctrl-C would wait for an import that hangs.
            await asyncio.to_thread(read_old_replies_again, ctx)
            readable = [name for name in self.names if name not in broken]
            if request.accept_gold:
                _accept_gold(ctx, readable, request.by)
            under_review = _under_review(ctx, readable)
            ready = [name for name in readable if name not in under_review]
            too_dear = {} if request.over_cap else _over_cap(ctx, ready)
            measured = [name for name in ready if name not in too_dear]
            evidence = f"requested from {request.by}"
            runs = request_runs(
                ctx, measured, evidence, join_running=True, over_cap=request.over_cap
            )
            async with working(ctx, loops, HOOKS, only=measured):
                runs = await wait_for_runs(ctx, loops, runs, show)
        problems = [*broken.values(), *too_dear.values(), *self.hidden_problems, *_unfinished(runs)]
        ended = [_ended(ctx, run) for run in runs]
        return Calibrated(ended, list(dict.fromkeys(problems)), list(under_review.values()))


@contextmanager
def calibration_of(path: Path, judges: tuple[str, ...]) -> Iterator[Calibration]:
    """Open the configured database, or a scratch one if the config is a draft beside a daemon's.

    No `judges` stand for all. Raises InputError for an unusable config, or an unknown judge.
    """
    config = load_config(path)
    names = config.select(judges)
    if not names:
        raise InputError(*config.problems or [f"{path} has no judge. Add [judges.NAME]."])
    hidden_problems = [] if judges else config.broken_files
    ctx = Context.open(config)
    with closing(ctx.db):
        served = displaced_config(ctx, path, config, names)
        if served is None:
            yield Calibration(ctx, config, names, hidden_problems)
            return
        note = (
            f"Measuring {path} as a draft: its runs are not stored, and what is in force stays. "
            f"This database's daemon serves {served}."
        )
        with draft_context(ctx.db, path, config) as apart:
            yield Calibration(apart, config, names, hidden_problems, note)


def _accept_gold(ctx: Context, names: list[str], by: str) -> None:
    for name in names:
        with suppress(gold_review.NothingToAcceptError):
            gold_review.accept_gold(ctx, name, by)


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


def _unfinished(runs: list[Run]) -> list[str]:
    return [
        f"{run.judge}: {run.deferred or run.error or run.state}"
        for run in runs
        if run.state != State.COMPLETE
    ]


def _ended(ctx: Context, run: Run) -> EndedRun:
    with ctx.db.read() as session:
        version = load_version(session, run.version)
    standing = ctx.standings.one(run.judge, removed_too=True)
    return EndedRun(run, version, RunJson.of(run, version, standing))
