"""The tables of the label queue and of the labels given through it."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from monitor.core.cases import Fields
from monitor.store.columns import document, text


class QueuedItem(SQLModel, table=True):
    """A record of traffic that is offered for labelling."""

    judge: str = Field(primary_key=True, foreign_key="judge.name")
    id: str = Field(primary_key=True)
    rank: int | None
    """None once it has left the queue. Someone may still be reading it, so it can take a label."""
    queued_at: datetime
    received_at: datetime
    fields: Fields = document(Fields)


class Label(SQLModel, table=True):
    """One person's answer for an item. Rows are only added, and an item's newest is in force."""

    __table_args__ = (sa.Index("ix_label_judge_item", "judge", "item"),)

    id: int = Field(default=None, primary_key=True)
    judge: str = Field(foreign_key="judge.name")
    item: str
    """Its text is the stored case with this id, unless it was only ever skipped."""
    label: str | None
    """A class, `skip`, or None for a withdrawal."""
    by: str = text()
    at: datetime
