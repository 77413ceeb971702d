"""Runs that a person asks for, or whose retry a person's action brings forward."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime

from sqlmodel import Session, col, select

from monitor.core.triggers import Trigger
from monitor.judges.criteria import criteria_of
from monitor.judges.standing import Standing
from monitor.labels.averaging import admit_waiting_cases
from monitor.replica.context import Context
from monitor.runs import lifecycle
from monitor.runs.budget import cap_excess
from monitor.runs.rounds import round_under_way
from monitor.runs.rules import asks_every_case
from monitor.store.gold import size_of
from monitor.store.judges import lock_judge
from monitor.store.runs import last_complete, newest_run_is_complete, pending_run
from monitor.store.tables import PENDING, Judge, Run, State


def request_with_siblings(
    ctx: Context, name: str, evidence: str, *, over_cap: bool = False
) -> list[Run]:
    """Queue a run of the judge and then, since the same calls serve them, of its siblings."""
    standing = ctx.standings.one(name, removed_too=True)
    names = _name_and_siblings(ctx, standing)
    # Someone who asks for each criterion in turn means one round.
    is_waiting_its_turn = bool(len(names) > 1 and standing.queued and not standing.running)
    return request_runs(ctx, names, evidence, join_running=is_waiting_its_turn, over_cap=over_cap)


def request_once(
    ctx: Context, name: str, evidence: str, *, since: datetime, over_cap: bool = False
) -> None:
    """Request a run for a person who last saw the judge at `since`, however often they ask.

    A repeat joins the run while that is pending, and does nothing once it has ended.
    """
    names = _name_and_siblings(ctx, ctx.standings.one(name))
    trigger = _request(evidence, over_cap)
    with ctx.db.write() as session:
        judge = lock_judge(session, names[0])
        ended = select(Run).where(Run.judge == judge.name, col(Run.finished_at) > since)
        if not any(trigger in run.triggers for run in session.exec(ended)):
            _request_together(session, names, trigger, ctx.db.now, join_running=True)
    ctx.wake_worker()


def request_runs(
    ctx: Context,
    names: Sequence[str],
    evidence: str,
    *,
    join_running: bool = False,
    over_cap: bool = False,
) -> list[Run]:
    """Queue a run of each of these judges, and of no other. Siblings among them make one round.

    With `join_running`, a started run of the same version will do, as will a round under way.
    """
    trigger = _request(evidence, over_cap)
    runs: dict[str, Run] = {}
    for siblings in _with_their_siblings(ctx, names):
        with ctx.db.write() as session:
            runs |= _request_together(
                session, siblings, trigger, ctx.db.now, join_running=join_running
            )
    ctx.wake_worker()
    return [runs[name] for name in names]


def why_over_cap(ctx: Context, name: str) -> str | None:
    """In words, how a run that is requested now would pass the spending cap, or None."""
    with ctx.db.read() as session:
        judge = session.get_one(Judge, name)
        cases = size_of(session, judge.gold) if judge.gold else None
        return cap_excess(session, judge, cases or 0, ctx.db.now())


def retry_failed_runs(ctx: Context, provider: str | None = None) -> None:
    """End the back-off of failed runs, since a restart or an edit may have mended their cause."""
    with ctx.db.read() as session:
        names = session.exec(select(Run.judge).where(Run.state == State.FAILED, PENDING)).all()
    for name in names:
        with ctx.db.write() as session:
            judge = lock_judge(session, name)
            failed = pending_run(session, name, State.FAILED)
            if failed and provider in (None, judge.provider):
                lifecycle.make_due(failed, ctx.db.now())


def _request(evidence: str, over_cap: bool) -> Trigger:
    return Trigger(kind="manual", evidence=evidence, by_person=True, over_cap=over_cap)


def _request_together(
    session: Session,
    siblings: list[str],
    trigger: Trigger,
    clock: Callable[[], datetime],
    *,
    join_running: bool,
) -> dict[str, Run]:
    """The run that will answer the trigger for each of these judges, all in one round."""
    judges = {name: lock_judge(session, name) for name in siblings}
    now = clock()  # Only now, since the lock may have taken a while.
    under_way = round_under_way(session, judges[siblings[0]], now) if join_running else None
    runs = {}
    for name, judge in judges.items():
        has_new_cases = admit_waiting_cases(session, judge)
        may_join = join_running and not has_new_cases
        joined = _join(session, judge, trigger, under_way) if may_join else None
        runs[name] = joined or lifecycle.enqueue(session, judge, trigger, now, round_at=under_way)
    return runs


def _name_and_siblings(ctx: Context, standing: Standing) -> list[str]:
    """The judge's name, then those of its siblings that can run."""
    criteria = criteria_of(ctx.standings, standing.judge.criterion_of)
    siblings = [each.name for each in criteria if each.version and each.name != standing.name]
    return [standing.name, *siblings]


def _with_their_siblings(ctx: Context, names: Sequence[str]) -> list[list[str]]:
    """The names in groups: the criteria of one parent together, and any other judge alone."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        parent = ctx.standings.one(name, removed_too=True).judge.criterion_of
        groups[parent or name].append(name)
    return list(groups.values())


def _join(
    session: Session, judge: Judge, trigger: Trigger, round_at: datetime | None
) -> Run | None:
    """The judge's run that is asking every case, or has done so in this round, if it has one."""
    running = pending_run(session, judge.name, State.RUNNING)
    if running and running.version == judge.version and asks_every_case(running):
        lifecycle.add_trigger(running, trigger)
        return running
    last = last_complete(session, judge)
    if round_at and last and last.round_at == round_at and not last.reuses_replies:
        return last if newest_run_is_complete(session, judge) else None
    return None
