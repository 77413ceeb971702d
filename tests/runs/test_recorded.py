"""A judge whose verdicts are in its gold file, through the commands and the daemon."""

import json
import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from monitor.core.freshness import why_stale
from tests.support.daemon import API_TOKEN
from tests.support.prometheus import endpoint, firing_names
from tests.support.services import eventually


def export(false_passes=0, fails=60, passes=90, ids_from=None):
    """Rows of two columns, or of three with `ids_from`."""
    pairs = [("pass", "pass")] * passes + [("fail", "pass")] * false_passes
    pairs += [("fail", "fail")] * (fails - false_passes)
    rows = [{"human": human, "judge": judge} for human, judge in pairs]
    if ids_from is None:
        return rows
    return [{"ticket": f"T-{ids_from + n}", **row} for n, row in enumerate(rows)]


def add_recorded(project, rows, gold=None, **keys):
    project.write_gold(rows)
    columns = {"path": "support.csv", "label": "human", "verdict": "judge", **(gold or {})}
    project.config["judges"]["support"] = {"gold": columns, **keys}
    project.save()


def calibrated(project):
    result = project.run("calibrate", "--json")
    assert result.returncode in (0, 1), result.stderr
    [run] = json.loads(result.stdout)
    return run


def test_two_columns_give_figures_with_no_call_whatever_the_defaults_say(project, provider):
    project.config["defaults"] = {"model": "claude-sonnet-5", "canary_every": "1s"}
    add_recorded(project, export(false_passes=12))
    checked = project.run("check", "--json")
    [judge] = json.loads(checked.stdout)["judges"]
    assert (judge["cases"], judge["warnings"], judge["forecast"]["calls_per_month"]) == (150, [], 0)
    run = calibrated(project)
    assert run["confusion"] == {"pass": {"pass": 90}, "fail": {"pass": 12, "fail": 48}}
    assert (run["status"], run["calls"], run["cost_usd"]) == ("untrusted", 0, 0)
    assert "False passes" in project.run("calibrate").stdout
    assert not provider.calls


@pytest.mark.parametrize(
    ("keys", "gold", "pairs", "confusion"),
    [
        (
            {},
            {},
            [("yes", "TRUE"), ("no", "0.0"), ("no", ""), ("no", "Wrong sum. Verdict: fail")],
            {"pass": {"pass": 1}, "fail": {"fail": 2, "invalid": 1}},
        ),
        (
            {},
            {"values": {"pass": ["0"], "fail": ["1"]}},
            [("0", "0"), ("1", "1"), ("1", "0")],
            {"pass": {"pass": 1}, "fail": {"pass": 1, "fail": 1}},
        ),
        (
            {"scale": [0, 1], "pass_mark": 0.7},
            {},
            [("1", "0.7"), ("0", "0.69"), ("0", "7")],
            {"pass": {"pass": 1}, "fail": {"fail": 1, "invalid": 1}},
        ),
        (
            {"kind": "score", "scale": [1, 5]},
            {},
            [("4", "4.0"), ("2", "Score: 3")],
            {"2": {"3": 1}, "4": {"4": 1}},
        ),
        (
            {"kind": "category", "verdicts": {"tax": ["tax"], "post": ["post", "mail"]}},
            {},
            [("tax", "Tax"), ("tax", "mail")],
            {"tax": {"tax": 1, "post": 1}},
        ),
        (
            {"kind": "pairwise"},
            {},
            [("a", "A"), ("2", "b"), ("b", "1")],
            {"a": {"a": 1}, "b": {"a": 1, "b": 1}},
        ),
    ],
    ids=["usual words", "own values", "cut number", "score", "category", "pairwise"],
)
def test_every_kind_can_be_recorded(project, keys, gold, pairs, confusion):
    add_recorded(project, [{"human": h, "judge": j} for h, j in pairs], gold, **keys)
    run = calibrated(project)
    assert (run["confusion"], run["flip_rate"]) == (confusion, None)


@pytest.mark.parametrize(
    ("gold", "keys", "message"),
    [
        ({"verdict": "jugde"}, {}, 'no column "jugde", which gold.verdict names. Did you mean'),
        ({"verdict": "human"}, {}, "gold.label and gold.verdict name one column"),
        ({}, {"rubric": "support.md"}, "no model would be asked with the rubric"),
        ({"id": "ticket"}, {}, 'no column "ticket", which gold.id names'),
    ],
)
def test_a_mistake_is_named(project, gold, keys, message):
    add_recorded(project, export(), gold, **keys)
    result = project.run("check")
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_a_fresh_export_stands_alone_and_is_no_loss(project, provider, database_url):
    ids_from = 1000 if database_url else None
    if database_url:
        project.env["JUDGE_MONITOR_DATABASE_URL"] = database_url
    add_recorded(project, export(false_passes=30, fails=90, ids_from=ids_from and 1))
    daemon = project.serve()
    first = daemon.settled()
    again = daemon.recalibrate()
    assert (again["pooled"], again["kappa"]) == (None, first["kappa"])
    assert again["checked_at"] == first["checked_at"]
    assert "JudgeFalsePositivesHigh" in firing_names(daemon.anonymous.get("/metrics").text)

    project.write_gold(export(ids_from=ids_from))
    daemon.reload()
    run = daemon.settled(runs=3)
    assert (run["cases"], run["kappa"]["value"], run["pooled"]) == (150, 1, None)
    assert run["checked_at"] > first["checked_at"]
    judge = daemon.judge()
    assert (judge["status"], judge["gold_review"], judge["canary"]) == ("trusted", None, None)
    assert firing_names(daemon.anonymous.get("/metrics").text) == set()
    pages = daemon.anonymous
    pages.post("/sign-in", data={"token": API_TOKEN})
    for path in ("/", "/judges/support", f"/runs/{first['id']}", f"/runs/{run['id']}"):
        assert pages.get(path).status_code == 200
    assert not provider.calls


