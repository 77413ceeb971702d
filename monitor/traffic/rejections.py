"""Keep a judge's `rejected_traffic` set while much of what is sent for it cannot be used."""

from datetime import datetime, timedelta

from sqlmodel import Session

from monitor.config.traffic import TrafficConfig
from monitor.core.traffic_status import RejectedTraffic
from monitor.store.tables import Judge
from monitor.telemetry.logs import log
from monitor.traffic.receipts import Receipts
from monitor.traffic.tables import TrafficState
from monitor.traffic.windows import state_of

_LONGEST_HALF_LIFE = timedelta(minutes=15)
_TIME_TO_FORGET = timedelta(days=2)
"""Added to the window, so that neither a daily batch nor a weekend clears the notice."""


def add_receipts(
    session: Session, judge: Judge, config: TrafficConfig, new: Receipts, now: datetime
) -> Receipts:
    """Add to the locked judge's receipts, and set or clear its notice. Returns the new total."""
    state = state_of(session, judge)
    total = state.receipts or Receipts()
    if state.receipts_at:
        half_life = min(timedelta(seconds=config.window), _LONGEST_HALF_LIFE)
        total = total.faded(half_lives=max((now - state.receipts_at) / half_life, 0))
    total += new
    state.receipts = total
    state.receipts_at = now

    before = judge.rejected_traffic
    if not total.much_is_rejected(already=before is not None):
        judge.rejected_traffic = None
        return total
    reason = f"Much of the traffic is being rejected, most often because {total.commonest_reason}"
    judge.rejected_traffic = RejectedTraffic(since=before.since if before else now, reason=reason)
    if before is None:
        log.warning("traffic rejected", judge=judge.name, reason=reason)
    return total


def senders_are_gone(state: TrafficState, config: TrafficConfig, now: datetime) -> bool:
    """Whether nothing has been sent for so long that what was rejected is no news."""
    longest_silence = timedelta(seconds=config.window) + _TIME_TO_FORGET
    return state.receipts_at is not None and now - state.receipts_at >= longest_silence


def forget_receipts(state: TrafficState, judge: Judge) -> None:
    state.receipts = None
    state.receipts_at = None
    judge.rejected_traffic = None
