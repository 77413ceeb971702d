"""Find in the database the criteria that share a judge's calls, and their runs."""

from datetime import datetime

from sqlmodel import Session, col, select

from monitor.store.tables import PENDING, Judge, Judgment, Run, StoredReply


def sharing_calls(session: Session, judge: Judge) -> list[str]:
    """The judge's name and, for a criterion, those of its siblings, removed ones included."""
    if judge.criterion_of is None:
        return [judge.name]
    return list(session.exec(select(Judge.name).where(Judge.criterion_of == judge.criterion_of)))


def recent_runs(session: Session, judge: Judge, since: datetime) -> list[Run]:
    """The runs of the judge and its siblings that are pending or ended since then, newest first."""
    is_recent = PENDING | (col(Run.finished_at) > since)
    runs = select(Run).where(col(Run.judge).in_(sharing_calls(session, judge)), is_recent)
    return list(session.exec(runs.order_by(col(Run.id).desc())))


def pending_siblings(session: Session, judge: Judge) -> list[Run]:
    """The pending runs of the judge's siblings."""
    siblings = [name for name in sharing_calls(session, judge) if name != judge.name]
    if not siblings:
        return []
    return list(session.exec(select(Run).where(col(Run.judge).in_(siblings), PENDING)))


def has_replies_of_others(session: Session, run: Run) -> bool:
    """Whether the run has made a judgment of a reply that another judge paid for."""
    borrowed = (
        select(Judgment.reply_id)
        .join(StoredReply, col(StoredReply.id) == Judgment.reply_id)
        .join(Run, col(Run.id) == StoredReply.run_id)
        .where(Judgment.run_id == run.id, Run.judge != run.judge)
    )
    return session.exec(borrowed.limit(1)).first() is not None
