from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from monitor.config.judge import JudgeConfig
from monitor.config.secrets import remember
from monitor.config.settings import Settings
from monitor.core.reply import Reply
from monitor.exporter.catalogue import GAUGES
from monitor.exporter.scrape import Exporter
from monitor.judges.standings import Standings
from monitor.store.database import Database
from monitor.store.spend import record_spend
from monitor.store.tables import State
from tests.support.prometheus import lint
from tests.support.stored import (
    around,
    change_judge,
    edit_rubric,
    store_judge,
    store_run,
    store_unreadable_judge,
)

URL = "https://judges.test"
NOON = datetime(2027, 3, 10, 12, tzinfo=UTC)


class Scraper:
    def __init__(self, db):
        self._exporter = Exporter(db, Standings(db))

    def body(self, url=URL):
        return self._exporter.scrape(url)

    def samples(self, url=URL):
        families = text_string_to_metric_families(self.body(url).decode())
        return [sample for family in families for sample in family.samples]

    def series(self, name, url=URL):
        return [(s.labels, s.value) for s in self.samples(url) if s.name == name]

    def gauges(self):
        """The values of the gauges that have no labels of their own."""
        return {s.name: s.value for s in self.samples() if s.labels.keys() <= {"judge"}}

    def status(self):
        [status] = [labels["status"] for labels, value in self.series("judge_status") if value]
        return status


@pytest.fixture
def scraper(db):
    db.now = lambda: NOON
    return Scraper(db)


def test_figures_come_with_their_intervals_and_thresholds(db, scraper):
    config = {"thresholds": {"min_kappa": 0.7}}
    store_judge(db, "support", config=config, kappa=around(0.75, 0.125))
    expected = {
        "judge_kappa": 0.75,
        "judge_kappa_low": 0.625,
        "judge_kappa_high": 0.875,
        "judge_kappa_threshold": 0.7,
        "judge_false_positive_ratio": 0.04,
        "judge_false_positive_ratio_threshold": 0.1,
        "judge_false_negative_ratio": 0.06,
        "judge_invalid_ratio": 0.02,
        "judge_last_success_timestamp_seconds": (NOON - timedelta(hours=1)).timestamp(),
        "judge_next_run_timestamp_seconds": datetime(2027, 4, 1, 9, tzinfo=UTC).timestamp(),
    }
    assert expected.items() <= scraper.gauges().items()
    assert scraper.status() == "trusted"


def test_undefined_is_absent_and_zero_is_not(db, scraper):
    store_judge(db, "support", kappa=None, false_positive_rate=around(0, 0))
    gauges = scraper.gauges()
    assert gauges["judge_false_positive_ratio"] == 0
    assert [name for name in gauges if "kappa" in name or "flip" in name] == [
        "judge_kappa_threshold"
    ]
    assert b"NaN" not in scraper.body()


def test_a_judge_that_was_never_read_still_has_series(db, scraper):
    store_unreadable_judge(db, "support")
    assert scraper.status() == "unverified"
    assert scraper.gauges()["judge_source_problem"] == 1
    assert scraper.series("judge_info")[0][0]["url"] == f"{URL}/judges/support"


def test_an_edit_moves_the_status_and_the_info_and_nothing_else(db, scraper):
    store_judge(db, "pairs", config={"kind": "pairwise"}, flip_rate=around(0.3))
    before = scraper.samples()
    edit_rubric(db, "pairs")
    after = scraper.samples()
    gone = {s.name for s in before if s not in after and not s.name.startswith("process_")}
    assert gone == {"judge_status", "judge_info"}


def test_each_judge_has_its_own_alert_labels_whatever_they_hold(db, scraper):
    awkward = 'a "b" \\ \n\r{c}, é'
    store_judge(db, "plain")
    store_judge(db, "support", config={"alert_labels": {"team": awkward}})
    store_judge(db, "tone", config={"alert_labels": {"owner": "ann", "tier": "1"}})
    assert [labels for labels, _ in scraper.series("judge_kappa")] == [
        {"judge": "plain"},
        {"judge": "support", "team": awkward},
        {"judge": "tone", "owner": "ann", "tier": "1"},
    ]
    assert lint(scraper.body()) == (0, "")


