"""Sign-in codes that have been used and sessions that were signed out, for all replicas to see."""

from datetime import datetime

from sqlmodel import Field, SQLModel, col, delete

from monitor.store.database import Database, upsert


class EndedSignIn(SQLModel, table=True):
    """A session or sign-in code that no longer counts."""

    id: str = Field(primary_key=True)
    expires_at: datetime
    """After this it is refused anyway, and the row can go."""


def end_sign_in(db: Database, sign_in_id: str, expires_at: datetime) -> bool:
    """End a session or use up a code. False if that had been done already."""
    with db.write() as session:
        session.exec(delete(EndedSignIn).where(col(EndedSignIn.expires_at) < db.now()))
        insert = upsert(session, EndedSignIn).values(id=sign_in_id, expires_at=expires_at)
        added = session.exec(insert.on_conflict_do_nothing().returning(col(EndedSignIn.id)))
        return added.first() is not None


def has_ended(db: Database, sign_in_id: str) -> bool:
    with db.read() as session:
        return session.get(EndedSignIn, sign_in_id) is not None
