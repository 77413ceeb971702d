"""The label form for each kind of judge. The demo's test labels real traffic by keyboard."""

import re

import pytest
from sqlmodel import update

from benchmarks.synthetic import PAIRWISE, PASS_FAIL, add_large_run
from monitor.core.cases import case_id
from monitor.core.traffic_status import TrafficStatus
from monitor.labels.history import labels_in_force
from monitor.labels.queue import QueueItem, replace_queue
from monitor.store.judges import lock_judge
from monitor.store.tables import Snapshot
from tests.support.pages import signed_in, submit

PAGE = "/judges/support/label"


def scored(low, high):
    return PASS_FAIL.model_copy(update={"kind": "score", "scale": (low, high), "verdicts": {}})


def queue(db, version, *texts):
    fields = [{column: f"{column} {text}" for column in version.columns} for text in texts]
    items = [(QueueItem(case_id(each), each), db.now()) for each in fields]
    with db.write() as session:
        replace_queue(session, lock_judge(session, "support"), items, db.now())
    return [item.id for item, _ in items]


def in_force(db):
    with db.read() as session:
        return labels_in_force(session, "support")


@pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
@pytest.mark.parametrize(
    ("version", "keys"),
    [(PAIRWISE, "uabs"), (scored(1, 10), "u1234567890s"), (scored(0, 20), "us")],
    ids=["pairwise", "ten points", "typed in"],
)
def test_each_class_has_a_key_of_its_own(db, version, keys):
    add_large_run(db, "support", version, 4)
    (item,), client = queue(db, version, "<b>new</b>"), signed_in(db)
    text = client.get(PAGE).text
    assert "".join(re.findall(r'data-key="(.)"', text)) == keys
    assert "question &lt;b&gt;new" in text
    assert submit(client, PAGE, id=item, label="maybe").status_code == 422
    submit(client, PAGE, id=item, label=version.classes[-1])
    assert in_force(db) == {item: version.classes[-1]}


@pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
@pytest.mark.parametrize(("uncovered", "advice"), [(0.3, "stop at 0.10"), (0.0, "so you can stop")])
def test_the_queue_says_when_to_stop(db, uncovered, advice):
    add_large_run(db, "support", PASS_FAIL, 4)
    queue(db, PASS_FAIL, "new")
    with db.write() as session:
        judge = lock_judge(session, "support")
        judge.traffic = TrafficStatus(last_record_at=db.now(), uncovered=uncovered)
    assert advice in signed_in(db).get(PAGE).text


def test_a_label_that_the_rubric_cannot_use_is_listed_without_the_gold_set(db):
    add_large_run(db, "support", PASS_FAIL, 4)
    (item,), client = queue(db, PAIRWISE, "of other columns"), signed_in(db)
    submit(client, PAGE, id=item, label="fail")
    with db.write() as session:
        session.exec(update(Snapshot).values(members=b"too large to load for a page"))
    assert f"{item}: it has no column" in client.get("/judges/support").text


def test_undo_brings_a_case_back_after_the_queue_has_moved_on(db):
    add_large_run(db, "support", PASS_FAIL, 4)
    (item,), client = queue(db, PASS_FAIL, "first"), signed_in(db)
    onward = submit(client, PAGE, id=item, label="fail").headers["location"]
    assert "That was the last one" in client.get(onward).text
    queue(db, PASS_FAIL, "second")
    back = submit(client, onward, undo="1").headers["location"]
    assert "question first" in client.get(back).text
    assert in_force(db) == {}
    assert "question second" in client.get(f"{PAGE}?item=%00").text
