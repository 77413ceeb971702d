"""People who label until the queue says to stop, and audits of a production whose truth is known.

A population is the chance of each of `SORTS`: a human label, then the judge's verdict.
"""

from collections import Counter
from datetime import UTC, datetime
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from monitor.config.judge import Thresholds
from monitor.core.areas import Area
from monitor.core.summarise import summarise
from monitor.core.summary import Summary
from monitor.core.track_record import TrackRecord
from monitor.core.trust import assess
from monitor.labels.stats.audit import AuditedRecord, draw_audit
from monitor.labels.stats.stopping import Progress, area_figures, area_progress, labels_for_gold
from tests.support.simulated_judges import PASS_FAIL, measured

SORTS = (("pass", "pass"), ("pass", "fail"), ("fail", "pass"), ("fail", "fail"))
KIND = PASS_FAIL.judge_kind
LIMITS = Thresholds()
NO_CASES = np.zeros(len(SORTS), dtype=int)
_FOUND_AT = datetime(2027, 1, 4, tzinfo=UTC)


class Ending(NamedTuple):
    status: str
    labels: int
    summary: Summary


def population(pass_rate, false_positive_rate, false_negative_rate):
    passes = pass_rate * np.array([1 - false_negative_rate, false_negative_rate])
    fails = (1 - pass_rate) * np.array([false_positive_rate, 1 - false_positive_rate])
    return np.concatenate([passes, fails])


def kappa_of(shares):
    humans, judge = shares[0] + shares[1], shares[0] + shares[2]
    chance = humans * judge + (1 - humans) * (1 - judge)
    return (shares[0] + shares[3] - chance) / (1 - chance)


def from_no_labels(shares, rng, *, per_run=None):
    """A run follows every `per_run` labels, or else each round."""
    return _settle_gold(NO_CASES, NO_CASES, shares, rng, per_run)


def trusted_gold(shares, size, rng):
    """The counts of a gold file on which the judge is `trusted`."""
    while True:
        counts = rng.multinomial(size, shares)
        if assess(_summary(tuple(counts), tuple(NO_CASES)), PASS_FAIL, LIMITS).status == "trusted":
            return counts


def in_a_new_area(gold, usual, new, rng, *, per_run=None):
    """Label an area until told to stop, and then any usual traffic that the queue asks for."""
    counts = NO_CASES
    while True:
        area = Area(found_at=_FOUND_AT, needs_evidence=True, figures=_area(tuple(counts)))
        progress = area_progress(area, KIND, LIMITS, int(counts.sum()), unmeasured=0)
        if not progress.to_offer:
            break
        counts = counts + rng.multinomial(min(per_run or progress.to_offer, progress.to_offer), new)
    if area.faults(LIMITS) or area.doubts(KIND, LIMITS):
        summary = _summary(tuple(gold), tuple(counts))
        trust = assess(summary, PASS_FAIL, LIMITS)
        status, _ = trust.with_more(area.faults(LIMITS), area.doubts(KIND, LIMITS))
        return Ending(status, int(counts.sum()), summary)
    return _settle_gold(gold, counts, usual, rng, per_run)


def audited(shares, size, rng, *, records=2000, skipped=0.0):
    """An audit of one window, and the label of each of its records that was not skipped."""
    sorts = [SORTS[each] for each in rng.choice(len(SORTS), records, p=shares)]
    sample = [AuditedRecord(str(n), False, verdict, False) for n, (_, verdict) in enumerate(sorts)]
    verdicts = Counter(record.verdict for record in sample)
    audit = draw_audit(KIND, sample, verdicts, (), size, Random(int(rng.integers(2**32))))
    labels = {item: sorts[int(item)][0] for item in audit.records if rng.random() >= skipped}
    return audit, labels


def _settle_gold(in_file, from_queue, shares, rng, per_run):
    given = 0
    while True:
        summary = _summary(tuple(in_file), tuple(from_queue))
        offered = Progress(labels_for_gold(summary, None, PASS_FAIL, LIMITS), given).to_offer
        if not offered:
            status, _ = assess(summary, PASS_FAIL, LIMITS)
            return Ending(status, int(from_queue.sum()), summary)
        step = min(per_run, offered) if per_run and summary.cases >= LIMITS.min_cases else offered
        from_queue = from_queue + rng.multinomial(step, shares)
        given += step


def _run(counts, **case_fields):
    cases = [sort for sort, count in zip(SORTS, counts, strict=True) for _ in range(count)]
    labels, verdicts = zip(*cases, strict=True) if cases else ((), ())
    return measured(PASS_FAIL, labels, verdicts, **case_fields)


@cache
def _area(counts):
    return area_figures(TrackRecord(*_run(counts)))


@cache
def _summary(in_file, from_queue):
    if not any(in_file):
        return summarise(*_run(from_queue, from_queue=True))
    whole = summarise(*_run(np.add(in_file, from_queue)))
    return whole.model_copy(
        update={"newly_labelled": _area(from_queue) if any(from_queue) else None}
    )
