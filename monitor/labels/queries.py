"""The label queue, the labels given through it, and the gold set that they make with the file."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, delete, select, update

from monitor.core.cases import Case, Fields, Remark
from monitor.core.errors import InputError
from monitor.core.gold import SKIP
from monitor.core.text import shorten
from monitor.core.version import Version
from monitor.labels.merging import Given, labelled_cases
from monitor.store.database import upsert
from monitor.store.gold import load_fields, load_members, member_of, save_cases, save_snapshot
from monitor.store.tables import Judge
from monitor.traffic.tables import Label, QueuedItem

_KEPT_ITEMS = 300
_NAMED_PROBLEMS = 20


class QueueItem(NamedTuple):
    id: str
    fields: Fields


def queue_items(session: Session, judge_name: str, limit: int) -> list[QueueItem]:
    """What is worth labelling, most useful first."""
    waiting = select(QueuedItem.id, QueuedItem.fields).where(*_waiting(judge_name))
    rows = session.exec(waiting.order_by(col(QueuedItem.rank)).limit(limit))
    return [QueueItem(item, dict(fields)) for item, fields in rows]


def count_queue(session: Session, judge: Judge) -> None:
    """Bring the judge's `to_label` up to date."""
    if judge.traffic:
        waiting = select(func.count()).select_from(QueuedItem).where(*_waiting(judge.name))
        judge.traffic = judge.traffic.model_copy(update={"to_label": session.exec(waiting).one()})


def queue_is_begun(session: Session, judge_name: str, columns: Collection[str]) -> bool:
    """Whether the queue, as it was last drawn up, has these columns and is partly labelled."""
    own, ranked, unanswered = _waiting(judge_name)
    answered = select(QueuedItem.fields).where(own, ranked, ~unanswered).limit(1)
    return any(fields.keys() == set(columns) for fields in session.exec(answered))


def replace_queue(
    session: Session, judge: Judge, items: Sequence[tuple[QueueItem, datetime]], now: datetime
) -> None:
    """Each item comes with the time that it was received, from which retention counts."""
    own = col(QueuedItem.judge) == judge.name
    session.exec(update(QueuedItem).where(own).values(rank=None))
    rows = [
        {"judge": judge.name, "rank": rank, "queued_at": now, "received_at": at} | item._asdict()
        for rank, (item, at) in enumerate(items)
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
    count_queue(session, judge)


def labels_in_force(session: Session, judge_name: str) -> dict[str, str]:
    """The class, or `skip`, of each item that has one, oldest first."""
    query = select(Label.item, Label.label).where(*_in_force(judge_name)).order_by(col(Label.id))
    return {item: label for item, label in session.exec(query) if label}


def label_history(session: Session, judge_name: str, limit: int, offset: int) -> list[Label]:
    """Newest first."""
    query = select(Label).where(Label.judge == judge_name).order_by(col(Label.id).desc())
    return list(session.exec(query.limit(limit).offset(offset)))


def save_labels(
    session: Session, judge: Judge, labels: dict[str, str | None], by: str, now: datetime
) -> int:
    """Record each item's class, `skip` or withdrawal, and return how many of them are news."""
    texts, seen = _texts(session, judge.name, labels)
    problems = [
        f'There is no item "{shorten(item, 40)}", or its text has passed retention. '
        "Take ids from the label queue."
        for item, label in labels.items()
        if item not in (seen if label in (None, SKIP) else texts)
    ]
    if problems:
        raise InputError(*problems[:_NAMED_PROBLEMS])
    before = labels_in_force(session, judge.name)
    news = {item: label for item, label in labels.items() if before.get(item) != label}
    kept = [Case(item, texts[item], c) for item, c in news.items() if c and c != SKIP]
    save_cases(session, kept)
    session.add_all(
        Label(judge=judge.name, item=i, label=c, by=by, at=now) for i, c in news.items()
    )
    count_queue(session, judge)
    return len(news)


def refresh_gold(session: Session, judge: Judge, version: Version) -> None:
    """Set the judge's gold set: the file's cases, and those labelled that the file lacks.

    A case in both keeps the file's label but stays marked as from the queue, so that committing
    an export changes neither the hash nor which cases count as a random sample.
    """
    if judge.file_gold is None or not (given := _given(session, judge.name)):
        judge.gold = judge.file_gold
        return
    members = {member.id: member for member in load_members(session, judge.file_gold)}
    cases = labelled_cases(version, given, members).cases
    save_cases(session, (case for case in cases if case.id not in members))
    for case in cases:
        members[case.id] = members.get(case.id, member_of(case))._replace(from_queue=True)
    judge.gold = save_snapshot(session, list(members.values()))


def labels_set_aside(session: Session, judge_name: str, version: Version) -> list[Remark]:
    """The labels that are kept but make no case of their own under this version, by item id."""
    set_aside = labelled_cases(version, _given(session, judge_name), in_file=()).set_aside
    return [Remark(where=item, reason=reason) for item, reason in set_aside.items()]


def _given(session: Session, judge_name: str) -> list[Given]:
    labels = {i: c for i, c in labels_in_force(session, judge_name).items() if c != SKIP}
    texts = load_fields(session, labels)
    return [Given(item, texts[item], label) for item, label in labels.items()]


def _texts(
    session: Session, judge_name: str, items: Collection[str]
) -> tuple[dict[str, Fields], set[str]]:
    """The text of those items that still have one, and all of them that this judge has known."""
    wanted = [item for item in items if item.isascii() and item.isalnum()]
    answered = select(Label.item).where(Label.judge == judge_name, col(Label.item).in_(wanted))
    queued = select(QueuedItem.id, QueuedItem.fields).where(
        QueuedItem.judge == judge_name, col(QueuedItem.id).in_(wanted)
    )
    seen = set(session.exec(answered))
    texts = load_fields(session, seen) | {item: dict(text) for item, text in session.exec(queued)}
    return texts, seen | set(texts)


def _in_force(judge_name: str) -> list[ColumnElement[bool]]:
    newest = select(func.max(Label.id)).where(Label.judge == judge_name).group_by(Label.item)
    return [col(Label.id).in_(newest), col(Label.label).is_not(None)]


def _waiting(judge_name: str) -> list[ColumnElement[bool]]:
    return [
        col(QueuedItem.judge) == judge_name,
        col(QueuedItem.rank).is_not(None),
        col(QueuedItem.id).not_in(select(Label.item).where(*_in_force(judge_name))),
    ]
