"""Every rule and panel, on a real Prometheus that scrapes judges in every kind of trouble."""

import json
import re
from datetime import timedelta

import pytest
from sqlalchemy import make_url

from monitor.config.settings import Settings
from monitor.core.canary_status import CanaryStatus
from monitor.core.causes import Cause
from monitor.core.gold_edit import GoldReview
from monitor.core.production import Production
from monitor.core.reply import ModelInfo
from monitor.core.summary import FIGURE_NAMES, Change, Figures, Pooled, Spread
from monitor.core.traffic_status import RejectedTraffic, TrafficStatus, Weighted
from monitor.exporter.catalogue import GAUGES
from monitor.exporter.scrape import Exporter
from monitor.judges.standings import Standings
from monitor.store.database import Database
from monitor.store.judges import lock_judge
from monitor.store.spend import month_of
from monitor.store.tables import State
from monitor.telemetry import counters
from tests.support.in_process import start_afresh
from tests.support.project import Project, sound_judge
from tests.support.prometheus import DEPLOY, alert_rules, endpoint, grafana_rules, lint, prometheus
from tests.support.provider import LoopbackProvider
from tests.support.services import eventually
from tests.support.stored import (
    around,
    edit_rubric,
    sound_summary,
    store_judge,
    store_run,
    store_unreadable_judge,
)

URL = "https://judges.test"
EXPECTED = {
    "sound": set(),
    "lenient": {"JudgeFalsePositivesHigh warning"},
    "very-lenient": {"JudgeFalsePositivesHigh critical"},
    "weak": {"JudgeKappaLow warning"},
    "very-weak": {"JudgeKappaLow critical"},
    "missed-incident": {"JudgeCriticalCaseMissed critical"},
    "flipping": {"JudgeFlipRateHigh warning"},
    "garbled": {"JudgeInvalidRepliesHigh warning"},
    "garbled-on-fails": {"JudgeInvalidRepliesHigh warning"},
    "lost-on-new-cases": {"JudgeNewCasesFailing warning"},
    "regressed": {"JudgeRegressed warning"},
    "few-cases": {"JudgeInconclusive warning"},
    "one-class": {"JudgeInconclusive warning"},
    "edited-lenient": {"JudgeUnverified warning", "JudgeFalsePositivesHigh critical"},
    "edited-few-cases": {"JudgeUnverified warning", "JudgeInconclusive warning"},
    "unreadable": {"JudgeUnverified warning", "JudgeMonitorConfigRejected warning"},
    "failing": {"JudgeCalibrationFailing warning"},
    "deferred": {"JudgeRunDeferred warning"},
    "canary-stale": {"JudgeCanaryStale warning"},
    "canary-never-started": {"JudgeCanaryStale warning"},
    "retiring": {"JudgeModelRetiring warning"},
    "swapped": {"JudgeModelChanged info"},
    "uncovered": {"JudgeGoldSetNotCovering warning", "JudgeInconclusive warning"},
    "audit-failing": {"JudgeAuditFailing critical"},
    "another-judge": {"JudgeDiffersFromProduction warning"},
    "no-traffic": {"JudgeTrafficStopped warning"},
    "no-embeddings": {"JudgeInconclusive warning", "JudgeTrafficCheckFailing warning"},
    "under-review": {"JudgeGoldSetNeedsReview warning", "JudgeUnverified warning"},
    "removed": {"JudgeRemoved warning"},
    "disputed": {"JudgeMonitorReplicasDisagree warning"},
    "misnamed-field": {"JudgeTrafficRejected warning", "JudgeInconclusive warning"},
    "capped": {"JudgeSpendCapReached warning"},
    "capped-last-month": set(),
    None: {"JudgeMonitorConfigRejected warning"},
}


