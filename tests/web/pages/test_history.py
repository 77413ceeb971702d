"""Long histories and large runs, on both databases."""

import csv
import io
import re

import pytest
from sqlmodel import update

from benchmarks.synthetic import PAIRWISE, PASS_FAIL, add_judges, add_large_run
from monitor.core.figure import Figure
from monitor.core.version import Version
from monitor.store.tables import Judgment
from monitor.web.pages import overview
from monitor.web.pages.changes import changes_between
from monitor.web.pages.charts import chart
from tests.support.pages import signed_in


def test_older_runs_and_further_judges_are_a_link_away(db, monkeypatch):
    monkeypatch.setattr(overview, "_JUDGES_PER_PAGE", 2)
    names, client = add_judges(db, judges=3, weeks=40), signed_in(db)
    newest = client.get(f"/judges/{names[1]}").text
    older = client.get(f"/judges/{names[1]}?" + re.search(r"before=\d+", newest)[0]).text
    assert len(set(re.findall(r'tight"><a href="/runs/(\d+)', newest + older))) == 40
    first, second = client.get("/").text, client.get("/?offset=2").text
    assert 'href="?offset=2"' in first
    assert [text.count('scope="row"') for text in (first, second)] == [2, 1]
    assert all(f'href="/judges/{name}"' in first for name in names)


@pytest.mark.parametrize("version", [PASS_FAIL, PAIRWISE], ids=["pass_fail", "pairwise"])
def test_an_export_has_every_judgment_once_across_batches(db, version):
    run, client = add_large_run(db, "large", version, 1200), signed_in(db)
    text = client.get(f"/runs/{run}/judgments.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len({(row["case_id"], row["swapped"]) for row in rows}) == len(rows) == 1200
    assert (rows[0]["outcome"] != "agrees", rows[-1]["outcome"]) == (True, "agrees")
    if version.answers:
        assert all(r["case.one"].startswith("two") == (r["swapped"] == "True") for r in rows)


def test_a_deleted_reply_says_so(db):
    run, client = add_large_run(db, "old", PASS_FAIL, 30), signed_in(db)
    with db.write() as session:
        session.exec(update(Judgment).values(reply=None))
    assert client.get(f"/runs/{run}").text.count("older than keep_replies") == 25
    assert client.get("/judges/old").status_code == 200


def test_an_undefined_figure_is_a_gap_and_a_negative_kappa_fits():
    good, bad = Figure(value=0.8, low=0.7, high=0.9), Figure(value=-0.3, low=-0.5, high=0)
    drawn = chart("kappa", [good, good, None, bad, bad], 0.6)
    assert len(drawn.stretches) == 2
    assert 0 < drawn.dots[0].y < drawn.limit < drawn.dots[-1].y < drawn.dots[-1].bottom < 100


def test_a_diff_finds_an_edit_deep_in_a_long_rubric():
    lines = [f"rule {number}" for number in range(5000)]
    old = Version(rubric="\n".join(lines))
    new = Version(rubric=old.rubric.replace("rule 4000", "-- rule"), model="other")
    changes = dict(changes_between(old, new))
    assert list(changes) == ["model", "rubric"]
    assert [line for line in changes["rubric"] if line.kind] == [
        ("removed", "- rule 4000"),
        ("added", "+ -- rule"),
    ]
