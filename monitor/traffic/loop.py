"""Close the windows that are due, and keep every judge's traffic figures up to date."""

import asyncio
from collections import defaultdict
from datetime import datetime
from functools import partial
from typing import NamedTuple

from sqlmodel import col, select

from monitor.replica.context import Context
from monitor.store.judges import lock_judge
from monitor.store.tables import Judge
from monitor.traffic.assignment import coverage_inputs, lease_name
from monitor.traffic.pass_rate import pass_rate_inputs, update_pass_rate
from monitor.traffic.queueing import draw_for_gold, wants_records
from monitor.traffic.rejections import forget_receipts, senders_are_gone
from monitor.traffic.retention import expire_text, has_expired_text
from monitor.traffic.tables import TrafficState, TrafficWindow
from monitor.traffic.updating import update_findings
from monitor.traffic.windows import close_if_due, is_due, open_window, state_of, update_status

_SHORTEST_ALERT_SECONDS = 7 * 86400


class _JudgeTraffic(NamedTuple):
    judge: Judge
    state: TrafficState
    uncompared: list[TrafficWindow]
    busy_elsewhere: bool
    """Another replica is analysing it."""


async def tend_traffic(ctx: Context) -> None:
    """Start what is due for each judge, and return without waiting for it."""
    for_upkeep, for_analysis = await asyncio.to_thread(_find_due, ctx)
    for name in for_upkeep:
        ctx.tasks.start(f"windows {name}", partial(asyncio.to_thread, _do_upkeep, ctx, name))
    for judge in for_analysis:
        ctx.tasks.start(lease_name(judge), partial(update_findings, ctx, judge.name))


def _find_due(ctx: Context) -> tuple[list[str], list[Judge]]:
    """The names of the judges that need upkeep, which is quick, and those that need analysis."""
    every = _load_traffic(ctx)
    now = ctx.db.now()
    longest_waiting_first = sorted(every, key=_oldest_uncompared)
    return (
        [each.judge.name for each in every if _needs_upkeep(each, now)],
        [each.judge for each in longest_waiting_first if _needs_analysis(each, now)],
    )


def _oldest_uncompared(traffic: _JudgeTraffic) -> int:
    return min((window.id for window in traffic.uncompared), default=0)


def _load_traffic(ctx: Context) -> list[_JudgeTraffic]:
    uncompared: dict[str, list[TrafficWindow]] = defaultdict(list)
    with ctx.db.read() as session:
        states = session.exec(select(TrafficState)).all()
        if not states:
            return []
        for window in session.exec(select(TrafficWindow).where(~col(TrafficWindow.compared))):
            uncompared[window.judge].append(window)
        held = ctx.leases.held_by_others(session)
    judges = {standing.name: standing.judge for standing in ctx.standings.all()}
    for state in states:
        # A judge that has left the config still owes its users the end of retention.
        if state.oldest_text_at and state.judge not in judges:
            judges[state.judge] = ctx.standings.one(state.judge, removed_too=True).judge
    return [
        _JudgeTraffic(judges[name], state, uncompared[name], lease_name(judges[name]) in held)
        for state in states
        if (name := state.judge) in judges
    ]


def _needs_upkeep(traffic: _JudgeTraffic, now: datetime) -> bool:
    judge, state = traffic.judge, traffic.state
    if judge.config is None:
        return False
    config = judge.config.traffic
    return (
        any(is_due(window, config, now) for window in traffic.uncompared)
        or has_expired_text(state, config, now)
        or _has_ended(judge, now)
        or senders_are_gone(state, config, now)
        or wants_records(judge, now)
        or state.pass_rate_inputs != pass_rate_inputs(judge)
    )


def _needs_analysis(traffic: _JudgeTraffic, now: datetime) -> bool:
    judge, state = traffic.judge, traffic.state
    backing_off = state.retry_at is not None and now < state.retry_at
    if not (judge.active and judge.config) or traffic.busy_elsewhere or backing_off:
        return False
    window_waits = any(window.closed_at for window in traffic.uncompared)
    return window_waits or state.coverage_inputs not in (None, coverage_inputs(judge))


def _has_ended(judge: Judge, now: datetime) -> bool:
    """Whether the alert that traffic has stopped has stood for long enough to be no news."""
    if not (judge.config and judge.traffic and judge.traffic.expected):
        return False
    config = judge.config.traffic
    longest_silence = max(config.retention, config.window + _SHORTEST_ALERT_SECONDS)
    return (now - judge.traffic.last_record_at).total_seconds() >= longest_silence


def _do_upkeep(ctx: Context, name: str) -> None:
    """Close the open window if it is due, update the pass rate, and remove what has expired."""
    with ctx.db.write() as session:
        judge = lock_judge(session, name)
        if judge.config is None:
            return
        config = judge.config.traffic
        now = ctx.db.now()
        if window := open_window(session, name):
            close_if_due(session, judge, window, config, now)
        if _has_ended(judge, now):
            update_status(judge, expected=False)
        state = state_of(session, judge)
        if senders_are_gone(state, config, now):
            forget_receipts(state, judge)
        if wants_records(judge, now):
            draw_for_gold(session, judge, now)
        update_pass_rate(session, judge)
        expired = has_expired_text(state, config, now)
    if expired:
        expire_text(ctx.db, name, config.retention)
