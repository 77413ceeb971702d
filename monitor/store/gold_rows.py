"""What a judge's gold files hold besides its cases: unlabelled rows, and where each row is."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import orjson
from sqlmodel import Session, select

from monitor.core.cases import Case, Origin
from monitor.store.database import Database
from monitor.store.gold import Member, StoredGoldRows, load_members, save_gold


class GoldRows(NamedTuple):
    """The columns of `StoredGoldRows`, small enough for a definition to keep in memory."""

    unlabelled: str | None
    origins: bytes


def save_rows(db: Database, unlabelled: Sequence[Case], origins: Mapping[str, Origin]) -> GoldRows:
    """Store the unlabelled rows, and return what `put_rows_in_force` takes. Blocking."""
    packed = zlib.compress(orjson.dumps(origins, default=tuple), 1)
    return GoldRows(save_gold(db, unlabelled) if unlabelled else None, packed)


def put_rows_in_force(session: Session, judge_name: str, rows: GoldRows, now: datetime) -> None:
    has_news = _has_new_rows(session, unlabelled_hash(session, judge_name), rows.unlabelled)
    since = now if has_news else unlabelled_since(session, judge_name)
    session.merge(StoredGoldRows(judge=judge_name, unlabelled_since=since, **rows._asdict()))


def origins(session: Session, judge_name: str, case_ids: Iterable[str]) -> dict[str, Origin]:
    """Where these cases or unlabelled rows are now. One that no file has is left out."""
    query = select(StoredGoldRows.origins).where(StoredGoldRows.judge == judge_name)
    packed = session.exec(query).first()
    known = orjson.loads(zlib.decompress(packed)) if packed else {}
    return {name: Origin(*known[name]) for name in case_ids if name in known}


def unlabelled_hash(session: Session, judge_name: str) -> str | None:
    """The name of the judge's unlabelled rows, which changes when they do. None with none."""
    query = select(StoredGoldRows.unlabelled).where(StoredGoldRows.judge == judge_name)
    return session.exec(query).first()


def unlabelled_since(session: Session, judge_name: str) -> datetime | None:
    """When the newest of the judge's unlabelled rows was first read. None if it never had any."""
    query = select(StoredGoldRows.unlabelled_since).where(StoredGoldRows.judge == judge_name)
    return session.exec(query).first()


def unlabelled_rows(session: Session, judge_name: str) -> list[Member]:
    """The rows of the judge's files that have no label there. `load_fields` gives their text."""
    snapshot = unlabelled_hash(session, judge_name)
    return load_members(session, snapshot) if snapshot else []


def _has_new_rows(session: Session, before: str | None, after: str | None) -> bool:
    """Whether one set of unlabelled rows has a row, or a recorded verdict, that the other lacks."""

    def rows_of(snapshot: str | None) -> set[tuple[str, str | None]]:
        members = load_members(session, snapshot) if snapshot else []
        return {(member.id, member.recorded) for member in members}

    return before != after and bool(rows_of(after) - rows_of(before))
