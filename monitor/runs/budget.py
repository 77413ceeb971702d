"""The limits that decide whether a queued run may start."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import product

from sqlmodel import Session, col, func, select

from monitor.core.phrases import money
from monitor.runs.borrowable import loans_for
from monitor.runs.cap import HOW_TO_PASS, cap_of, note_capped, usual_call_cost
from monitor.runs.reusable import reusable_runs
from monitor.runs.rules import Reuse, Urgency, is_automatic, rule_of
from monitor.store.criteria import sharing_calls
from monitor.store.gold import load_members
from monitor.store.judges import load_version
from monitor.store.spend import reserved_by_others, spent_under_cap
from monitor.store.tables import Judge, Run, State

REQUESTED_RUNS_PER_DAY = 100
"""More than a person asks for, so that only a script in a loop meets it."""


def deferral(session: Session, judge: Judge, run: Run, now: datetime) -> str | None:
    """Why a queued run must wait, or None if it may start. Marks the judge if it meets its cap."""
    new_cases = _cases_to_ask(session, judge, run, now)
    if not new_cases:
        return None
    over_cap = cap_excess(session, judge, new_cases, now)
    if over_cap:
        note_capped(judge, now)
    if rule_of(run).passes_cap:
        return None
    reason = over_cap or _daily_limit(session, judge, run, now)
    return reason and f"A run is waiting: {reason}"


def _cases_to_ask(session: Session, judge: Judge, run: Run, now: datetime) -> int:
    earlier = reusable_runs(session, judge, run, now).complete
    if earlier is None and judge.criterion_of is None:
        return run.cases
    unanswered = _case_ids(session, run) - (_case_ids(session, earlier) if earlier else set())
    questions = set(product(unanswered, load_version(session, run.version).orders))
    for loan in loans_for(session, judge, run, questions, now):
        questions -= loan.replies.keys()
    return len({case_id for case_id, _ in questions})


def _case_ids(session: Session, run: Run) -> set[str]:
    return {member.id for member in load_members(session, run.gold)}


def cap_excess(session: Session, judge: Judge, cases: int, now: datetime) -> str | None:
    """In words, how asking this many cases would pass the cap, or None if it would not.

    A first run always may start, as nothing says what it will cost. Its calls are capped in turn.
    """
    cap = cap_of(judge)
    if cap is None or not (cases and judge.version and judge.last_run_id):
        return None
    calls = cases * len(load_version(session, judge.version).orders)
    expected = calls * usual_call_cost(session, judge)
    spent = spent_under_cap(session, judge, now) + reserved_by_others(session, judge, None, now)
    if spent < cap and spent + expected <= cap:
        return None
    return (
        f"{money(spent)} spent and another {money(expected)} would pass "
        f"max_monthly_cost_usd ({cap:g}). {HOW_TO_PASS}"
    )


def _daily_limit(session: Session, judge: Judge, run: Run, now: datetime) -> str | None:
    """The limit on runs in 24 hours that is used up, in words. Labelling meets none."""
    today = col(Run.started_at).between(now - timedelta(days=1), now)
    if is_automatic(run) and judge.config:
        limit = judge.config.max_runs_per_day
        sharing = col(Run.judge).in_(sharing_calls(session, judge))
        paid = session.exec(select(Run).where(sharing, today, col(Run.automatic))).all()
        in_other_rounds = [each for each in paid if not _share_a_round(each, run)]
        if _count_purchases(in_other_rounds) >= limit:
            return f"max_runs_per_day ({limit}) is used up. Raise it, or recalibrate by hand."
    elif rule_of(run).urgency == Urgency.REQUESTED:
        asked_every_case = select(func.count()).where(
            Run.judge == judge.name, today, col(Run.base_run_id).is_(None)
        )
        if session.exec(asked_every_case).one() >= REQUESTED_RUNS_PER_DAY:
            return (
                f"{REQUESTED_RUNS_PER_DAY} runs in a day looks like a script in a loop. "
                "Stop it, or recalibrate over the cap."
            )
    return None


def _share_a_round(first: Run, second: Run) -> bool:
    """Whether they are the runs of two criteria in one round."""
    return first.judge != second.judge and first.round_at == second.round_at


def _count_purchases(runs: Iterable[Run]) -> int:
    """How many runs these come to.

    A round counts as one, and so do a version's runs that passed their replies on.
    """

    def purchase(run: Run) -> object:
        passed_on = run.state == State.SUPERSEDED and rule_of(run).reuse >= Reuse.RECENT_RUNS
        return run.version if passed_on else run.round_at or run.id

    return len(set(map(purchase, runs)))
