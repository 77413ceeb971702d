"""Labelling and correcting through the API."""

import json

from tests.support.daemon import INGEST_TOKEN
from tests.support.project import sums
from tests.support.services import eventually

JUDGE = "/api/v1/judges/support"


def test_a_gold_case_is_corrected_by_its_id_with_who_when_and_why(project):
    project.add_judge(rows=sums(6))
    daemon = project.serve()
    run = daemon.settled()
    judgments = daemon.get(f"runs/{run['id']}/judgments")["items"]
    case = next(each["case_id"] for each in judgments if each["label"] == "fail")
    correction = {"id": case, "label": "yes", "why": "Close enough"}

    refusal = daemon.http.post(f"{JUDGE}/labels", json=[correction, {"id": "x", "label": "no"}])
    assert (refusal.status_code, daemon.get("judges/support/labels")["items"]) == (422, [])
    taken = daemon.http.post(f"{JUDGE}/labels", params={"by": "Ada"}, json=[correction])
    assert taken.json() == {"accepted": 1, "changed": 1}
    (label,) = daemon.get("judges/support/labels")["items"]
    expected = {"id": case, "label": "pass", "was": "fail", "by": "Ada", "why": "Close enough"}
    assert expected.items() <= label.items()
    assert label["origin"] == {"file": "support.csv", "place": "row 2", "own_id": None}
    assert daemon.http.get(f"{JUDGE}/gold").text.splitlines()[1].startswith("What is 0 + 1?,2,pass")


def test_people_who_name_themselves_get_different_items(project):
    project.add_judge(rows=[row | {"label": ""} for row in sums()])
    daemon = project.serve()
    daemon.settled()

    def items(**query):
        return {each["id"] for each in daemon.get("judges/support/label-queue", **query)["items"]}

    ada, bo = items(by="Ada"), items(by="Bo")
    assert (len(ada), len(bo), ada & bo) == (5, 5, set())
    assert items(by="Ada") == ada
    assert ada | bo < items()


def test_a_judge_with_no_gold_file_can_download_its_labels(project):
    del project.add_judge(traffic={"window": "1ms"})["gold"]
    project.save()
    daemon = project.serve()
    daemon.settled()
    records = [{"question": row["question"], "answer": row["answer"]} for row in sums(40)]
    ingest = {"Authorization": f"Bearer {INGEST_TOKEN}"}
    daemon.http.post(f"{JUDGE}/traffic", json=records, headers=ingest).raise_for_status()
    item, *_ = eventually(lambda: daemon.get("judges/support/label-queue")["items"])
    daemon.http.post(f"{JUDGE}/labels", json=[{"id": item["id"], "label": "fail"}])
    export = daemon.http.get(f"{JUDGE}/gold")
    assert 'filename="support.jsonl"' in export.headers["content-disposition"]
    assert (item["fields"] | {"label": "fail"}).items() <= json.loads(export.text).items()
