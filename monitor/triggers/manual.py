"""Runs that a person asks for, or whose retry a person's action brings forward."""

from sqlmodel import select

from monitor.core.triggers import Trigger
from monitor.labels.averaging import admit_waiting_cases
from monitor.replica.context import Context
from monitor.runs import lifecycle
from monitor.runs.budget import cap_excess
from monitor.runs.rules import Reuse, rule_of
from monitor.store.gold import size_of
from monitor.store.judges import lock_judge
from monitor.store.runs import pending_run
from monitor.store.tables import PENDING, Judge, Run, State


def request_run(
    ctx: Context, name: str, evidence: str, *, join_running: bool = False, over_cap: bool = False
) -> Run:
    """Queue a run. With `join_running`, a started run of the same version will do."""
    trigger = Trigger(kind="manual", evidence=evidence, by_person=True, over_cap=over_cap)
    with ctx.db.write() as session:
        judge = lock_judge(session, name)
        running = pending_run(session, name, State.RUNNING)
        has_new_cases = admit_waiting_cases(session, judge)
        if join_running and running and not has_new_cases and _will_do(judge, running):
            lifecycle.add_trigger(running, trigger)
            return running
        run = lifecycle.enqueue(session, judge, trigger, ctx.db.now())
    ctx.wake_worker()
    return run


def request_runs(
    ctx: Context,
    names: list[str],
    evidence: str,
    *,
    join_running: bool = False,
    over_cap: bool = False,
) -> list[Run]:
    """Queue a run for each of these judges."""
    return [
        request_run(ctx, name, evidence, join_running=join_running, over_cap=over_cap)
        for name in names
    ]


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


def _will_do(judge: Judge, running: Run) -> bool:
    """Whether the run is asking every case of the version in force, without waiting for a batch."""
    asks_every_case = rule_of(running).reuse < Reuse.LAST_RUN and not running.reuses_replies
    return running.version == judge.version and asks_every_case and not running.batch
