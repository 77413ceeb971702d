"""Give the run of a recorded judge its judgments, from the verdicts that its cases hold."""

from datetime import datetime

from sqlmodel import Session

from monitor.core.cases import Case
from monitor.core.recorded import has_new_verdicts, number_reader, recorded_reader
from monitor.core.reply import Reply
from monitor.runs import gathering, judging
from monitor.runs.attempt import Attempt
from monitor.runs.judging import NewJudgment
from monitor.sources.fetch import written_at
from monitor.store.gold import chunks, load_cases
from monitor.store.gold_rows import unlabelled_since
from monitor.store.runs import last_complete
from monitor.store.tables import Judge, Run


def copy_verdicts(attempt: Attempt) -> None:
    """Store each case's verdict as its reply, in place of a call. Blocking."""
    with attempt.db.read() as session:
        recorded_at = _recorded_at(session, attempt.run, attempt.cases)
    read, number_in = recorded_reader(attempt.version), number_reader(attempt.version)
    for questions in chunks(attempt.unanswered()):
        replies = [(question, Reply(question.case.recorded or "")) for question in questions]
        with attempt.holding() as (session, _, run):
            reply_ids = judging.add_replies(session, run.id, replies)
            judgments = [
                NewJudgment(question, reply_id, *read(reply.text), number_in(reply.text))
                for (question, reply), reply_id in zip(replies, reply_ids, strict=True)
            ]
            judging.add_judgments(session, run, attempt.version, judgments)
            gathering.count_recorded(run, len(judgments), recorded_at)


def _recorded_at(session: Session, run: Run, cases: list[Case]) -> datetime:
    """When the run's verdicts were new: when their file was written, if no earlier run had them."""
    judge = session.get_one(Judge, run.judge)
    files = judge.config.gold.path if judge.config else ()
    newest_file = max((written_at(file) or run.queued_at for file in files), default=run.queued_at)
    written = min(newest_file, run.queued_at)

    last = last_complete(session, judge)
    if not (last and last.checked_at and last.started_at):
        return written
    before = cases if last.gold == run.gold else load_cases(session, last.gold)
    if has_new_verdicts(_of_the_files(before), _of_the_files(cases)):
        return max(written, last.started_at)  # Some builds give every file the same old date.
    rows_read_at = unlabelled_since(session, judge.name)
    if rows_read_at and has_new_verdicts(before, cases):  # Some were labelled in the queue since.
        return max(min(written, rows_read_at), last.checked_at)
    return last.checked_at


def _of_the_files(cases: list[Case]) -> list[Case]:
    return [case for case in cases if not case.from_queue]
