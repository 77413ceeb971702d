"""The tables of judges, their versions and gold sets, and their runs."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel, col

from monitor.config.judge import JudgeConfig, Thresholds
from monitor.core.areas import Area
from monitor.core.canary_status import CanaryStatus
from monitor.core.cases import Fields, GoldNotes
from monitor.core.causes import Cause
from monitor.core.gold_edit import GoldDiff, GoldReview
from monitor.core.held import HeldDefinitions
from monitor.core.production import Production
from monitor.core.queue_status import TendedQueue
from monitor.core.reader_revision import READER_REVISION
from monitor.core.reply import ModelInfo
from monitor.core.summary import Change, LostEvidence, Pooled, Summary
from monitor.core.traffic_status import RejectedTraffic, TrafficStatus, Weighted
from monitor.core.triggers import Trigger, TriggerKind
from monitor.core.version import Version
from monitor.store.columns import SafeText, document, text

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
    CANCELLED = "cancelled"


OPEN = (State.QUEUED, State.RUNNING)


class Replica(SQLModel, table=True):
    """A live process. Its heartbeat tells a dead worker from a slow one."""

    id: str = Field(primary_key=True)
    host: str
    pid: int
    seen_at: datetime


class ServedConfig(SQLModel, table=True):
    """The config file of a daemon. The row outlasts it, until another daemon reads its config."""

    replica: str = Field(primary_key=True)
    host: str
    path: str = text()


class Lease(SQLModel, table=True):
    """One replica's sole right to a piece of work, for as long as that replica is alive."""

    name: str = Field(primary_key=True)
    """Names the work, such as `run 17` or `canary support`."""
    replica: str
    token: str
    """New each time that the lease is taken, so that an earlier holder can be told apart."""


class StoredVersion(SQLModel, table=True):
    """A judge's frozen version, under its hash."""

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
    """What is in force for a judge. Whatever changes anything of a judge locks this row first."""

    name: str = Field(primary_key=True)
    revision: int = 0
    """Rises with every change, so that readers can cache."""
    active: bool = True
    created_at: datetime
    config: JudgeConfig | None = document(JudgeConfig, default=None, rebuildable=True)
    """None, like `version` and `gold`, for a judge that has never been read successfully.

    Also None while it holds a value that this release does not know.
    """
    provider: str | None = None
    criterion_of: str | None = Field(default=None, index=True)
    """The parent's name. A removed criterion keeps it, and so does a criterion's former name."""
    version: str | None = Field(default=None, foreign_key="storedversion.hash")
    file_gold: str | None = Field(default=None, foreign_key="snapshot.hash")
    gold: str | None = Field(default=None, foreign_key="snapshot.hash")
    """The cases of `file_gold` and those labelled through the queue."""
    published_by: str | None = None
    """The replica whose definition of the judge is in force."""
    held: HeldDefinitions = document(
        HeldDefinitions, default=HeldDefinitions(), sa_column_kwargs={"server_default": "{}"}
    )
    renamed_to: str | None = None
    """Set if this is only a former name, which leads to that judge. Such a row is not active."""
    problem: str | None = text(default=None)
    """Why the sources cannot be read now. The last good definition stays in force."""
    last_slot_at: datetime
    """Cron slots up to this time have been served."""
    scheduled_since: datetime
    """When the schedule was last edited. Its slots before then were never owed."""
    last_run_id: int | None = None
    """The last complete run."""
    failed_run_id: int | None = None
    """The last run that failed, until one completes."""
    kappas: list[float | None] = document(list[float | None], default=[])
    """Of the last few complete runs, oldest first."""
    model: ModelInfo | None = document(ModelInfo, default=None)
    model_checked_at: datetime | None = None
    model_doubted_at: datetime | None = None
    """When a `model_change` was queued that no complete run has answered yet."""
    model_changed_at: datetime | None = None
    """When a run last confirmed a change of model."""
    causes: list[Cause] = document(
        list[Cause], default=[], sa_column_kwargs={"server_default": "[]"}
    )
    """Those that still hold and that nobody has accepted, oldest first."""
    canary: CanaryStatus | None = document(CanaryStatus, default=None)
    traffic: TrafficStatus | None = document(TrafficStatus, default=None)
    label_edits: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """Rises whenever labels are given, corrected or withdrawn through the queue."""
    queue: TendedQueue | None = document(TendedQueue, default=None)
    areas: list[Area] = document(list[Area], default=[], sa_column_kwargs={"server_default": "[]"})
    production: Production | None = document(Production, default=None)
    gold_review: GoldReview | None = document(GoldReview, default=None)
    removed_at: datetime | None = None
    """When the judge left the config. None while it is there, and if it was renamed."""
    disputed_since: datetime | None = None
    """Since when replicas have held different definitions, counting one that has just vanished."""
    rejected_traffic: RejectedTraffic | None = document(RejectedTraffic, default=None)
    capped_in: str | None = None
    """The month in which its spending cap held a call back, until the cap is changed."""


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
    """One version measured against one gold set. Only `runs` changes it."""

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
    round_at: datetime | None = None
    """Of a criterion's run: when its round began. Its siblings' replies since then are fresh."""
    due_at: datetime | None = Field(default=None, index=True)
    """The earliest time at which a worker may take the run. None if none ever will again."""
    deferred: str | None = None
    """The limit that holds the run back."""
    automatic: bool = False
    """Counts against `max_runs_per_day`."""
    failures: int = 0
    restarted: bool = False
    """Started again after replies came from two models."""
    batch: dict[str, Any] | None = document(dict[str, Any], default=None)
    """The provider's batch that the run is waiting for."""
    cause: str | None = None
    error: str | None = text(default=None)
    superseded_because: str | None = text(default=None)
    """Why the run, or its retry, was given up."""
    successor_id: int | None = None
    """The run that took over its triggers, once it was superseded or had failed."""

    base_run_id: int | None = None
    """The earlier run whose judgments this one shares. See `Judgment`."""
    served_model: str | None = text(default=None)
    read_with: int = Field(default=READER_REVISION, sa_column_kwargs={"server_default": "1"})
    """The oldest `READER_REVISION` that gave any of its verdicts."""
    judged: int = 0
    """Judgments saved so far, reused ones included."""
    calls: int = 0
    cost_usd: float | None = None
    """None until a call is paid for, and for good if any call's price is unknown."""
    summary: Summary | None = document(Summary, default=None)
    pooled: Pooled | None = document(Pooled, default=None)
    """The figures over this run and the recent ones like it. None if it stands alone."""
    lost_cases: dict[int, list[str]] | None = document(dict[int, list[str]], default=None)
    """The ids of the cases that edits of the judge took out, by the run that last asked them."""
    lost: LostEvidence | None = document(LostEvidence, default=None)
    """The figures with those counted in. None if the judge had them all right."""
    status_then: str | None = None
    """The status when the run finished. Like `thresholds_then`, None for format 0002 and before."""
    thresholds_then: Thresholds | None = document(Thresholds, default=None)
    gold_diff: GoldDiff | None = document(GoldDiff, default=None)
    """Against the run `previous_id`."""
    weighted: Weighted | None = document(Weighted, default=None)
    previous_id: int | None = None
    continued_by: int | None = None
    """The later run of the same sitting, which has taken this one's place in the history."""
    change: Change | None = document(Change, default=None)
    regressed: bool = False
    model_changed: bool | None = None
    """Whether the run confirmed a change of model, or None if there was none to confirm."""
    pruned: bool = False
    """The raw replies have passed `keep_replies`."""

    @property
    def kinds(self) -> set[TriggerKind]:
        return {trigger.kind for trigger in self.triggers}

    @property
    def base_id(self) -> int:
        """The `base_run_id` of its judgments: its own id, unless it shares an earlier run's."""
        return self.base_run_id or self.id

    @property
    def requests_in_batches(self) -> int:
        """How many requests it has sent to the provider's batch API, and still waits for."""
        waiting = self.batch.get("waiting", []) if self.batch else []
        return sum(submission["size"] for submission in waiting)

    @property
    def reuses_replies(self) -> bool:
        """Whether it keeps replies of the last complete run, and so is no fresh check."""
        return self.checked_at not in (None, self.finished_at)


