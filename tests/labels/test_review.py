"""Gold edits that wait for a person, and cases that the rubric quotes."""

import json
import re

import pytest

from monitor.labels.intake import give_labels
from monitor.runs.retention import prune
from monitor.triggers.gold_review import NothingToAcceptError, accept_gold
from tests.support.bench import request_run
from tests.support.labelling import queue
from tests.support.pages import signed_in, submit
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.prometheus import firing_names
from tests.support.replica import Replica

on_sqlite = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


def lenient_from(number):
    return lambda call: "PASS" if sum_in(call) >= number else sound_judge(call)


def relabelled(rows, *numbers, label="pass"):
    return [row | {"label": label} if n in numbers else row for n, row in enumerate(rows)]


def review_of(replica):
    """What the files now lose, or None if they need no review."""
    assert replica.sync() == {}
    review = replica.ctx.standings.one("support").judge.gold_review
    return review and "; ".join(review.reasons)


def label(replica, row):
    fields = {"question": row["question"], "answer": row["answer"]}
    (item,) = queue(replica.db, [fields])
    give_labels(replica.ctx, "support", [(item, row["label"])], "ann")


def test_a_cut_file_keeps_the_alerts_until_a_person_accepts_it(project, provider):
    provider.answer = lenient_from(60)
    rows = [row | {"incident": "yes" * (n == 87)} for n, row in enumerate(sums(90))]
    project.add_judge(rows=rows, gold={"critical": "incident"})
    daemon = project.serve()
    first = daemon.settled()
    before = daemon.anonymous.get("/metrics").text
    accept = "/api/v1/judges/support/gold/accept"
    assert daemon.http.post(accept).status_code == 409

    project.write_gold(rows[:60])
    daemon.reload()
    assert daemon.recalibrate()["gold"] == first["gold"]
    judge = daemon.judge()
    assert judge["status"] == "unverified"
    assert judge["gold_review"]["reasons"][:3] == [
        "the gold edit drops 1 critical case",
        "the gold edit loses 30 of 90 cases",
        "the gold edit loses 10 of 30 human fails",
    ]
    assert "--accept-gold" in judge["reasons"][-1]
    during = daemon.anonymous.get("/metrics").text
    assert firing_names(during) >= firing_names(before) | {"JudgeGoldSetNeedsReview"}

    assert daemon.anonymous.post(accept).status_code == 401
    assert daemon.http.post(accept).status_code == 202
    run = daemon.settled(runs=3)
    assert (run["status"], run["calls"], daemon.judge()["gold_review"]) == ("trusted", 0, None)
    assert (first["gold_diff"], run["gold_diff"]) == (
        None,
        {"added": 0, "removed": 30, "relabelled": 0},
    )
    pages = [daemon.http.get(f"/runs/{run['id']}?edits_offset={n}").text for n in (0, 25)]
    assert [page.count(">Removed") for page in pages] == [25, 5]


def test_flipped_labels_wait_through_a_restart_and_retention(replica, project, provider, db):
    provider.answer = lenient_from(81)
    project.write_gold(sums(90))
    project.config["judges"]["support"]["thresholds"] = {"max_false_positive_rate": 0.09}
    project.save()
    replica.work()
    flipped = relabelled(sums(90), 81, 84, 87)
    project.write_gold(flipped)
    assert "would lift the status from untrusted" in review_of(replica)

    prune(db, keep_replies=0)
    replica = Replica(project.path, db)
    assert replica.work() is None
    assert replica.trust().status == "unverified"

    client = signed_in(db)
    seen = re.search(r'name="file_gold" value="(\w+)"', client.get("/judges/support").text)[1]
    assert submit(client, "/judges/support/gold/accept", file_gold="older").status_code == 409
    assert submit(client, "/judges/support/gold/accept", file_gold=seen).status_code == 303
    run = replica.work()
    assert (run.kinds, run.calls, replica.trust().status) == ({"gold_change"}, 0, "trusted")
    page = client.get(f"/runs/{run.id}").text
    assert "0 added, 0 removed, 3 relabelled" in page
    assert "What is 84 + 1?" in page.split('id="gold-edit"')[1].split("</section>")[0]
    assert "No clear difference" not in page
    with pytest.raises(NothingToAcceptError):
        accept_gold(replica.ctx, "support", "ann")


@on_sqlite
def test_taking_an_edit_back_costs_nothing_and_a_further_one_is_judged_again(replica, project):
    replica.work()
    project.write_gold(sums(20))
    assert "40 of 60 cases" in review_of(replica)
    project.write_gold(sums(50))
    assert "10 of 60 cases" in review_of(replica)
    project.write_gold(sums(60))
    assert replica.work() is None
    project.write_gold(sums(90))
    replica.sync()
    project.write_gold(sums(60))
    assert replica.work() is None
    assert replica.trust().status == "trusted"


