"""The limits that keep automatic triggers from running up a bill."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from monitor.runs.rules import Reuse, is_automatic, rule_of
from monitor.store.runs import last_complete
from monitor.store.spend import spend_of
from monitor.store.tables import Judge, Run, State


def deferral(session: Session, judge: Judge, run: Run, now: datetime) -> str | None:
    """Why the run must wait, or None if it may start."""
    config = judge.config
    if config is None or not is_automatic(run):
        return None
    recent = col(Run.started_at).between(now - timedelta(days=1), now)
    today = select(func.count()).where(Run.judge == judge.name, col(Run.automatic), recent)
    if session.exec(today).one() >= config.max_runs_per_day:
        return (
            f"A run is waiting: max_runs_per_day ({config.max_runs_per_day}) is used up. "
            "Raise it, or recalibrate by hand."
        )
    cap = config.max_monthly_cost_usd
    if cap is None:
        return None
    spent = spend_of(session, judge.name, now).priced_usd
    expected = _expected_cost(session, judge, run)
    if spent >= cap or spent + expected > cap:
        return (
            f"A run is waiting: ${spent:.2f} spent and about ${expected:.2f} more would pass "
            f"max_monthly_cost_usd ({cap:g}). Raise it, or recalibrate by hand."
        )
    return None


def _expected_cost(session: Session, judge: Judge, run: Run) -> float:
    """What the run would cost, at the price per call of the last run that paid for any."""
    paying = select(Run).where(Run.judge == judge.name, Run.state == State.COMPLETE, Run.calls > 0)
    priced = session.exec(paying.order_by(col(Run.id).desc()).limit(1)).first()
    last = last_complete(session, judge)
    if not (priced and priced.cost_usd and last):
        return 0
    only_new_cases = rule_of(run).reuse == Reuse.LAST_RUN
    cases = max(run.cases - last.cases, 0) if only_new_cases else run.cases
    calls_per_case = last.judged / last.cases
    return priced.cost_usd / priced.calls * calls_per_case * cases
