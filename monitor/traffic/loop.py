"""Close the windows that are due, and keep every judge's traffic figures up to date."""

import asyncio
from collections import defaultdict
from datetime import datetime
from functools import partial

from sqlmodel import col, select

from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.replica.tasks import begin
from monitor.store.judges import lock_judge
from monitor.store.replicas import alive
from monitor.store.tables import Judge
from monitor.traffic.pass_rate import pass_rate_inputs, update_pass_rate
from monitor.traffic.retention import expire_text, has_expired_text
from monitor.traffic.tables import TrafficWindow, TrafficWork
from monitor.traffic.updating import coverage_inputs, study_traffic
from monitor.traffic.windows import close_if_due, is_due, open_window, report, work_of

_SHORTEST_ALERT_SECONDS = 7 * 86400


async def close_windows(ctx: Context) -> None:
    """Start what is due for each judge, and return without waiting for it."""
    to_tend, to_study = await asyncio.to_thread(_survey, ctx)
    for name in to_tend:
        begin(ctx, f"windows of {name}", partial(asyncio.to_thread, _tend, ctx, name))
    for name in to_study:
        begin(ctx, f"traffic of {name}", partial(study_traffic, ctx, name))


def _survey(ctx: Context) -> tuple[list[str], list[str]]:
    """The judges that need quick work, and those that need heavy work."""
    pending: dict[str, list[TrafficWindow]] = defaultdict(list)
    with ctx.db.read() as session:
        if not (works := session.exec(select(TrafficWork)).all()):
            return [], []
        for window in session.exec(select(TrafficWindow).where(~col(TrafficWindow.compared))):
            pending[window.judge].append(window)
        others = alive(ctx.db, session, ctx.settings.claim_timeout) - {ctx.replica}
    now, active = ctx.db.now(), {standing.name: standing for standing in ctx.standings.all()}

    def needs_tending(work: TrafficWork, standing: Standing) -> bool:
        assert standing.config
        config = standing.config.traffic
        return (
            any(is_due(window, config, now) for window in pending[work.judge])
            or has_expired_text(work, config, now)
            or _has_ended(standing.judge, now)
            or work.pass_rate_of != pass_rate_inputs(standing.judge)
        )

    def needs_study(work: TrafficWork, standing: Standing) -> bool:
        if work.worker in others or (work.retry_at and now < work.retry_at):
            return False
        return any(window.closed_at for window in pending[work.judge]) or (
            work.coverage_of not in (None, coverage_inputs(standing.judge, work))
        )

    # A judge that has left the config still owes its users the end of retention.
    known = active | {
        work.judge: ctx.standings.one(work.judge, removed_too=True)
        for work in works
        if work.oldest_text_at and work.judge not in active
    }
    return (
        [w.judge for w in works if w.judge in known and needs_tending(w, known[w.judge])],
        [w.judge for w in works if w.judge in active and needs_study(w, active[w.judge])],
    )


def _has_ended(judge: Judge, now: datetime) -> bool:
    """Whether the alert that traffic has stopped has stood for long enough to be no news."""
    if not (judge.config and judge.traffic and judge.traffic.expected):
        return False
    config = judge.config.traffic
    patience = max(config.retention, config.window + _SHORTEST_ALERT_SECONDS)
    return (now - judge.traffic.last_record_at).total_seconds() >= patience


def _tend(ctx: Context, name: str) -> None:
    with ctx.db.write() as session:
        judge, now = lock_judge(session, name), ctx.db.now()
        assert judge.config
        config = judge.config.traffic
        if window := open_window(session, name):
            close_if_due(session, judge, window, config, now)
        if _has_ended(judge, now):
            report(judge, expected=False)
        update_pass_rate(session, judge)
        expired = has_expired_text(work_of(session, judge), config, now)
    if expired:
        expire_text(ctx.db, name, config.retention)
