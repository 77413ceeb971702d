"""What stands between figures that meet their thresholds and `trusted`, and what to label."""

from collections.abc import Iterator
from math import ceil, floor, sqrt
from typing import NamedTuple

from monitor.core.evidence import MOST_LABELS, labels_to_rule_out_kappa, labels_to_rule_out_rate
from monitor.core.figure import Figure
from monitor.core.in_words import MEANINGS, amount, limit_of
from monitor.core.kinds.base import JudgeKind
from monitor.core.phrases import beside, counted, digits_apart
from monitor.core.reason import Reason
from monitor.core.summary import FIGURE_NAMES, Pooled, Summary
from monitor.core.thresholds import (
    ThresholdCheck,
    TrustThresholds,
    beyond,
    checks,
    pooled_over,
)
from monitor.core.version import Version

STEPWISE_WORTH = 0.7
"""What a case counts for where labelling stops as soon as the figures look good enough.

Each look is one more chance for a bad judge to be lucky. With this discount, looking after every
label trusts no more bad judges than one look at a set of a fixed size does.
"""
_STEPWISE_SHARE = 0.25
"""A gold set was built step by step if at least this much of it came from the label queue."""
_MIN_VERDICTS_PER_CLASS = 10
"""No threshold bounds false fails, and kappa alone would be content with three human passes."""
_RARE_SHARE = 0.25
_ONE_SIDED_Z = 1.645


class Doubt(NamedTuple):
    """A reason to withhold trust."""

    reason: str
    labels: int
    """About how many more labels of records drawn at random would settle it."""


def missing_evidence(
    summary: Summary, pooled: Pooled | None, version: Version, thresholds: TrustThresholds
) -> Iterator[Doubt]:
    """Each doubt about a run whose figures meet their thresholds."""
    lacking = thresholds.min_cases - summary.cases
    if not summary.cases:
        none_yet = Reason(
            f"it has no labels yet, and min_cases is {lacking}: label {lacking} more",
            f"it has no labels yet to be measured against: label at least {lacking} cases",
        )
        yield Doubt(none_yet, lacking)
        return
    if lacking > 0:
        have, needs = counted(summary.cases, "case"), thresholds.min_cases
        too_few = Reason(
            f"only {have}, and min_cases is {needs}: label {lacking} more",
            f"people have labelled only {have}, and it needs {needs}: label {lacking} more",
        )
        yield Doubt(too_few, lacking)
    evidence = pooled or summary
    from_queue = summary.newly_labelled.cases if summary.newly_labelled else 0
    worth = STEPWISE_WORTH if from_queue >= _STEPWISE_SHARE * summary.cases else 1
    doubts = {
        check.name: figure_doubt(check, evidence, version.judge_kind, thresholds, worth)
        for check in checks(evidence, thresholds)
    }
    yield from filter(None, doubts.values())
    for side, judged in verdicts_by_side(evidence).items():
        if side == "fail" and doubts.get("false_positive_rate"):
            continue  # That reason asks for fails already.
        short = _MIN_VERDICTS_PER_CLASS - judged
        if short > 0:
            advice = f"label at least {short} more that should {side}"
            one_sided = Reason(
                f"only {counted(judged, 'verdict')} on cases that humans {side}: {advice}",
                f"it has judged only {counted(judged, 'answer')} that people {side}ed: {advice}",
            )
            yield Doubt(one_sided, _labels_to_find(short, judged, summary.cases))
    if summary.kappa is None:
        reason = Reason(
            "kappa is undefined, as the human labels have one class: label cases of another",
            "every case has the same label, so agreeing proves nothing: label cases of another",
        )
        yield Doubt(reason, max(summary.cases, 1))
    if version.judge_kind.can_flip and evidence.flip_rate is None:
        reason = Reason(
            "the flip rate is unknown, as no pair has a verdict in both orders",
            "no pair has a verdict in both orders, so nobody knows whether the order sways it",
        )
        yield Doubt(reason, 1)
    if pooled:
        yield from (Doubt(reason, summary.cases) for reason in _disagreements(pooled, thresholds))


def verdicts_by_side(summary: Summary) -> dict[str, int]:
    """How many human fails have a verdict, and how many passes. Empty if the kind has neither."""
    counts = summary.passes
    if counts is None:
        return {}
    return {
        "fail": counts.false_passes + counts.true_fails,
        "pass": counts.true_passes + counts.false_fails,
    }


