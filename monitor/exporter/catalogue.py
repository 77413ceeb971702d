"""Every gauge of a judge: its name, its meaning and where its value comes from."""

from monitor.config.canary import HOUR, has_canary
from monitor.config.secrets import redact
from monitor.core.text import shorten
from monitor.core.trust import STATUSES
from monitor.exporter.figures import FIGURES, POOLED
from monitor.exporter.gauge import Gauge, GaugeValue, ScrapedJudge, Value, with_interval


def _info(s: ScrapedJudge) -> GaugeValue:
    version = s.standing.version
    served_model = s.last.served_model if s.last else None
    labels = (
        version.kind if version else "",
        s.judge.provider or "",
        version.model if version else "",
        shorten(redact(served_model or "")),
        s.judge.version or "",
        s.judge.gold or "",
        f"{s.public_url}/judges/{s.judge.name}",
    )
    return {labels: 1}


def _failing(s: ScrapedJudge) -> GaugeValue:
    failed = s.standing.failed
    return {(s.judge.provider or "", failed.cause or ""): 1} if failed else None


def _regressed_by_model(s: ScrapedJudge) -> Value:
    if s.judge.model_changed_at is None:
        return None
    return any(cause.kind == "model_change" for cause in s.standing.regressions)


def _canary_period(s: ScrapedJudge) -> Value:
    if s.config is None or not has_canary(s.config):
        return None
    if isinstance(s.config.canary_every, float):
        return s.config.canary_every
    return (s.canary.period_seconds if s.canary else None) or HOUR


def _canary_start(s: ScrapedJudge) -> Value:
    if s.canary:
        return s.canary.started_at
    return s.last.finished_at if s.last and _canary_period(s) else None


_STANDING = [
    Gauge(
        "judge_status",
        "1 for the judge's status, and 0 for the other three.",
        lambda s: {(status,): status == s.status for status in STATUSES},
        ("status",),
    ),
    Gauge(
        "judge_info",
        "Always 1. Its labels say what is in force, and where the judge's page is.",
        _info,
        ("kind", "provider", "model", "served_model", "version", "gold", "url"),
    ),
    Gauge(
        "judge_source_problem",
        "1 while the judge's config, rubric or gold set cannot be read.",
        lambda s: s.judge.problem is not None,
    ),
    Gauge(
        "judge_gold_needs_review",
        "1 while an edit of the gold set waits for a person to accept it or take it back.",
        lambda s: s.judge.gold_review is not None,
    ),
    Gauge(
        "judge_replicas_disagree",
        "1 while replicas hold different definitions, and for an hour after a newer one vanishes.",
        lambda s: s.judge.disputed_since is not None,
    ),
    Gauge(
        "judge_frozen_timestamp_seconds",
        "When the judge's gauges were last read. Absent while the database can be read.",
        lambda s: s.frozen_at,
    ),
]

_RUNS = [
    Gauge(
        "judge_last_success_timestamp_seconds",
        "When a complete run last asked every case. One that asks only new cases does not count.",
        lambda s: s.last.checked_at if s.last else None,
    ),
    Gauge(
        "judge_last_trigger_timestamp_seconds",
        "When the last complete run finished, once for each kind of trigger that it had.",
        lambda s: (
            {(kind,): s.last.finished_at for kind in sorted(s.last.kinds)} if s.last else None
        ),
        ("trigger",),
    ),
    Gauge(
        "judge_next_run_timestamp_seconds",
        "The next slot of the judge's schedule.",
        lambda s: s.standing.next_run_at,
    ),
    Gauge("judge_run_active", "1 while a run is going.", lambda s: s.standing.running is not None),
    Gauge(
        "judge_run_deferred",
        "1 while a daily limit on runs, or max_monthly_cost_usd, holds a run back.",
        lambda s: bool(s.standing.queued and s.standing.queued.deferred),
    ),
    Gauge(
        "judge_calibration_failing",
        "1 from a failed run until its work is done, and otherwise absent.",
        _failing,
        ("provider", "cause"),
    ),
    Gauge(
        "judge_month_calls",
        "Calls in this calendar month (UTC), the canary's included.",
        lambda s: s.month_calls,
    ),
    Gauge(
        "judge_month_cost_usd",
        "What those calls cost in US dollars. Absent if the price of any is unknown.",
        lambda s: s.month_cost_usd,
    ),
    Gauge(
        "judge_month_cost_usd_threshold",
        "The configured max_monthly_cost_usd. For criteria, it caps the sum of their costs.",
        lambda s: s.config.max_monthly_cost_usd if s.config else None,
    ),
    Gauge(
        "judge_spend_cap_reached",
        "1 once the spending cap has held a call back this month, until the cap is changed.",
        lambda s: s.judge.capped_in == s.month,
    ),
]

