"""The table that holds each judge's part of a canary."""

from sqlmodel import Field, SQLModel

from monitor.canary.stats.names import ModelNames
from monitor.canary.stats.panel import Panel
from monitor.store.columns import document


class CanaryState(SQLModel, table=True):
    """What is known of the model behind one version of a judge. Lock the judge to write."""

    judge: str = Field(primary_key=True, foreign_key="judge.name")
    version: str = Field(primary_key=True, foreign_key="storedversion.hash")
    detector: Panel = document(Panel)
    """The judge's panel."""
    model_names: ModelNames = document(ModelNames)
