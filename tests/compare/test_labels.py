"""A comparison has the gold set that the daemon has: the files, and the labels that people gave."""

import json
import sqlite3
from contextlib import closing

import pytest

from monitor.config.load import load_config
from monitor.core.cases import case_id
from monitor.store.database import Database
from tests.support.labelling import queue
from tests.support.project import RUBRIC, sound_judge, sum_in, sums


def fields_of(row):
    return {"question": row["question"], "answer": row["answer"]}


def test_labels_from_the_queue_and_corrections_count(project, provider, database_url):
    provider.answer = sound_judge
    project.add_judge()
    project.save(**({"database_url": database_url} if database_url else {}))
    daemon = project.serve()
    daemon.settled()
    passed = [fields_of(row) for row in sums(90) if row["label"] == "pass"]
    with closing(Database.open(load_config(project.path).settings)) as db:
        queued = queue(db, passed[-20:])
    labels = [{"id": item, "label": "fail"} for item in (*queued, case_id(passed[0]))]
    daemon.http.post("/api/v1/judges/support/labels", json=labels).raise_for_status()
    drafts = [("--rubric", project.write(f"{word}.md", f"{RUBRIC} {word}")) for word in "ab"]

    def compare(*options):
        return json.loads(project.run("compare", "support", *options, "--json").stdout)

    for today in (compare(*drafts[0])["before"], compare(*drafts[0], *drafts[1])["configured"]):
        assert (today["cases"], today["status"]) == (80, "untrusted")
        assert round(today["false_positive_rate"]["value"] * 41) == 21
    across_branches = compare(*drafts[0], "--base-config", project.path)
    assert across_branches["before"]["cases"] == 60
    assert "gold files alone" in across_branches["warnings"][0]


def damage(project):
    project.write("data/monitor.db", "not a database, " * 100)


def outdate(project):
    project.run("calibrate")
    with closing(sqlite3.connect(project.folder / "data/monitor.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '0001'")


def cut_off(project):
    project.save(database_url=f"postgresql://ann:hunter22@/none?host={project.folder}")


@pytest.mark.parametrize("spoil", [damage, outdate, cut_off])
@pytest.mark.parametrize("models", [["a"], ["a", "b"]], ids=["one", "race"])
def test_a_database_that_cannot_be_read_is_reported_once(project, provider, spoil, models):
    provider.answer = sound_judge
    project.add_judge()
    spoil(project)
    done = project.run("compare", "support", *(f"--model={model}" for model in models))
    assert (done.returncode, done.stderr.count("Cannot read the database")) == (0, 1)
    assert done.stdout.count("leaves out people's labels and corrections") == 1
    assert "hunter22" not in done.stdout + done.stderr


def test_a_database_that_has_nothing_yet_is_no_news(project, provider, database_url):
    provider.answer = sound_judge
    project.add_judge()
    project.save(**({"database_url": database_url} if database_url else {}))
    done = project.run("compare", "support", "--json")
    assert (json.loads(done.stdout)["warnings"], "database" in done.stderr) == ([], False)


def test_a_judge_that_only_the_daemon_holds_back_gets_a_warning(project, provider):
    provider.answer = lambda call: "PASS" if sum_in(call) < 9 else sound_judge(call)
    project.add_judge()
    project.run("calibrate")
    examples = "".join(f"\n{row['question']} {row['answer']}: FAIL" for row in sums(9)[::3])
    project.write("support.md", RUBRIC + examples)
    assert "set aside 3 cases" in project.run("calibrate").stdout
    result = json.loads(project.run("compare", "support", "--model", "other", "--json").stdout)
    assert result["before"]["status"] == "trusted"
    assert "daemon has the configured judge as inconclusive" in result["warnings"][0]