_MODEL = [
    Gauge(
        "judge_model_changed_timestamp_seconds",
        "When a run last confirmed that the model had changed.",
        lambda s: s.judge.model_changed_at,
    ),
    Gauge(
        "judge_regressed_by_model",
        "1 while a changed model that made the judge worse still serves. Absent before any change.",
        _regressed_by_model,
    ),
    Gauge(
        "judge_model_retirement_timestamp_seconds",
        "The retirement date that the provider gives for the model.",
        lambda s: s.judge.model.retires_at if s.judge.model else None,
    ),
    Gauge(
        "judge_canary_period_seconds",
        "The time between the scheduled calls of the judge's canary, which it may share.",
        _canary_period,
    ),
    Gauge(
        "judge_canary_start_timestamp_seconds",
        "When the canary last started afresh, or should have.",
        _canary_start,
    ),
    Gauge(
        "judge_canary_last_success_timestamp_seconds",
        "When the canary last got a reply.",
        lambda s: s.canary.last_success_at if s.canary else None,
    ),
    *with_interval(
        "judge_repeat_noise_ratio",
        "Verdicts that change when the canary asks the same prompt again.",
        lambda s: s.canary.repeat_noise if s.canary else None,
    ),
]

_TRAFFIC = [
    Gauge(
        "judge_traffic_uncovered_ratio",
        "Traffic that is unlike any case in the gold set.",
        lambda s: s.traffic.uncovered if s.traffic else None,
    ),
    Gauge(
        "judge_traffic_uncovered_ratio_threshold",
        "The configured max_uncovered.",
        lambda s: s.config.traffic.max_uncovered if s.traffic and s.config else None,
    ),
    Gauge(
        "judge_traffic_last_record_timestamp_seconds",
        "When traffic last arrived.",
        lambda s: s.traffic.last_record_at if s.traffic and s.traffic.expected else None,
    ),
    Gauge(
        "judge_traffic_window_seconds",
        "The configured traffic window.",
        lambda s: s.config.traffic.window if s.traffic and s.config else None,
    ),
    Gauge(
        "judge_traffic_shift_timestamp_seconds",
        "When the traffic last shifted.",
        lambda s: s.traffic.shifted_at if s.traffic else None,
    ),
    Gauge(
        "judge_traffic_problem",
        "1 while windows of traffic cannot be compared, as when the embeddings endpoint fails.",
        lambda s: s.traffic.problem is not None if s.traffic else None,
    ),
    Gauge(
        "judge_traffic_rejected",
        "1 while the traffic that is sent for the judge is being rejected.",
        lambda s: s.judge.rejected_traffic is not None,
    ),
    *with_interval(
        "judge_corrected_pass_ratio",
        "The share of production that humans would pass: by the audit, or else the gold set.",
        lambda s: s.traffic.corrected_pass_rate if s.traffic else None,
    ),
    *with_interval(
        "judge_weighted_kappa",
        "Kappa with the cases weighted toward today's traffic.",
        lambda s: s.last.weighted.kappa if s.last and s.last.weighted else None,
    ),
    *with_interval(
        "judge_weighted_false_positive_ratio",
        "The false-positive rate with the same weights.",
        lambda s: s.last.weighted.false_positive_rate if s.last and s.last.weighted else None,
    ),
]

_LABELS = [
    Gauge(
        "judge_label_queue_items",
        "Records that wait for a label. Absent for a judge with neither those nor traffic.",
        lambda s: s.standing.queue.waiting if s.traffic or s.standing.queue.waiting else None,
    ),
    Gauge(
        "judge_audit_labels",
        "The labels of the audit in force.",
        lambda s: s.production.labels if s.production else None,
    ),
    *with_interval(
        "judge_wrong_pass_ratio",
        "How much of what production passed the humans reject, by the audit.",
        lambda s: s.production.wrong_pass_share if s.production else None,
    ),
    *with_interval(
        "judge_audit_false_positive_ratio",
        "How much of what the humans reject production passed, by the audit.",
        lambda s: s.production.false_positive_rate if s.production else None,
    ),
    Gauge(
        "judge_audit_failing",
        "1 while the whole interval of that rate is above max_false_positive_rate.",
        lambda s: s.standing.audit_is_failing if s.production else None,
    ),
    *with_interval(
        "judge_production_difference_ratio",
        "Audited records on which the monitored judge's verdict differs from production's.",
        lambda s: s.production.difference if s.production else None,
    ),
    Gauge(
        "judge_differs_from_production",
        "1 while that is more than repeat noise explains.",
        lambda s: s.production.differs if s.production else None,
    ),
]

SECTIONS = {
    "Standing": _STANDING,
    "Figures of the last complete run": FIGURES,
    "Figures of the pool": POOLED,
    "Runs and cost": _RUNS,
    "Model and canary": _MODEL,
    "Traffic": _TRAFFIC,
    "Labels and the audit": _LABELS,
}
GAUGES = [gauge for section in SECTIONS.values() for gauge in section]
