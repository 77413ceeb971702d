"""Bring a database to the schema that this release expects.

Alembic is slow to import, so it is loaded only when there is something to migrate.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect

from monitor.core.errors import InputError

if TYPE_CHECKING:
    from alembic.config import Config

_LOCK = 0x6A75646765  # Any number that replicas agree on.
_SCRIPTS = Path(__file__).with_name("migrations")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    return config


def migrate(connection: Connection) -> None:
    """Apply the missing revisions in the caller's transaction, so that a crash changes nothing."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
    if is_current(connection):
        return
    from alembic import command
    from alembic.util import CommandError

    try:
        command.upgrade(alembic_config(connection), "head")
    except CommandError as error:
        raise InputError(
            f"The database was written by a newer release ({error}). Upgrade judge-monitor."
        ) from None


def revision_of(connection: Connection) -> str | None:
    """The format that the database is in, such as "0002", or None if it has no schema."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def is_current(connection: Connection) -> bool:
    """Whether the database is in this release's format, which names the newest revision file."""
    revisions = [file.name.partition("_")[0] for file in _SCRIPTS.glob("versions/[0-9]*.py")]
    return revision_of(connection) == max(revisions)
