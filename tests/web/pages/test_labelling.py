"""The labelling page's forms. What needs a browser is in `test_labelling_in_a_browser`."""

import re

import pytest
from sqlmodel import update

from benchmarks.synthetic import PAIRWISE, PASS_FAIL, add_large_run
from monitor.core.queue_status import TendedQueue
from monitor.store.judges import lock_judge
from monitor.store.tables import Snapshot
from tests.support.labelling import in_force, queue
from tests.support.pages import signed_in, submit

PAGE = "/judges/support/label"
sqlite_only = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


def records(version, *texts):
    return [{column: f"{column} {text}" for column in version.columns} for text in texts]


def shown(client):
    found = re.search(r'name="id" value="(\w+)"', client.get(PAGE).text)
    return found and found[1]


@sqlite_only
def test_a_label_that_is_refused_leaves_the_case_on_the_page(db):
    scored = PASS_FAIL.model_copy(update={"kind": "score", "scale": (0, 100), "verdicts": {}})
    add_large_run(db, "support", scored, 4)
    (_, item), client = queue(db, records(scored, "first", "<b>new</b>")), signed_in(db)
    refusal = submit(client, PAGE, id=item, label="101")
    assert refusal.status_code == 422
    assert "is not a number from 0 to 100" in refusal.text
    assert "question &lt;b&gt;new" in refusal.text
    submit(client, PAGE, id=item, label="85.50")
    assert in_force(db) == {item: "85.5"}


def test_people_get_different_cases_until_one_has_been_left_open(db, clock):
    add_large_run(db, "support", PASS_FAIL, 4)
    first, second = queue(db, records(PASS_FAIL, "one", "two"))
    ada, bo, cy = (signed_in(db) for _ in range(3))
    assert [shown(each) for each in (ada, bo, cy, bo, ada)] == [first, second, None, second, first]
    assert "Others have the last 2 cases open" in cy.get(PAGE).text
    clock.advance(minutes=11)
    ada.get(f"{PAGE}/advice")
    assert shown(cy) == first


def test_a_label_that_the_rubric_cannot_use_is_listed_without_the_gold_set(db):
    add_large_run(db, "support", PASS_FAIL, 4)
    (item,), client = queue(db, records(PAIRWISE, "of other columns")), signed_in(db)
    submit(client, PAGE, id=item, label="fail")
    with db.write() as session:
        session.exec(update(Snapshot).values(members=b"too large to load for a page"))
    assert f"{item}: it has no column" in client.get("/judges/support").text


def test_undo_brings_every_case_back_after_the_queue_has_moved_on(db, clock):
    add_large_run(db, "support", PASS_FAIL, 4)
    items, client = queue(db, records(PASS_FAIL, "a", "b", "c")), signed_in(db)
    for item in items:
        submit(client, PAGE, id=item, label="fail")
    (later,) = queue(db, records(PASS_FAIL, "later"))
    for _ in items:
        clock.advance(seconds=1)
        submit(client, PAGE, undo="1")
    assert in_force(db) == {}
    for item in items:
        assert shown(client) == item
        submit(client, PAGE, id=item, label="pass")
    assert shown(client) == later
    assert "question later" in client.get(f"{PAGE}?id=%00").text


@sqlite_only
@pytest.mark.parametrize(
    ("advice", "words"),
    [
        ("label", "About 12 labels to go"),
        ("measuring", "the next cases appear by themselves"),
        ("stop", "You can stop"),
        ("too_close", "Improve its rubric or model"),
        ("exhausted", "add rows to the gold file"),
    ],
)
def test_the_page_says_what_to_do_next(db, advice, words):
    add_large_run(db, "support", PASS_FAIL, 4)
    with db.write() as session:
        status = TendedQueue(advice=advice, why="for this reason", remaining=12)
        lock_judge(session, "support").queue = status
    text = signed_in(db).get(PAGE).text
    assert words in text
    assert "For this reason." in text
