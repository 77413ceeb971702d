"""The metrics that this process counts for itself."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    ProcessCollector,
    disable_created_metrics,
)

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, namespace="judge_monitor", registry=REGISTRY)


RUNS = _counter("runs", "Runs that ended, once for each of their triggers.", "trigger", "outcome")
CALLS = _counter("calls", "Requests to providers: ok, or the cause.", "provider", "outcome")
TOKENS = _counter("tokens", "Tokens that providers reported.", "provider", "direction")
COST = _counter("cost_usd", "What the calls with a known price cost, in US dollars.", "provider")
RELOADS = _counter("reloads", "Readings of the config, rubrics and gold sets.", "outcome")
WEBHOOKS = _counter("webhooks", "Deliveries to the rubric webhook.", "outcome")
TRAFFIC = _counter("traffic_records", "Traffic records: accepted or rejected.", "outcome")
STORAGE_ERRORS = _counter("storage_errors", "Transactions that the database refused.", "cause")
CONFIG_OK = Gauge(
    "judge_monitor_config_last_reload_successful",
    "Whether the last reading of the config file and its includes had no problem.",
    registry=REGISTRY,
)
DEAD_LOOPS = Gauge(
    "judge_monitor_dead_loops",
    "Background loops that have died. A restart is the cure.",
    registry=REGISTRY,
)
