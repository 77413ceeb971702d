"""Runs that a person asks for."""

from sqlmodel import col, select

from monitor.core.triggers import Trigger, joined
from monitor.replica.context import Context
from monitor.runs.lifecycle import enqueue, open_run
from monitor.store.judges import lock_judge
from monitor.store.tables import Run, State


def request_run(ctx: Context, name: str, evidence: str, *, join_running: bool = False) -> Run:
    """Queue a run. With `join_running`, a started run of the same version will do."""
    trigger = Trigger(kind="manual", evidence=evidence, by_person=True)
    with ctx.db.write() as session:
        judge = lock_judge(session, name)
        running = open_run(session, name, State.RUNNING) if join_running else None
        if (
            running
            and running.version == judge.version
            and running.kinds != {"gold_change"}
            and not running.batch
        ):
            running.triggers = joined(running.triggers, [trigger])
            return running
        run = enqueue(session, judge, trigger, ctx.db.now())
    ctx.wake_worker()
    return run


def retry_failed_runs(ctx: Context, provider: str | None = None) -> None:
    """End the back-off of failed runs, since a restart or an edit may have mended their cause."""
    waiting = select(Run.judge).where(Run.state == State.FAILED, col(Run.due_at).is_not(None))
    with ctx.db.read() as session:
        names = session.exec(waiting).all()
    for name in names:
        with ctx.db.write() as session:
            judge = lock_judge(session, name)
            failed = open_run(session, name, State.FAILED)
            if failed and provider in (None, judge.provider):
                failed.due_at = ctx.db.now()
