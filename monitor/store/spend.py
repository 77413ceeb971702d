"""What each judge's calls have cost this month, and what its calls in flight may add."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Field, Session, SQLModel, col, delete, func, select, text

from monitor.core.reply import Reply
from monitor.store.criteria import sharing_calls
from monitor.store.tables import Judge, Lease, Spend

_ADD = text("""
    INSERT INTO spend (month, judge, calls, unpriced_calls, priced_usd)
    VALUES (:month, :judge, :calls, :unpriced_calls, :priced_usd)
    ON CONFLICT (month, judge) DO UPDATE SET
        calls = spend.calls + excluded.calls,
        unpriced_calls = spend.unpriced_calls + excluded.unpriced_calls,
        priced_usd = spend.priced_usd + excluded.priced_usd
""")


class Reservation(SQLModel, table=True):
    """Money set aside for one piece of work. If that work dies, it stays: the calls were billed."""

    lease_token: str = Field(primary_key=True)
    judge: str = Field(foreign_key="judge.name")
    month: str
    usd: float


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


def spent_under_cap(session: Session, judge: Judge, now: datetime) -> float:
    """US dollars that the judge has spent this month. Criteria count together."""
    spent = select(func.sum(Spend.priced_usd)).where(
        col(Spend.judge).in_(sharing_calls(session, judge)), Spend.month == month_of(now)
    )
    return session.exec(spent).one() or 0


def reserved_by_others(session: Session, judge: Judge, lease: Lease | None, now: datetime) -> float:
    """US dollars that work under the judge's cap has reserved this month, but for this lease's."""
    others = select(func.sum(Reservation.usd)).where(
        col(Reservation.judge).in_(sharing_calls(session, judge)),
        Reservation.month == month_of(now),
        Reservation.lease_token != (lease.token if lease else ""),
    )
    return session.exec(others).one() or 0


def set_reservation(session: Session, judge: str, lease: Lease, usd: float, now: datetime) -> None:
    """Reserve this much in place of what the lease had, and drop those of past months."""
    month = month_of(now)
    replaced = (col(Reservation.lease_token) == lease.token) | (col(Reservation.month) != month)
    session.exec(delete(Reservation).where(col(Reservation.judge) == judge, replaced))
    if usd:
        session.add(Reservation(lease_token=lease.token, judge=judge, month=month, usd=usd))
