"""Group the runs that one event queues for a judge's criteria into a round, which pays once.

A round is known by the time at which it began. Its runs go one at a time, and each borrows the
replies of those before it. See `runs.borrowable`.
"""

from datetime import datetime, timedelta

from sqlmodel import Session

from monitor.core.triggers import TriggerKind
from monitor.runs.reusable import is_fresh
from monitor.runs.rules import RULES, Urgency, asks_every_case, rule_of
from monitor.store.criteria import recent_runs
from monitor.store.tables import Judge, Run, State

_LATE_BY_AT_MOST = timedelta(minutes=15)
"""Each criterion notices a slot, a new model or a shift of traffic by itself, and some later."""


def round_for(session: Session, judge: Judge, kind: TriggerKind, now: datetime) -> datetime:
    """The round in which a criterion answers a trigger: a sibling's for the same event, or new."""
    rule = RULES[kind]
    if rule.urgency == Urgency.REQUESTED:
        return now
    runs = recent_runs(session, judge, now - _LATE_BY_AT_MOST if rule.is_full_check else now)
    own_starts = [
        run.started_at
        for run in runs
        if run.judge == judge.name and run.started_at and not run.reuses_replies
    ]
    siblings_rounds = [
        run.round_at
        for run in runs
        if run.judge != judge.name and run.round_at and kind in run.kinds
    ]
    not_yet_joined = [
        round_at
        for round_at in siblings_rounds
        if all(started_at < round_at for started_at in own_starts)
    ]
    return min([now, *not_yet_joined])


def round_under_way(session: Session, judge: Judge, now: datetime) -> datetime | None:
    """The round that a request may join: one that is asking every case, or was requested too."""
    rounds = [
        run.round_at
        for run in recent_runs(session, judge, now)
        if run.round_at and is_fresh(run.round_at, now) and _serves_a_request(run)
    ]
    return min(rounds, default=None)


def _serves_a_request(run: Run) -> bool:
    if run.state == State.QUEUED:
        return rule_of(run).urgency == Urgency.REQUESTED and not run.deferred
    return run.state == State.RUNNING and asks_every_case(run)
