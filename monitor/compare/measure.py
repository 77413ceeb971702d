"""Measure each side of a plan with an ordinary run, in a database of the comparison's own.

There each side is a judge with a provider, both named by `side_name`. The sides of a judge's
criteria are all siblings there, so those that send the same requests pay once.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

from sqlmodel import delete, select

from monitor.compare.plan import Plan, Side
from monitor.compare.scratch import scratch_folder
from monitor.config.settings import Settings
from monitor.core.errors import ExplainedError
from monitor.core.text import digest
from monitor.providers.configured import Providers
from monitor.replica.context import Context
from monitor.replica.heartbeat import live_replica
from monitor.replica.loops import Loops
from monitor.runs.hooks import Hooks
from monitor.runs.working import wait_for_runs, working
from monitor.store.database import Database
from monitor.store.gold import member_of, save_gold, snapshot_hash
from monitor.store.judges import lock_or_add_judge, save_version
from monitor.store.tables import Run, Spend, State, StoredReply
from monitor.triggers.manual import request_runs

_RESUME = "Run the same command again within a day to keep the replies so far."

Plans = Mapping[str, Plan]
"""By the name of the judge, or of each of its criteria."""


def side_name(side: str, judge: str) -> str:
    return f"{judge} {side}"


@contextmanager
def comparison_context(settings: Settings, plans: Plans) -> Iterator[Context]:
    """Open the plans' own database, with whatever an earlier try at the same plans has saved."""
    sides = {
        side_name(name, judge): side
        for judge, plan in plans.items()
        for name, side in plan.sides.items()
    }
    key = digest({name: _identity(side) for name, side in sides.items()})
    with scratch_folder(settings.data_dir, key) as scratch:
        settings = scratch.in_place_of(settings)
        with closing(Database.open(settings)) as db:
            for name, side in sides.items():
                _store_side(db, name, side)
            with db.write() as session:
                session.exec(delete(Spend))  # So that it counts the calls of this try alone.
            providers = Providers({name: side.variant.provider for name, side in sides.items()})
            try:
                yield Context(settings, db, providers)
            except BaseException:
                scratch.keep = _has_replies(db)
                raise


async def measure_sides(ctx: Context, plans: Plans, report: Callable[[list[Run]], object]) -> None:
    """Complete a run for each side that has none. Raises ExplainedError if one fails."""
    loops = Loops()

    async def measure(names: list[str]) -> None:
        runs = request_runs(ctx, names, "requested by compare", join_running=True, over_cap=True)
        requested = dict(zip(names, runs, strict=True))
        for judge, name in _in_asking_order(plans):
            if name not in requested:
                continue
            async with working(ctx, loops, Hooks(), only=[name]):
                [run] = await wait_for_runs(ctx, loops, [requested[name]], report)
            if run.state != State.COMPLETE:
                advice = [_RESUME] if _has_replies(ctx.db) else []
                raise ExplainedError(f"Could not measure {judge}: {run.error}", *advice)

    async with live_replica(ctx, loops):
        await measure([each.name for each in ctx.standings.all() if each.last is None])
        await measure(_sides_on_an_earlier_model(ctx))


def _in_asking_order(plans: Plans) -> list[tuple[str, str]]:
    """Each side's judge and name. Every criterion's first side goes before any second one."""
    sides = [
        (turn, judge, side_name(side, judge))
        for judge, plan in plans.items()
        for turn, side in enumerate(plan.sides)
    ]
    return [(judge, name) for _, judge, name in sorted(sides)]


def _sides_on_an_earlier_model(ctx: Context) -> list[str]:
    """The sides asked before the model was replaced, if all name one model and that happened.

    The candidate would otherwise get the blame for the provider's change.
    """
    standings = ctx.standings.all()
    asked_for = {(s.version.provider_url, s.version.model) for s in standings if s.version}
    runs = sorted(
        (each.last for each in standings if each.last), key=lambda run: (run.finished_at, run.id)
    )
    named = [run for run in runs if run.served_model] if len(asked_for) == 1 else []
    return [run.judge for run in named if run.served_model != named[-1].served_model]


def _has_replies(db: Database) -> bool:
    with db.read() as session:
        return session.exec(select(StoredReply.id).limit(1)).first() is not None


def _identity(side: Side) -> list[str]:
    return [side.variant.version.hash, snapshot_hash(map(member_of, side.cases))]


def _store_side(db: Database, name: str, side: Side) -> None:
    gold = save_gold(db, side.cases)
    with db.write() as session:
        save_version(session, side.variant.version)
        judge = lock_or_add_judge(session, name, db.now())
        judge.config = side.variant.config
        judge.criterion_of = side.variant.config.criterion_of
        judge.provider = name
        judge.version = side.variant.version.hash
        judge.gold = judge.file_gold = gold
