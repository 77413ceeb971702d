"""The gauges of a judge's last complete run, of its pool, and their thresholds."""

from monitor.core.summary import Figures, Summary
from monitor.core.thresholds import clear_breaches
from monitor.exporter.gauge import Gauge, ScrapedJudge, Value, with_interval


def _has_rate(s: ScrapedJudge, rate: str) -> bool:
    """Whether the judge has this rate, now or in its last run.

    The last run counts too, so that an edit of the judge's kind cannot resolve an alert.
    """
    versions = (s.standing.version, s.standing.last_version)
    return any(rate in version.judge_kind.rates for version in versions if version)


def _false_positive_threshold(s: ScrapedJudge) -> Value:
    if s.config and _has_rate(s, "false_positive_rate"):
        return s.config.thresholds.max_false_positive_rate
    return None


def _flip_threshold(s: ScrapedJudge) -> Value:
    if s.config and _has_rate(s, "flip_rate"):
        return s.config.thresholds.max_flip_rate
    return None


def _newly_labelled_failing(s: ScrapedJudge) -> Value:
    evidence = s.pooled or s.summary
    parts: list[Figures] = [area.figures for area in s.judge.areas if area.figures.cases]
    if evidence and evidence.newly_labelled:
        parts.append(evidence.newly_labelled)
    if not (s.config and parts):
        return None
    return any(clear_breaches(part, s.config.thresholds) for part in parts)


def _worst_class_invalid(summary: Summary | None) -> Value:
    return max(summary.invalid_by_class.values(), default=None) if summary else None


def _last_run_inconclusive(s: ScrapedJudge) -> Value:
    version = s.standing.last_version
    trust = s.last and version and s.standing.trust_of(s.last, version)
    return trust.status == "inconclusive" if trust else None


FIGURES = [
    *with_interval(
        "judge_false_positive_ratio",
        "Judge passes among the human fails that have a verdict.",
        lambda s: s.summary.false_positive_rate if s.summary else None,
    ),
    Gauge(
        "judge_false_positive_ratio_threshold",
        "The configured max_false_positive_rate.",
        _false_positive_threshold,
    ),
    *with_interval(
        "judge_kappa",
        "Cohen's kappa between the judge and the human labels.",
        lambda s: s.summary.kappa if s.summary else None,
    ),
    Gauge(
        "judge_kappa_threshold",
        "The configured min_kappa.",
        lambda s: s.config.thresholds.min_kappa if s.config else None,
    ),
    *with_interval(
        "judge_false_negative_ratio",
        "Judge fails among the human passes that have a verdict.",
        lambda s: s.summary.false_negative_rate if s.summary else None,
    ),
    *with_interval(
        "judge_flip_ratio",
        "Pairs whose preferred answer changes when the answers trade places.",
        lambda s: s.summary.flip_rate if s.summary else None,
    ),
    Gauge("judge_flip_ratio_threshold", "The configured max_flip_rate.", _flip_threshold),
    *with_interval(
        "judge_invalid_ratio",
        "Replies with no readable verdict, among all judgments.",
        lambda s: s.summary.invalid_rate if s.summary else None,
    ),
    Gauge(
        "judge_invalid_ratio_threshold",
        "The configured max_invalid_rate.",
        lambda s: s.config.thresholds.max_invalid_rate if s.config else None,
    ),
    Gauge(
        "judge_worst_class_invalid_ratio",
        "The invalid rate in the human class where it is highest.",
        lambda s: _worst_class_invalid(s.summary),
    ),
    *with_interval(
        "judge_first_slot_ratio",
        "Flipped pairs that went to the answer shown first. 0.5 is no lean.",
        lambda s: s.summary.first_slot_share if s.summary else None,
    ),
    *with_interval(
        "judge_length_bias",
        "How much more the judge favours long answers than the humans do. 0 is the same.",
        lambda s: s.summary.length_bias if s.summary else None,
    ),
    Gauge(
        "judge_cases",
        "Cases in the last complete run.",
        lambda s: s.summary.cases if s.summary else None,
    ),
    Gauge(
        "judge_critical_cases_missed",
        "Critical cases that the judge got wrong or gave no verdict on.",
        lambda s: s.summary.critical_missed if s.summary else None,
    ),
    Gauge(
        "judge_newly_labelled_cases",
        "Cases that came from the label queue.",
        lambda s: (
            s.summary.newly_labelled.cases if s.summary and s.summary.newly_labelled else None
        ),
    ),
    Gauge(
        "judge_newly_labelled_failing",
        "1 if, on those cases alone, a figure's whole interval (pooled) is past its threshold.",
        _newly_labelled_failing,
    ),
    Gauge(
        "judge_regressed",
        "1 from a run clearly worse than the one before, until the judge recovers or is accepted.",
        lambda s: bool(s.standing.regressions) if s.last else None,
    ),
    Gauge(
        "judge_last_run_inconclusive",
        "1 if the last complete run had too little evidence, whatever the status is now.",
        _last_run_inconclusive,
    ),
]

POOLED = [
    *with_interval(
        "judge_pooled_false_positive_ratio",
        "The false-positive rate over the pooled runs.",
        lambda s: s.pooled.false_positive_rate if s.pooled else None,
    ),
    *with_interval(
        "judge_pooled_kappa",
        "Kappa over the pooled runs.",
        lambda s: s.pooled.kappa if s.pooled else None,
    ),
    *with_interval(
        "judge_pooled_flip_ratio",
        "The flip rate over the pooled runs.",
        lambda s: s.pooled.flip_rate if s.pooled else None,
    ),
    *with_interval(
        "judge_pooled_invalid_ratio",
        "The invalid rate over the pooled runs.",
        lambda s: s.pooled.invalid_rate if s.pooled else None,
    ),
    Gauge(
        "judge_pooled_worst_class_invalid_ratio",
        "That rate in the human class where it is highest.",
        lambda s: _worst_class_invalid(s.pooled),
    ),
    Gauge(
        "judge_pooled_critical_cases_missed",
        "Critical cases that the judge missed in any of the pooled runs.",
        lambda s: s.pooled.critical_missed if s.pooled else None,
    ),
]
