"""The tables of traffic: its windows, their samples, and what was found in them."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from monitor.core.cases import Fields
from monitor.store.columns import document
from monitor.traffic.receipts import Receipts

_JUDGE = "judge.name"
_OPEN = sa.text("closed_at IS NULL")


class TrafficWindow(SQLModel, table=True):
    """The traffic of a stretch of time. It is open, then closed and waiting, then compared.

    Compared ones are kept for as long as they are remembered.
    """

    __table_args__ = (
        sa.Index(
            "one_open_window", "judge", unique=True, sqlite_where=_OPEN, postgresql_where=_OPEN
        ),
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True)
    judge: str = Field(foreign_key=_JUDGE, index=True)
    opened_at: datetime
    closed_at: datetime | None = None
    compared: bool = False
    reference: bool = False
    """It opens an era: it is the first window, or a shift began in it."""
    records: int = Field(default=0, sa_type=sa.BigInteger)
    verdicts: dict[str, int] = document(dict[str, int], default={})
    """Production's verdicts by band, over all records and not only the sample."""
    cutoff: float = 1
    """The sample is every record whose draw was below this."""


class TrafficSample(SQLModel, table=True):
    """A record that is in its window's random sample."""

    window_id: int = Field(primary_key=True, foreign_key="trafficwindow.id", ondelete="CASCADE")
    draw: float = Field(primary_key=True)
    """Uniform between 0 and 1, drawn when the record arrived."""
    size: int
    received_at: datetime
    verdict: str | None
    fields: Fields = document(Fields)


class TrafficProfile(SQLModel, table=True):
    """A compared window's features, which hold no text and so outlive retention."""

    window_id: int = Field(primary_key=True, foreign_key="trafficwindow.id", ondelete="CASCADE")
    packed: bytes


class TrafficState(SQLModel, table=True):
    """What a judge's traffic figures were last computed from, and when to try again."""

    judge: str = Field(primary_key=True, foreign_key=_JUDGE)
    failures: int = 0
    """Analyses that have failed in a row."""
    retry_at: datetime | None = None
    coverage_inputs: str | None = None
    """A hash of what `uncovered` depends on."""
    pass_rate_inputs: str | None = None
    """The same for the corrected pass rate."""
    gap_window: int | None = None
    """The window whose era brought the largest gap, and so must be kept."""
    oldest_text_at: datetime | None = None
    """No traffic text that is kept, in any table, was received before this."""
    receipts: Receipts | None = document(Receipts, default=None)
    """What became of recent traffic."""
    receipts_at: datetime | None = None
    """When they were last added to."""


class GoldWeights(SQLModel, table=True):
    """How much of the last window each gold case stands for."""

    judge: str = Field(primary_key=True, foreign_key=_JUDGE)
    gold: str
    weights: dict[str, float] = document(dict[str, float])
    packed: bytes
    """The cases' embeddings, if any, so that a new label does not pay for them all again."""


class BoughtVectors(SQLModel, table=True):
    """What one call for embeddings brought, kept until the analyses that need it succeed."""

    id: int = Field(default=None, primary_key=True)
    judge: str = Field(foreign_key=_JUDGE, index=True)
    space: str
    text_keys: list[int] = document(list[int])
    packed: bytes
    """A row of 16-bit floats for each key."""


class Quotation(SQLModel, table=True):
    """Evidence that quotes traffic, and what takes its place when retention ends."""

    id: int = Field(default=None, primary_key=True)
    judge: str = Field(foreign_key=_JUDGE, index=True)
    run_id: int
    received_at: datetime
    quoting: str = document(str)
    plain: str = document(str)
