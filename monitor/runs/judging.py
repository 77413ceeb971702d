"""Write a run's judgments and their replies. The judge must be locked."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, exists, insert
from sqlmodel import Session, col, delete, select, update

from monitor.core.outcome import outcome_of
from monitor.core.reply import Reply
from monitor.core.version import Version
from monitor.runs.ask import Question
from monitor.store.gold import chunks
from monitor.store.tables import Judgment, Run, StoredReply

_ADD_REPLIES = insert(StoredReply).returning(
    col(StoredReply.id), col(StoredReply.case_id), col(StoredReply.swapped)
)
_ADD_JUDGMENTS = insert(Judgment)
_UPDATE_ONE = update(Judgment).where(
    col(Judgment.run_id) == bindparam("key_run_id"),
    col(Judgment.position) == bindparam("key_position"),
    col(Judgment.swapped) == bindparam("key_swapped"),
)


class JudgmentKey(NamedTuple):
    run_id: int
    position: int
    swapped: bool


class NewJudgment(NamedTuple):
    """What was read from the stored reply to a question."""

    question: Question
    reply_id: int
    verdict: str | None
    invalid: str | None
    number: float | None = None


def add_replies(
    session: Session, run_id: int, replies: Sequence[tuple[Question, Reply]]
) -> list[int]:
    """Store the replies to different questions, and return their ids in the same order."""
    rows = [
        {
            "run_id": run_id,
            "case_id": question.case.id,
            "swapped": question.swapped,
            "text": reply.text,
            "stop": reply.stop,
            "served_model": reply.served_model,
            "fingerprint": reply.fingerprint,
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "latency": reply.latency,
        }
        for question, reply in replies
    ]
    added = session.connection().execute(_ADD_REPLIES, rows)
    ids = {(case_id, swapped): reply_id for reply_id, case_id, swapped in added}
    return [ids[question.key] for question, _ in replies]


def add_judgments(
    session: Session, run: Run, version: Version, judgments: Sequence[NewJudgment]
) -> None:
    made_by = {"run_id": run.id, "base_run_id": run.base_id}
    if rows := [made_by | _columns(version, judgment) for judgment in judgments]:
        session.connection().execute(_ADD_JUDGMENTS, rows)


def _columns(version: Version, judgment: NewJudgment) -> dict[str, Any]:
    position, case, swapped, label = judgment.question
    return {
        "position": position,
        "swapped": swapped,
        "reply_id": judgment.reply_id,
        "case_id": case.id,
        "label": label,
        "verdict": judgment.verdict,
        "invalid": judgment.invalid,
        "number": judgment.number,
        "outcome": int(outcome_of(version, label, judgment.verdict)),
        "critical": case.critical,
        "flipped": False,
    }


def update_judgments(
    session: Session, changes: Sequence[tuple[JudgmentKey, dict[str, Any]]]
) -> None:
    """Give each judgment its new values, which must be for the same columns in all."""
    rows = [
        {"key_run_id": run_id, "key_position": position, "key_swapped": swapped, **values}
        for (run_id, position, swapped), values in changes
    ]
    if rows:
        session.connection().execute(_UPDATE_ONE, rows)


def move_judgments(session: Session, from_run_id: int, to_run_id: int) -> None:
    """Give a run all the judgments of another, which must share none."""
    own = update(Judgment).where(col(Judgment.run_id) == from_run_id)
    session.exec(own.values(run_id=to_run_id, base_run_id=to_run_id))


def delete_judgments(session: Session, run_id: int) -> None:
    """Delete the judgments that a run made, and the replies that nothing else refers to."""
    own = col(Judgment.run_id) == run_id
    reply_ids = session.exec(select(Judgment.reply_id).where(own)).all()
    session.exec(delete(Judgment).where(own))
    unused = ~exists().where(col(Judgment.reply_id) == StoredReply.id)
    for some in chunks(reply_ids):
        session.exec(delete(StoredReply).where(col(StoredReply.id).in_(some), unused))
