"""The label queue's items: the text of the records that have been drawn, and which are on offer."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlmodel import Session, col, delete, select, update

from monitor.core.cases import Fields
from monitor.labels.tables import QueuedItem
from monitor.store.database import upsert
from monitor.store.gold import chunks

_KEPT_UNDRAWN = 300


class QueueItem(NamedTuple):
    id: str
    fields: Fields


class Offer(NamedTuple):
    """A record that could be drawn."""

    item: QueueItem
    received_at: datetime | None
    """When it arrived as traffic. Retention counts from then."""
    verdict: str | None = None
    """Production's."""


def queue_items(session: Session, judge_name: str, limit: int) -> list[QueueItem]:
    """The items that wait for a label, in the order to hand them out."""
    own = select(QueuedItem.id, QueuedItem.fields).where(QueuedItem.judge == judge_name)
    waiting = own.where(col(QueuedItem.rank).is_not(None)).order_by(col(QueuedItem.rank))
    return [QueueItem(item, dict(fields)) for item, fields in session.exec(waiting.limit(limit))]


def find_item(session: Session, judge_name: str, item_id: str) -> QueueItem | None:
    """An item that was drawn for labelling, though it may be on offer no longer."""
    found = session.get(QueuedItem, (judge_name, item_id)) if item_id.isalnum() else None
    return QueueItem(found.id, found.fields) if found else None


def item_ranks(session: Session, judge_name: str) -> dict[str, int | None]:
    """Every item whose text is kept, with its place if it is on offer."""
    query = select(QueuedItem.id, QueuedItem.rank).where(QueuedItem.judge == judge_name)
    return dict(session.exec(query).all())


def items_from_rows(session: Session, judge_name: str) -> set[str]:
    """The items that were drawn from the gold files' unlabelled rows."""
    own = select(QueuedItem.id).where(QueuedItem.judge == judge_name)
    return set(session.exec(own.where(col(QueuedItem.received_at).is_(None))))


def store_items(session: Session, judge_name: str, offers: Iterable[Offer], now: datetime) -> None:
    """Keep the text of these records, without offering them yet."""
    common = {"judge": judge_name, "rank": None, "queued_at": now}
    rows = [
        common | item._asdict() | {"received_at": received_at, "verdict": verdict}
        for item, received_at, verdict in offers
    ]
    if rows:
        insert = upsert(session, QueuedItem)
        renewed = {name: insert.excluded[name] for name in ("queued_at", "received_at", "verdict")}
        session.connection().execute(
            insert.on_conflict_do_update(index_elements=["judge", "id"], set_=renewed), rows
        )


def put_on_offer(session: Session, judge_name: str, items: Sequence[str]) -> None:
    """Offer these items in this order, and no others. One that is in order keeps its rank."""
    ranks = {
        item: rank for item, rank in item_ranks(session, judge_name).items() if rank is not None
    }
    own = update(QueuedItem).where(col(QueuedItem.judge) == judge_name)
    for gone in chunks(list(ranks.keys() - set(items))):
        session.exec(own.where(col(QueuedItem.id).in_(gone)).values(rank=None))
    last = -1
    for item in items:
        last = max(ranks.get(item, -1), last + 1)
        if ranks.get(item) != last:
            session.exec(own.where(col(QueuedItem.id) == item).values(rank=last))


def drop_undrawn_items(session: Session, judge_name: str, drawn: Collection[str]) -> None:
    """Delete the items of draws that are gone, but for the newest, which someone may be reading."""
    own = col(QueuedItem.judge) == judge_name
    newest_first = select(QueuedItem.id).where(own).order_by(col(QueuedItem.queued_at).desc())
    undrawn = [item for item in session.exec(newest_first) if item not in drawn]
    for stale in chunks(undrawn[_KEPT_UNDRAWN:]):
        session.exec(delete(QueuedItem).where(own, col(QueuedItem.id).in_(stale)))


def expire_items(session: Session, judge_name: str, received_by: datetime) -> None:
    """Delete the items whose records arrived by that time."""
    expired = col(QueuedItem.received_at) <= received_by
    session.exec(delete(QueuedItem).where(col(QueuedItem.judge) == judge_name, expired))
