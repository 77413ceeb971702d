"""Forget what is bulky and old. Figures, verdicts and labels are never removed."""

from datetime import timedelta

from sqlalchemy import except_
from sqlmodel import col, select, update

from monitor.runs import lifecycle
from monitor.store.database import Database
from monitor.store.gold import chunks, delete_unused_snapshots
from monitor.store.judges import lock_judge_unchanged
from monitor.store.judgments import belongs_to, in_run
from monitor.store.tables import BASE_ID, PENDING, Judge, Judgment, Run, StoredReply


def prune(db: Database, keep_replies: float) -> None:
    """Drop old replies' text, except of each judge's last run, and gold sets that nothing uses."""
    latest = select(Judge.last_run_id).where(col(Judge.last_run_id).is_not(None))
    expired = select(Run.id, Run.judge).where(
        col(Run.finished_at) < db.now() - timedelta(seconds=keep_replies),
        col(Run.id).not_in(latest),
        ~PENDING,
        ~col(Run.pruned),
    )
    with db.read() as session:
        runs = session.exec(expired.order_by(col(Run.id))).all()
    for run_id, judge_name in runs:
        _drop_texts(db, run_id, judge_name)

    with db.write() as session:
        delete_unused_snapshots(session)


def _drop_texts(db: Database, run_id: int, judge_name: str) -> None:
    """Drop the text of the run's replies, except those that another run still keeps."""
    of_run = select(Judgment.reply_id).where(in_run(run_id))
    judging_them = select(Judgment.run_id).where(col(Judgment.reply_id).in_(of_run.correlate(None)))
    judges = select(Run.judge).where(col(Run.id).in_(judging_them.correlate(None)))
    of_other_runs = select(Judgment.reply_id).where(
        col(Run.judge).in_(judges.correlate(None)),  # Criteria share replies.
        col(Run.id) != run_id,
        ~col(Run.pruned),
        belongs_to(Run.id, BASE_ID),
    )
    with db.read() as session:
        unused = session.connection().scalars(except_(of_run, of_other_runs)).all()
    with db.write() as session:
        lock_judge_unchanged(session, judge_name)
        for some in chunks(unused):
            session.exec(update(StoredReply).where(col(StoredReply.id).in_(some)).values(text=None))
        lifecycle.mark_pruned(session, run_id)