def store_fleet(db):
    now, day = db.now(), timedelta(days=1)

    def add(name, config=None, **changes):
        store_judge(db, name, config={"alert_labels": {"team": name}} | (config or {}), **changes)

    def traffic(**changes):
        return {"traffic": TrafficStatus(**{"last_record_at": now} | changes)}

    def audit(name, **found):
        with db.write() as session:
            judge = lock_judge(session, name)
            judge.production = Production(labels=50, drawn_at=now, version=judge.version, **found)

    def canary(replied):
        noise = around(0.03)
        return {
            "canary": CanaryStatus(
                started_at=now - day, last_success_at=replied, repeat_noise=noise
            )
        }

    pool = sound_summary(flip_rate=around(0.05), invalid_by_class={"pass": 0.02})
    spreads = dict.fromkeys(FIGURE_NAMES, Spread(worst=0, noise=0))
    add(
        "sound",
        {"kind": "pairwise", "canary_every": "1h", "max_monthly_cost_usd": 50},
        flip_rate=around(0.05),
        first_slot_share=around(0.5),
        length_bias=around(0),
        run={
            "pooled": Pooled(runs=2, spreads=spreads, **dict(pool)),
            "weighted": Weighted(
                kappa=around(0.8), false_positive_rate=around(0.05), effective_cases=60
            ),
        },
        judge=canary(now)
        | traffic(uncovered=0.01, shifted_at=now, corrected_pass_rate=around(0.7))
        | {"model_changed_at": now - 2 * day},
    )
    low = around(0.02)
    audit("sound", wrong_pass_share=low, false_positive_rate=low, difference=low)
    add("lenient", false_positive_rate=around(0.11))
    add("very-lenient", false_positive_rate=around(0.5))
    add("weak", kappa=around(0.59))
    add("very-weak", kappa=around(0))
    add("missed-incident", critical_cases=3, critical_missed=1)
    add("flipping", {"kind": "pairwise"}, flip_rate=around(0.3))
    add("garbled", invalid_rate=around(0.2))
    add("garbled-on-fails", invalid_by_class={"pass": 0, "fail": 0.3})
    add("lost-on-new-cases", newly_labelled=Figures(cases=20, false_positive_rate=around(0.9)))
    worse = Change(outcome="worse", shared_cases=60, changed=9, fixed=0, broken=9, p_value=0)
    edit = Cause(
        kind="rubric_change", run_id=2, at=now, baseline_id=1, before=pool, regression=worse
    )
    add("regressed", judge={"causes": [edit]})
    add("few-cases", cases=20)
    add("one-class", kappa=None)
    add("edited-lenient", false_positive_rate=around(0.5))
    edit_rubric(db, "edited-lenient")
    add("edited-few-cases", cases=20)
    edit_rubric(db, "edited-few-cases")
    store_unreadable_judge(db, "unreadable")
    add("failing")
    store_run(db, "failing", State.FAILED, cause="auth")
    add("deferred")
    store_run(db, "deferred", State.QUEUED, deferred="max_runs_per_day")
    add("canary-stale", {"canary_every": "1h"}, judge=canary(now - day))
    add("canary-never-started", {"canary_every": "5m"})
    add("retiring", judge={"model": ModelInfo(resolved="m", retires_at=now + 29 * day)})
    add("swapped", judge={"model_changed_at": now})
    add("uncovered", judge=traffic(uncovered=0.3))
    add("audit-failing")
    audit("audit-failing", false_positive_rate=around(0.5), wrong_pass_share=around(0.2))
    add("another-judge")
    audit("another-judge", difference=around(0.2), differs=True)
    add("no-traffic", judge=traffic(last_record_at=now - 2 * day))
    add("no-embeddings", judge=traffic(problem="The embeddings endpoint is down."))
    add("under-review", judge={"gold_review": GoldReview(since=now, reasons=["It drops cases."])})
    add("removed", judge={"active": False, "removed_at": now})
    add("disputed", judge={"disputed_since": now})
    add("misnamed-field", judge={"rejected_traffic": RejectedTraffic(since=now, reason="No input")})
    add("capped", {"max_monthly_cost_usd": 1}, judge={"capped_in": month_of(now)})
    add("capped-last-month", judge={"capped_in": month_of(now - 32 * day)})


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    database = Database.open(Settings(data_dir=tmp_path_factory.mktemp("fleet")))
    store_fleet(database)
    yield database
    database.close()


@pytest.fixture(scope="module")
def server(db, tmp_path_factory):
    """Scrapes two replicas of the stored fleet, one that has no database, and a real daemon."""
    folder = tmp_path_factory.mktemp("prometheus")
    start_afresh()
    counters.CONFIG_OK.set(0)

    def replica(database):
        exporter = Exporter(database, Standings(database))
        return endpoint(lambda _: exporter.scrape(URL))

    lost = Database(make_url(f"sqlite:///{folder}/missing/monitor.db"))
    with (
        LoopbackProvider(sound_judge) as provider,
        replica(db) as a,
        replica(db) as b,
        replica(lost) as c,
        Project(folder, provider.url) as project,
    ):
        project.add_judge()
        daemon = project.fork()  # Its counters must not be those of the replicas above.
        daemon.settled()
        jobs = {"fleet": [a, b], "lost": [c], "daemon": [daemon.url.removeprefix("http://")]}
        with prometheus(folder, jobs, evaluate_every="5s") as running:
            eventually(lambda: len(running.query("sum_over_time(up[1m]) >= 3")) == 4, every=0.5)
            yield running


