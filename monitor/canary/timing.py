"""When a canary makes its calls."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from monitor.config.canary import Sharing
from monitor.core.canary_status import CanaryStatus
from monitor.store.tables import Judge

_CATCH_UP = timedelta(seconds=2)
"""Calls that are later than this were missed, not delayed, and are not made up for."""
_MOST_CAUGHT_UP = 32


class ScheduledCalls(NamedTuple):
    calls: int
    up_to: datetime
    """The time up to which they serve the schedule."""


def period_of(sharing: Sharing) -> timedelta:
    return timedelta(seconds=max(sharing.period, 0.001))


def shared_status(judges: Iterable[Judge], now: datetime) -> CanaryStatus:
    """A copy of the status that these judges share. If they differ, the oldest one holds."""
    statuses = [judge.canary for judge in judges if judge.canary]
    oldest = min(statuses, key=lambda status: status.started_at, default=None)
    return oldest.model_copy() if oldest else CanaryStatus(started_at=now)


def scheduled_calls(status: CanaryStatus, period: timedelta, now: datetime) -> ScheduledCalls:
    """The scheduled calls that are due now."""
    last = status.ticked_at
    # A last call in the future means that the clock has jumped back.
    if last is None or not -_CATCH_UP < now - last < period + _CATCH_UP:
        return ScheduledCalls(1, now)
    calls = max((now - last) // period, 0)
    return ScheduledCalls(min(calls, _MOST_CAUGHT_UP), last + calls * period)


def next_call_at(judges: list[Judge], period: timedelta, now: datetime) -> datetime:
    """When the canary of these judges may next want a call, which is `now` if it may already."""
    due = scheduled_calls(shared_status(judges, now), period, now)
    hurrying = any(judge.canary is None or judge.canary.hurrying for judge in judges)
    return now if due.calls or hurrying else due.up_to + period
