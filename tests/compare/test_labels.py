"""A comparison has the gold set that the daemon has: the files, and the labels that people gave."""

import json
from contextlib import closing

from monitor.config.load import load_config
from monitor.core.cases import case_id
from monitor.store.database import Database
from tests.support.labelling import queue
from tests.support.project import RUBRIC, sound_judge, sums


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
    assert compare(*drafts[0], "--base-config", project.path)["before"]["cases"] == 60
