"""Whether a label queue that is empty is only between two rounds."""

from datetime import datetime

from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.store.judges import lock_judge
from monitor.traffic.assignment import coverage_inputs
from monitor.traffic.queueing import draw_for_gold, wants_records
from monitor.traffic.tables import TrafficState


def draw_if_short(ctx: Context, judge_name: str) -> None:
    """Draw now from traffic that has just arrived, if the queue has been waiting for some."""
    if wants_records(ctx.standings.one(judge_name).judge, ctx.db.now()):
        with ctx.db.write() as session:
            draw_for_gold(session, lock_judge(session, judge_name), ctx.db.now())


def is_between_rounds(ctx: Context, judge_name: str, until: datetime) -> bool:
    """Whether the queue is empty, and work that starts by then will say if it stays so."""
    standing = ctx.standings.one(judge_name)
    if standing.queue.waiting:
        return False
    return _is_being_measured(standing, until) or _is_being_analysed(ctx, standing)


def _is_being_measured(standing: Standing, until: datetime) -> bool:
    run = standing.queued or standing.running
    if run is None or standing.queue.advice != "measuring":
        return False
    is_held_up = standing.failed or run.deferred or run.batch
    return not is_held_up and (run is standing.running or (run.due_at or until) <= until)


def _is_being_analysed(ctx: Context, standing: Standing) -> bool:
    """New labels change what the gold set covers, which may close a gap or show one."""
    with ctx.db.read() as session:
        state = session.get(TrafficState, standing.name)
    if state is None or state.coverage_inputs is None or state.failures:
        return False
    return state.coverage_inputs != coverage_inputs(standing.judge)
