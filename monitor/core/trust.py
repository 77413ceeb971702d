"""Whether a run's figures show a judge that can be trusted, and why."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from monitor.core.doubts import missing_evidence
from monitor.core.invalid_advice import invalid_advice
from monitor.core.phrases import counted
from monitor.core.summary import NEWLY_LABELLED, LostEvidence, Pooled, Summary
from monitor.core.thresholds import (
    TrustThresholds,
    beyond,
    checks,
    clear_breaches,
    pooled_over,
)
from monitor.core.version import Version

Status = Literal["untrusted", "unverified", "inconclusive", "trusted"]
STATUSES: tuple[Status, ...] = ("untrusted", "unverified", "inconclusive", "trusted")
"""Worst first."""

_INVERTED_BELOW = -0.4


class Trust(NamedTuple):
    """A status, with the reasons for it in words."""

    status: Status
    reasons: list[str]

    def with_more(self, faults: list[str], doubts: list[str]) -> "Trust":
        """This status, given further reasons to distrust the judge and to withhold trust."""
        if self.status == "untrusted":
            return Trust("untrusted", [*faults, *self.reasons])
        if faults:
            return Trust("untrusted", faults)
        if not doubts:
            return self
        missing = self.reasons if self.status == "inconclusive" else []
        return Trust("inconclusive", [*missing, *doubts])


def assess(
    summary: Summary,
    version: Version,
    thresholds: TrustThresholds,
    *,
    pooled: Pooled | None = None,
    lost: LostEvidence | None = None,
    uncovered: float | None = None,
    max_uncovered: float = 1,
) -> Trust:
    """The status of a complete run, by the figures of its pool if it has one.

    Whether that run is still current is the caller's to say.
    """
    if reasons := list(_reasons_to_distrust(summary, pooled, version, thresholds)):
        return Trust("untrusted", reasons)
    missing = [each.reason for each in missing_evidence(summary, pooled, version, thresholds)]
    if doubt := doubt_from_lost(lost, version, thresholds):
        missing.append(doubt)
    if uncovered is not None and uncovered > max_uncovered:
        missing.append(
            f"uncovered share of traffic {beyond(uncovered, max_uncovered)}: "
            "label the cases in the label queue"
        )
    if missing:
        return Trust("inconclusive", missing)
    return Trust("trusted", list(_outweighed(summary, pooled, thresholds)) if pooled else [])


def doubt_from_lost(
    lost: LostEvidence | None, version: Version, thresholds: TrustThresholds
) -> str | None:
    """What went and how to make up for it, if the judge is not `trusted` with it counted in."""
    if lost is None:
        return None
    trust = assess(lost.summary, version, thresholds, pooled=lost.pooled)
    if trust.status == "trusted":
        return None
    queued = f" ({lost.from_queue:,} from the label queue)" if lost.from_queue else ""
    more_labels = "" if lost.critical_missed else "add labels until it passes with them counted, "
    return (
        f"edits of the judge set aside {counted(lost.cases, 'case')}{queued}, of which it last got "
        f"{lost.missed:,} wrong. Counted in: {trust.reasons[0]}. Bring them back (take the "
        f"prompt's examples from elsewhere, or restore its columns), {more_labels}or accept the "
        "loss on the judge's page, by a POST to its /gold/accept, or by calibrate --accept-gold"
    )


def _reasons_to_distrust(
    summary: Summary, pooled: Pooled | None, version: Version, thresholds: TrustThresholds
) -> Iterator[str]:
    evidence = pooled or summary
    over = pooled_over(evidence)
    breaches = [check for check in checks(evidence, thresholds) if check.past(check.figure.value)]
    yield from (f"{check.breach}{over}" for check in breaches)
    if evidence.critical_missed:
        critical = counted(evidence.critical_cases, "critical case")
        when = f" in at least one of {pooled.runs} pooled runs" if pooled else ""
        yield f"missed {evidence.critical_missed} of {critical}{when}"
    limit = thresholds.max_invalid_rate
    invalid = evidence.invalid_rate.value if evidence.invalid_rate else 0
    classes_past = {
        name: share for name, share in evidence.invalid_by_class.items() if share > limit
    }
    if invalid <= limit:
        for name, share in classes_past.items():
            yield f'invalid rate {beyond(share, limit)} on cases labelled "{name}"{over}'
    if invalid > limit or classes_past:
        yield from invalid_advice(summary, version)
    new = evidence.newly_labelled
    if new and new.cases < evidence.cases:
        for check in clear_breaches(new, thresholds):
            yield f"{check.breach} on the {new.cases} {NEWLY_LABELLED} cases{over}"
    # On a scale, invalid replies count as the farthest score, and so look inverted too.
    if breaches and invalid < 0.25 and _looks_inverted(evidence):
        yield (
            "the judge says the opposite of the humans, so the labels may be inverted: "
            "check gold.values and verdicts"
        )


def _looks_inverted(summary: Summary) -> bool:
    """Whether the judge is so reliably wrong that its classes may have been mixed up."""
    kappa = summary.kappa
    rates = (summary.false_positive_rate, summary.false_negative_rate)
    # Uneven classes keep kappa near 0 however wrong the judge is. This is its value on even ones.
    balanced = 1 - sum(rate.value for rate in rates if rate)
    return kappa is not None and kappa.high < 0 and min(kappa.value, balanced) <= _INVERTED_BELOW


def _outweighed(summary: Summary, pooled: Pooled, thresholds: TrustThresholds) -> Iterator[str]:
    """A remark on each figure that is past its threshold in the last run, but not in the pool."""
    for check in checks(summary, thresholds):
        if check.past(check.figure.value):
            value = getattr(pooled, check.name).value
            yield f"{check.breach} in the last run, but is {value:.2f}{pooled_over(pooled)}"
