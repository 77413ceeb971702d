"""The `[judges.NAME]` table and its thresholds."""

import re
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSimError
from pydantic import Field, field_validator, model_validator

from monitor.config.gold import GoldConfig
from monitor.config.traffic import TrafficConfig
from monitor.config.values import (
    Seconds,
    Share,
    Source,
    Table,
    Variable,
    WordList,
)
from monitor.core.cron import next_slot
from monitor.core.gold import SKIP, SKIP_BESIDE_A_CLASS
from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.table import KINDS, KindName, kind_named, kinds_by_key
from monitor.core.scale import Number
from monitor.core.version import Placeholders

_OUR_LABELS = frozenset(
    {"judge", "status", "version", "model", "served_model", "provider", "kind", "gold", "cause"}
    | {"trigger", "url"}
)
_PROMETHEUS_LABELS = frozenset({"alertname", "severity", "job", "instance"})
_KUBERNETES_LABELS = frozenset({"pod", "node", "pod_template_hash"})
_RESERVED_LABELS = _OUR_LABELS | _PROMETHEUS_LABELS | _KUBERNETES_LABELS


class Thresholds(Table):
    min_kappa: float = Field(0.6, ge=-1, le=1)
    """The least agreement with the humans."""
    max_false_positive_rate: Share = 0.1
    """The most that the judge may pass of what humans fail."""
    max_flip_rate: Share = 0.1
    """Pairwise: the most verdicts that may change when the answers trade places."""
    max_invalid_rate: Share = 0.05
    """The most unreadable replies, overall and in each human class."""
    min_cases: int = Field(30, ge=1)
    """With fewer cases the judge is `inconclusive`."""
    strict: bool = False
    """For `trusted`, the evidence must rule out the thresholds, not only a clearly bad judge."""


class JinjaConfig(Table):
    trim_blocks: bool = False
    """As in production's Jinja `Environment`: drop the line break after a `{% tag %}`."""
    lstrip_blocks: bool = False
    """Likewise: drop the spaces and tabs before a `{% tag %}` that opens a line."""


