"""The body of `/metrics`: stored results as gauges, then this process's own counters."""

import threading
from contextlib import suppress
from datetime import datetime

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from monitor.exporter.catalogue import GAUGES
from monitor.exporter.gauge import Facts
from monitor.exporter.series import JudgeSeries, as_text
from monitor.judges.standing import Standing
from monitor.judges.standings import Standings
from monitor.store.database import Database, StorageError
from monitor.store.tables import Spend
from monitor.telemetry import counters


class Exporter:
    def __init__(self, db: Database, fleet: Standings) -> None:
        self._db, self._fleet = db, fleet
        self._standings: list[Standing] = []
        self._spend: dict[str, Spend] = {}
        self._series: dict[str, JudgeSeries] = {}
        self._headers = {g.name: as_text([GaugeMetricFamily(g.name, g.meaning)]) for g in GAUGES}
        self._lock = threading.Lock()

    def scrape(self, public_url: str) -> bytes:
        """Blocking. While the database fails, the gauges keep the values last read."""
        now = self._db.now()
        database_up = self._read()
        with self._lock:
            standings, known = self._standings, self._series
            self._series = {s.name: known.get(s.name) or JudgeSeries() for s in standings}
            judges = [
                self._series[s.name].lines(s, self._facts(s, now, public_url)) for s in standings
            ]
        parts = []
        for name, header in self._headers.items():
            if lines := [judge[name] for judge in judges if name in judge]:
                parts += [header, *lines]
        waits = [(now - s.queued.queued_at).total_seconds() for s in standings if s.queued]
        own = [*fleet_gauges(database_up, waits), *counters.REGISTRY.collect()]
        return b"".join([*parts, as_text(own)])

    def _read(self) -> bool:
        with suppress(StorageError):
            self._standings = self._fleet.all()
            self._spend = self._fleet.spend()
            return True
        return False

    def _facts(self, standing: Standing, now: datetime, public_url: str) -> Facts:
        spend = self._spend.get(standing.name)
        calls, cost = (spend.calls, spend.cost_usd) if spend else (0, 0)
        return Facts(standing.trust(now).status, public_url, calls, cost)


def fleet_gauges(database_up: bool, waits: list[float]) -> list[Metric]:
    """The gauges that belong to no judge. `waits` has the age of each queued run, in seconds."""
    return [
        GaugeMetricFamily(
            "judge_monitor_database_up",
            "0 while this replica cannot read the database and serves the gauges it last read.",
            database_up,
        ),
        GaugeMetricFamily("judge_monitor_queued_runs", "Runs that wait to start.", len(waits)),
        GaugeMetricFamily(
            "judge_monitor_queue_age_seconds",
            "How long the oldest of them has waited, or 0.",
            max([0, *waits]),
        ),
    ]
