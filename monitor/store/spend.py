"""What each judge's calls have cost this month."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, text

from monitor.core.reply import Reply
from monitor.store.tables import Spend

_ADD = text("""
    INSERT INTO spend (month, judge, calls, unpriced_calls, priced_usd)
    VALUES (:month, :judge, :calls, :unpriced_calls, :priced_usd)
    ON CONFLICT (month, judge) DO UPDATE SET
        calls = spend.calls + excluded.calls,
        unpriced_calls = spend.unpriced_calls + excluded.unpriced_calls,
        priced_usd = spend.priced_usd + excluded.priced_usd
""")


def month_of(now: datetime) -> str:
    return f"{now:%Y-%m}"


def record_spend(session: Session, judge: str, replies: Sequence[Reply], now: datetime) -> None:
    """Add these replies' calls and prices to the month. The judge must be locked."""
    prices = [reply.cost_usd for reply in replies if reply.cost_usd is not None]
    added = {
        "month": month_of(now),
        "judge": judge,
        "calls": len(replies),
        "unpriced_calls": len(replies) - len(prices),
        "priced_usd": sum(prices),
    }
    session.connection().execute(_ADD, added)


def spend_of(session: Session, judge: str, now: datetime) -> Spend:
    month = month_of(now)
    return session.get(Spend, (month, judge)) or Spend(month=month, judge=judge)
