"""Connections and transactions, on SQLite or PostgreSQL."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlmodel import Session, SQLModel, create_engine

from monitor.config.secrets import redact, remember
from monitor.config.settings import Settings
from monitor.core.errors import ExplainedError, InputError
from monitor.core.text import shorten
from monitor.store.migrate import migrate
from monitor.telemetry import counters

Clock = Callable[[], datetime]
CLOCK_SLACK = timedelta(minutes=5)
"""A stored time further ahead than this means that the clock has jumped back."""
SQLITE_FILE = "monitor.db"
APPLICATION = "judge-monitor"


def utc_now() -> datetime:
    return datetime.now(UTC)


class StorageError(ExplainedError):
    """The database cannot be used just now. The transaction was rolled back."""

    def __init__(self, error: Exception) -> None:
        detail = redact(shorten(str(getattr(error, "orig", error)), 200))
        full = any(words in detail for words in ("disk is full", "No space left"))
        self.cause = "disk_full" if full else "database_unavailable"
        super().__init__(f"{self.cause}: {detail}")


class Database:
    def __init__(self, url: URL, clock: Clock = utc_now) -> None:
        self.now = clock
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)
        self._writer = self.engine.execution_options(writing=True)
        # SQLite makes a blocked writer sleep and poll. Threads queue here instead.
        self._turn: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )

    @classmethod
    def open(cls, settings: Settings, clock: Clock = utc_now) -> Self:
        """Connect, creating or migrating the schema as needed."""
        database = cls(database_url(settings), clock)
        with database.write() as session:
            migrate(session.connection())
        return database

    @contextmanager
    def read(self) -> Iterator[Session]:
        with _as_storage_errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Open one transaction. Keep it short, and never open another inside it."""
        with (
            _as_storage_errors(),
            self._turn,
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    def close(self) -> None:
        self.engine.dispose()


def upsert(session: Session, table: type[SQLModel]) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes `on_conflict_do_nothing` and `on_conflict_do_update`."""
    dialect = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
    statement: sqlite.Insert | postgresql.Insert = dialect.insert(table)
    return statement


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            (settings.data_dir / SQLITE_FILE).touch(mode=0o600)
        except OSError as error:
            raise InputError(
                f"Cannot write to {settings.data_dir}: {error.strerror}. Set data_dir."
            ) from None
        return URL.create("sqlite", database=str(settings.data_dir / SQLITE_FILE))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise InputError("database_url must look like postgresql://user@host/name.") from None
    remember(url.password or "")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise InputError("database_url must be a PostgreSQL URL. Leave it out to use SQLite.")
    return url


@contextmanager
def _as_storage_errors() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, ProgrammingError):
        raise
    except (DBAPIError, PoolTimeoutError) as error:
        failure = StorageError(error)
        counters.STORAGE_ERRORS.labels(failure.cause).inc()
        raise failure from error


def _sqlite_engine(url: URL) -> Engine:
    # Each connection in use keeps its own pages and statements, so both are few, and so are
    # the connections: the last one returned is used first.
    engine = create_engine(
        url,
        connect_args={"timeout": 30, "cached_statements": 32},
        pool_size=8,
        pool_use_lifo=True,
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = None  # The driver's own BEGIN would leave DDL outside.
        for pragma in (
            "journal_mode=WAL",
            "foreign_keys=ON",
            "secure_delete=ON",
            "cache_size=-512",
        ):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        writing = connection.get_execution_options().get("writing")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine


def _postgres_engine(url: URL) -> Engine:
    try:
        engine = create_engine(
            url,
            connect_args={
                "connect_timeout": 5,
                "tcp_user_timeout": 30_000,
                "application_name": APPLICATION,
            },
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError:
        raise InputError('PostgreSQL needs its driver: pip install ".[postgres]".') from None

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A replica that is paused inside a transaction must not keep its row locks.
        if connection.get_execution_options().get("writing"):
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '15s'")

    return engine
