"""Remove traffic's text when retention ends: from samples, the label queue, topics and evidence."""

from datetime import datetime, timedelta

from sqlalchemy import func
from sqlmodel import Session, col, delete, select

from monitor.config.traffic import TrafficConfig
from monitor.labels.offering import refresh_queue
from monitor.labels.queue import expire_items
from monitor.labels.tables import QueuedItem
from monitor.runs.lifecycle import reword_evidence
from monitor.store.database import Database
from monitor.store.judges import lock_judge
from monitor.store.tables import Judge
from monitor.traffic.tables import Quotation, TrafficSample, TrafficState
from monitor.traffic.windows import drop_windows, state_of, update_status, windows_of

_TIME_TO_COMPARE = timedelta(minutes=1)
"""A window that has just closed keeps its text this long, or a short retention would starve it."""


def has_expired_text(state: TrafficState, config: TrafficConfig, now: datetime) -> bool:
    oldest = state.oldest_text_at
    return oldest is not None and (now - oldest).total_seconds() >= config.retention


def expire_text(db: Database, judge_name: str, retention: float) -> None:
    """Remove all of the judge's traffic text that is older than `retention` seconds."""
    with db.write() as session:
        judge = lock_judge(session, judge_name)
        now = db.now()
        limit = now - timedelta(seconds=retention)
        _expire_samples(session, judge, limit, now)
        _expire_quotations(session, judge, limit)
        _expire_topics(judge, limit)
        expire_items(session, judge.name, limit)
        refresh_queue(session, judge, now)
        note_oldest_text(session, judge)
    if db.is_sqlite:
        _empty_the_log(db)


def note_oldest_text(session: Session, judge: Judge) -> None:
    """Store when the oldest text that is still kept arrived, so that the loop need not look."""
    windows = [window.id for window in windows_of(session, judge.name)]
    oldest = [
        session.exec(select(func.min(received_at)).where(own)).one()
        for received_at, own in (
            (TrafficSample.received_at, col(TrafficSample.window_id).in_(windows)),
            (QueuedItem.received_at, col(QueuedItem.judge) == judge.name),
            (Quotation.received_at, col(Quotation.judge) == judge.name),
        )
    ]
    if judge.traffic:
        oldest += [topic.received_at for topic in judge.traffic.uncovered_topics]
    state_of(session, judge).oldest_text_at = min(filter(None, oldest), default=None)


def _expire_samples(session: Session, judge: Judge, limit: datetime, now: datetime) -> None:
    for window in windows_of(session, judge.name):
        just_closed = window.closed_at and now - window.closed_at < _TIME_TO_COMPARE
        if just_closed and not window.compared:
            continue
        own = col(TrafficSample.window_id) == window.id
        held = session.exec(select(func.count()).where(own)).one()
        expired = col(TrafficSample.received_at) <= limit
        gone = session.exec(delete(TrafficSample).where(own, expired)).rowcount
        if gone and window.closed_at is None:  # Its count must go on matching its sample.
            window.records = window.records * (held - gone) // held
            update_status(judge, window_records=window.records)
            if not window.records:
                drop_windows(session, [window.id])


def _expire_quotations(session: Session, judge: Judge, limit: datetime) -> None:
    expired = select(Quotation).where(Quotation.judge == judge.name, Quotation.received_at <= limit)
    for quotation in session.exec(expired).all():
        reword_evidence(session, judge, quotation.run_id, quotation.quoting, quotation.plain)
        if judge.traffic and judge.traffic.shift == quotation.quoting:
            update_status(judge, shift=quotation.plain)
        session.delete(quotation)


def _expire_topics(judge: Judge, limit: datetime) -> None:
    if judge.traffic:
        topics = [topic for topic in judge.traffic.uncovered_topics if topic.received_at > limit]
        update_status(judge, uncovered_topics=topics)


def _empty_the_log(db: Database) -> None:
    """Empty SQLite's write-ahead log, which holds deleted pages until they are written over."""
    connection = db.engine.raw_connection()
    connection.detach()
    try:
        # Writers wait while this does, so it gives up rather than outwait a long reader.
        connection.cursor().execute("PRAGMA busy_timeout=200")
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        connection.close()
