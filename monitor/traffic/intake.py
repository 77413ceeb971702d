"""Take records from production into a judge's open window, and count what cannot be used."""

import random
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from monitor.config.traffic import OtelConfig, TrafficConfig
from monitor.core.errors import InputError
from monitor.judges.criteria import criteria_of, judges_named
from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.store.judges import lock_judge
from monitor.telemetry import counters
from monitor.traffic.criteria import for_criterion, single_verdict_warnings
from monitor.traffic.receipts import Receipts
from monitor.traffic.records import VERDICT, AcceptedRecord, RecordReader, RecordsRead
from monitor.traffic.rejections import add_receipts
from monitor.traffic.spans import Span, span_records
from monitor.traffic.traces import RecentTraces
from monitor.traffic.windows import add_records

_BETWEEN_WRITES = timedelta(seconds=10)


@dataclass
class _HeldReceipts:
    """A judge's receipts that wait for the next write, so that a flood of rejects costs few."""

    unwritten: Receipts = field(default_factory=Receipts)
    stored: Receipts = field(default_factory=Receipts)
    """The total as of this process's last write."""
    written_at: datetime | None = None

    def can_wait(self, has_notice: bool, now: datetime) -> bool:
        """Whether the last write is recent, and another would not set or clear the notice."""
        if self.written_at is None or abs(now - self.written_at) >= _BETWEEN_WRITES:
            return False
        return (self.stored + self.unwritten).much_is_rejected(already=has_notice) == has_notice


class Intake:
    """One process's way in for traffic. Its methods block, and are safe across threads."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._held: dict[str, _HeldReceipts] = defaultdict(_HeldReceipts)
        self._traces: dict[str, RecentTraces] = {}
        self._lock = threading.Lock()

    def take_records(self, name: str, records: Sequence[object]) -> RecordsRead:
        """Read the records, and commit those accepted: for a judge, or for all its criteria."""
        criteria = criteria_of(self._ctx.standings, name)
        if criteria:
            return self._take_for_criteria(criteria, records)
        standing = self._ctx.standings.one(name)
        own = (for_criterion(standing, record, sent_to_it_alone=True) for record in records)
        return self._read_and_take(standing, own, random.random())

    def _take_for_criteria(
        self, criteria: list[Standing], records: Sequence[object]
    ) -> RecordsRead:
        """Give the records to each criterion. They need the same fields, so all accept the same."""
        usable = [each for each in criteria if each.version] or criteria
        seed = random.random()
        warnings = []
        for standing in usable:
            own = (for_criterion(standing, record) for record in records)
            read = self._read_and_take(standing, own, seed)
            warnings += [(at, f"{standing.name}: {reason}") for at, reason in read.warnings]
        if VERDICT not in _reader(usable[0]).required:
            warnings += single_verdict_warnings(records, read)
        return replace(read, warnings=sorted(warnings))

    def _read_and_take(
        self, standing: Standing, records: Iterable[object], seed: float
    ) -> RecordsRead:
        read = _reader(standing).read(records)
        self._take(standing, read.accepted, [reason for _, reason in read.rejected], seed)
        return read

    def take_spans(self, spans: Sequence[Span]) -> list[str]:
        """Give each judge its spans, and return a reason for each span that one rejected."""
        reasons: dict[int, str] = {}
        seed = random.random()
        for standing, otel in self._takers_of_spans():
            reader = _reader(standing)
            records = span_records(spans, otel, reader.required)
            read = reader.read(for_criterion(standing, record) for record in records.values())
            outcomes = dict(zip(records, read.outcomes(), strict=True))
            with self._lock:
                outcomes = self._recent_traces(standing, otel).without_repeats(spans, outcomes)
            accepted = [each for each in outcomes.values() if isinstance(each, AcceptedRecord)]
            rejected = {at: each for at, each in outcomes.items() if isinstance(each, str)}
            self._take(standing, accepted, list(rejected.values()), seed)
            for position, reason in rejected.items():
                reasons[position] = f'Judge "{standing.name}", span {position}: {reason}'
        return list(reasons.values())

    def note_unreadable_body(self, name: str | None, reason: str) -> None:
        """Count a request that was refused whole. With no name, against all that take spans."""
        if name is None:
            standings = [standing for standing, _ in self._takers_of_spans()]
        else:
            standings = judges_named(self._ctx.standings, name)
        for standing in standings:
            self._store(standing, [], [], Receipts.of_unreadable_body(reason))

    def _takers_of_spans(self) -> list[tuple[Standing, OtelConfig]]:
        return [
            (standing, standing.config.traffic.otel)
            for standing in self._ctx.standings.all()
            if standing.config and standing.config.traffic.otel and standing.version
        ]

    def _recent_traces(self, standing: Standing, otel: OtelConfig) -> RecentTraces:
        """What the judge's spans have shown since its `otel` was last edited."""
        key = f"{standing.name} {otel.model_dump_json()}"
        return self._traces.setdefault(key, RecentTraces())

    def _take(
        self,
        standing: Standing,
        accepted: Sequence[AcceptedRecord],
        reasons: Sequence[str],
        seed: float,
    ) -> None:
        """Criteria are given one `seed`, so that they sample the same records."""
        chance = random.Random(seed)
        draws = [chance.random() for _ in accepted]
        if accepted or reasons:
            self._store(standing, accepted, draws, Receipts.of_records(len(accepted), reasons))
        counters.TRAFFIC.labels("accepted").inc(len(accepted))
        counters.TRAFFIC.labels("rejected").inc(len(reasons))

    def _store(
        self,
        standing: Standing,
        accepted: Sequence[AcceptedRecord],
        draws: list[float],
        receipts: Receipts,
    ) -> None:
        """Commit the accepted records. Receipts go with them, or alone if they cannot wait."""
        db = self._ctx.db
        with self._lock:
            held = self._held[standing.name]
            held.unwritten += receipts
            if not accepted and held.can_wait(bool(standing.judge.rejected_traffic), db.now()):
                return
            unwritten, held.unwritten = held.unwritten, Receipts()
        config = standing.config.traffic if standing.config else TrafficConfig()
        with db.write() as session:
            judge = lock_judge(session, standing.name)
            now = db.now()
            if accepted:
                add_records(session, judge, config, accepted, draws, now)
            stored = add_receipts(session, judge, config, unwritten, now)
        with self._lock:
            held.stored = stored
            held.written_at = now


def _reader(standing: Standing) -> RecordReader:
    config, version = standing.config, standing.version
    if config is None or version is None:
        raise InputError(
            f'Judge "{standing.name}" cannot take traffic yet: {standing.judge.problem}'
        )
    return RecordReader(version, config.traffic.fields, config.gold.values)
