"""Whether a run's figures show a judge that can be trusted, and why."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from monitor.core.doubts import missing_evidence
from monitor.core.in_words import (
    MEANINGS,
    against_limit,
    amount,
    disagreement,
    limit_of,
    over_runs,
    percent,
)
from monitor.core.invalid_advice import invalid_advice
from monitor.core.phrases import beside, counted, digits_apart
from monitor.core.reason import Reason, plain
from monitor.core.summary import FIGURE_NAMES, NEWLY_LABELLED, LostEvidence, Pooled, Summary
from monitor.core.thresholds import (
    ThresholdCheck,
    TrustThresholds,
    beyond,
    checks,
    clear_breaches,
    of_pool,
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
        missing.append(_doubt_from_gap(uncovered, max_uncovered))
    if missing:
        return Trust("inconclusive", missing)
    outweighed = _outweighed(summary, pooled, thresholds) if pooled else ()
    return Trust("trusted", [*outweighed, *_close_calls(pooled or summary, thresholds)])


def _doubt_from_gap(uncovered: float, limit: float) -> Reason:
    advice = "label the cases in the label queue"
    return Reason(
        f"uncovered share of traffic {beyond(uncovered, limit)}: {advice}",
        f"{percent(uncovered, limit)} of production's traffic is unlike any case in the gold set, "
        f"so nobody knows how the judge does there: {advice}",
    )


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
    went = (
        f"edits of the judge set aside {counted(lost.cases, 'case')}{queued}, of which it last got "
        f"{lost.missed:,} wrong"
    )
    advice = (
        "Bring them back (take the prompt's examples from elsewhere, or restore its columns), "
        f"{more_labels}or accept the loss on the judge's page"
    )
    return Reason(
        f"{went}. Counted in: {trust.reasons[0]}. {advice}, by a POST to its /gold/accept, or by "
        "calibrate --accept-gold",
        f"{went}. With them counted, {plain(trust.reasons[0])}. {advice}",
    )


def _reasons_to_distrust(
    summary: Summary, pooled: Pooled | None, version: Version, thresholds: TrustThresholds
) -> Iterator[str]:
    evidence = pooled or summary
    breaches = [check for check in checks(evidence, thresholds) if check.past(check.figure.value)]
    yield from (_breach(check, summary, evidence, version) for check in breaches)
    if evidence.critical_missed:
        yield _critical_miss(evidence)
    limit = thresholds.max_invalid_rate
    invalid = evidence.invalid_rate.value if evidence.invalid_rate else 0
    classes_past = {
        name: share for name, share in evidence.invalid_by_class.items() if share > limit
    }
    if invalid <= limit:
        for name, share in classes_past.items():
            where = f'on cases labelled "{name}"'
            in_words = against_limit("invalid_rate", share, limit)
            reason = Reason(f"invalid rate {beyond(share, limit)} {where}", f"{where}, {in_words}")
            yield of_pool(reason, evidence)
    if invalid > limit or classes_past:
        yield from invalid_advice(summary, version)
    new = evidence.newly_labelled
    if new and new.cases < evidence.cases:
        for check in clear_breaches(new, thresholds):
            yield of_pool(check.reason(f"on the {new.cases} {NEWLY_LABELLED} cases"), evidence)
    # On a scale, invalid replies count as the farthest score, and so look inverted too.
    if breaches and invalid < 0.25 and _looks_inverted(evidence):
        yield (
            "the judge says the opposite of the humans, so the labels may be inverted: "
            "check gold.values and verdicts"
        )


def _breach(check: ThresholdCheck, last: Summary, evidence: Summary, version: Version) -> Reason:
    """A figure past its threshold. Kappa is no share of anything, so a count goes before it."""
    reason = of_pool(check.reason(), evidence)
    if check.name != "kappa":
        return reason
    is_ordered = version.judge_kind.is_ordered
    wrong = "its scores are too far from people's" if is_ordered else disagreement(last)
    return Reason(reason, f"{wrong}: {reason.plain}")


def _critical_miss(evidence: Summary) -> Reason:
    missed, critical = evidence.critical_missed, counted(evidence.critical_cases, "critical case")
    when = (
        f" in at least one of {evidence.runs} pooled runs" if isinstance(evidence, Pooled) else ""
    )
    return Reason(
        f"missed {missed} of {critical}{when}",
        f"{over_runs(evidence)}it has missed {missed} of {critical}, which it must never get wrong",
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
            name, _, limit = check
            value = getattr(pooled, name).value
            yield Reason(
                f"{check.breach} in the last run, but is {beside(value, limit)}"
                f"{pooled_over(pooled)}",
                f"in the last run {check.in_words}, but over {pooled.runs} runs that is "
                f"{amount(name, value, limit)}",
            )


def _close_calls(evidence: Summary, thresholds: TrustThresholds) -> Iterator[str]:
    """A remark on each figure that meets its threshold, though its interval reaches past it."""
    for check in checks(evidence, thresholds):
        name, figure, limit = check
        worst = figure.low if name == "kappa" else figure.high
        if check.past(worst):
            digits = digits_apart(worst, limit)
            value, threshold, low, high = (
                f"{number:.{digits}f}" for number in (figure.value, limit, figure.low, figure.high)
            )
            yield Reason(
                f"{FIGURE_NAMES[name]} {value}{pooled_over(evidence)} meets its threshold, but "
                f"{threshold} lies inside its interval of {low} to {high}: more labels would "
                "settle it",
                f"{MEANINGS[name]} could be {amount(name, worst, limit)}, past its limit of "
                f"{limit_of(name, limit)}: more labels would settle it",
            )