def test_a_change_of_alert_labels_reaches_gauges_whose_values_stay(db, scraper):
    store_judge(db, "support", config={"alert_labels": {"team": "old"}})
    assert b'team="old"' in scraper.body()
    config = Standings(db).one("support").config
    change_judge(db, "support", config=config.model_copy(update={"alert_labels": {"team": "new"}}))
    assert b'team="old"' not in scraper.body()
    assert scraper.series("judge_kappa") == [({"judge": "support", "team": "new"}, 0.9)]


@pytest.mark.parametrize("label", sorted({label for gauge in GAUGES for label in gauge.labels}))
def test_an_alert_label_cannot_take_the_name_of_a_label_of_ours(label):
    with pytest.raises(ValueError, match="reserved"):
        JudgeConfig.model_validate({"gold": {"path": "gold.csv"}, "alert_labels": {label: "x"}})


def test_a_key_that_a_provider_echoes_as_its_model_is_hidden(db, scraper):
    store_judge(db, "support", run={"served_model": f"model for {remember('sk-echoed-key')}"})
    assert scraper.series("judge_info")[0][0]["served_model"] == "model for [secret]"


def test_time_cost_and_address_reach_the_gauges_of_an_unchanged_judge(db, scraper):
    store_judge(db, "support", config={"schedule": "@daily"})
    assert (scraper.status(), scraper.gauges()["judge_month_cost_usd"]) == ("trusted", 0)

    db.now = lambda: NOON + timedelta(days=3)
    assert scraper.status() == "unverified"

    for price, expected in ((0.25, 0.25), (None, None)):
        with db.write() as session:
            record_spend(session, "support", [Reply("", cost_usd=price)], NOON)
        assert scraper.gauges().get("judge_month_cost_usd") == expected
    assert scraper.gauges()["judge_month_calls"] == 2

    [(labels, _)] = scraper.series("judge_info", "https://moved.test")
    assert labels["url"] == "https://moved.test/judges/support"


def test_runs_that_wait_or_fail(db, scraper):
    store_judge(db, "support")
    assert scraper.gauges()["judge_monitor_queue_age_seconds"] == 0
    assert scraper.series("judge_calibration_failing") == []

    store_run(db, "support", State.FAILED, cause="quota")
    store_run(db, "support", State.QUEUED, queued_at=NOON - timedelta(seconds=90), deferred="cost")
    gauges = scraper.gauges()
    assert (gauges["judge_monitor_queue_age_seconds"], gauges["judge_run_deferred"]) == (90, 1)
    assert gauges["judge_kappa"] == 0.9
    assert scraper.series("judge_calibration_failing") == [
        ({"judge": "support", "provider": "anthropic", "cause": "quota"}, 1)
    ]


def test_a_removed_judge_loses_its_series(db, scraper):
    store_judge(db, "support")
    assert b'judge="support"' in scraper.body()
    change_judge(db, "support", active=False)
    assert b'judge="support"' not in scraper.body()


def test_the_last_gauges_outlive_the_database(postgres):
    db = Database.open(Settings(database_url=postgres.new_database()))
    store_judge(db, "support")
    scraper = Scraper(db)
    assert scraper.gauges()["judge_monitor_database_up"] == 1

    postgres.stop()
    try:
        during, never_read = scraper.gauges(), Scraper(db).gauges()
    finally:
        postgres.start()
    assert (during["judge_monitor_database_up"], during["judge_kappa"]) == (0, 0.9)
    assert never_read["judge_monitor_database_up"] == 0
    assert scraper.gauges()["judge_monitor_database_up"] == 1
    db.close()
