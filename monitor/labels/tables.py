"""The table of the label queue."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from monitor.core.cases import Fields
from monitor.store.columns import document


class QueuedItem(SQLModel, table=True):
    """A record of traffic that is offered for labelling."""

    judge: str = Field(primary_key=True, foreign_key="judge.name")
    id: str = Field(primary_key=True)
    rank: int | None
    """None once it has left the queue. Someone may still be reading it, so it can take a label."""
    queued_at: datetime
    received_at: datetime
    fields: Fields = document(Fields)