def test_new_verdicts_on_the_same_rows_are_compared_but_deleted_rows_need_review(project):
    add_recorded(project, export(ids_from=1))
    calibrated(project)
    worse = export(false_passes=30, ids_from=1)
    project.write_gold(worse)
    run = calibrated(project)
    assert (run["status"], run["change"]["broken"], run["regressed"]) == ("untrusted", 30, True)
    assert calibrated(project)["regressed"]

    project.write_gold([row for row in worse if row["human"] == row["judge"]])
    result = project.run("calibrate")
    assert (result.returncode, "needs review" in result.stderr) == (1, True)


def test_an_export_with_fewer_columns_leaves_no_lost_cases(project):
    add_recorded(project, [row | {"note": "x"} for row in export(false_passes=30, ids_from=1)])
    calibrated(project)
    project.write_gold(export(ids_from=1000))
    assert calibrated(project)["status"] == "trusted"


def test_the_gate_sees_new_verdicts_on_unlabelled_rows(project):
    waiting = {"ticket": "T-0", "human": "", "judge": "pass"}
    add_recorded(project, [waiting, *export(ids_from=1)])
    calibrated(project)
    assert project.run("status", "--require", "trusted").returncode == 0
    project.write_gold([waiting | {"judge": "fail"}, *export(ids_from=1)])
    assert "gold files have changed" in project.run("status", "--require", "trusted").stderr


def test_labels_from_the_queue_count_while_their_rows_are_in_the_file(project):
    def log(ids_from, verdict):
        return [{"ticket": f"T-{ids_from + n}", "human": "", "judge": verdict} for n in range(5)]

    add_recorded(project, log(1, "1"))
    daemon = project.serve()
    items = eventually(lambda: daemon.get("judges/support/label-queue")["items"])
    assert {tuple(item["fields"]) for item in items} == {("ticket",)}
    labels = [{"id": item["id"], "label": "fail"} for item in items]
    daemon.http.post("/api/v1/judges/support/labels", json=labels).raise_for_status()
    assert daemon.recalibrate()["confusion"] == {"fail": {"pass": len(items)}}
    for rows, confusion in ((log(1, "0"), {"fail": {"fail": len(items)}}), (log(100, "1"), {})):
        project.write_gold(rows)
        daemon.reload()
        assert daemon.recalibrate()["confusion"] == confusion


def test_moving_rows_that_repeat_changes_nothing(project):
    rows = export(false_passes=2)
    add_recorded(project, rows)
    first = calibrated(project)
    project.write_gold(rows[::-1])
    assert project.run("status", "--require", "trusted").returncode == 0
    second = calibrated(project)
    assert (second["gold"], second["checked_at"]) == (first["gold"], first["checked_at"])


def test_verdicts_are_as_old_as_their_file(project):
    add_recorded(project, export())
    long_ago = time.time() - 40 * 86400
    os.utime(project.folder / "support.csv", (long_ago, long_ago))
    calibrated(project)
    gate = ("status", "--require", "trusted", "--max-age")
    assert [project.run(*gate, age).returncode for age in ("30d", "50d")] == [1, 0]


def test_a_label_does_not_renew_verdicts_that_are_read_from_a_url(project):
    def serve_log(ids_from):
        rows = [{"ticket": f"T-{ids_from + n}", "human": "", "judge": "1"} for n in range(5)]
        add_recorded(project, rows, {"path": f"http://{address}/support.csv"})

    def checked_at_after_a_label():
        item = daemon.get("judges/support/label-queue")["items"][0]
        labels = [{"id": item["id"], "label": "fail"}]
        daemon.http.post("/api/v1/judges/support/labels", json=labels).raise_for_status()
        return daemon.recalibrate()["checked_at"]

    with endpoint(lambda _: (project.folder / "support.csv").read_bytes()) as address:
        serve_log(1)
        daemon = project.serve()
        first = daemon.settled()["checked_at"]
        assert checked_at_after_a_label() == first
        serve_log(100)
        daemon.reload()
        second = checked_at_after_a_label()
        assert first < second == checked_at_after_a_label()


def test_a_slot_with_no_new_verdicts_unverifies_the_judge(project):
    add_recorded(project, export(), schedule="* * * * * *")
    daemon = project.serve()
    eventually(lambda: "no new ones" in "".join(daemon.judge()["reasons"]))
    assert "JudgeUnverified" in firing_names(daemon.anonymous.get("/metrics").text)


def test_each_slot_needs_verdicts_that_came_after_the_one_before():
    start = datetime(2030, 1, 1, 12, tzinfo=UTC)

    def midnight_after(moment):
        return (moment + timedelta(days=1)).replace(hour=0)

    def is_stale(recorded, now):
        recorded_at, now = (start + timedelta(hours=hours) for hours in (recorded, now))
        return why_stale(recorded_at, start, midnight_after, now) is not None

    assert [is_stale(-100, now) for now in (11, 12)] == [False, True]
    assert [is_stale(5, now) for now in (12, 35, 36)] == [False, False, True]
