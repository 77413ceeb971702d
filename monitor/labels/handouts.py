"""Give people who label at the same time different items, whichever replica serves them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, select

from monitor.core.gold import SKIP
from monitor.labels.history import in_force, labels_in_force
from monitor.labels.queue import QueueItem, find_item, queue_items
from monitor.store.database import Database
from monitor.store.gold import load_fields
from monitor.store.judges import lock_judge_unchanged
from monitor.store.labels import Handout, Label

KEPT_FOR = timedelta(minutes=10)
"""How long an item is kept from others after it was last shown."""
_MOST_RECALLED = 100


def hand_out(db: Database, judge_name: str, by: str, count: int) -> list[QueueItem]:
    """The person's next items: those they recalled, those they have already, then free ones."""
    with db.write() as session:
        judge_name = lock_judge_unchanged(session, judge_name)
        now = db.now()
        of_judge = col(Handout.judge) == judge_name
        expired = col(Handout.at) <= now - KEPT_FOR
        session.exec(delete(Handout).where(of_judge, expired, ~col(Handout.recalled)))
        newest_first = select(Handout).order_by(col(Handout.at).desc(), col(Handout.item))
        handouts = {each.item: each for each in session.exec(newest_first.where(of_judge))}
        own = {item: each for item, each in handouts.items() if each.by == by}
        taken = {item for item, each in handouts.items() if each.at > now - KEPT_FOR} - own.keys()

        recalled = [item_of(session, judge_name, item) for item in own if own[item].recalled]
        waiting = queue_items(session, judge_name, len(handouts) + count)
        begun = [each for each in waiting if each.id in own]
        free = [each for each in waiting if each.id not in taken]
        in_order = {each.id: each for each in (*recalled, *begun, *free) if each}
        items = list(in_order.values())[:count]
        for item in items:
            is_recalled = item.id in own and own[item.id].recalled
            session.merge(
                Handout(judge=judge_name, item=item.id, by=by, at=now, recalled=is_recalled)
            )
        return items


def recall(session: Session, judge_name: str, items: Sequence[str], by: str, now: datetime) -> None:
    """Have these items be the person's next, though they may have left the queue."""
    for item in items:
        session.merge(Handout(judge=judge_name, item=item, by=by, at=now, recalled=True))


def unsettled_items(session: Session, judge_name: str, by: str) -> list[str]:
    """The newest items that were skipped, or whose vote is split and lacks this person's."""
    has_voted = (col(Label.by) == by) & (col(Label.label) != SKIP)
    voted = set(session.exec(select(Label.item).where(in_force(judge_name), has_voted)))
    labels = labels_in_force(session, judge_name)
    undecided = [item for item in reversed(labels) if labels[item] == SKIP and item not in voted]
    return [item for item in undecided[:_MOST_RECALLED] if item_of(session, judge_name, item)]


def recall_unsettled(db: Database, judge_name: str, by: str) -> None:
    """Hand the person all of `unsettled_items`. Those who skipped them still abstain."""
    with db.write() as session:
        judge_name = lock_judge_unchanged(session, judge_name)
        recall(session, judge_name, unsettled_items(session, judge_name, by), by, db.now())


def hand_back(session: Session, judge_name: str, items: Sequence[str]) -> None:
    """End the handouts of items that have been answered."""
    answered = col(Handout.item).in_(items)
    session.exec(delete(Handout).where(col(Handout.judge) == judge_name, answered))


def item_of(session: Session, judge_name: str, item_id: str) -> QueueItem | None:
    """An item that this judge's queue has offered, while its text is kept."""
    if not (item_id.isascii() and item_id.isalnum()):
        return None
    if queued := find_item(session, judge_name, item_id):
        return queued
    answered = select(Label.item).where(Label.judge == judge_name, Label.item == item_id)
    fields = load_fields(session, session.exec(answered.limit(1))).get(item_id)
    return QueueItem(item_id, fields) if fields else None
