"""Let a run keep earlier replies of its version, so that it asks only what is new.

That is how a gold edit costs only its new cases, and how a version that returns within a day,
as in a rollback or a rubric that flaps, is paid for once.
"""

from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlmodel import Session, col

from monitor.core.reader_revision import READER_REVISION
from monitor.runs import gathering, judging
from monitor.runs.ask import questions_for
from monitor.runs.attempt import Attempt
from monitor.runs.judging import JudgmentKey, NewJudgment
from monitor.runs.rereading import read_again
from monitor.runs.reusable import reusable_runs
from monitor.store.judgments import load_verdicts
from monitor.store.tables import Judge, Judgment, Run


@dataclass
class _Difference:
    """How a run's judgments differ from those that it can share."""

    shared: int = 0
    dropped: list[JudgmentKey] = field(default_factory=list)
    remade: list[NewJudgment] = field(default_factory=list)
    """An old reply in a judgment of the run's own: its label, reading or marks are new."""


def reuse_earlier_replies(attempt: Attempt) -> None:
    """Give a run that has no judgments yet the earlier ones that still apply."""
    run = attempt.run
    if run.judged or run.restarted:
        return
    with attempt.db.read() as session:
        judge = session.get_one(Judge, run.judge)
        complete, unfinished = reusable_runs(session, judge, run, attempt.db.now())
    if complete:
        _share(attempt, complete, judge.last_run_id or complete.id)
    # Replies that it shared itself may be older than a day, or from before a change of model.
    if unfinished and unfinished.base_run_id == attempt.run.base_run_id:
        _adopt(attempt, unfinished)


def _share(attempt: Attempt, earlier: Run, last_run_id: int) -> None:
    """Start the run with the judgments of a complete one, storing only those that differ."""
    with attempt.db.read() as session:
        changed = _cases_with_other_verdicts(session, earlier.id, last_run_id)
        difference = _difference(session, attempt, earlier, changed)
    kept = difference.shared + len(difference.remade)
    if not kept:
        return
    with attempt.holding() as (session, _, run):
        gathering.reuse_replies(run, earlier, kept)
        dropping = {"dropped_by": run.id}
        judging.update_judgments(session, [(key, dropping) for key in difference.dropped])
        judging.add_judgments(session, run, attempt.version, difference.remade)


def _adopt(attempt: Attempt, unfinished: Run) -> None:
    """Add the replies that a run which was cut short has paid for."""
    served = {attempt.run.served_model, unfinished.served_model} - {None}
    if len(served) > 1:
        return
    wanted = {question.key: question for question in attempt.unanswered()}
    with attempt.holding() as (session, _, run):
        made = sa.select(Judgment).where(col(Judgment.run_id) == unfinished.id)
        adopted = [
            NewJudgment(question, old.reply_id, old.verdict, old.invalid, old.number)
            for old in session.connection().execute(made)
            if (question := wanted.get((old.case_id, old.swapped)))
        ]
        if adopted:
            gathering.adopt_replies(run, unfinished, len(adopted))
            judging.add_judgments(session, run, attempt.version, adopted)


def _cases_with_other_verdicts(session: Session, run_id: int, other_run_id: int) -> set[str]:
    """The cases on which two runs disagree. Only a judgment of a run's own can show a change."""
    if run_id == other_run_id:
        return set()
    ours, theirs = load_verdicts(session, run_id), load_verdicts(session, other_run_id)
    return {key[0] for key in ours.keys() & theirs.keys() if ours[key] != theirs[key]}


def _difference(session: Session, attempt: Attempt, earlier: Run, changed: set[str]) -> _Difference:
    """Sort the judgments that the run would share as things stand.

    A run since `earlier` that never completed may have made or dropped some, so both are looked at.
    """
    wanted = {question.key: question for question in questions_for(attempt.version, attempt.cases)}
    candidates = sa.select(Judgment).where(
        col(Judgment.base_run_id) == earlier.base_id,
        col(Judgment.dropped_by).is_(None) | (col(Judgment.dropped_by) > earlier.id),
    )
    is_outdated = earlier.read_with != READER_REVISION
    read_now = read_again(session, earlier.id, attempt.version) if is_outdated else {}
    difference = _Difference()
    for old in session.connection().execute(candidates):
        question = wanted.get((old.case_id, old.swapped)) if old.run_id <= earlier.id else None
        same = question and (old.label, old.critical) == (question.label, question.case.critical)
        if same and old.dropped_by is None and not (is_outdated or old.case_id in changed):
            difference.shared += 1
            continue
        if old.dropped_by is None:
            difference.dropped.append(JudgmentKey(old.run_id, old.position, old.swapped))
        if question:
            read = read_now.get(question.key, (old.verdict, old.invalid, old.number))
            difference.remade.append(NewJudgment(question, old.reply_id, *read))
    return difference
