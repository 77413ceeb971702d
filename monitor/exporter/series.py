"""A judge's gauges as lines of Prometheus's text format."""

from collections.abc import Iterable
from dataclasses import dataclass

from prometheus_client import Metric, generate_latest
from prometheus_client.registry import Collector
from prometheus_client.samples import Sample

from monitor.exporter.catalogue import GAUGES
from monitor.exporter.gauge import Facts, Reading, Subject
from monitor.judges.standing import Standing


class JudgeSeries:
    """Formatting would be most of a scrape's work, so a line is kept until its value changes."""

    def __init__(self) -> None:
        self._subject: Subject | None = None
        self._labels: dict[str, str] = {}
        self._readings: dict[str, Reading] = {}
        self._lines: dict[str, bytes] = {}

    def lines(self, standing: Standing, facts: Facts) -> dict[str, bytes]:
        """By gauge, for those that are defined."""
        known = self._subject
        if not (known and known.standing is standing and known.facts == facts):
            self._update(Subject(standing, facts))
        return self._lines

    def _update(self, subject: Subject) -> None:
        own = subject.config.alert_labels if subject.config else {}
        labels = {"judge": subject.judge.name, **own}
        readings = {gauge.name: gauge.read(subject) for gauge in GAUGES}
        kept = {
            name: lines
            for name, lines in self._lines.items()
            if readings[name] == self._readings[name] and labels == self._labels
        }
        samples = [
            sample
            for gauge in GAUGES
            if gauge.name not in kept and readings[gauge.name] is not None
            for sample in gauge.samples(readings[gauge.name], labels)
        ]
        self._lines = kept | _formatted(samples)
        self._subject, self._labels, self._readings = subject, labels, readings


def _formatted(samples: list[Sample]) -> dict[str, bytes]:
    carrier = Metric("judge", "", "gauge")
    carrier.samples = samples
    # Not splitlines(): a label's value may hold a carriage return.
    _help, _type, *formatted, _end = as_text([carrier]).split(b"\n")
    lines: dict[str, bytes] = {}
    for sample, line in zip(samples, formatted, strict=True):
        lines[sample.name] = lines.get(sample.name, b"") + line + b"\n"
    return lines


@dataclass
class _Collected(Collector):
    metrics: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


def as_text(metrics: Iterable[Metric]) -> bytes:
    return generate_latest(_Collected(metrics))
