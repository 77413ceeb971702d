"""The label queue from no labels, through a new area, to an audit of production."""

import pytest

from monitor.exporter.scrape import Exporter
from monitor.labels.export import export_gold
from monitor.labels.intake import give_labels
from tests.support.prometheus import firing_names
from tests.support.services import eventually
from tests.support.traffic import RUBRIC, is_about, judge_by_answer, label_of, labelled, records

JUDGE = "/api/v1/judges/support"
on_sqlite = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


def standing(watched):
    return watched.ctx.standings.one("support")


def answer(watched, items, label=label_of):
    give_labels(watched.ctx, "support", [(item.id, label(item.fields)) for item in items], "ann")


def label_until_told_to_stop(watched):
    given = 0
    while items := watched.queue():
        answer(watched, items)
        assert standing(watched).queue.advice == "measuring"
        given += len(items)
        watched.work()
        watched.settle()
    return given


def reconfigure(project, watched, **traffic):
    project.config["judges"]["support"]["traffic"].update(traffic)
    project.save()
    watched.work()


def audit_window(watched, verdict=None):
    batch = records(watched.rng, 200)
    watched.send([record | {"verdict": verdict or record["verdict"]} for record in batch])
    watched.db.now.advance(hours=1)
    watched.settle()
    watched.work()


@pytest.mark.parametrize("cases", [0, 20])
@on_sqlite
def test_traffic_builds_a_gold_set_with_no_wait_for_a_window(project, watched, gold, cases):
    project.add_judge(rows=gold[:cases] or [gold[0] | {"label": ""}], rubric=RUBRIC)
    watched.work()
    watched.send(records(watched.rng, 1000))
    watched.settle()
    first = watched.queue()
    assert standing(watched).queue.waiting == len(first) >= 10

    watched.send(records(watched.rng, 1000))
    watched.settle()
    answer(watched, first[:2], lambda _: "skip")
    assert watched.queue()[:-2] == first[2:]

    assert label_until_told_to_stop(watched) <= 130
    assert (watched.trust().status, standing(watched).queue.advice) == ("trusted", "stop")


def test_unlabelled_rows_do_the_same_with_no_traffic(project, watched):
    rows = [row | {"label": ""} for row in labelled(records(watched.rng, 300))]
    project.add_judge(rows=rows, rubric=RUBRIC)
    watched.sync()
    assert (len(watched.queue()), standing(watched).queue.remaining) == (30, 30)
    assert label_until_told_to_stop(watched) <= 130
    assert (watched.trust().status, standing(watched).queue.advice) == ("trusted", "stop")


@on_sqlite
def test_labels_that_settle_nothing_are_too_close_to_call(project, watched):
    rows = [{"question": f"q{n}", "answer": "right", "label": ""} for n in range(300)]
    project.add_judge(rows=rows, rubric=RUBRIC)
    watched.work()
    assert label_until_told_to_stop(watched) == 200
    assert (watched.trust().status, standing(watched).queue.advice) == ("inconclusive", "too_close")


def passes_all_about_gardens(call):
    return "PASS" if is_about("garden", call.prompt) else judge_by_answer(call)


def open_a_gap(project, watched, cases):
    """Returns the rows of the gold file, which has nothing about gardens."""
    gold = labelled(records(watched.rng, cases))
    project.add_judge(rows=gold, rubric=RUBRIC, traffic={"window": "1h", "audit_per_month": 0})
    watched.work()
    watched.window()
    assert watched.window(new=100).uncovered > 0.1
    return gold


@pytest.mark.parametrize("before_the_analysis", ["work", "sync"], ids=["run", "no run"])
@on_sqlite
def test_the_old_gold_set_does_not_dilute_rows_that_close_a_gap(
    project, provider, watched, before_the_analysis
):
    provider.answer = passes_all_about_gardens
    gold = open_a_gap(project, watched, 300)
    added = records(watched.rng, 30, ["garden"]) + records(watched.rng, 400)
    project.write_gold(gold + labelled(added))
    getattr(watched, before_the_analysis)()
    watched.settle()
    watched.work()
    assert watched.traffic().uncovered <= 0.1
    assert standing(watched).last.summary.false_positive_rate.value < 0.06
    assert watched.trust().status == "untrusted"
    assert "from the new area" in watched.trust().reasons[0]
    metrics = Exporter(watched.db, watched.ctx.standings).scrape("http://monitor")
    assert "JudgeNewCasesFailing" in firing_names(metrics, now=watched.db.now())


def test_rows_that_are_added_to_the_file_can_show_an_area_sound(project, watched):
    gold = open_a_gap(project, watched, 60)
    project.write_gold(gold + labelled(records(watched.rng, 80, ["garden"])))
    watched.work()
    watched.settle()
    assert (watched.trust().status, standing(watched).queue.advice) == ("trusted", "stop")


@on_sqlite
def test_the_old_gold_set_does_not_dilute_a_bad_area(project, provider, watched):
    provider.answer = passes_all_about_gardens
    open_a_gap(project, watched, 600)
    right = [item for item in watched.queue() if item.fields["answer"] == "right"]
    answer(watched, right[:20])
    watched.work()
    watched.settle()
    assert watched.traffic().uncovered <= 0.1
    assert watched.trust().status == "inconclusive"
    assert watched.traffic().corrected_pass_rate is None

    label_until_told_to_stop(watched)
    assert standing(watched).last.summary.false_positive_rate.value <= 0.15
    assert watched.trust().status == "untrusted"
    assert "from the new area" in watched.trust().reasons[0]
    assert watched.traffic().corrected_pass_rate is None

    _, export = export_gold(watched.ctx, "support", None)
    project.write("support.csv", export.content.decode())
    watched.work()
    watched.window(new=100)
    assert "from the new area" in watched.trust().reasons[0]


