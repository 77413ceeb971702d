"""How old a judge's recorded verdicts are, and when that is too old."""

from collections.abc import Callable
from datetime import datetime


def why_stale(
    recorded_at: datetime,
    scheduled_since: datetime,
    slot_after: Callable[[datetime], datetime | None],
    now: datetime,
) -> str | None:
    """The reason, if a slot has passed with no new verdicts since the slot before it.

    The first slot needs some that came after the schedule began.
    """
    served = slot_after(recorded_at) if recorded_at > scheduled_since else scheduled_since
    missed = slot_after(served) if served else None
    if missed is None or now < missed:
        return None
    return (
        f"its recorded verdicts date from {recorded_at:%Y-%m-%d %H:%M} UTC, and the slot at "
        f"{missed:%Y-%m-%d %H:%M} UTC passed with no new ones: export them again"
    )
