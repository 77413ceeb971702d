"""What a gauge is, and what it may read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from math import isfinite

from prometheus_client import Metric
from prometheus_client.samples import Sample

from monitor.config.judge import JudgeConfig
from monitor.core.canary_status import CanaryStatus
from monitor.core.figure import Figure
from monitor.core.production import Production
from monitor.core.summary import Summary
from monitor.core.traffic_status import TrafficStatus
from monitor.core.trust import Status
from monitor.judges.standing import Standing
from monitor.store.tables import Judge, Run


@dataclass(eq=False, slots=True)
class ScrapedJudge:
    """One judge at the moment of a scrape: all that its gauges may read.

    The fields after `standing` are those that can change while the standing stays the same.
    """

    standing: Standing
    status: Status
    public_url: str
    month_calls: int
    month_cost_usd: float | None
    month: str
    frozen_at: datetime | None
    """When the database was last read, if it cannot be read now."""

    def is_same_as(self, other: "ScrapedJudge") -> bool:
        """Whether every gauge would read the same from both. A standing is never edited."""
        return (
            self.standing is other.standing
            and self.status == other.status
            and self.public_url == other.public_url
            and self.month_calls == other.month_calls
            and self.month_cost_usd == other.month_cost_usd
            and self.month == other.month
            and self.frozen_at == other.frozen_at
        )

    @property
    def judge(self) -> Judge:
        return self.standing.judge

    @property
    def config(self) -> JudgeConfig | None:
        return self.standing.judge.config

    @property
    def canary(self) -> CanaryStatus | None:
        return self.standing.judge.canary

    @property
    def traffic(self) -> TrafficStatus | None:
        return self.standing.judge.traffic

    @property
    def production(self) -> Production | None:
        return self.standing.production

    @property
    def last(self) -> Run | None:
        """The last complete run."""
        return self.standing.last

    @property
    def summary(self) -> Summary | None:
        """The figures of the last complete run."""
        last = self.standing.last
        return last.summary if last else None

    @property
    def pooled(self) -> Summary | None:
        """The figures that decide the status, where they are not those of the last run alone."""
        last = self.standing.last
        return last.pooled if last else None


Labels = dict[str, str]
Value = float | datetime | None
"""The value of one series. None is undefined, and leaves the series out."""
GaugeValue = Value | dict[tuple[str, ...], Value]
"""What a gauge reads from one judge. With labels of its own, a value for each tuple of theirs."""


def judge_labels(judge: Judge) -> Labels:
    """The labels that every series of the judge carries."""
    alert_labels = judge.config.alert_labels if judge.config else {}
    return {"judge": judge.name, **alert_labels}


@dataclass(frozen=True)
class Gauge:
    """A metric that each judge may have, and how to read it."""

    name: str
    meaning: str
    read: Callable[[ScrapedJudge], GaugeValue]
    labels: tuple[str, ...] = ()

    def family(self, judges: Iterable[tuple[Labels, GaugeValue]]) -> Metric:
        """The metric family, from each judge's labels and what was read from that judge."""
        family = Metric(self.name, self.meaning, "gauge")
        for labels, value in judges:
            if isinstance(value, dict):
                for label_values, each in value.items():
                    own_labels = dict(zip(self.labels, label_values, strict=True))
                    _add_if_defined(family, labels | own_labels, each)
            else:
                _add_if_defined(family, labels, value)
        return family


def _add_if_defined(family: Metric, labels: Labels, value: Value) -> None:
    number = value.timestamp() if isinstance(value, datetime) else value
    # NaN would silence both `x < 0.6` and `absent(x)`.
    if number is not None and isfinite(number):
        family.samples.append(Sample(family.name, labels, number))


def with_interval(
    name: str, meaning: str, figure: Callable[[ScrapedJudge], Figure | None]
) -> list[Gauge]:
    """Three gauges: a figure's value, and the two ends of its interval."""

    def part(attribute: str) -> Callable[[ScrapedJudge], Value]:
        return lambda judge: getattr(figure(judge), attribute, None)

    return [
        Gauge(name, meaning, part("value")),
        Gauge(f"{name}_low", f"The low end of the 95% interval of {name}.", part("low")),
        Gauge(f"{name}_high", f"The high end of the 95% interval of {name}.", part("high")),
    ]
