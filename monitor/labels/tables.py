"""The tables of the label queue: its draws, and the text of the records that they hold."""

from datetime import datetime

from pydantic import BaseModel
from sqlmodel import Field, SQLModel

from monitor.core.areas import AreaFigures
from monitor.core.cases import Fields
from monitor.labels.stats.audit import Audit
from monitor.store.columns import document, text


class Gap(BaseModel):
    """What is known of the area that a draw is from."""

    share: float
    """The most of a window that it has left uncovered."""
    gold_before: str
    """The gold set that lacked it."""
    added_cases: list[str] = []
    """The cases that were added to the gold files since, and lie in the area."""
    last_placed: str | None = None
    """Names the cases that were last searched for those."""
    figures: AreaFigures = AreaFigures(cases=0)
    stalled_at: datetime | None = None
    """Since when it has needed labels and had no record to offer."""
    is_used_up: bool = False
    """A window since then had no new record of it."""


class QueuedItem(SQLModel, table=True):
    """A record that has been drawn for labelling."""

    judge: str = Field(primary_key=True, foreign_key="judge.name")
    id: str = Field(primary_key=True)
    rank: int | None
    """None while it is not on offer. Someone may still be reading it, so it can take a label."""
    queued_at: datetime
    received_at: datetime | None
    """When it arrived as traffic. None for a row of the gold files, which never expires."""
    fields: Fields = document(Fields)
    verdict: str | None = text(default=None)
    """Production's. It is never shown to whoever labels."""


class Draw(SQLModel, table=True):
    """Records picked at random for one purpose. The queue offers them in their order."""

    id: int = Field(default=None, primary_key=True)
    judge: str = Field(foreign_key="judge.name", index=True)
    purpose: str
    """A `core.queue_status.Purpose`."""
    version: str
    """The version that it was drawn for."""
    drawn_at: datetime
    items: list[str] = document(list[str], default=[])
    gap: Gap | None = document(Gap, default=None)
    audit: Audit | None = document(Audit, default=None)
