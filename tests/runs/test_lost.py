"""Cases that an edit of the judge sets aside go on counting against it."""

import csv
import io
import re

import pytest

from monitor.runs.retention import prune
from monitor.triggers.gold_review import NothingToAcceptError, accept_gold
from tests.support.bench import request_run
from tests.support.pages import signed_in, submit
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.prometheus import firing_names
from tests.support.replica import Replica

on_sqlite = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])

ROWS = [row | {"note": "shop", "incident": ""} for row in sums(180)]
"""With 60 human fails."""
MISSED = ROWS[:24:3]


def passing(rows):
    wrong = {int(re.search(r"\d+", row["question"])[0]) for row in rows}
    return lambda call: "PASS" if sum_in(call) in wrong else sound_judge(call)


def quoting(rows, rubric=RUBRIC):
    return "\n\n".join([rubric, *(f"Q: {row['question']}\nA: {row['answer']}" for row in rows)])


@pytest.fixture
def status_after(replica, project, provider):
    """A judge with 8 false passes, and a function that edits it and gives its status."""

    def edit(rubric=None, rows=None):
        if rubric:
            project.write("support.md", rubric)
        if rows:
            project.write_gold(rows)
        replica.work()
        return replica.trust().status

    provider.answer = passing(MISSED)
    project.add_judge(rows=ROWS, gold={"critical": "incident"})
    return edit


def test_quoted_false_passes_count_until_a_person_accepts_their_loss(
    status_after, replica, project, db
):
    assert status_after() == "untrusted"
    assert status_after(quoting(MISSED)) == "inconclusive"
    [reason] = replica.trust().reasons
    assert "set aside 8 cases, of which it last got 8 wrong" in reason
    assert "false-positive rate 0.13 is above 0.10" in reason
    assert status_after(quoting(MISSED, f"{RUBRIC} {{{{note}}}}")) == "inconclusive"

    prune(db, keep_replies=0)
    replica = Replica(project.path, db)
    request_run(replica.ctx, "support", "again")
    run = replica.work()
    assert (run.cases, run.status_then) == (172, "inconclusive")

    client = signed_in(db)
    seen = re.search(r'name="file_gold" value="(\w+)"', client.get("/judges/support").text)[1]
    assert submit(client, "/judges/support/gold/accept", file_gold="older").status_code == 409
    assert submit(client, "/judges/support/gold/accept", file_gold=seen).status_code == 303
    assert (replica.work().calls, replica.trust().status) == (0, "trusted")
    with pytest.raises(NothingToAcceptError):
        accept_gold(replica.ctx, "support", "ann")

    assert status_after(RUBRIC) == "untrusted"
    assert status_after(quoting(MISSED)) == "inconclusive"


@on_sqlite
def test_it_ends_when_the_cases_return_under_whatever_columns(status_after, provider):
    status_after()
    status_after(quoting(MISSED))
    provider.answer = sound_judge
    assert status_after(f"{RUBRIC} {{{{note}}}}") == "trusted"


@on_sqlite
def test_it_ends_when_enough_new_labels_outweigh_them(status_after):
    status_after()
    status_after(quoting(MISSED))
    more = [row | {"note": "shop", "incident": ""} for row in sums(150, start=180)]
    assert status_after(rows=ROWS + more) == "trusted"


@on_sqlite
def test_quoting_cases_that_it_had_right_costs_nothing(status_after, provider):
    provider.answer = passing(MISSED[:1])
    status_after()
    assert status_after(quoting(ROWS[30:40])) == "trusted"


@on_sqlite
def test_deleting_rows_afterwards_does_not_end_it(status_after, replica):
    status_after()
    assert status_after(quoting(MISSED[:4])) == "inconclusive"
    assert status_after(rows=[row for row in ROWS if row not in MISSED[4:]]) == "unverified"
    assert "(4 removed) would lift the status from inconclusive" in replica.trust().reasons[0]
    assert status_after(rows=[row for row in ROWS if row not in MISSED[:4]]) == "inconclusive"


@on_sqlite
def test_a_critical_case_that_only_an_earlier_run_of_the_pool_missed(
    status_after, replica, provider
):
    provider.answer = passing(ROWS[:1])
    status_after(rows=[ROWS[0] | {"incident": "yes"}, *ROWS[1:]])
    provider.answer = sound_judge
    request_run(replica.ctx, "support", "again")
    assert status_after() == "untrusted"
    assert status_after(quoting(ROWS[:1])) == "inconclusive"
    assert "missed 1 of 1 critical case" in replica.trust().reasons[0]


@on_sqlite
def test_cases_that_a_dropped_column_merges_away(status_after):
    twins = [row | {"note": "sale", "label": "pass"} for row in MISSED]
    assert status_after(f"{RUBRIC} {{{{note}}}}", ROWS + twins) == "untrusted"
    assert status_after(RUBRIC) == "inconclusive"


@on_sqlite
@pytest.mark.parametrize("rubric", [RUBRIC + " {{note}}", "{{note}} {{question}}"])
def test_queue_labels_that_lack_a_new_column_count_and_are_exported(
    status_after, replica, project, provider, db, rubric
):
    labels = sums(60, start=300)[::3]
    provider.answer = passing(labels)
    status_after()
    replica.label(labels)
    assert status_after() == "untrusted"
    assert status_after(rubric) == "inconclusive"
    assert "20 cases (20 from the label queue)" in replica.trust().reasons[0]

    client = signed_in(db)
    export = client.get("/judges/support/gold").text
    rows = list(csv.DictReader(io.StringIO(export)))
    assert [{key: row[key] for key in labels[0]} for row in rows[180:]] == labels
    project.write("support.csv", export)
    assert replica.work() is None
    assert client.get("/judges/support/gold").text == export
    assert 'waits for "note"' in project.run("check").stdout

    provider.answer = sound_judge
    filled = [row | {"note": "shop"} for row in rows]
    assert status_after(f"Mended. {rubric}", filled) == "trusted"


def test_the_alert_fires_and_the_command_accepts(project, provider):
    provider.answer = passing(MISSED)
    project.add_judge(rows=ROWS)
    daemon = project.serve()
    daemon.settled()
    project.write("support.md", quoting(MISSED))
    daemon.reload()
    daemon.settled(runs=2)
    assert "JudgeInconclusive" in firing_names(daemon.anonymous.get("/metrics").text)
    assert project.run("calibrate", "support").returncode == 1
    assert project.run("calibrate", "support", "--accept-gold").returncode == 0
