"""Windows of traffic, each with a bounded uniform sample. The judge must be locked to write.

Every record draws a random number, and the sample is the records with the lowest draws that fit.
So it does not matter how records were split into batches, or which replica took them.
"""

import heapq
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from sqlalchemy import func
from sqlmodel import Session, col, delete, insert, select

from monitor.config.traffic import TrafficConfig
from monitor.core.traffic_status import TrafficStatus
from monitor.store.tables import Judge
from monitor.traffic.records import AcceptedRecord
from monitor.traffic.tables import (
    TrafficProfile,
    TrafficSample,
    TrafficState,
    TrafficWindow,
)

SAMPLE_ROWS = 2000
SAMPLE_BYTES = 16 << 20
MAX_WAITING = 4
"""With this many windows closed but not yet compared, the open one stays open."""
_ROWS_AT_ONCE = 50
"""Read all at once, a sample would be in memory twice: as JSON and as text."""


def add_records(
    session: Session,
    judge: Judge,
    config: TrafficConfig,
    records: Sequence[AcceptedRecord],
    draws: Sequence[float],
    now: datetime,
) -> None:
    """Count the records into the open window, and offer each to its sample with its draw."""
    window = open_window(session, judge.name)
    if window is None or close_if_due(session, judge, window, config, now):
        window = TrafficWindow(judge=judge.name, opened_at=now)
        session.add(window)
        session.flush()
    window.records += len(records)
    verdicts = Counter(record.band for record in records if record.band)
    window.verdicts = dict(verdicts + Counter(window.verdicts))
    offered = {
        draw: each for draw, each in zip(draws, records, strict=True) if draw < window.cutoff
    }
    if offered:
        _lower_cutoff(session, window, offered)
        _resample(session, window, offered, now)
    state = state_of(session, judge)
    state.oldest_text_at = state.oldest_text_at or now
    judge.traffic = judge.traffic or TrafficStatus(last_record_at=now)
    update_status(judge, last_record_at=now, expected=True, window_records=window.records)


def _lower_cutoff(
    session: Session, window: TrafficWindow, offered: dict[float, AcceptedRecord]
) -> None:
    """Lower the window's cutoff until the held and offered records under it fit the limits."""
    own = col(TrafficSample.window_id) == window.id
    totals = select(func.count(), func.coalesce(func.sum(TrafficSample.size), 0)).where(own)
    rows, used = session.exec(totals).one()
    rows += len(offered)
    used += sum(record.size for record in offered.values())

    new = sorted(((draw, record.size) for draw, record in offered.items()), reverse=True)
    held = select(TrafficSample.draw, TrafficSample.size).where(own)
    with session.connection().execute(held.order_by(col(TrafficSample.draw).desc())) as old:
        for draw, size in heapq.merge(map(tuple, old), new, reverse=True):
            if rows <= SAMPLE_ROWS and used <= SAMPLE_BYTES:
                break
            window.cutoff = draw
            rows -= 1
            used -= int(size)


def _resample(
    session: Session, window: TrafficWindow, offered: dict[float, AcceptedRecord], now: datetime
) -> None:
    """Make the sample exactly the records under the cutoff."""
    own = col(TrafficSample.window_id) == window.id
    session.exec(delete(TrafficSample).where(own, col(TrafficSample.draw) >= window.cutoff))
    admitted = [
        {"window_id": window.id, "draw": draw, "received_at": now}
        | {"fields": record.fields, "verdict": record.verdict, "size": record.size}
        for draw, record in offered.items()
        if draw < window.cutoff
    ]
    if admitted:
        session.connection().execute(insert(TrafficSample), admitted)


def state_of(session: Session, judge: Judge) -> TrafficState:
    """The judge's traffic state, which is added if it has none yet."""
    state = session.get(TrafficState, judge.name)
    if state is None:
        state = TrafficState(judge=judge.name)
        session.add(state)
    return state


def update_status(judge: Judge, **changes: object) -> None:
    """Change some of the judge's traffic status."""
    assert judge.traffic
    judge.traffic = judge.traffic.model_copy(update=changes)


def open_window(session: Session, judge_name: str) -> TrafficWindow | None:
    still_open = col(TrafficWindow.closed_at).is_(None)
    query = select(TrafficWindow).where(TrafficWindow.judge == judge_name, still_open)
    return session.exec(query).first()


def is_due(window: TrafficWindow, config: TrafficConfig, now: datetime) -> bool:
    """Whether an open window is old and full enough to close."""
    age = (now - window.opened_at).total_seconds()
    return (
        window.closed_at is None and age >= config.window and window.records >= config.min_records
    )


def close_if_due(
    session: Session, judge: Judge, window: TrafficWindow, config: TrafficConfig, now: datetime
) -> bool:
    """Close the window if it is due and not too many are waiting. Returns whether it did."""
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
    update_status(judge, window_records=0)
    return True


def windows_of(session: Session, judge_name: str) -> list[TrafficWindow]:
    """The judge's windows, oldest first."""
    query = select(TrafficWindow).where(TrafficWindow.judge == judge_name)
    return list(session.exec(query.order_by(col(TrafficWindow.id))))


def load_sample(session: Session, window_id: int) -> list[TrafficSample]:
    """The window's sample, in random order."""
    query = select(TrafficSample).where(TrafficSample.window_id == window_id)
    in_order = query.order_by(col(TrafficSample.draw))
    return list(session.exec(in_order.execution_options(yield_per=_ROWS_AT_ONCE)))


def load_profile(session: Session, window_id: int) -> bytes:
    query = select(TrafficProfile.packed).where(TrafficProfile.window_id == window_id)
    return session.exec(query).one()


def mark_compared(
    session: Session,
    window: TrafficWindow,
    remembered: Collection[int],
    profiles: Mapping[int, bytes],
    era_openers: Collection[int],
) -> None:
    """Make this the last compared window, and keep of the earlier ones only those `remembered`.

    They lose their text, and take any of the `profiles` in place of their own.
    """
    earlier = [each.id for each in windows_of(session, window.judge) if each.compared]
    session.get_one(TrafficWindow, window.id).compared = True
    for opener in era_openers:
        session.get_one(TrafficWindow, opener).reference = True
    session.exec(delete(TrafficProfile).where(col(TrafficProfile.window_id).in_(profiles)))
    session.add_all(TrafficProfile(window_id=key, packed=each) for key, each in profiles.items())
    session.exec(delete(TrafficSample).where(col(TrafficSample.window_id).in_(earlier)))
    drop_windows(session, [each for each in earlier if each not in remembered])


def drop_windows(session: Session, window_ids: Sequence[int]) -> None:
    session.exec(delete(TrafficWindow).where(col(TrafficWindow.id).in_(window_ids)))
