"""The tables of judges, their versions and gold sets, and their runs."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from monitor.config.judge import JudgeConfig
from monitor.core.canary_status import CanaryStatus
from monitor.core.cases import Fields, GoldNotes, presented
from monitor.core.reply import ModelInfo
from monitor.core.summary import Change, Summary
from monitor.core.traffic_status import TrafficStatus, Weighted
from monitor.core.triggers import Trigger, TriggerKind
from monitor.core.version import Version
from monitor.store.columns import document, text

SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
}


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETE = "complete"
    FAILED = "failed"
    SUPERSEDED = "superseded"


OPEN = (State.QUEUED, State.RUNNING)


class Replica(SQLModel, table=True):
    """A live process. Its heartbeat tells a dead worker from a slow one."""

    id: str = Field(primary_key=True)
    host: str
    pid: int
    seen_at: datetime


class StoredVersion(SQLModel, table=True):
    hash: str = Field(primary_key=True)
    version: Version = document(Version)


class StoredCase(SQLModel, table=True):
    """A case's text, stored once however many snapshots hold it."""

    id: str = Field(primary_key=True)
    fields: Fields = document(Fields)


class Snapshot(SQLModel, table=True):
    """A gold set under its hash."""

    hash: str = Field(primary_key=True)
    cases: int
    members: bytes
    """Compressed JSON: each case's id, label, critical mark, slices and origin."""


class Judge(SQLModel, table=True):
    """What is in force for a judge. Every change to a judge or its runs locks this row first."""

    name: str = Field(primary_key=True)
    revision: int = 0
    """Rises with every change, so that readers can cache."""
    active: bool = True
    created_at: datetime
    config: JudgeConfig | None = document(JudgeConfig, default=None)
    """None, like `version` and `gold`, for a judge that has never been read successfully."""
    provider: str | None = None
    version: str | None = Field(default=None, foreign_key="storedversion.hash")
    file_gold: str | None = Field(default=None, foreign_key="snapshot.hash")
    gold: str | None = Field(default=None, foreign_key="snapshot.hash")
    """The cases of `file_gold` and those labelled through the queue."""
    published_by: str | None = None
    """The replica whose reading of the sources is in force."""
    problem: str | None = text(default=None)
    """Why the sources cannot be read now. The last good reading stays in force."""
    last_slot_at: datetime
    """Cron slots up to this time have been served."""
    scheduled_since: datetime
    """When the schedule was last edited. Its slots before then were never owed."""
    last_run_id: int | None = None
    """The last complete run."""
    failed_run_id: int | None = None
    """The last run that failed, until one completes."""
    kappas: list[float | None] = document(list[float | None], default_factory=list)
    """Of the last few complete runs, oldest first."""
    model: ModelInfo | None = document(ModelInfo, default=None)
    model_checked_at: datetime | None = None
    model_doubted_at: datetime | None = None
    """When a `model_change` was queued that no complete run has answered yet."""
    model_changed_at: datetime | None = None
    """When a run last confirmed a change of model."""
    canary: CanaryStatus | None = document(CanaryStatus, default=None)
    traffic: TrafficStatus | None = document(TrafficStatus, default=None)


class JudgeNotes(SQLModel, table=True):
    """Notes on a judge's gold files. They can be long, so they are kept off the judge's row."""

    judge: str = Field(primary_key=True, foreign_key="judge.name")
    notes: GoldNotes = document(GoldNotes)


def _one_per_judge(state: State) -> sa.Index:
    where = sa.text(f"state = '{state}'")
    return sa.Index(
        f"one_{state}_run", "judge", unique=True, sqlite_where=where, postgresql_where=where
    )