def test_small_cuts_add_up_until_they_are_made_good_or_accepted(replica, project):
    replica.work()
    for rows in (sums(56), sums(60), sums(56, start=4)):
        project.write_gold(rows)
        assert replica.work().kinds == {"gold_change"}
    project.write_gold(sums(52, start=4))
    assert "edits since the last review lose 8 of 60 cases" in review_of(replica)
    accept_gold(replica.ctx, "support", "ann")
    replica.work()
    project.write_gold(sums(50, start=4))
    assert review_of(replica) is None


@on_sqlite
def test_the_queue_takes_labels_during_a_review(replica, project):
    replica.work()
    project.write_gold(sums(30))
    replica.sync()
    label(replica, sums(1, start=99)[0])
    assert (replica.work().cases, replica.trust().status) == (61, "unverified")
    accept_gold(replica.ctx, "support", "ann")
    assert replica.work().cases == 31


@on_sqlite
@pytest.mark.parametrize(
    "rubric",
    [f"{RUBRIC} {{{{both}}}}", "Is this right? {{answer}}", "Is this right? {{both}}"],
    ids=["adds a column", "drops one, so that cases merge", "swaps them all"],
)
def test_a_change_of_columns_is_no_loss_but_hides_no_cut(replica, project, rubric):
    rows = [row | {"both": f"{row['question']} {row['answer']}"} for row in sums(70)]
    project.write_gold(rows[:60])
    first = replica.work()
    project.write("support.md", rubric)
    project.write_gold(rows[:30])
    assert "30 of 60 cases" in review_of(replica)
    request_run(replica.ctx, "support", "asked for")
    run = replica.work()
    assert (run.version, run.gold) == (first.version, first.gold)

    project.write_gold(rows[::-1])
    assert review_of(replica) is None
    assert replica.ctx.standings.one("support").version.rubric == rubric


@on_sqlite
def test_a_version_that_waited_is_accepted_with_its_files(replica, project):
    replica.work()
    rows = [row | {"note": "none"} for row in sums(45)]
    project.add_judge(rows=rows, rubric=f"{RUBRIC} {{{{note}}}}")
    assert review_of(replica)
    accept_gold(replica.ctx, "support", "ann")
    run = replica.work()
    assert (run.kinds, run.cases) == ({"gold_change", "rubric_change"}, 45)
    assert replica.trust().status == "trusted"


def test_quoted_cases_are_set_aside_until_the_quote_goes(replica, project, provider, db):
    provider.answer = lambda call: "PASS"
    replica.work()
    labelled = sums(1, start=99)[0]
    label(replica, labelled)
    examples = [f"Q: {row['question']}\nA: {row['answer']}" for row in [*sums(20), labelled]]
    project.write("support.md", "\n\n".join([RUBRIC, *examples]))
    assert replica.work().cases == 40
    assert review_of(replica) is None
    assert json.loads(project.run("check", "--json").stdout)["judges"][0]["set_aside"] == 20

    client = signed_in(db)
    assert "21 set aside" in client.get("/judges/support").text
    assert "quoted in the rubric" in client.get("/judges/support/labels").text
    assert len(client.get("/judges/support/gold").text.splitlines()) == 1 + 61
    project.write("support.md", RUBRIC)
    assert replica.work().cases == 61


@on_sqlite
def test_a_judge_whose_every_case_is_quoted_is_inconclusive(replica, project):
    examples = [f"{row['question']} {row['answer']}" for row in sums()]
    project.write("support.md", "\n".join([RUBRIC, *examples]))
    assert (replica.work().cases, replica.trust().status) == (0, "inconclusive")
    assert "quotes every gold case" in project.run("check").stderr
    assert project.run("compare", "support").returncode == 1


@on_sqlite
def test_a_removed_judges_labels_and_gold_set_can_be_downloaded(replica, project, db):
    project.add_judge("other", rows=sums(start=200))
    replica.work()
    label(replica, sums(1, start=99)[0])
    del project.config["judges"]["support"]
    project.save()
    replica.sync()
    client = signed_in(db)
    gold, labels = re.findall(r'href="([^"]+)">Download', client.get("/judges/support").text)
    assert "What is 99 + 1?" in client.get(gold).text
    assert [each["label"] for each in client.get(labels).json()["items"]] == ["fail"]


@on_sqlite
def test_a_run_shows_its_status_as_it_stood_and_todays(replica, configure, db):
    configure(thresholds={"min_cases": 100})
    run = replica.work()
    configure(thresholds={})
    replica.sync()
    page = signed_in(db).get(f"/runs/{run.id}").text
    assert re.findall(r'class="status (\w+)"', page) == ["inconclusive", "trusted"]
    assert "<code>min_cases</code> from 100 to 30" in page
