"""The JSON that the API and `calibrate --json` give. What is undefined is null."""

from datetime import UTC, datetime
from typing import Annotated, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, PlainSerializer, WithJsonSchema

from monitor.config.judge import Thresholds
from monitor.core.advice.models import Advice
from monitor.core.areas import Area
from monitor.core.canary_status import CanaryStatus
from monitor.core.cases import Fields, Origin
from monitor.core.causes import CauseKind
from monitor.core.corrections import Corrections
from monitor.core.figure import Figure
from monitor.core.gold_edit import GoldDiff, GoldReview
from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.table import KindName
from monitor.core.outcome import Outcome
from monitor.core.production import Production
from monitor.core.queue_status import QueueStatus
from monitor.core.summary import Change, Figures, Slice, Summary
from monitor.core.traffic_status import TrafficStatus, Weighted
from monitor.core.triggers import TriggerKind
from monitor.core.trust import Status
from monitor.core.version import Version
from monitor.judges.advice import advice_on
from monitor.judges.standing import Standing
from monitor.store.judgments import JudgmentView
from monitor.store.tables import Run, Spend, State

T = TypeVar("T")

Time = Annotated[
    datetime,
    PlainSerializer(lambda time: f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}", when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


class Schema(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Page(Schema, Generic[T]):
    items: list[T]


class TriggerJson(Schema):
    kind: TriggerKind
    evidence: str


class PooledJson(Figures):
    model_config = ConfigDict(from_attributes=True)

    runs: int


class RunJson(Schema):
    id: int
    judge: str
    version: str
    gold: str
    state: State
    cause: str | None
    """Why the run failed, as one word from a closed set."""
    error: str | None
    superseded_because: str | None
    """Why the run, or its retry, was given up."""
    successor_id: int | None
    """The run that took its place, once it was superseded or had failed."""
    deferred: str | None
    """The limit that a queued run is waiting for."""
    triggers: list[TriggerJson]
    queued_at: Time
    started_at: Time | None
    finished_at: Time | None
    checked_at: Time | None
    """When every case was last asked: before `finished_at` if replies were reused."""
    served_model: str | None
    cases: int
    judged: int
    """Judgments saved so far: two for each pairwise case."""
    calls: int
    cost_usd: float | None
    status: Status | None = None
    """By the thresholds now in force."""
    reasons: list[str] = []
    status_then: Status | None
    """As it stood when the run finished. Null for a run stored before this was kept."""
    thresholds_then: Thresholds | None
    kappa: Figure | None = None
    false_positive_rate: Figure | None = None
    false_negative_rate: Figure | None = None
    flip_rate: Figure | None = None
    invalid_rate: Figure | None = None
    first_slot_share: Figure | None = None
    length_bias: Figure | None = None
    confusion: dict[str, dict[str, int]] = {}
    """Judgments by human label, then by verdict."""
    invalid_reasons: dict[str, int] = {}
    critical_cases: int = 0
    critical_missed: int = 0
    slices: list[Slice] = []
    newly_labelled: Figures | None = None
    corrections: Corrections | None = None
    """Labels changed after they were first given, and how many moved toward the judge's verdict."""
    advice: Advice | None = None
    """What would help. Null except on the last complete run of the version in force."""
    pooled: PooledJson | None
    """The figures behind `status`, over this run and recent ones like it. Null if it is alone."""
    weighted: Weighted | None
    """The figures with the cases weighted toward today's traffic."""
    previous_id: int | None
    change: Change | None
    """Against the run `previous_id`, on the cases that both have."""
    gold_diff: GoldDiff | None
    """How the cases differ from those of the run `previous_id`."""
    regressed: bool
    model_changed: bool | None

    @classmethod
    def of(cls, run: Run, version: Version, standing: Standing) -> Self:
        trust = standing.trust_of(run, version)
        summary = run.summary or Summary(cases=run.cases)
        derived = {"advice": advice_on(run, standing)} | (trust._asdict() if trust else {})
        return cls.model_validate(vars(summary) | vars(run) | derived)


class CauseJson(Schema):
    kind: CauseKind
    text: str
    run_id: int
    """The run that found it."""
    at: Time
    baseline_id: int
    """The last run before it."""
    before: Figures
    regression: Change | None
    """How much worse the judge got. Null if it did not, or has recovered."""


class JudgeJson(Schema):
    name: str
    criterion_of: str | None
    """The judge in the config whose criterion this is."""
    status: Status
    reasons: list[str]
    causes: list[CauseJson] = []
    """The regressions and changes of model that still hold, oldest first."""
    notices: list[str]
    """What else needs attention: a broken source, a failing run, a floating alias."""
    problem: str | None
    """Why its config, rubric or gold set cannot be read now. The last good reading stays."""
    definition: str | None
    """A hash of the config, version and gold files in force."""
    version: str | None
    gold: str | None
    gold_review: GoldReview | None
    """An edit of the gold files that waits for a person. `gold` is the accepted set meanwhile."""
    kind: KindName | None
    provider: str | None
    model: str | None
    resolved_model: str | None
    retires_at: Time | None
    model_changed_at: Time | None
    alert_labels: dict[str, str]
    thresholds: Thresholds | None
    next_run_at: Time | None
    last_run: RunJson | None
    """The last complete one."""
    canary: CanaryStatus | None
    traffic: TrafficStatus | None
    label_queue: QueueStatus
    areas: list[Area]
    """The new areas that traffic has shown, each with the figures of its own cases."""
    production: Production | None
    """What the audit shows. Null until one of the version in force has labels."""
    calls_this_month: int
    cost_this_month_usd: float | None

    @classmethod
    def of(cls, standing: Standing, spend: Spend | None, now: datetime) -> Self:
        judge, config, version = standing.judge, standing.config, standing.version
        last, last_version = standing.last, standing.last_version
        return cls(
            name=judge.name,
            criterion_of=config.criterion_of if config else None,
            **standing.trust(now)._asdict(),
            causes=[CauseJson(**dict(cause), text=text) for cause, text in standing.causes(now)],
            notices=standing.notices,
            problem=standing.problem,
            definition=judge.held.definition_of(judge.published_by),
            version=judge.version,
            gold=judge.gold,
            gold_review=judge.gold_review,
            kind=version.kind if version else None,
            provider=judge.provider,
            model=version.model if version else None,
            resolved_model=judge.model.resolved if judge.model else None,
            retires_at=judge.model.retires_at if judge.model else None,
            model_changed_at=judge.model_changed_at,
            alert_labels=config.alert_labels if config else {},
            thresholds=config.thresholds if config else None,
            next_run_at=standing.next_run_at,
            last_run=RunJson.of(last, last_version, standing) if last and last_version else None,
            canary=judge.canary,
            traffic=judge.traffic,
            label_queue=standing.queue,
            areas=judge.areas,
            production=standing.production,
            calls_this_month=spend.calls if spend else 0,
            cost_this_month_usd=spend.cost_usd if spend else 0,
        )


class OriginJson(Schema):
    file: str
    place: str
    own_id: str | None


class JudgmentJson(Schema):
    case_id: str
    origin: OriginJson | None
    """Where the gold files have the case now. Null if they do not."""
    swapped: bool
    fields: Fields
    """The case as it was presented, like `label`, `verdict` and `was`. See `picked`."""
    label: str
    verdict: str | None
    invalid: str | None
    """Why there is no verdict."""
    picked: str | None
    """Of a pair: the gold file's column that holds the answer which the judge picked."""
    score: float | None
    """The number that a `pass_fail` judge's `pass_mark` turned into the verdict."""
    outcome: str
    """false_pass, false_fail, disagrees, invalid or agrees."""
    critical: bool
    flipped: bool
    was: str | None
    """The verdict of the run before, where it differs."""
    reused: bool
    reply: str | None
    """Null once it is older than `keep_replies`."""
    served_model: str | None
    fingerprint: str | None
    input_tokens: int | None
    output_tokens: int | None
    latency: float | None

    @classmethod
    def of(
        cls,
        judgment: JudgmentView,
        fields: Fields,
        kind: JudgeKind,
        origin: Origin | None,
    ) -> Self:
        """`fields` are the case's as the gold file has them."""
        verdict, swapped = judgment.verdict, judgment.swapped
        derived = {
            "origin": origin,
            "fields": kind.presented_fields(fields, swapped),
            "picked": verdict and kind.picked_column(verdict, swapped),
            "score": judgment.number,
            "outcome": Outcome(judgment.outcome).name.lower(),
        }
        return cls.model_validate(judgment._asdict() | derived)
