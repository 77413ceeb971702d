"""Read from the configured database, which a comparison never writes and can do without."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import Session

from monitor.config.secrets import redact
from monitor.config.settings import Settings
from monitor.core.errors import ExplainedError
from monitor.core.text import shorten
from monitor.judges.standing import Standing
from monitor.judges.standings import Standings
from monitor.store.database import Database
from monitor.store.judges import UnknownJudgeError
from monitor.store.migrate import is_current, revision_of

T = TypeVar("T")


class StoredJudges:
    """The judges in a database. One that cannot be read is reported once, and left alone."""

    def __init__(self, settings: Settings, say: Callable[[str], object]) -> None:
        self.is_unreadable = False
        """There is a database, and it could not be reached or read."""
        self._say = say
        self._db: Database | None = None
        self._standings: Standings | None = None
        with self._giving_up_on_errors():
            self._db = Database.as_found(settings)
            if self._db and _has_tables(self._db):
                self._standings = Standings(self._db)

    def read(self, name: str, read: Callable[[Session, Standing], T]) -> T | None:
        """What `read` finds for a judge. None if no usable database has that judge."""
        if self._db and self._standings and not self.is_unreadable:
            with self._giving_up_on_errors(), suppress(UnknownJudgeError):
                standing = self._standings.one(name, removed_too=True)
                with self._db.read() as session:
                    return read(session, standing)
        return None

    def close(self) -> None:
        if self._db:
            self._db.close()

    @contextmanager
    def _giving_up_on_errors(self) -> Iterator[None]:
        try:
            yield
        except (ExplainedError, SQLAlchemyError, OSError) as error:
            self.is_unreadable = True
            self._say(f"Cannot read the database, so going on without it: {_in_words(error)}")


def _has_tables(db: Database) -> bool:
    """Raises ExplainedError if they are those of another release."""
    with db.read() as session:
        if revision_of(session.connection()) is None:
            return False
        if not is_current(session.connection()):
            raise ExplainedError("it is in another release's format. Use the daemon's release.")
    return True


def _in_words(error: Exception) -> str:
    return shorten(redact(str(error)), 300)
