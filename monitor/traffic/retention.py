"""Remove traffic's text when retention ends: from samples, the label queue and evidence."""

from datetime import datetime, timedelta

from sqlalchemy import func
from sqlmodel import Session, col, delete, select

from monitor.config.judge import TrafficConfig
from monitor.labels.queries import count_queue
from monitor.store.database import Database
from monitor.store.judges import lock_judge
from monitor.store.tables import Judge, Run
from monitor.traffic.tables import QueuedItem, Quotation, TrafficSample, TrafficWork
from monitor.traffic.windows import drop_windows, report, windows_of, work_of

_TIME_TO_COMPARE = timedelta(minutes=1)
"""A window that has just closed keeps its text this long, or a short retention would starve it."""


def has_expired_text(work: TrafficWork, config: TrafficConfig, now: datetime) -> bool:
    oldest = work.oldest_text_at
    return oldest is not None and (now - oldest).total_seconds() >= config.retention


def expire_text(db: Database, judge_name: str, retention: float) -> None:
    with db.write() as session:
        judge, now = lock_judge(session, judge_name), db.now()
        limit = now - timedelta(seconds=retention)
        _expire_samples(session, judge, limit, now)
        _expire_quotations(session, judge, limit)
        expired = col(QueuedItem.received_at) <= limit
        session.exec(delete(QueuedItem).where(col(QueuedItem.judge) == judge.name, expired))
        count_queue(session, judge)
        note_oldest_text(session, judge)
    if db.is_sqlite:
        _empty_the_log(db)


def note_oldest_text(session: Session, judge: Judge) -> None:
    windows = [window.id for window in windows_of(session, judge.name)]
    oldest = [
        session.exec(select(func.min(received_at)).where(own)).one()
        for received_at, own in (
            (TrafficSample.received_at, col(TrafficSample.window_id).in_(windows)),
            (QueuedItem.received_at, col(QueuedItem.judge) == judge.name),
            (Quotation.received_at, col(Quotation.judge) == judge.name),
        )
    ]
    work_of(session, judge).oldest_text_at = min(filter(None, oldest), default=None)


def _expire_samples(session: Session, judge: Judge, limit: datetime, now: datetime) -> None:
    for window in windows_of(session, judge.name):
        if window.closed_at and not window.compared and now - window.closed_at < _TIME_TO_COMPARE:
            continue
        own = col(TrafficSample.window_id) == window.id
        held = session.exec(select(func.count()).where(own)).one()
        gone = session.exec(
            delete(TrafficSample).where(own, col(TrafficSample.received_at) <= limit)
        ).rowcount
        if gone and window.closed_at is None:
            window.records = window.records * (held - gone) // held
            report(judge, window_records=window.records)
            if not window.records:
                drop_windows(session, [window.id])


def _expire_quotations(session: Session, judge: Judge, limit: datetime) -> None:
    expired = select(Quotation).where(Quotation.judge == judge.name, Quotation.received_at <= limit)
    for quotation in session.exec(expired).all():
        # A run that gives way hands its triggers on to a later one.
        for run in session.exec(
            select(Run).where(Run.judge == judge.name, Run.id >= quotation.run_id)
        ):
            run.triggers = [
                trigger.model_copy(update={"evidence": quotation.plain})
                if trigger.evidence == quotation.quoting
                else trigger
                for trigger in run.triggers
            ]
        if judge.traffic and judge.traffic.shift == quotation.quoting:
            report(judge, shift=quotation.plain)
        session.delete(quotation)


def _empty_the_log(db: Database) -> None:
    """SQLite's write-ahead log holds deleted pages until they are written over."""
    connection = db.engine.raw_connection()
    connection.detach()
    try:
        # Writers wait while this does, so it gives up rather than outwait a long reader.
        connection.cursor().execute("PRAGMA busy_timeout=200")
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        connection.close()
