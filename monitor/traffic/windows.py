"""Windows of traffic, each with a bounded uniform sample. The judge must be locked to write.

Every record draws a random number, and the sample is the records with the lowest draws that fit.
So it does not matter how records were split into batches, or which replica took them.
"""

import heapq
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func
from sqlmodel import Session, col, delete, insert, select

from monitor.config.judge import TrafficConfig
from monitor.core.traffic_status import TrafficStatus
from monitor.store.tables import Judge
from monitor.traffic.records import Arrival
from monitor.traffic.tables import TrafficProfile, TrafficSample, TrafficWindow, TrafficWork

SAMPLE_ROWS = 2000
SAMPLE_BYTES = 16 << 20
MAX_WAITING = 4
"""With this many windows closed but not yet compared, the open one stays open."""
KEPT_REFERENCES = 4


def add_records(
    session: Session,
    judge: Judge,
    config: TrafficConfig,
    arrivals: Sequence[Arrival],
    draws: Sequence[float],
    now: datetime,
) -> None:
    window = open_window(session, judge.name)
    if window is None or close_if_due(session, judge, window, config, now):
        window = TrafficWindow(judge=judge.name, opened_at=now)
        session.add(window)
        session.flush()
    window.records += len(arrivals)
    verdicts = Counter(arrival.verdict for arrival in arrivals if arrival.verdict)
    window.verdicts = dict(verdicts + Counter(window.verdicts))
    drawn = {draw: a for draw, a in zip(draws, arrivals, strict=True) if draw < window.cutoff}
    if drawn:
        _admit(session, window, drawn, now)
    work = work_of(session, judge)
    work.oldest_text_at = work.oldest_text_at or now
    judge.traffic = judge.traffic or TrafficStatus(last_record_at=now)
    report(judge, last_record_at=now, expected=True, window_records=window.records)


def _admit(
    session: Session, window: TrafficWindow, drawn: dict[float, Arrival], now: datetime
) -> None:
    own = col(TrafficSample.window_id) == window.id
    totals = select(func.count(), func.coalesce(func.sum(TrafficSample.size), 0)).where(own)
    rows, used = session.exec(totals).one()
    offered = sorted(((draw, arrival.size) for draw, arrival in drawn.items()), reverse=True)
    rows, used = rows + len(offered), used + sum(size for _, size in offered)
    highest = select(TrafficSample.draw, TrafficSample.size).where(own)
    with session.connection().execute(highest.order_by(col(TrafficSample.draw).desc())) as held:
        for draw, size in heapq.merge(map(tuple, held), offered, reverse=True):
            if rows <= SAMPLE_ROWS and used <= SAMPLE_BYTES:
                break
            window.cutoff, rows, used = draw, rows - 1, used - int(size)
    session.exec(delete(TrafficSample).where(own, col(TrafficSample.draw) >= window.cutoff))
    admitted = [
        {"window_id": window.id, "draw": draw, "received_at": now} | arrival._asdict()
        for draw, arrival in drawn.items()
        if draw < window.cutoff
    ]
    if admitted:
        session.connection().execute(insert(TrafficSample), admitted)


def work_of(session: Session, judge: Judge) -> TrafficWork:
    if (work := session.get(TrafficWork, judge.name)) is None:
        session.add(work := TrafficWork(judge=judge.name))
    return work


def report(judge: Judge, **changes: object) -> None:
    """Change some of the judge's traffic status."""
    assert judge.traffic
    judge.traffic = judge.traffic.model_copy(update=changes)


def open_window(session: Session, judge_name: str) -> TrafficWindow | None:
    still_open = col(TrafficWindow.closed_at).is_(None)
    query = select(TrafficWindow).where(TrafficWindow.judge == judge_name, still_open)
    return session.exec(query).first()


def is_due(window: TrafficWindow, config: TrafficConfig, now: datetime) -> bool:
    age = (now - window.opened_at).total_seconds()
    return (
        window.closed_at is None and age >= config.window and window.records >= config.min_records
    )


def close_if_due(
    session: Session, judge: Judge, window: TrafficWindow, config: TrafficConfig, now: datetime
) -> bool:
    if not is_due(window, config, now):
        return False
    waiting = select(func.count()).where(
        TrafficWindow.judge == judge.name,
        col(TrafficWindow.closed_at).is_not(None),
        ~col(TrafficWindow.compared),
    )
    if session.exec(waiting).one() >= MAX_WAITING:
        return False
    window.closed_at = now
    session.flush()
    report(judge, window_records=0)
    return True


def windows_of(session: Session, judge_name: str) -> list[TrafficWindow]:
    """Oldest first."""
    query = select(TrafficWindow).where(TrafficWindow.judge == judge_name)
    return list(session.exec(query.order_by(col(TrafficWindow.id))))


def load_sample(session: Session, window_id: int) -> list[TrafficSample]:
    """In random order."""
    query = select(TrafficSample).where(TrafficSample.window_id == window_id)
    return list(session.exec(query.order_by(col(TrafficSample.draw))))


def load_profiles(session: Session, window_ids: Sequence[int]) -> dict[int, bytes]:
    wanted = col(TrafficProfile.window_id).in_(window_ids)
    rows = session.exec(select(TrafficProfile.window_id, TrafficProfile.packed).where(wanted))
    return dict(rows.all())


def save_comparison(
    session: Session,
    work: TrafficWork,
    window_id: int,
    profile: bytes,
    *,
    reference: bool,
    restart: bool,
) -> None:
    """Make this the last compared window, and drop what that makes useless.

    The first reference is kept beside the newest few, since the gold set was made for its traffic.
    """
    window = session.get_one(TrafficWindow, window_id)
    window.compared, window.reference = True, reference
    session.add(TrafficProfile(window_id=window_id, packed=profile))
    compared = [each for each in windows_of(session, window.judge) if each.compared]
    references = [] if restart else [each.id for each in compared if each.reference]
    kept = {work.gap_window, *references[:1], *references[1 - KEPT_REFERENCES :]}
    earlier = [each.id for each in compared if each.id != window_id]
    session.exec(delete(TrafficSample).where(col(TrafficSample.window_id).in_(earlier)))
    drop_windows(session, [each for each in earlier if each not in kept])


def drop_windows(session: Session, window_ids: Sequence[int]) -> None:
    session.exec(delete(TrafficWindow).where(col(TrafficWindow.id).in_(window_ids)))