def dashboard_queries():
    dashboard = json.loads((DEPLOY / "grafana/dashboards/judge-monitor.json").read_text())
    targets = [target for panel in dashboard["panels"] for target in panel.get("targets", [])]
    variables = [
        re.match(r"label_values\((.*), ", v.get("query", ""))
        for v in dashboard["templating"]["list"]
    ]
    return [
        *(each["expr"] for each in [*targets, *dashboard["annotations"]["list"]]),
        *(match[1] for match in variables if match),
    ]


def firing(server, job, rules):
    """The labels of the alerts that `rules`, as (name, labels, query), would raise for a job."""
    return [
        labels | series | {"alertname": name}
        for name, labels, expr in rules
        for series in server.query(expr)
        if series.get("job") == job
    ]


def by_judge(alerts):
    found = {name: [] for name in EXPECTED}
    for alert in alerts:
        found[alert.get("judge")].append(f"{alert['alertname']} {alert['severity']}")
    return {name: sorted(each) for name, each in found.items()}


PROMETHEUS_RULES = [(r["alert"], r["labels"], r["expr"]) for r in alert_rules()]
GRAFANA_RULES = [(r["title"], r["labels"], r["data"][0]["model"]["expr"]) for r in grafana_rules()]


@pytest.mark.parametrize("rules", [PROMETHEUS_RULES, GRAFANA_RULES], ids=["prometheus", "grafana"])
def test_each_kind_of_trouble_raises_its_own_alerts_once(server, rules):
    # The replica without a database shares this process's counter of storage errors.
    alerts = [a for a in firing(server, "fleet", rules) if "Storage" not in a["alertname"]]
    assert by_judge(alerts) == {name: sorted(each) for name, each in EXPECTED.items()}
    assert all(
        a["team"] == a["judge"] for a in alerts if a.get("judge") not in (None, "unreadable")
    )

    assert "JudgeMonitorDatabaseDown" in {a["alertname"] for a in firing(server, "lost", rules)}
    assert firing(server, "daemon", rules) == []


def test_alerts_link_to_the_page_of_their_judge(server):
    pages = {(name, f"{URL}/judges/{name}") for name, alerts in EXPECTED.items() if name and alerts}
    pages.remove(("removed", f"{URL}/judges/removed"))  # It left before it was ever scraped.

    def links():
        alerts = [alert for alert in server.api("alerts")["alerts"] if "judge" in alert["labels"]]
        found = {(alert["labels"]["judge"], alert["annotations"]["judge_url"]) for alert in alerts}
        found.discard(("removed", ""))
        return len(found) >= len(pages) and found

    assert eventually(links, every=0.5) == pages
    in_grafana = firing(server, "fleet", GRAFANA_RULES)
    linked = {(alert.get("judge"), alert["url"]) for alert in in_grafana if "url" in alert}
    assert linked == pages | {(None, URL)}


def test_grafanas_thresholds_have_the_labels_of_their_alerts_and_are_never_empty(server):
    stating = [rule for rule in grafana_rules() if ".Values.threshold" in str(rule["annotations"])]
    assert len(stating) == 6
    for rule in stating:
        query, threshold = (step["model"]["expr"] for step in rule["data"][:2])
        thresholds = server.query(threshold)
        for alert in server.query(query):
            assert any(labels.items() <= alert.items() for labels in thresholds), rule["title"]
        assert server.query(threshold.replace("judge_", "no_such_")) == [{}]


def test_every_panel_has_something_to_show(server):
    def shows(expr, job, judge):
        filled = expr.replace("$job", job).replace("$judge", judge)
        return server.query(filled.replace("$__rate_interval", "1m"))

    views = [("fleet", "sound"), ("daemon", "support")]
    queries = dashboard_queries()
    assert len(queries) > 50
    assert [expr for expr in queries if not any(shows(expr, *view) for view in views)] == []


def test_every_metric_that_a_query_names_is_exported(server):
    queries = [*dashboard_queries(), *(expr for _, _, expr in PROMETHEUS_RULES + GRAFANA_RULES)]
    named = {name for expr in queries for name in re.findall(r"\b(?:judge|process)_\w+", expr)}
    named |= {gauge.name for gauge in GAUGES}
    only_in_an_outage = {"judge_frozen_timestamp_seconds"}
    assert named - set(server.api("label/__name__/values")) == only_in_an_outage


def test_promtool_has_nothing_against_any_gauge(db):
    assert lint(Exporter(db, Standings(db)).scrape(URL)) == (0, "")
