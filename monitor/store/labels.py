"""The tables of the labels that people give, and of the items that they are reading."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from monitor.store.columns import text


class Label(SQLModel, table=True):
    """One person's answer for a queue item or a gold case. No row is ever deleted."""

    __table_args__ = (sa.Index("ix_label_judge_item", "judge", "item"),)

    id: int = Field(default=None, primary_key=True)
    judge: str = Field(foreign_key="judge.name")
    item: str
    """Its text is the stored case with this id, unless it was only ever skipped."""
    label: str | None
    """A class, `skip`, or None for a withdrawal."""
    by: str = text()
    at: datetime
    why: str | None = text(default=None)
    was: str | None = None
    """The case's label until then. None if it had none, or if the person could not see it."""
    file_label: str | None = None
    """For a correction of the gold files, the label that they gave the case."""
    recorded: str | None = text(default=None)
    """Production's verdict on the item, kept for a judge that is never called."""
    replaced: bool = Field(default=False, sa_column_kwargs={"server_default": sa.false()})
    """The same person has since changed or withdrawn it."""
    lapsed: bool = Field(default=False, sa_column_kwargs={"server_default": sa.false()})
    """The files' label has since changed, which ends a correction for good."""

    @property
    def is_in_force(self) -> bool:
        return self.label is not None and not (self.replaced or self.lapsed)


class Handout(SQLModel, table=True):
    """An item that one person is reading, so that the others are given different ones."""

    judge: str = Field(primary_key=True, foreign_key="judge.name")
    item: str = Field(primary_key=True)
    by: str = text()
    at: datetime
    recalled: bool = False
    """They asked to see it again, so it is theirs even if it is no longer in the queue."""