def figure_doubt(
    check: ThresholdCheck,
    summary: Summary,
    kind: JudgeKind,
    thresholds: TrustThresholds,
    worth: float,
) -> Doubt | None:
    """Why a figure cannot rule out a bad judge, if each case counts for `worth`. None if it can."""
    name, figure, threshold = check
    if name == "invalid_rate" and not thresholds.strict:
        return None
    bad = threshold if thresholds.strict else check.clearly_bad
    cases, noun = _cases_behind(name, summary)
    if name == "kappa":
        needed = labels_to_rule_out_kappa(_discounted(figure, worth), cases, bad)
    else:
        needed = cases_to_rule_out(figure.value, cases, bad, worth)
    if needed == 0:
        return None
    if needed is None:
        advice = "it is too close for labels to settle, so improve the judge or ease the threshold"
    else:
        advice = f"label about {_what_to_label(name, needed, summary, kind)}"
    digits = digits_apart(figure.value, bad) if figure.value != bad else 2
    plain_noun = "bad answer" if name == "false_positive_rate" else noun
    reason = Reason(
        f"{FIGURE_NAMES[name]} {figure.value:.{digits}f} on {counted(cases, noun)}"
        f"{pooled_over(summary)} does not rule out {bad:.{digits}f}: {advice}",
        f"{MEANINGS[name]} is {amount(name, figure.value, bad)}, but with only "
        f"{counted(cases, plain_noun)} to go on it could be {limit_of(name, bad)}: {advice}",
    )
    return Doubt(reason, _labels_to_find(needed or MOST_LABELS, cases, summary.cases))


def cases_to_rule_out(rate: float, cases: int, bad: float, worth: float) -> int | None:
    """`labels_to_rule_out_rate`, where each case counts for `worth`."""
    needed = labels_to_rule_out_rate(rate, floor(cases * worth), bad)
    if not needed:
        return needed
    return max(1, ceil((floor(cases * worth) + needed) / worth) - cases)


def _discounted(kappa: Figure, worth: float) -> Figure:
    """The figure with the low end that it would have on that share of its cases."""
    low = kappa.value - (kappa.value - kappa.low) / sqrt(worth)
    return Figure.around(kappa.value, low, kappa.high)


def _labels_to_find(wanted: int, found: int, cases: int) -> int:
    """The labels that would bring `wanted` more of a sort, when `found` of the cases are of it."""
    return ceil(wanted * (cases + 1) / (found + 1))


def _cases_behind(name: str, summary: Summary) -> tuple[int, str]:
    """How many cases a figure rests on, and what to call one."""
    if name == "false_positive_rate":
        return verdicts_by_side(summary)["fail"], "human fail"
    if name == "flip_rate":
        # The pairs with both verdicts are not stored, but an invalid reply spoils at most one.
        invalid = summary.invalid_rate.value if summary.invalid_rate else 0
        return max(0, floor(round(summary.cases * (1 - 2 * invalid), 6))), "pair"
    return summary.cases, "case"


def _what_to_label(name: str, needed: int, summary: Summary, kind: JudgeKind) -> str:
    """Such as "12 more that should fail", given how many more of the figure's cases it needs."""
    if name == "false_positive_rate":
        return f"{needed:,} more that should fail"
    sides = verdicts_by_side(summary)
    rare = min(sides, key=sides.__getitem__, default=None)
    if name == "kappa" and rare and 0 < sides[rare] < _RARE_SHARE * summary.cases:
        return f"{ceil(needed * sides[rare] / summary.cases):,} more that should {rare}"
    if name == "kappa" and kind.is_ordered:
        return f"{needed:,} more, from both ends of the scale"
    return f"{needed:,} more, of any class"


def _disagreements(pooled: Pooled, thresholds: TrustThresholds) -> Iterator[str]:
    """A reason for each figure that one run had past its threshold, and noise could put there.

    Otherwise a judge just past a threshold could be recalibrated until its mean dipped under.
    """
    for check in checks(pooled, thresholds):
        name, figure, threshold = check
        spread = pooled.spreads[name]
        within_noise = abs(figure.value - threshold) < _ONE_SIDED_Z * spread.noise
        if check.past(spread.worst) and within_noise:
            advice = "more runs or more labels would settle it"
            yield Reason(
                f"{FIGURE_NAMES[name]} {beyond(spread.worst, threshold)} in one run, and "
                f"{beside(figure.value, threshold)}{pooled_over(pooled)} is within noise of that "
                f"threshold: {advice}",
                f"{MEANINGS[name]} is {amount(name, figure.value, threshold)} over {pooled.runs} "
                f"runs, but was {amount(name, spread.worst, threshold)} in one of them, past its "
                f"limit of {limit_of(name, threshold)}: {advice}",
            )
