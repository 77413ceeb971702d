"""What a gauge is, and what it may read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from math import isfinite

from prometheus_client.samples import Sample

from monitor.config.judge import JudgeConfig
from monitor.core.canary_status import CanaryStatus
from monitor.core.figure import Figure
from monitor.core.summary import Summary
from monitor.core.traffic_status import TrafficStatus
from monitor.core.trust import Status
from monitor.judges.standing import Standing
from monitor.store.tables import Judge, Run


@dataclass(frozen=True)
class Facts:
    """What can change about a judge while its standing stays the same."""

    status: Status
    public_url: str
    month_calls: int
    month_cost_usd: float | None


class Subject:
    """One judge, with the parts that gauges read close to hand."""

    def __init__(self, standing: Standing, facts: Facts) -> None:
        self.standing, self.facts = standing, facts
        self.judge: Judge = standing.judge
        self.config: JudgeConfig | None = self.judge.config
        self.canary: CanaryStatus | None = self.judge.canary
        self.traffic: TrafficStatus | None = self.judge.traffic
        self.last: Run | None = standing.last
        self.summary: Summary | None = self.last.summary if self.last else None


Value = float | datetime | None
"""None is undefined, and leaves the series out."""
Reading = Value | dict[tuple[str, ...], Value]
"""A gauge with labels of its own gives a value for each tuple of their values."""


@dataclass(frozen=True)
class Gauge:
    name: str
    meaning: str
    read: Callable[[Subject], Reading]
    labels: tuple[str, ...] = ()

    def samples(self, reading: Reading, judge_labels: dict[str, str]) -> Iterator[Sample]:
        """One for each value that is defined."""
        for key, value in reading.items() if isinstance(reading, dict) else [((), reading)]:
            number = value.timestamp() if isinstance(value, datetime) else value
            # NaN would silence both `x < 0.6` and `absent(x)`.
            if number is not None and isfinite(number):
                own = dict(zip(self.labels, key, strict=True))
                yield Sample(self.name, judge_labels | own, number)


def with_interval(
    name: str, meaning: str, figure: Callable[[Subject], Figure | None]
) -> list[Gauge]:
    def part(attribute: str) -> Callable[[Subject], Value]:
        return lambda subject: getattr(figure(subject), attribute, None)

    return [
        Gauge(name, meaning, part("value")),
        Gauge(f"{name}_low", f"The low end of the 95% interval of {name}.", part("low")),
        Gauge(f"{name}_high", f"The high end of the 95% interval of {name}.", part("high")),
    ]
