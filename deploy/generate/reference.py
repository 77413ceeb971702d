"""The tables of docs/metrics.md."""

from collections.abc import Iterable, Sequence

from prometheus_client.metrics import MetricWrapperBase

from docs.generate import table
from monitor.exporter.catalogue import SECTIONS
from monitor.exporter.gauge import Gauge
from monitor.exporter.scrape import fleet_gauges
from monitor.telemetry import counters

Row = tuple[str, Sequence[str], str]


def tables() -> list[str]:
    sections = {title: _judge_rows(gauges) for title, gauges in SECTIONS.items()}
    return [_table(title, rows) for title, rows in (sections | {"The daemon": _own_rows()}).items()]


def _judge_rows(gauges: list[Gauge]) -> Iterable[Row]:
    names = {gauge.name for gauge in gauges}
    ends = {f"{name}_{end}" for name in names for end in ("low", "high")}
    for gauge in gauges:
        if gauge.name not in ends:
            interval = ", `_low`, `_high`" if f"{gauge.name}_low" in names else ""
            yield f"`{gauge.name}`{interval}", gauge.labels, gauge.meaning


def _own_rows() -> Iterable[Row]:
    for family in fleet_gauges(database_up=True, waits=[]):
        yield f"`{family.name}`", (), family.documentation
    for metric in vars(counters).values():
        if isinstance(metric, MetricWrapperBase):
            [family] = metric.describe()
            suffix = "_total" if family.type == "counter" else ""
            yield f"`{family.name}{suffix}`", metric._labelnames, family.documentation


def _table(title: str, rows: Iterable[Row]) -> str:
    cells = ((name, ", ".join(f"`{each}`" for each in labels), text) for name, labels, text in rows)
    return table(title, ("Metric", "Own labels", "Meaning"), cells)