def test_an_area_with_no_record_left_says_so_and_draws_from_the_next_window(project, watched):
    reconfigure(project, watched, audit_per_month=0)
    watched.window()
    watched.window(new=60)
    answer(watched, watched.queue()[:20])
    while items := watched.queue():
        answer(watched, items, lambda _: "skip")
    watched.work()
    watched.settle()
    assert standing(watched).queue.advice == "exhausted"
    assert watched.trust().status == "inconclusive"
    assert all("no record left" in each for each in watched.trust().reasons if "queue" in each)

    watched.window(new=60)
    assert standing(watched).queue.purposes == ["gap"]
    assert len(watched.queue()) >= 10
    assert len(standing(watched).judge.areas) == 1


def test_an_audit_is_drawn_once_a_month_and_ages_out(watched):
    watched.work()
    audit_window(watched)
    first = watched.queue()
    audit_window(watched)
    assert (len(first), watched.queue()) == (50, first)
    assert (watched.trust().status, standing(watched).production) == ("trusted", None)

    label_until_told_to_stop(watched)
    production = standing(watched).production
    assert (production.labels, production.difference.value) == (50, 0)
    assert watched.traffic().corrected_pass_rate == production.pass_rate
    audit_window(watched)
    assert watched.queue() == []

    watched.db.now.advance(days=101)
    audit_window(watched)
    assert (len(watched.queue()), standing(watched).production) == (50, None)


def test_a_window_that_spans_an_edit_of_the_judge_is_not_audited(project, watched):
    watched.work()
    watched.send(records(watched.rng, 100))
    watched.db.now.advance(minutes=5)
    project.config["judges"]["support"]["params"] = {"max_tokens": 99}
    project.save()
    watched.work()
    audit_window(watched)
    assert watched.queue() == []
    audit_window(watched)
    assert len(watched.queue()) == 50


@on_sqlite
def test_a_failing_audit_stands_until_it_is_replaced(project, watched):
    watched.work()
    audit_window(watched, verdict="PASS")
    label_until_told_to_stop(watched)
    assert "in production" in watched.trust().reasons[0]

    watched.db.now.advance(days=200)
    audit_window(watched)
    answer(watched, watched.queue()[:15])
    assert watched.trust().status == "untrusted"
    answer(watched, watched.queue())
    assert not standing(watched).audit_is_failing

    watched.db.now.advance(days=31)
    audit_window(watched, verdict="PASS")
    answer(watched, watched.queue())
    assert standing(watched).audit_is_failing
    project.config["judges"]["support"]["params"] = {"max_tokens": 99}
    project.save()
    watched.work()
    assert (watched.trust().status, standing(watched).production) == ("trusted", None)


@on_sqlite
def test_the_gold_set_does_not_stand_in_for_an_audit_that_has_no_pass_rate(watched):
    watched.work()
    audit_window(watched, verdict="PASS")
    answer(watched, watched.queue())
    watched.db.now.advance(days=101)
    audit_window(watched, verdict="PASS")
    assert standing(watched).audit_is_failing
    assert watched.traffic().corrected_pass_rate is None


def test_a_script_that_never_pauses_finds_the_queue_empty_only_at_the_end(project, provider, rng):
    provider.answer = judge_by_answer
    project.add_judge(rows=[{"question": "", "answer": "", "label": ""}], rubric=RUBRIC)
    del project.config["judges"]["support"]["gold"]
    project.save(settle_for="1h")
    daemon = project.serve()
    daemon.recalibrate()
    daemon.http.post(f"{JUDGE}/traffic", json=records(rng, 500)).raise_for_status()
    rounds = 0
    while items := daemon.get("judges/support/label-queue")["items"]:
        labels = [{"id": item["id"], "label": label_of(item["fields"])} for item in items]
        daemon.http.post(f"{JUDGE}/labels", json=labels).raise_for_status()
        rounds += 1
    judge = daemon.judge()
    assert (judge["status"], judge["label_queue"]["advice"]) == ("trusted", "stop")
    assert rounds > 1


def test_the_alerts_of_a_production_that_runs_a_laxer_judge(project, provider, rng, gold):
    provider.answer = judge_by_answer
    project.add_judge(rows=gold, rubric=RUBRIC, traffic={"window": "1ms"})
    daemon = project.serve()
    daemon.settled()
    batch = [record | {"verdict": "PASS"} for record in records(rng, 300)]
    daemon.http.post(f"{JUDGE}/traffic", json=batch).raise_for_status()
    items = eventually(lambda: daemon.get("judges/support/label-queue")["items"], timeout=200)
    unlabelled = daemon.http.get("/metrics").text

    labels = [{"id": item["id"], "label": label_of(item["fields"])} for item in items]
    daemon.http.post(f"{JUDGE}/labels", json=labels).raise_for_status()
    run = daemon.settled(runs=2)
    judge = daemon.judge()
    rejected = sum(each["label"] == "fail" for each in labels) / 50
    assert (run["status"], run["calls"], judge["status"]) == ("trusted", 50, "untrusted")
    assert judge["production"]["labels"] == 50
    assert daemon.metric("judge_wrong_pass_ratio") == pytest.approx(rejected)
    assert daemon.metric("judge_corrected_pass_ratio") == pytest.approx(1 - rejected)
    assert firing_names(unlabelled) <= {"JudgeTrafficStopped"}
    assert firing_names(daemon.http.get("/metrics").text) - {"JudgeTrafficStopped"} == {
        "JudgeAuditFailing",
        "JudgeDiffersFromProduction",
    }
