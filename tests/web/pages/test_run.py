import re

import pytest
from sqlmodel import update

from benchmarks.synthetic import PASS_FAIL, add_large_run
from monitor.store.tables import StoredReply
from tests.support.mixed_judges import run_page
from tests.support.pages import signed_in


@pytest.mark.parametrize(("name", "cases"), [("support", 60), ("pairs", 40)])
def test_paging_shows_every_case_once_with_the_wrong_ones_first(mixed, name, cases):
    path = run_page(mixed.daemon, name)
    text = "".join(mixed.daemon.http.get(f"{path}?offset={offset}").text for offset in (0, 25, 50))
    ids = re.findall(r'id="case-(\w+)"', text)
    assert len(ids) == len(set(ids)) == cases
    outcomes = re.findall(r">(False pass|Disagrees|Agrees)</span>", text)
    assert [outcome == "Agrees" for outcome in outcomes] == [False] * 10 + [True] * (cases - 10)


def test_a_score_judge_has_false_passes_and_invalid_replies(mixed):
    daemon = mixed.daemon
    path = run_page(daemon, "scores")
    assert "What is 0 + 1" in daemon.http.get(f"{path}?show=false_pass").text
    invalid = daemon.http.get(f"{path}?show=invalid").text
    assert "invalid: no verdict" in invalid
    assert invalid.count('class="card case"') == 1


def test_a_deleted_reply_says_so(db):
    run, client = add_large_run(db, "old", PASS_FAIL, 30), signed_in(db)
    with db.write() as session:
        session.exec(update(StoredReply).values(text=None))
    assert client.get(f"/runs/{run}").text.count("older than keep_replies") == 25
    assert client.get("/judges/old").status_code == 200
