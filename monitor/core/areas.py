"""New areas of traffic, each judged on its own labels so that older cases cannot dilute them."""

from datetime import datetime
from math import ceil

from pydantic import BaseModel, ConfigDict

from monitor.core.doubts import (
    STEPWISE_WORTH,
    Doubt,
    cases_to_rule_out,
    figure_doubt,
    verdicts_by_side,
)
from monitor.core.evidence import MOST_LABELS
from monitor.core.in_words import percent
from monitor.core.kinds.base import JudgeKind
from monitor.core.phrases import counted
from monitor.core.reason import Reason, within
from monitor.core.summary import Figures, PassCounts, Summary
from monitor.core.thresholds import (
    ThresholdCheck,
    TrustThresholds,
    checks,
    clear_breaches,
    clearly_bad_kappa,
    clearly_bad_rate,
)

_FEWEST_CASES = 30
_FEWEST_FAILS = 0.2
"""An area counts as if humans failed at least this share of it. Otherwise one with hardly any bad
answers, and so hardly any to pass, could never be trusted."""


class AreaFigures(Figures):
    """The figures of the cases that were drawn from one area."""

    passes: PassCounts | None = None
    missed: int = 0
    """Cases with a wrong or invalid verdict."""


class Area(BaseModel):
    """A gap that traffic has shown, with what its labels say of the judge."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    found_at: datetime
    needs_evidence: bool
    """It is wider than `max_uncovered`, and has records that nobody has labelled."""
    figures: AreaFigures = AreaFigures(cases=0)

    def faults(self, thresholds: TrustThresholds) -> list[str]:
        """Each figure that is clearly past its threshold here, in words."""
        where = f"on the {self.figures.cases} cases from {self._name}"
        return [check.reason(where) for check in clear_breaches(self.figures, thresholds)]

    def doubts(self, kind: JudgeKind, thresholds: TrustThresholds) -> list[str]:
        """Why its labels so far keep the judge from `trusted`."""
        if not self.figures.cases:
            return []  # The uncovered share speaks for it.
        if self.needs_evidence:
            reasons = [doubt.reason for doubt in area_doubts(self.figures, kind, thresholds)]
        else:
            held = _checks_to_meet(self.figures, kind, thresholds)
            reasons = [check.reason() for check in held if check.past(check.figure.value)]
        return [within(f"in {self._name}", reason) for reason in reasons]

    @property
    def _name(self) -> str:
        return f"the new area of {self.found_at:%Y-%m-%d}"


def area_doubts(figures: AreaFigures, kind: JudgeKind, thresholds: TrustThresholds) -> list[Doubt]:
    """What keeps an area's own cases from showing that the judge is sound there."""
    doubts = []
    lacking = min(_FEWEST_CASES, thresholds.min_cases) - figures.cases
    if lacking > 0:
        reason = f"only {counted(figures.cases, 'case')}: label {lacking} more from the queue"
        doubts.append(Doubt(reason, lacking))
    summary = Summary.model_validate(dict(figures))
    for check in _checks_to_meet(figures, kind, thresholds):
        if check.past(check.figure.value):
            advice = "label more from the queue"
            reason = Reason(
                f"{check.breach}, though not clearly: {advice}",
                f"{check.in_words}, but that may be bad luck: {advice}",
            )
            doubts.append(Doubt(reason, labels_to_be_clearly_past(check, figures.cases)))
        elif check.name != "false_positive_rate":
            doubt = figure_doubt(check, summary, kind, thresholds, STEPWISE_WORTH)
            doubts += [doubt] if doubt else []
    if doubts:
        return doubts
    if kind.has_passing:
        return _false_pass_doubts(summary, thresholds)
    return _one_class_doubts(figures, thresholds) if figures.kappa is None else []


def labels_to_be_clearly_past(check: ThresholdCheck, cases: int) -> int:
    """About how many more cases like these would put the whole interval past the threshold."""
    _, figure, threshold = check
    nearer_end = figure.high if check.name == "kappa" else figure.low
    growth = ((figure.value - nearer_end) / (figure.value - threshold)) ** 2
    return max(1, min(ceil(cases * (growth - 1)), MOST_LABELS))


def _checks_to_meet(
    figures: AreaFigures, kind: JudgeKind, thresholds: TrustThresholds
) -> list[ThresholdCheck]:
    """Where there are false passes, those decide: kappa falls in an area of mostly one class."""
    names = ("false_positive_rate",) if kind.has_passing else ("kappa", "flip_rate")
    return [check for check in checks(figures, thresholds) if check.name in names]


def _false_pass_doubts(summary: Summary, thresholds: TrustThresholds) -> list[Doubt]:
    limit = thresholds.max_false_positive_rate
    bad = limit if thresholds.strict else clearly_bad_rate(limit)
    sides = verdicts_by_side(summary)
    false_passes = summary.passes.false_passes if summary.passes else 0
    fails = max(sides["fail"], int(_FEWEST_FAILS * sum(sides.values())), 1)
    needed = cases_to_rule_out(false_passes / fails, fails, bad, STEPWISE_WORTH)
    if needed == 0:
        return []
    labels = ceil(needed * summary.cases / fails) if needed else MOST_LABELS
    reason = Reason(
        f"passing {false_passes} of {counted(sides['fail'], 'human fail')} does not rule out a "
        f"false-positive rate of {bad:.2f}: label more from the queue",
        f"it passed {false_passes} of {counted(sides['fail'], 'answer')} that people failed, but "
        f"with so few the true share could be {percent(bad)}: label more from the queue",
    )
    return [Doubt(reason, labels)]


def _one_class_doubts(figures: AreaFigures, thresholds: TrustThresholds) -> list[Doubt]:
    """With no kappa, errors are held to the rate that gives a clearly bad one on even classes."""
    bad = (1 - clearly_bad_kappa(thresholds.min_kappa)) / 2
    needed = cases_to_rule_out(figures.missed / figures.cases, figures.cases, bad, STEPWISE_WORTH)
    if needed == 0:
        return []
    reason = f"{figures.missed} of {figures.cases} verdicts are wrong: label more from the queue"
    return [Doubt(reason, needed or MOST_LABELS)]