BASE_ID = sa.func.coalesce(Run.base_run_id, Run.id)
"""`Run.base_id`, in a query."""
IN_HISTORY = col(Run.continued_by).is_(None)
"""Selects the runs that lists and charts show."""
PENDING = col(Run.due_at).is_not(None)
"""Selects the runs that are queued, running, or failed and waiting for another try."""


class StoredReply(SQLModel, table=True):
    """What one paid call returned, stored once however many judgments refer to it."""

    __tablename__ = "reply"

    id: int = Field(
        default=None, primary_key=True, sa_type=sa.BigInteger().with_variant(sa.Integer, "sqlite")
    )
    run_id: int = Field(foreign_key="run.id")
    """The run that paid for it."""
    case_id: str
    swapped: bool
    stop: str
    """A `core.reply.Stop`."""
    served_model: str | None = text()
    fingerprint: str | None = text()
    input_tokens: int | None
    output_tokens: int | None
    latency: float | None
    text: str | None = Field(sa_type=SafeText)
    """None once every run that refers to it has passed `keep_replies`."""


def _in_reading_order(name: str, where: str | None = None) -> sa.Index:
    only = sa.text(where) if where else None
    columns = ("base_run_id", "outcome", "position", "run_id", "swapped", "dropped_by")
    return sa.Index(f"ix_judgment_{name}", *columns, sqlite_where=only, postgresql_where=only)


class Judgment(SQLModel, table=True):
    """The verdict read from a reply, beside the human label.

    A run after a gold edit shares the judgments that the edit left alone, so it stores only what
    changed. A judgment therefore belongs to every run with its `base_run_id`, from the run that
    made it up to the one that dropped it. `store.judgments.in_run` selects by that rule.
    """

    __table_args__ = (
        _in_reading_order("all"),
        _in_reading_order("flipped", "flipped IS true"),
        _in_reading_order("critical", "critical IS true"),
        _in_reading_order("changed", "was IS NOT NULL"),
    )

    run_id: int = Field(primary_key=True, foreign_key="run.id")
    """The run that made it."""
    position: int = Field(primary_key=True)
    """The case's place in that run's gold set."""
    swapped: bool = Field(primary_key=True)
    base_run_id: int
    """That run's `base_id`."""
    dropped_by: int | None = None
    """The first run that no longer shares it."""
    reply_id: int = Field(foreign_key="reply.id", index=True, sa_type=sa.BigInteger)
    case_id: str
    label: str
    """The human label, as presented."""
    verdict: str | None
    invalid: str | None
    """Why there is no verdict."""
    number: float | None = None
    """What the judge gave, where a pass mark made the verdict of it."""
    outcome: int
    """A `core.outcome.Outcome`."""
    critical: bool
    flipped: bool = False
    was: str | None = None
    """The verdict (or `invalid`) in the run before the one that made it, where that differs."""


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
