"""Judges and their frozen versions."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from monitor.core.version import Version
from monitor.store.database import upsert
from monitor.store.tables import Judge, StoredVersion

# Without key_share, PostgreSQL would also block every insert that refers to the judge.
_LOCK_MODE = {"key_share": True}
_LOCK = (
    select(Judge.renamed_to).where(Judge.name == bindparam("name")).with_for_update(key_share=True)
)
_PARENT = select(Judge.criterion_of).where(Judge.name == bindparam("name")).correlate(None)
_LOCK_CRITERIA = (
    select(Judge.name)
    .where(Judge.criterion_of == _PARENT.scalar_subquery())
    .order_by(Judge.name)
    .with_for_update(key_share=True)
)


class UnknownJudgeError(LookupError):
    def __init__(self, name: str) -> None:
        super().__init__(f'There is no judge "{name}".')


def lock_judge(session: Session, name: str) -> Judge:
    """Lock the judge's row until the transaction ends, and return it to be changed.

    This is the whole lock order. A transaction takes this lock before it touches the judge's runs,
    leases, spend, canary, traffic or labels, so no two can wait for each other.
    A criterion is locked together with its siblings, by name, since they share calls and a cap.

    A former name is locked, and then leads to its judge, so write under the name that is returned.
    """
    session.connection().execute(_LOCK_CRITERIA, {"name": name})
    judge = session.get(Judge, name, with_for_update=_LOCK_MODE, populate_existing=True)
    if judge is None:
        raise UnknownJudgeError(name)
    if judge.renamed_to:
        return lock_judge(session, judge.renamed_to)
    judge.revision += 1
    return judge


def lock_judge_unchanged(session: Session, name: str) -> str:
    """Take the same lock for a frequent write that leaves the judge's standing as it is.

    Returns the name that the judge has now.
    """
    session.connection().execute(_LOCK_CRITERIA, {"name": name})
    renamed_to = session.connection().scalar(_LOCK, {"name": name})
    return lock_judge_unchanged(session, renamed_to) if renamed_to else name


def new_judge(name: str, now: datetime) -> Judge:
    """The row of a judge that has never been read. It is not added to any session."""
    return Judge(name=name, created_at=now, last_slot_at=now, scheduled_since=now)


def lock_or_add_judge(session: Session, name: str, now: datetime) -> Judge:
    """Like `lock_judge`, but a judge that the database lacks is added first."""
    new = new_judge(name, now)
    row = {column: getattr(new, column) for column in Judge.model_fields}
    session.exec(upsert(session, Judge).values(row).on_conflict_do_nothing())
    return lock_judge(session, name)


def current_names(session: Session, names: Iterable[str]) -> dict[str, str]:
    """The name that each of these leads to: itself, unless it is a former name."""
    renames = select(Judge.name, Judge.renamed_to).where(col(Judge.renamed_to).is_not(None))
    renamed_to = dict(session.exec(renames).all())

    def current(name: str) -> str:
        later = renamed_to.get(name)
        return current(later) if later else name

    return {name: current(name) for name in names}


def save_version(session: Session, version: Version) -> None:
    row = {"hash": version.hash, "version": version}
    session.exec(upsert(session, StoredVersion).values(row).on_conflict_do_nothing())


def load_version(session: Session, version_hash: str) -> Version:
    return session.get_one(StoredVersion, version_hash).version
