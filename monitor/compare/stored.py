"""Read from the configured database, which a comparison never writes and can do without."""

from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import Session

from monitor.config.settings import Settings
from monitor.core.errors import ExplainedError
from monitor.store.database import Database
from monitor.store.migrate import is_current
from monitor.store.tables import Judge

T = TypeVar("T")


def read_stored(settings: Settings, name: str, read: Callable[[Session, Judge], T]) -> T | None:
    """What `read` finds for a judge. None if there is no usable database, or it lacks the judge."""
    try:
        db = Database.as_found(settings)
        if db is None:
            return None
        with closing(db), db.read() as session:
            judge = session.get(Judge, name) if is_current(session.connection()) else None
            return read(session, judge) if judge else None
    except (ExplainedError, SQLAlchemyError, OSError):
        return None
