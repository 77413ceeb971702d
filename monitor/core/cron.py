"""When a cron schedule fires, by the rules of real cron, in a time zone."""

from datetime import UTC, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from cronsim import CronSim

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@lru_cache(maxsize=4096)
def next_slot(schedule: str, timezone: str, after: datetime) -> datetime:
    """The first time later than `after` at which the schedule fires, in UTC."""
    expression = _NICKNAMES.get(schedule.strip().lower(), schedule)
    slots = (s.astimezone(UTC) for s in CronSim(expression, after.astimezone(ZoneInfo(timezone))))
    # In the hour that autumn repeats, a later wall time can be an earlier moment.
    return next(slot for slot in slots if slot > after)