class Run(SQLModel, table=True):
    __table_args__ = (
        _one_per_judge(State.QUEUED),
        _one_per_judge(State.RUNNING),
        sa.Index("ix_run_judge_id", "judge", "id"),
    )

    id: int = Field(default=None, primary_key=True)
    judge: str = Field(foreign_key="judge.name")
    state: str = State.QUEUED
    triggers: list[Trigger] = document(list[Trigger])
    version: str = Field(foreign_key="storedversion.hash")
    gold: str = Field(foreign_key="snapshot.hash")
    """Like `version`, provisional until the run starts."""
    cases: int = 0

    queued_at: datetime
    started_at: datetime | None = None
    finished_at: datetime | None = None
    checked_at: datetime | None = None
    """When every case was last asked: earlier than `finished_at` if replies were reused."""
    due_at: datetime | None = Field(default=None, index=True)
    """When a worker should next pick the run up. None once there is nothing left to do."""
    deferred: str | None = None
    """The limit that holds the run back."""
    automatic: bool = False
    """Counts against `max_runs_per_day`."""
    worker: str | None = None
    claim: str | None = None
    """Changes hands with the run. A write that does not present it is refused."""
    failures: int = 0
    restarted: bool = False
    """Started again after replies came from two models."""
    batch: dict[str, Any] | None = document(dict[str, Any], default=None)
    """The provider's batch that the run is waiting for."""
    cause: str | None = None
    error: str | None = text(default=None)

    served_model: str | None = text(default=None)
    judged: int = 0
    """Judgments saved so far, reused ones included."""
    calls: int = 0
    cost_usd: float | None = None
    """None until a call is paid for, and for good if any call's price is unknown."""
    summary: Summary | None = document(Summary, default=None)
    weighted: Weighted | None = document(Weighted, default=None)
    previous_id: int | None = None
    change: Change | None = document(Change, default=None)
    regressed: bool = False
    model_changed: bool | None = None
    """Whether the run confirmed a change of model, or None if there was none to confirm."""
    pruned: bool = False
    """The raw replies have passed `keep_replies`."""

    @property
    def kinds(self) -> set[TriggerKind]:
        return {trigger.kind for trigger in self.triggers}


def _in_reading_order(name: str, where: str | None = None) -> sa.Index:
    only = sa.text(where) if where else None
    order = ("run_id", "outcome", "position", "swapped")
    return sa.Index(f"ix_judgment_{name}", *order, sqlite_where=only, postgresql_where=only)


class Judgment(SQLModel, table=True):
    __table_args__ = (
        _in_reading_order("all"),
        _in_reading_order("flipped", "flipped IS true"),
        _in_reading_order("critical", "critical IS true"),
        _in_reading_order("changed", "was IS NOT NULL"),
    )

    run_id: int = Field(primary_key=True, foreign_key="run.id")
    position: int = Field(primary_key=True)
    """The case's place in the run's snapshot."""
    swapped: bool = Field(primary_key=True)
    case_id: str
    label: str
    """The human label, as presented."""
    verdict: str | None
    invalid: str | None
    outcome: int
    """A `core.outcome.Outcome`."""
    critical: bool
    flipped: bool = False
    was: str | None = None
    """The verdict of the run before (or `invalid`), only where it differs."""
    reused: bool = False
    served_model: str | None = text()
    fingerprint: str | None = text()
    input_tokens: int | None
    output_tokens: int | None
    latency: float | None
    reply: str | None = text()

    def shown(self, cases: Mapping[str, Fields], version: Version) -> Fields:
        """The case as it was presented, given the cases' fields by id."""
        return presented(cases[self.case_id], version.answers, self.swapped)


class Spend(SQLModel, table=True):
    """What a judge's calls cost in one calendar month (UTC), canary included."""

    month: str = Field(primary_key=True)
    judge: str = Field(primary_key=True)
    calls: int = Field(default=0, sa_type=sa.BigInteger)
    unpriced_calls: int = Field(default=0, sa_type=sa.BigInteger)
    priced_usd: float = 0

    @property
    def cost_usd(self) -> float | None:
        """Unknown, not too low, when some call had no price."""
        return None if self.unpriced_calls else self.priced_usd
