"""Take records from production into a judge's open window."""

import random
from collections.abc import Iterable, Sequence

from monitor.core.errors import InputError
from monitor.core.records import Record
from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.store.judges import lock_judge
from monitor.telemetry import counters
from monitor.traffic.records import RecordReader, RecordsRead
from monitor.traffic.spans import matches, span_record
from monitor.traffic.windows import add_records


def take_records(ctx: Context, standing: Standing, records: Iterable[object]) -> RecordsRead:
    """Read the records and store those that are accepted. Blocks until they are committed."""
    config, version = standing.config, standing.version
    if config is None or version is None:
        raise InputError(
            f'Judge "{standing.name}" cannot take traffic yet: {standing.judge.problem}'
        )
    read = RecordReader(version, config.traffic.fields, config.gold.values).read(records)
    if read.accepted:
        draws = [random.random() for _ in read.accepted]
        with ctx.db.write() as session:
            judge = lock_judge(session, standing.name)
            add_records(session, judge, config.traffic, read.accepted, draws, ctx.db.now())
    counters.TRAFFIC.labels("accepted").inc(len(read.accepted))
    counters.TRAFFIC.labels("rejected").inc(len(read.rejected))
    return read


def take_spans(ctx: Context, spans: Sequence[Record]) -> list[str]:
    """Give each judge its spans, and return a reason for each span that one rejected. Blocking."""
    rejected: dict[int, str] = {}
    for standing in ctx.standings.all():
        otel = standing.config.traffic.otel if standing.config else None
        if otel is None or standing.version is None:
            continue
        records = {
            position: record
            for position, span in enumerate(spans)
            if matches(span, otel.match) and (record := span_record(span, otel.input, otel.output))
        }
        positions = list(records)
        for at, reason in take_records(ctx, standing, records.values()).rejected:
            rejected[positions[at]] = f'Judge "{standing.name}", span {positions[at]}: {reason}'
    return list(rejected.values())
