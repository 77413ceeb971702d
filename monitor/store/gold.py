"""Gold sets as snapshots under their hash."""

import zlib
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from sys import intern
from typing import Any, NamedTuple, TypeVar

import orjson
from sqlmodel import Field, Session, SQLModel, col, delete, select

from monitor.core.cases import Case, Fields, Remark
from monitor.core.gold_edit import Losses
from monitor.core.text import digest
from monitor.store.columns import document
from monitor.store.database import Database, upsert
from monitor.store.tables import Judge, Run, Snapshot, StoredCase

T = TypeVar("T")


class AcceptedGold(SQLModel, table=True):
    """The gold files that a judge's runs use: those read last, unless they are under review."""

    judge: str = Field(primary_key=True, foreign_key="judge.name")
    version: str = Field(foreign_key="storedversion.hash")
    file_gold: str = Field(foreign_key="snapshot.hash")
    losses: Losses = document(Losses, default=Losses())
    quoted: dict[str, Remark] | None = document(dict[str, Remark], default=None)
    """By id, the cases that the version quotes. None until they have been looked for."""
    counts_from_run: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """A person has accepted the loss of the cases that were last asked before this run."""
    waiting: list[str] | None = document(list[str], default=[])
    """The ids of the cases that an upgrade added, until a run asks every case.

    None while the labels are still as an earlier release merged them.
    """


class StoredGoldRows(SQLModel, table=True):
    """What a judge's gold files hold besides its cases. A change of it starts no run."""

    judge: str = Field(primary_key=True, foreign_key="judge.name")
    unlabelled: str | None = Field(default=None, foreign_key="snapshot.hash")
    """The rows that have no label yet, if there are any."""
    unlabelled_since: datetime | None = None
    """When the newest of them was first read."""
    origins: bytes
    """Compressed JSON: the `Origin` of each case and unlabelled row, by id."""


class Member(NamedTuple):
    """A case without its text."""

    id: str
    label: str
    critical: bool
    slices: dict[str, str]
    from_queue: bool
    recorded: str | None = None

    @property
    def stored(self) -> tuple[object, ...]:
        """What a snapshot holds of it: nothing of `recorded` unless it has one."""
        return self[:-1] if self.recorded is None else tuple(self)

    @property
    def labelled(self) -> tuple[str, str, bool]:
        """The case and all that the humans said of it."""
        return self.id, self.label, self.critical


def member_of(case: Case) -> Member:
    return Member(case.id, case.label, case.critical, case.slices, case.from_queue, case.recorded)


def chunks(items: Sequence[T], size: int = 2000) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def snapshot_hash(members: Iterable[Member]) -> str:
    """The name of a gold set, which is the same for the same cases in any order."""
    return digest([member.stored for member in sorted(members, key=attrgetter("id"))])


def save_gold(db: Database, cases: Sequence[Case]) -> str:
    """Store the cases and return their snapshot's hash, in short transactions."""
    members = [member_of(case) for case in cases]
    with db.read() as session:
        name = snapshot_hash(members)
        if size_of(session, name) is not None:
            return name
    for chunk in chunks(cases):
        with db.write() as session:
            save_cases(session, chunk)
    with db.write() as session:
        return save_snapshot(session, members)


def save_cases(session: Session, cases: Iterable[Case]) -> None:
    # Sorted, so that two replicas storing the same cases cannot deadlock.
    rows = [{"id": case.id, "fields": case.fields} for case in sorted(cases, key=lambda c: c.id)]
    if rows:
        session.connection().execute(upsert(session, StoredCase).on_conflict_do_nothing(), rows)


def save_snapshot(session: Session, members: Sequence[Member]) -> str:
    """Store a gold set whose texts are stored already, and return its hash."""
    name = snapshot_hash(members)
    packed = zlib.compress(orjson.dumps([member.stored for member in members]), 1)
    row = {"hash": name, "cases": len(members), "members": packed}
    session.exec(upsert(session, Snapshot).values(row).on_conflict_do_nothing())
    return name


def delete_unused_snapshots(session: Session) -> None:
    """Delete the gold sets that no run or judge refers to. Their cases' texts stay."""
    users = (
        col(Run.gold),
        col(Judge.gold),
        col(Judge.file_gold),
        col(AcceptedGold.file_gold),
        col(StoredGoldRows.unlabelled),
    )
    unused = [col(Snapshot.hash).not_in(select(user).where(user.is_not(None))) for user in users]
    session.exec(delete(Snapshot).where(*unused))


def size_of(session: Session, gold: str) -> int | None:
    """How many cases a gold set has, or None if it is not stored."""
    return session.exec(select(Snapshot.cases).where(Snapshot.hash == gold)).first()


def load_members(session: Session, gold: str) -> list[Member]:
    return [Member(*stored) for stored in _unpacked(_packed(session, gold))]


def find_members(session: Session, gold: str, ids: Container[str]) -> dict[str, Member]:
    """The members that have these ids. In a large gold set that is quicker than loading all."""
    wanted = (stored for stored in _unpacked(_packed(session, gold)) if stored[0] in ids)
    return {stored[0]: Member(*stored) for stored in wanted}


def load_labels(session: Session, gold: str) -> Mapping[str, str]:
    """Each case's label, by its id."""
    return _labels_in(_packed(session, gold))


@lru_cache(maxsize=3)  # Labelling reads those of the files, the gold set and the last run.
def _labels_in(packed: bytes) -> Mapping[str, str]:
    return {stored[0]: intern(stored[1]) for stored in _unpacked(packed)}


def _packed(session: Session, gold: str) -> bytes:
    return session.exec(select(Snapshot.members).where(Snapshot.hash == gold)).one()


def _unpacked(packed: bytes) -> list[list[Any]]:
    """Each member as `Member.stored` gave it."""
    members: list[list[Any]] = orjson.loads(zlib.decompress(packed))
    return members


def load_fields(session: Session, ids: Iterable[str]) -> dict[str, Fields]:
    found: dict[str, Fields] = {}
    for chunk in chunks(list(ids)):
        wanted = select(StoredCase.id, StoredCase.fields).where(col(StoredCase.id).in_(chunk))
        found.update((case, dict(fields)) for case, fields in session.exec(wanted))
    return found


def load_cases(session: Session, gold: str) -> list[Case]:
    """A gold set's cases in their stored order, which a judgment's `position` refers to."""
    return with_texts(session, load_members(session, gold))


def with_texts(session: Session, members: Sequence[Member]) -> list[Case]:
    """The members as whole cases."""
    fields = load_fields(session, (member.id for member in members))
    return [
        Case(m.id, fields[m.id], m.label, m.critical, m.slices, m.from_queue, m.recorded)
        for m in members
    ]
