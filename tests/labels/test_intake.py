"""Votes and corrections, from the labels given to the gold set that runs use."""

import pytest

from monitor.core.cases import case_id
from monitor.core.errors import InputError
from monitor.labels.history import label_history
from monitor.labels.intake import give_labels, undo_last_label
from monitor.store.gold import load_cases
from monitor.store.tables import Judge
from tests.support.project import RUBRIC, sum_in, sums

sqlite_only = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
NEW = sums(1, 100)[0]
WRONG, RIGHT = sums(2)


def id_of(row):
    return case_id({"question": row["question"], "answer": row["answer"]})


def say(replica, by, row, label, **options):
    return give_labels(replica.ctx, "support", [(id_of(row), label)], by, **options)


def label_of(replica, row):
    with replica.db.read() as session:
        cases = load_cases(session, session.get_one(Judge, "support").gold)
    return {case.fields["question"]: case.label for case in cases}.get(row["question"])


def test_labels_of_different_people_are_votes(replica):
    replica.sync()
    replica.label([NEW])
    assert say(replica, "Bo", NEW, "fail") == 1
    assert label_of(replica, NEW) is None
    say(replica, "Cy", NEW, "fail")
    assert say(replica, "Cy", NEW, "fail") == 0
    assert label_of(replica, NEW) == "fail"
    say(replica, "Bo", NEW, "pass")
    assert label_of(replica, NEW) == "pass"


def test_nobodys_skip_withdrawal_or_undo_changes_anothers_label(replica):
    replica.sync()
    replica.label([NEW])
    assert say(replica, "Bo", NEW, None) == 0
    assert undo_last_label(replica.ctx, "support", "Bo") is None
    say(replica, "Bo", NEW, "skip", blind=True)
    assert label_of(replica, NEW) == "pass"
    assert undo_last_label(replica.ctx, "support", "Bo").label == "skip"
    assert label_of(replica, NEW) == "pass"


@sqlite_only
def test_undo_does_not_pretend_to_change_a_label_that_has_been_committed(replica, project):
    replica.sync()
    replica.label([NEW])
    project.write_gold([*sums(), NEW])
    replica.sync()
    with pytest.raises(InputError, match="Correct it under Past labels"):
        undo_last_label(replica.ctx, "support", "a test")


def test_a_correction_stands_until_the_files_label_changes(replica, project):
    replica.sync()
    assert say(replica, "Ada", WRONG, "fail") == 0
    assert say(replica, "Ada", WRONG, "pass", why={id_of(WRONG): "off by one is fine"}) == 1
    project.write_gold(sums(61))
    replica.sync()
    assert label_of(replica, WRONG) == "pass"

    for in_file in ("pass", "fail"):
        project.write_gold([WRONG | {"label": in_file}, *sums(61)[1:]])
        replica.sync()
        assert label_of(replica, WRONG) == in_file
    with replica.db.read() as session:
        (given,) = label_history(session, "support", 10, 0)
    assert (given.by, given.why, given.was) == ("Ada", "off by one is fine", "fail")
    assert not given.is_in_force

    assert say(replica, "Ada", WRONG, "pass") == 1
    assert label_of(replica, WRONG) == "pass"


@sqlite_only
def test_those_who_correct_a_case_vote_and_the_file_breaks_a_tie(replica):
    replica.sync()
    say(replica, "Ada", WRONG, "pass")
    say(replica, "Bo", WRONG, "fail")
    assert label_of(replica, WRONG) == "fail"
    say(replica, "Bo", WRONG, None)
    assert label_of(replica, WRONG) == "pass"
    with pytest.raises(InputError, match="cannot be skipped"):
        say(replica, "Bo", RIGHT, "skip")


@sqlite_only
def test_a_correction_follows_its_row_to_other_columns_but_does_not_outlive_it(replica, project):
    rows = [row | {"context": f"page {n}"} for n, row in enumerate(sums())]
    project.write_gold(rows)
    replica.sync()
    say(replica, "Ada", WRONG, "pass")
    project.write("support.md", RUBRIC + "\n{{context}}")
    replica.sync()
    assert label_of(replica, WRONG) == "pass"
    project.write_gold(rows[1:])
    replica.sync()
    assert label_of(replica, WRONG) is None


@sqlite_only
def test_a_case_is_corrected_by_its_id_though_its_item_had_more_columns(replica):
    replica.sync()
    replica.label([NEW | {"context": "dropped from the rubric since"}])
    say(replica, "a test", NEW, "fail")
    assert label_of(replica, NEW) == "fail"


@sqlite_only
def test_a_run_says_how_many_labels_were_moved_toward_the_judge(replica, project, provider):
    provider.answer = lambda call: "PASS" if sum_in(call) % 3 or sum_in(call) == 0 else "FAIL"
    assert replica.work().summary.corrections is None
    replica.label([NEW])
    say(replica, "Ada", WRONG, "pass")
    say(replica, "Ada", RIGHT, "fail")
    say(replica, "Ada", NEW, "fail")
    expected = {"labels": 2, "toward_judge": 1, "taken_out": 1}
    assert replica.work().summary.corrections.model_dump() == expected

    project.write_gold([WRONG | {"label": "pass"}, *sums(61)[1:]])
    assert replica.work().summary.corrections.model_dump() == expected
