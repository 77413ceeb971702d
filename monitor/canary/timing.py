"""When a judge's canary makes its calls."""

from datetime import datetime, timedelta
from typing import NamedTuple

from monitor.canary.stats.panel import PANEL_SIZE
from monitor.store.tables import Judge

_CATCH_UP = timedelta(seconds=2)
"""Calls that are later than this were missed, not delayed, and are not made up for."""


class ScheduledCalls(NamedTuple):
    calls: int
    up_to: datetime
    """The time up to which they serve the schedule."""


def period_of(judge: Judge) -> timedelta | None:
    """The time between scheduled calls, or None if the canary is off."""
    every = judge.config.canary_every if judge.config and judge.active else "off"
    return None if every == "off" else timedelta(seconds=max(every, 0.001))


def scheduled_calls(judge: Judge, period: timedelta, now: datetime) -> ScheduledCalls:
    """The scheduled calls that are due now."""
    last = judge.canary.ticked_at if judge.canary else None
    # A last call in the future means that the clock has jumped back.
    if last is None or not -_CATCH_UP < now - last < period + _CATCH_UP:
        return ScheduledCalls(1, now)
    calls = max((now - last) // period, 0)
    return ScheduledCalls(min(calls, PANEL_SIZE), last + calls * period)


def wants_calls_at_once(judge: Judge) -> bool:
    """Whether the canary is learning or suspicious, and so does not wait for its schedule.

    After a failure it does wait, until a scheduled call gets through.
    """
    status = judge.canary
    if judge.model_doubted_at or (status and status.error):
        return False
    return status is None or status.phase in ("learning", "suspicious")


def next_call_at(judge: Judge, period: timedelta, now: datetime) -> datetime:
    """When the canary next wants a call, which is `now` if it does already."""
    due = scheduled_calls(judge, period, now)
    return now if due.calls or wants_calls_at_once(judge) else due.up_to + period
