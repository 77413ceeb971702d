"""The gold export of a running daemon, committed as the manual says."""

import csv
import io
from contextlib import closing

import pytest

from monitor.config.load import load_config
from monitor.store.database import Database
from monitor.store.judges import lock_judge
from tests.support.labelling import queue
from tests.support.project import RUBRIC, sound_judge, sums

JUDGE = "/api/v1/judges/support"
ROWS = [
    {"id": f"T-{n}", **row, "tone": "fail" if n % 4 else "pass"} for n, row in enumerate(sums(12))
]
ROWS[3]["label"] = "skip"
QUOTING = f"For example:\n{ROWS[5]['question']}\n{ROWS[5]['answer']}\n\n{RUBRIC}"


def label_through_the_queue(project, daemon, row):
    fields = {"question": row["question"], "answer": row["answer"]}
    with closing(Database.open(load_config(project.path).settings)) as db:
        (item,) = queue(db, [fields])
    daemon.http.post(f"{JUDGE}/labels", json=[{"id": item, "label": "fail"}]).raise_for_status()


def download(daemon):
    response = daemon.http.get(f"{JUDGE}/gold").raise_for_status()
    name = response.headers["content-disposition"].split('"')[1]
    return name, response.text, list(csv.DictReader(io.StringIO(response.text)))


def gold_hashes(project):
    with closing(Database.open(load_config(project.path).settings)) as db, db.write() as session:
        judges = [lock_judge(session, name) for name in project.config["judges"]]
        return [(judge.gold, judge.gold_review, judge.problem) for judge in judges]


def test_committing_the_export_changes_no_judge_on_the_file(project, provider):
    provider.answer = sound_judge
    project.add_judge(rows=ROWS, rubric=QUOTING)
    project.add_judge("tone", gold={"path": "support.csv", "label": "tone"})
    project.add_judge("twin", gold={"path": "support.csv"})
    daemon = project.serve()
    for name in project.config["judges"]:
        daemon.settled(name)
    label_through_the_queue(project, daemon, sums(1, 99)[0])
    before = gold_hashes(project)

    name, text, (*rows, added) = download(daemon)
    assert name == "support.csv"
    assert [{key: row[key] for key in ROWS[0]} for row in rows] == ROWS
    assert (added["question"], added["label"], added["tone"]) == ("What is 99 + 1?", "fail", "")
    project.write("support.csv", text)
    daemon.reload().raise_for_status()
    assert gold_hashes(project) == before
    assert download(daemon)[1] == text
    assert "labelled only for support" in project.run("check").stdout


@pytest.mark.parametrize("file", ["kept", "gone", "cut"])
def test_a_removed_judge_has_its_file_or_else_its_stored_cases(project, provider, file):
    provider.answer = sound_judge
    project.add_judge(rows=ROWS)
    daemon = project.serve()
    label_through_the_queue(project, daemon, sums(1, 99)[0])
    project.save(judges={})
    daemon.reload()
    if file == "gone":
        (project.folder / "support.csv").unlink()
    if file == "cut":
        project.write_gold(ROWS[:2])
    name, _, rows = download(daemon)
    expected = ("support.csv", 13) if file == "kept" else ("support-cases-only.csv", 12)
    assert (name, len(rows)) == expected
