"""Which earlier replies serve a comparison, and that a change of model is nobody's fault."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Answer, Fault


@pytest.fixture
def compare(project, provider):
    """Compares a new rubric, and gives the result with the baseline's calls at the provider."""
    provider.answer = sound_judge
    project.add_judge()

    def run(*words):
        provider.calls.clear()
        files = [project.write(f"{word}.md", f"{RUBRIC} Candidate {word}.") for word in words]
        options = [part for file in files for part in ("--rubric", file)]
        done = project.run("compare", "support", *options, "--json")
        baseline_calls = sum("Candidate" not in call.prompt for call in provider.calls)
        return json.loads(done.stdout or "null"), baseline_calls

    return run


def lenient(call):
    return "PASS" if sum_in(call) % 2 else sound_judge(call)


def edit(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def test_the_baseline_is_bought_once_and_a_candidate_each_time(compare):
    assert compare("one")[1] == 60
    result, baseline_calls = compare("one")
    assert (baseline_calls, result["before"]["reused"], result["calls"]) == (0, 60, 60)
    assert result["before"]["cost_per_1000_usd"] > 0
    assert compare("two", "three")[1] == 0


def test_replies_last_a_day(compare, project):
    compare("one")
    edit(project.folder / "data/compare-replies.db", "UPDATE reply SET saved_at = saved_at - 87000")
    assert compare("two")[1] == 60


def test_a_run_serves_as_the_baseline_and_its_database_is_left_alone(compare, project):
    assert project.run("calibrate").stderr == ""
    database = project.folder / "data/monitor.db"
    stored = database.read_bytes()
    project.write_gold(sums(63))
    result, baseline_calls = compare("one")
    assert (baseline_calls, result["before"]["cases"]) == (3, 63)
    assert database.read_bytes() == stored


def test_a_live_daemons_run_serves_too(compare, project, database_url):
    project.save(**({"database_url": database_url} if database_url else {}))
    daemon = project.serve()
    daemon.settled()
    runs = daemon.runs()
    result, baseline_calls = compare("one", "two")
    assert (baseline_calls, result["configured"]["reused"]) == (0, 60)
    assert daemon.runs() == runs


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE run SET checked_at = datetime(checked_at, '-25 hours')",
        "UPDATE judge SET model_doubted_at = created_at",
        "UPDATE alembic_version SET version_num = '9999'",
        "DROP TABLE judgment",
    ],
)
def test_a_run_that_may_not_serve(compare, project, statement):
    project.run("calibrate")
    edit(project.folder / "data/monitor.db", statement)
    assert compare("one")[1] == 60


@pytest.mark.parametrize("words", [["two"], ["two", "three"]], ids=["one", "race"])
@pytest.mark.parametrize(("name", "calls"), [("new", 60), ("old", 64)], ids=["named", "silent"])
def test_a_change_of_model_is_not_the_candidates_fault(compare, provider, words, name, calls):
    provider.answer = lambda call: Answer(sound_judge(call), model="old")
    compare("one")
    provider.answer = lambda call: Answer(lenient(call), model=name)
    result, baseline_calls = compare(*words)
    assert result.get("best", result)["outcome"] == "no_clear_difference"
    assert baseline_calls == calls


def test_a_worse_candidate_costs_the_baseline_only_a_spot_check(compare, provider):
    compare("one")
    provider.answer = lambda call: (lenient if "Candidate" in call.prompt else sound_judge)(call)
    result, baseline_calls = compare("two")
    assert (result["outcome"], baseline_calls, result["calls"]) == ("worse", 4, 64)


def test_a_resumed_candidate_drops_its_replies_from_another_model(compare, provider):
    provider.answer = lambda call: Answer("PASS", model="old") if sum_in(call) < 30 else Fault(401)
    assert compare("one")[0] is None
    provider.answer = lambda call: Answer(sound_judge(call), model="new")
    result, _ = compare("one")
    assert (result["status"], result["calls"]) == ("trusted", 120)


def test_a_damaged_shelf_costs_only_the_reuse(compare, project):
    project.write("data/compare-replies.db", "not a database, " * 100)
    assert compare("one")[0]["status"] == "trusted"
    assert "Delete it" in project.run("compare", "support").stderr
