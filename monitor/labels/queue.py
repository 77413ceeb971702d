"""The label queue: the records of traffic that are worth a person's time."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, func, select, update

from monitor.core.cases import Fields
from monitor.labels.history import in_force
from monitor.labels.tables import QueuedItem
from monitor.store.database import upsert
from monitor.store.labels import Label
from monitor.store.tables import Judge

_KEPT_ITEMS = 300


class QueueItem(NamedTuple):
    id: str
    fields: Fields


class Offer(NamedTuple):
    """An item to put in the queue."""

    item: QueueItem
    received_at: datetime
    """When its record arrived. Retention counts from then."""


def queue_items(session: Session, judge_name: str, limit: int) -> list[QueueItem]:
    """The items that wait for a label, most useful first."""
    waiting = select(QueuedItem.id, QueuedItem.fields).where(_is_waiting(judge_name))
    rows = session.exec(waiting.order_by(col(QueuedItem.rank)).limit(limit))
    return [QueueItem(item, dict(fields)) for item, fields in rows]


def find_item(session: Session, judge_name: str, item_id: str) -> QueueItem | None:
    """An item that was offered for labelling, though the queue may have been drawn up again."""
    found = session.get(QueuedItem, (judge_name, item_id)) if item_id.isalnum() else None
    return QueueItem(found.id, found.fields) if found else None


def is_partly_labelled(session: Session, judge_name: str, columns: Collection[str]) -> bool:
    """Whether someone has begun the queue as it was last drawn up, with these columns."""
    answered = select(QueuedItem.fields).where(_is_ranked(judge_name), _is_answered(judge_name))
    fields = session.exec(answered.limit(1)).first()
    return fields is not None and fields.keys() == set(columns)


def replace_queue(session: Session, judge: Judge, offers: Sequence[Offer], now: datetime) -> None:
    """Draw the queue up again. The newest few hundred earlier items can still take a label."""
    own = col(QueuedItem.judge) == judge.name
    session.exec(update(QueuedItem).where(own).values(rank=None))
    rows = [
        {"judge": judge.name, "rank": rank, "queued_at": now, "received_at": at, **item._asdict()}
        for rank, (item, at) in enumerate(offers)
    ]
    if rows:
        insert = upsert(session, QueuedItem)
        renewed = {name: insert.excluded[name] for name in ("rank", "queued_at", "received_at")}
        session.connection().execute(
            insert.on_conflict_do_update(index_elements=["judge", "id"], set_=renewed), rows
        )
    newest = select(QueuedItem.id).where(own).order_by(col(QueuedItem.queued_at).desc())
    stale = col(QueuedItem.id).not_in(newest.limit(_KEPT_ITEMS)) & col(QueuedItem.rank).is_(None)
    session.exec(delete(QueuedItem).where(own, stale))
    update_queue_count(session, judge)


def expire_items(session: Session, judge: Judge, received_by: datetime) -> None:
    """Delete the items whose records arrived by that time."""
    expired = col(QueuedItem.received_at) <= received_by
    session.exec(delete(QueuedItem).where(col(QueuedItem.judge) == judge.name, expired))
    update_queue_count(session, judge)


def update_queue_count(session: Session, judge: Judge) -> None:
    """Bring the judge's `to_label` up to date."""
    if judge.traffic:
        waiting = select(func.count()).select_from(QueuedItem).where(_is_waiting(judge.name))
        judge.traffic = judge.traffic.model_copy(update={"to_label": session.exec(waiting).one()})


def _is_waiting(judge_name: str) -> ColumnElement[bool]:
    return _is_ranked(judge_name) & ~_is_answered(judge_name)


def _is_ranked(judge_name: str) -> ColumnElement[bool]:
    return (col(QueuedItem.judge) == judge_name) & col(QueuedItem.rank).is_not(None)


def _is_answered(judge_name: str) -> ColumnElement[bool]:
    return col(QueuedItem.id).in_(select(Label.item).where(in_force(judge_name)))
