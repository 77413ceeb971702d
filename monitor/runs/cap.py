"""The monthly spending cap, which holds for every paid call: a run's, a canary's or an embedding's.

Work reserves money before it calls, and gives it back once the calls are in the month's spend. So
calls in flight count on any replica, and so do those that a crash has lost.
A judge's criteria have one cap between them. Each function needs the judge's row locked.
"""

from datetime import datetime

from sqlmodel import Session, col, select

from monitor.core.errors import ExplainedError
from monitor.store.criteria import sharing_calls
from monitor.store.spend import month_of, reserved_by_others, set_reservation, spent_under_cap
from monitor.store.tables import Judge, Lease, Run, State

CAUSE = "spend_cap"
"""The `cause` of a run that the cap has stopped part-way."""
HOW_TO_PASS = "Raise it, or recalibrate over the cap."
_MARGIN = 4
"""Calls may turn out this many times dearer than expected, and still stay under the cap."""


class CapReachedError(ExplainedError):
    def __init__(self, judge: Judge) -> None:
        super().__init__(f"max_monthly_cost_usd ({cap_of(judge):g}) is used up. {HOW_TO_PASS}")


def cap_of(judge: Judge) -> float | None:
    return judge.config.max_monthly_cost_usd if judge.config else None


def reserve_calls(
    session: Session,
    judge: Judge,
    lease: Lease,
    now: datetime,
    *,
    wanted: int,
    call_cost: float,
    in_flight: int = 0,
    wasted: int = 0,
) -> int:
    """Reserve money for up to `wanted` more calls, and return how many may start.

    The reservation replaces the lease's last one, so that one's calls must be in the month's
    spend by now, or else among `in_flight` or `wasted`. When nothing may start and nothing is in
    flight, the judge is marked as capped.
    """
    cap = cap_of(judge)
    if cap is None:
        return wanted
    taken = spent_under_cap(session, judge, now) + (in_flight + wasted) * call_cost
    taken += reserved_by_others(session, judge, lease, now) + _waiting_in_batches(session, judge)
    room = cap - taken
    if room <= 0 or room < call_cost:
        if not in_flight:
            note_capped(judge, now)
        return 0
    granted = wanted
    if call_cost:
        safe = int(room / (call_cost * _MARGIN)) - in_flight
        granted = min(wanted, max(safe, 0 if in_flight else 1))
    set_reservation(session, judge.name, lease, (in_flight + wasted + granted) * call_cost, now)
    return granted


def reserve_usual_calls(
    session: Session, judge: Judge, lease: Lease, now: datetime, wanted: int
) -> int:
    """`reserve_calls` at the judge's usual price, with none in flight under the lease."""
    call_cost = 0 if cap_of(judge) is None else usual_call_cost(session, judge)
    return reserve_calls(session, judge, lease, now, wanted=wanted, call_cost=call_cost)


def end_reservation(session: Session, judge: Judge, lease: Lease, now: datetime) -> None:
    """Give back what the lease had reserved, now that its calls are in the month's spend."""
    set_reservation(session, judge.name, lease, 0, now)


def note_capped(judge: Judge, now: datetime) -> None:
    """Note that the cap has held something back this month, which raises its alert."""
    judge.capped_in = month_of(now)


def usual_call_cost(session: Session, judge: Judge) -> float:
    """US dollars for one call, by the last run that paid for any. 0 if that is not known.

    A run of the version in force comes first, since another may be of a cheaper model.
    """
    names = sharing_calls(session, judge)
    paying = select(Run.cost_usd, Run.calls).where(col(Run.judge).in_(names), Run.calls > 0)
    in_force = select(Judge.version).where(
        col(Judge.name).in_(names), col(Judge.version).is_not(None)
    )
    best_first = paying.order_by(col(Run.version).in_(in_force).desc(), col(Run.id).desc())
    cost, calls = session.exec(best_first.limit(1)).first() or (None, 1)
    return (cost or 0) / calls


def _waiting_in_batches(session: Session, judge: Judge) -> float:
    """The expected cost of the requests that runs have sent in batches, which hold no lease."""
    running = select(Run).where(
        col(Run.judge).in_(sharing_calls(session, judge)), Run.state == State.RUNNING
    )
    requests = sum(run.requests_in_batches for run in session.exec(running))
    return requests * usual_call_cost(session, judge) if requests else 0
