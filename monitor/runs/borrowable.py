"""Which replies a criterion's run may borrow from other runs that sent the same requests.

Those of its own round are fresh, as if it had asked. A run that is no full check may also take
older ones, on the terms of a version that returns: under a day old, and from the model in service.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, exists, select

from monitor.core.cases import QuestionKey
from monitor.core.criteria import ask_alike
from monitor.runs.reusable import REPLIES_LAST, is_fresh
from monitor.runs.rules import rule_of
from monitor.store.criteria import recent_runs
from monitor.store.judges import load_version
from monitor.store.tables import Judge, Judgment, Run, State, StoredReply


class Loan(NamedTuple):
    lender: Run
    replies: dict[QuestionKey, int]
    """The id of the reply to each question."""
    fresh: bool


def loans_for(
    session: Session, judge: Judge, run: Run, questions: Collection[QuestionKey], now: datetime
) -> list[Loan]:
    """At most one reply for each of these questions: the freshest, and all from one model."""
    if judge.criterion_of is None:
        return []
    unanswered = set(questions)
    served_model = run.served_model
    loans = []
    for lender, fresh in _lenders(session, judge, run, now):
        if not unanswered:
            break
        if len({served_model, lender.served_model} - {None}) > 1:
            continue
        offered = _replies_of(session, lender, new_to=judge.name if fresh else None)
        replies = {question: offered[question] for question in unanswered & offered.keys()}
        if replies:
            loans.append(Loan(lender, replies, fresh))
            unanswered -= replies.keys()
            served_model = served_model or lender.served_model
    return loans


def _lenders(session: Session, judge: Judge, run: Run, now: datetime) -> list[tuple[Run, bool]]:
    """The runs to borrow from, the best first, each with whether its replies are fresh."""
    recent = recent_runs(session, judge, now - REPLIES_LAST)
    others = [each for each in recent if each.id != run.id and each.judged and not each.pruned]
    version = load_version(session, run.version)
    alike = [each for each in others if ask_alike(version, load_version(session, each.version))]
    alike.sort(key=lambda each: each.round_at or each.queued_at, reverse=True)
    fresh = [(each, True) for each in alike if _is_fresh_for(run, each, now)]
    if rule_of(run).is_full_check or run.restarted:
        return fresh
    earliest = max([now - REPLIES_LAST, *_model_changes(judge, recent)])
    older = [(each, False) for each in alike if each.started_at and each.started_at >= earliest]
    return fresh + older


def _is_fresh_for(run: Run, lender: Run, now: datetime) -> bool:
    """Whether the lender asked since the run's round began, or answers a trigger as late."""
    if not (run.round_at and lender.round_at and lender.started_at):
        return False
    # A complete run is as old as its last reply, however long its batch took.
    if lender.state != State.COMPLETE and not is_fresh(lender.started_at, now):
        return False
    if lender.started_at >= run.round_at:
        return True
    # It went on from a failed run, whose replies may be from before a change of model.
    return lender.round_at >= run.round_at and not rule_of(run).doubts_model


def _model_changes(judge: Judge, recent: list[Run]) -> list[datetime]:
    """The times by which the criteria's model had changed, or may have."""
    after_a_change = [run for run in recent if run.model_changed or rule_of(run).doubts_model]
    times = [run.started_at or run.round_at for run in after_a_change]
    return [time for time in (judge.model_doubted_at, *times) if time]


def _replies_of(session: Session, lender: Run, new_to: str | None) -> dict[QuestionKey, int]:
    """The lender's replies, less those that it reused and those that judge `new_to` has counted."""
    replies = select(Judgment.case_id, Judgment.swapped, Judgment.reply_id).where(
        Judgment.run_id == lender.id
    )
    if lender.reuses_replies:
        replies = replies.join(StoredReply).where(StoredReply.run_id == lender.id)
    if new_to:
        counted = aliased(Judgment)
        replies = replies.where(
            ~exists().where(
                col(counted.reply_id) == Judgment.reply_id,
                col(Run.id) == counted.run_id,
                col(Run.judge) == new_to,
                col(Run.state) == State.COMPLETE,
            )
        )
    return {(case_id, swapped): reply_id for case_id, swapped, reply_id in session.exec(replies)}
