"""Where each case is, the team's own ids, and rows that have no label."""

import json

import pytest

from monitor.core.cases import Origin, case_id
from monitor.store.gold import load_fields
from monitor.store.gold_rows import origins, unlabelled_rows
from tests.support.project import sound_judge, sums
from tests.support.replica import Replica


def id_of(row):
    return case_id({"question": row["question"], "answer": row["answer"]})


def test_naming_ids_and_moving_rows_queues_no_run(project, provider, db):
    provider.answer = sound_judge
    rows = [row | {"ticket": f"T-{n}"} for n, row in enumerate(sums(6))]
    judge = project.add_judge(rows=rows)
    replica = Replica(project.path, db)
    assert replica.sync() == {}
    before = replica.ctx.standings.one("support")

    judge["gold"]["id"] = "ticket"
    project.save()
    blank = sums(1, start=50)[0] | {"label": "", "ticket": "T-50"}
    project.write_gold([blank, *rows[::-1]])
    assert replica.sync() == {}
    after = replica.ctx.standings.one("support")
    assert (after.judge.gold, after.judge.version) == (before.judge.gold, before.judge.version)
    assert after.queued.triggers == before.queued.triggers
    with db.read() as session:
        assert origins(session, "support", [id_of(rows[0]), id_of(blank), "gone"]) == {
            id_of(rows[0]): Origin("support.csv", "row 8", "T-0"),
            id_of(blank): Origin("support.csv", "row 2", "T-50"),
        }


def test_only_rows_that_nobody_has_labelled_are_handed_on(project, db):
    labelled, skipped, waiting = sums(3)
    blanks = [row | {"label": ""} for row in (labelled, skipped, waiting, waiting)]
    nothing = dict.fromkeys(labelled, " ")
    project.add_judge(rows=[*blanks, labelled, skipped | {"label": "skip"}, nothing])
    assert Replica(project.path, db).sync() == {}
    with db.read() as session:
        [row] = unlabelled_rows(session, "support")
        assert load_fields(session, [row.id])[row.id]["question"] == waiting["question"]


@pytest.mark.parametrize("text", [None, "question,answer,label\n", "question,answer\nWhy?,So.\n"])
def test_a_judge_with_no_labels_is_inconclusive(project, provider, text):
    judge = project.add_judge()
    if text is None:
        del judge["gold"]
        project.save()
    else:
        project.write("support.csv", text)
    checked = project.run("check")
    assert (checked.returncode, "Set aside" in checked.stdout) == (0, False)
    [run] = json.loads(project.run("calibrate", "--json").stdout)
    assert (run["status"], run["cases"], len(provider.calls)) == ("inconclusive", 0, 0)
    assert project.run("calibrate").returncode == 1


def test_a_column_that_looks_like_labels_is_not_passed_over(project):
    project.add_judge()
    project.write("support.csv", "question,answer,human\nWhy?,So.,pass\n")
    assert 'no column "label"' in project.run("check").stderr
