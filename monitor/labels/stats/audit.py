"""An audit's sample: records of one window, each with the same chance, spread over the strata.

A stratum is production's verdict, inside a gap or outside. Each gets its own share of the sample.
Since the chances are equal, the labels can also join the gold set without weights.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from random import Random
from typing import NamedTuple

from pydantic import BaseModel

from monitor.core.kinds.base import JudgeKind


class AuditedRecord(NamedTuple):
    """A record with production's verdict on it."""

    case: str
    swapped: bool
    """Production saw the case with its answers in the other order."""
    verdict: str
    in_gap: bool


class Stratum(NamedTuple):
    """The records that the estimates take to be alike."""

    passed: bool | None
    """By production. None where the judge's classes neither pass nor fail."""
    in_gap: bool


class Audit(BaseModel):
    """A random sample of one window, and what is needed to scale it up."""

    records: dict[str, list[AuditedRecord]] = {}
    """By item: its own record, and those drawn just before it that need no label of their own.

    Those count only once the item is labelled. Otherwise a half-done audit would lean toward
    repeated records, and those that the gold set already has.
    """
    sizes: list[tuple[Stratum, float]] = []
    """How many of the window's records each stratum has."""
    since: tuple[int, int] | None = None
    """Production's passes and fails in the newest window, if that is a later one."""
    monitored: dict[str, list[str | None]] = {}
    """By case, the monitored judge's first verdict in each order."""


def draw_audit(
    kind: JudgeKind,
    sample: Sequence[AuditedRecord],
    verdicts: Mapping[str, int],
    labelled: Container[str],
    size: int,
    rng: Random,
) -> Audit:
    """Draw records until `size` distinct ones need a label. `sample` must be in random order.

    `verdicts` counts the whole window's, and `labelled` has the cases that need no label.
    """
    by_item: dict[str, list[AuditedRecord]] = {}
    free = []
    for record in _spread(kind, sample, rng):
        if len(by_item) == size:
            break
        if record.case in labelled or record.case in by_item:
            free.append(record)
        else:
            by_item[record.case] = [record, *free]
            free = []
    if by_item:
        by_item[next(reversed(by_item))] += free
    # As they were drawn, the verdicts would come in a rhythm that a labeller could learn.
    items = rng.sample(list(by_item), len(by_item))
    return Audit(
        records={item: by_item[item] for item in items}, sizes=_sizes(kind, sample, verdicts)
    )


def stratum_of(kind: JudgeKind, record: AuditedRecord) -> Stratum:
    return Stratum(kind.passes(record.verdict), record.in_gap)


def count_by_side(kind: JudgeKind, verdicts: Mapping[str, int]) -> Counter[bool | None]:
    """Production's verdicts by whether they pass, without the invalid ones."""
    sides: Counter[bool | None] = Counter()
    for verdict, count in verdicts.items():
        if kind.is_class(verdict):
            sides[kind.passes(verdict)] += count
    return sides


def _spread(kind: JudgeKind, sample: Sequence[AuditedRecord], rng: Random) -> list[AuditedRecord]:
    """The sample in an order whose every beginning has each stratum in its proportion."""
    strata = defaultdict(list)
    for record in sample:
        strata[kind.band_of(record.verdict), record.in_gap].append(record)
    placed = []
    for records in strata.values():
        start = rng.random()
        placed += [((start + step) / len(records), each) for step, each in enumerate(records)]
    return [record for _, record in sorted(placed)]


def _sizes(
    kind: JudgeKind, sample: Sequence[AuditedRecord], verdicts: Mapping[str, int]
) -> list[tuple[Stratum, float]]:
    """The window's count of each side, split between gap and rest as the sample is."""
    in_window = count_by_side(kind, verdicts)
    in_sample = count_by_side(kind, Counter(record.verdict for record in sample))
    sizes = []
    for stratum, count in Counter(stratum_of(kind, record) for record in sample).items():
        scale = max(in_window[stratum.passed] / in_sample[stratum.passed], 1)
        sizes.append((stratum, count * scale))
    return sizes
