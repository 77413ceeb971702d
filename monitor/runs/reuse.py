"""After a gold edit, let a run keep the last run's replies, so that it asks only the new cases."""

from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlmodel import Session, col

from monitor.runs import judging, lifecycle
from monitor.runs.ask import questions_for
from monitor.runs.attempt import Attempt
from monitor.runs.judging import JudgmentKey, NewJudgment
from monitor.runs.rules import Reuse, rule_of
from monitor.store.runs import last_complete
from monitor.store.tables import Judge, Judgment, Run


@dataclass
class _Difference:
    """How a run's judgments differ from those that it can share."""

    shared: int = 0
    dropped: list[JudgmentKey] = field(default_factory=list)
    remade: list[NewJudgment] = field(default_factory=list)
    """An old reply under a new label or critical mark."""


def reuse_last_run(attempt: Attempt) -> None:
    """Give a run that has no judgments yet those of the last complete run that still apply."""
    run = attempt.run
    if rule_of(run).reuse < Reuse.LAST_RUN or run.judged or run.restarted:
        return
    with attempt.db.read() as session:
        judge = session.get_one(Judge, run.judge)
        last = last_complete(session, judge)
        if last is None or last.version != run.version or judge.model_doubted_at:
            return
        difference = _difference(session, attempt, last)
    kept = difference.shared + len(difference.remade)
    if not kept:
        return
    with attempt.holding() as (session, _, run):
        lifecycle.reuse_replies(run, last, kept)
        dropping = {"dropped_by": run.id}
        judging.update_judgments(session, [(key, dropping) for key in difference.dropped])
        judging.add_judgments(session, run, attempt.version, difference.remade)


def _difference(session: Session, attempt: Attempt, last: Run) -> _Difference:
    """Sort the judgments that the run would share as things stand.

    A run since `last` that never completed may have made or dropped some, so both are looked at.
    """
    wanted = {question.key: question for question in questions_for(attempt.version, attempt.cases)}
    candidates = sa.select(Judgment).where(
        col(Judgment.base_run_id) == last.base_id,
        col(Judgment.dropped_by).is_(None) | (col(Judgment.dropped_by) > last.id),
    )
    difference = _Difference()
    for old in session.connection().execute(candidates):
        question = wanted.get((old.case_id, old.swapped)) if old.run_id <= last.id else None
        same = question and (old.label, old.critical) == (question.label, question.case.critical)
        if same and old.dropped_by is None:
            difference.shared += 1
            continue
        if old.dropped_by is None:
            difference.dropped.append(JudgmentKey(old.run_id, old.position, old.swapped))
        if question:
            difference.remade.append(NewJudgment(question, old.reply_id, old.verdict, old.invalid))
    return difference
