"""Let a criterion's run read its own verdicts from the replies that its siblings have paid for."""

from collections.abc import Iterator, Mapping
from typing import cast

from sqlmodel import Session, col, select

from monitor.core.cases import QuestionKey
from monitor.core.reply import Stop
from monitor.core.verdict import VerdictReader
from monitor.runs import gathering, judging
from monitor.runs.ask import Question
from monitor.runs.attempt import Attempt
from monitor.runs.borrowable import Loan, loans_for
from monitor.runs.judging import NewJudgment
from monitor.store.gold import chunks
from monitor.store.tables import Judge, StoredReply


def borrow_replies(attempt: Attempt) -> None:
    """Give a judgment to each unanswered question that has a reply to borrow. Blocking."""
    if attempt.run.round_at is None or attempt.run.requests_in_batches:
        return
    questions = {question.key: question for question in attempt.unanswered()}
    with attempt.db.read() as session:
        judge = session.get_one(Judge, attempt.run.judge)
        loans = loans_for(session, judge, attempt.run, questions, attempt.db.now())
    reader = VerdictReader(attempt.version)
    for loan in loans:
        with attempt.db.read() as session:
            judgments = list(_read(session, loan, questions, reader))
        with attempt.holding() as (session, _, run):
            gathering.borrow_replies(run, loan.lender, len(judgments), fresh=loan.fresh)
            judging.add_judgments(session, run, attempt.version, judgments)


def _read(
    session: Session, loan: Loan, questions: Mapping[QuestionKey, Question], reader: VerdictReader
) -> Iterator[NewJudgment]:
    replies = select(StoredReply.id, StoredReply.text, StoredReply.stop)
    asked = {reply_id: questions[key] for key, reply_id in loan.replies.items()}
    for some in chunks(list(asked)):
        for reply_id, text, stop in session.exec(replies.where(col(StoredReply.id).in_(some))):
            if text is not None:
                read = reader.read_with_number(text, cast(Stop, stop))
                yield NewJudgment(asked[reply_id], reply_id, *read)