class JudgeConfig(Table):
    kind: KindName = Field(
        "pass_fail",
        description=f"What the judge answers. One of {', '.join(f'`{name}`' for name in KINDS)}.",
    )
    provider: str = "anthropic"
    """The name of a provider."""
    model: str = ""
    """The model id. Optional behind an `http` or `python` provider."""
    rubric: Source | None = None
    """The user message with placeholders, or a JSON or YAML list of chat messages."""
    system: Source | None = None
    """The system prompt."""
    fields: WordList = ()
    """The columns to give an `http` or `python` provider, when there is no rubric."""
    params: dict[str, Any] = {}
    """Request settings, sent as given."""
    verdicts: dict[str, WordList] = {}
    """The judge's words for `pass` and `fail`, for `a`, `b` and `tie`, or for each category."""
    verdict_pattern: str | None = None
    """A regular expression whose first group is the verdict."""
    verdict_field: str | None = None
    """The dotted path of the verdict in a JSON reply."""
    placeholders: Placeholders = "mustache"
    """`{{column}}`, Python's `{column}`, or a sandboxed Jinja template."""
    constants: dict[str, Any] = {}
    """Values for placeholders that are not columns."""
    passing: WordList = ()
    """Category judges: the classes that count as a pass."""
    scale: tuple[Number, Number] | None = None
    """The lowest and highest number, for a judge that answers with one."""
    pass_mark: Number | None = None
    """The lowest number that passes."""
    schedule: str = "0 9 1 * *"
    """When to recalibrate: a cron expression, or `@monthly` and its kin."""
    timezone: str = "UTC"
    """The time zone of `schedule`."""
    canary_every: Seconds | Literal["off"] | None = None
    """Gives the judge a canary of its own that makes one call so often, or none with `off`.

    Without it, the judge shares one with the others on its provider and model.
    """
    max_runs_per_day: int = Field(12, ge=0)
    """Automatic runs past this wait, and raise an alert."""
    max_monthly_cost_usd: float | None = Field(None, ge=0)
    """No call passes this in a calendar month, unless a person says so."""
    alert_labels: dict[str, str] = {}
    """Labels for this judge's series and alerts, such as `team`."""
    notify_env: tuple[Variable, ...] | None = None
    """Variables that hold Apprise URLs for this judge, in place of the top-level ones."""
    renamed_from: str | None = None
    """The former name, whose labels, runs and traffic it takes over. Empty says there is none."""
    criterion_of: str | None = None
    """Set by the loader on each of a judge's `criteria`: the name of that judge."""
    gold: GoldConfig = GoldConfig()
    jinja: JinjaConfig = JinjaConfig()
    thresholds: Thresholds = Thresholds()
    traffic: TrafficConfig = TrafficConfig()

    @property
    def judge_kind(self) -> JudgeKind:
        """The rules of this judge's kind, under its settings as they are written."""
        return kind_named(self.kind)(
            verdicts=self.verdicts,
            passing=self.passing,
            answers=self.gold.answers,
            scale=self.scale,
            pass_mark=self.pass_mark,
            recorded=bool(self.gold.verdict),
        )

    @property
    def verdict_words(self) -> dict[str, tuple[str, ...]]:
        """The judge's words for each class: those in `verdicts`, or else its kind's."""
        return {**self.judge_kind.default_verdicts, **self.verdicts}

    @field_validator("timezone")
    @classmethod
    def _real_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f'unknown time zone "{name}". Use one like Europe/Paris') from None
        return name

    @field_validator("schedule")
    @classmethod
    def _real_cron(cls, schedule: str) -> str:
        try:
            next_slot(schedule, "UTC", datetime(2000, 1, 1, tzinfo=UTC))
        except (CronSimError, StopIteration) as error:
            raise ValueError(
                f'"{schedule}" is not a cron schedule ({error}). Use one like "0 9 1 * *"'
            ) from None
        return schedule

    @field_validator("verdict_pattern")
    @classmethod
    def _one_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and not re.compile(pattern).groups:
                raise ValueError(r"put the verdict in parentheses, as in 'GRADE: (\w+)'")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern

    @field_validator("alert_labels")
    @classmethod
    def _usable_labels(cls, labels: dict[str, str]) -> dict[str, str]:
        for name in labels:
            if name in _RESERVED_LABELS or not re.fullmatch(r"(?!__)[a-zA-Z_][a-zA-Z0-9_]*", name):
                raise ValueError(f'"{name}" is reserved or not a Prometheus label name. Rename it')
        return labels

    @model_validator(mode="after")
    def _one_way_to_find_the_verdict(self) -> Self:
        if self.verdict_pattern and self.verdict_field:
            raise ValueError("set verdict_pattern or verdict_field, not both")
        return self

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        kind = self.judge_kind
        for key, names in kinds_by_key().items():
            if self.kind not in names and self._is_set(key):
                choices = " or ".join(f'"{name}"' for name in names)
                raise ValueError(f"{key} needs kind = {choices}")
        kind.check_settings()
        return self

    @model_validator(mode="after")
    def _words_name_classes(self) -> Self:
        kind = self.judge_kind
        if self.verdicts and kind.verdict_forms.scale:
            raise ValueError("this judge answers with a number on its scale. Remove verdicts")
        _check_words("verdicts", self.verdict_words, kind)
        _check_words("gold.values", self.gold.values, kind, SKIP, SKIP_BESIDE_A_CLASS)
        return self

    def _is_set(self, dotted_key: str) -> bool:
        value = attrgetter(dotted_key)(self)
        return value not in (None, ()) and value is not False  # A pass mark of 0 is set.


def _check_words(key: str, table: dict[str, tuple[str, ...]], kind: JudgeKind, *also: str) -> None:
    """Raise ValueError if the table has a key that is no class, or one word for two classes."""
    class_of_word: dict[str, str] = {}
    for name, words in table.items():
        if name not in (*kind.all_classes, *also) and not kind.is_class(kind.class_named(name)):
            classes = (
                [f"a number from {kind.label_scale}"] if kind.label_scale else kind.all_classes
            )
            raise ValueError(
                f'{key} has "{name}", but takes only: {", ".join([*classes, *also[:1]])}'
            )
        for word in words:
            if class_of_word.setdefault(word.strip().casefold(), name) != name:
                raise ValueError(f'{key} lists "{word}" under two classes. Keep one')
