"""Which runs are pooled, on both databases."""

import re

import pytest

from monitor.runs import pooling
from monitor.triggers.gold_review import accept_gold
from tests.support.bench import request_run
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Answer


def passing_fails(*numbers, model=None):
    """A judge that passes these of the human fails in `sums`, numbered from 0."""
    wrong = {3 * number for number in numbers}
    return lambda call: Answer("PASS" if sum_in(call) in wrong else sound_judge(call), model=model)


@pytest.fixture
def press(replica, provider):
    def run_again(*false_passes, model=None):
        provider.answer = passing_fails(*false_passes, model=model)
        replica.sync()
        request_run(replica.ctx, "support", "test")
        return replica.work()

    return run_again


def pool_of(run):
    """Its runs, and its false passes among 20 human fails."""
    return run.pooled and (run.pooled.runs, round(20 * run.pooled.false_positive_rate.value, 6))


def test_pressing_recalibrate_until_a_run_passes_earns_no_trust(project, provider):
    project.add_judge(rows=sums(90))
    provider.answer = passing_fails(0, 1, 2, 3, 4)
    daemon = project.serve()
    assert daemon.settled()["status"] == "untrusted"
    for false_passes in ((3, 4, 5, 6), (0, 7)):
        provider.answer = passing_fails(*false_passes)
        lucky = daemon.recalibrate()

    assert lucky["false_positive_rate"]["value"] == pytest.approx(2 / 30)
    assert daemon.metric("judge_false_positive_ratio") == pytest.approx(2 / 30)
    judge = daemon.judge()
    assert judge["status"] == lucky["status"] == "untrusted"
    assert judge["reasons"] == ["false-positive rate 0.12 is above 0.10 (pooled over 3 runs)"]


def test_gold_edits_neither_drop_a_cases_history_nor_count_a_reply_twice(press, project, replica):
    assert pool_of(press(0, 1, 2)) is None
    assert pool_of(press(0)) == (2, 2)
    for rows in (sums(60) + sums(1, 61), sums(60) + sums(2, 61)):
        project.write_gold(rows)
        assert pool_of(replica.work()) == (2, 2)
    assert pool_of(press(0, 1)) == (3, 2)


def test_a_case_that_leaves_and_returns_keeps_its_verdicts(press, project, provider, replica):
    press(0)
    provider.answer = sound_judge
    project.write_gold(sums(59, 1))
    replica.sync()
    assert "from inconclusive to trusted" in replica.trust().reasons[0]
    accept_gold(replica.ctx, "support", "ann")
    assert pool_of(replica.work()) is None
    project.write_gold(sums(60))
    assert pool_of(replica.work()) == (2, 0.5)


def test_versions_that_differ_only_in_whitespace_share_a_pool(press, project):
    press(0, 1, 2)
    project.write("support.md", RUBRIC.replace(" ", "  ").replace("?", " ?\n"))
    assert pool_of(press(0)) == (2, 2)
    project.write("support.md", RUBRIC.replace(" ", "   "))
    assert pool_of(press(*range(20))) is None


def test_replies_that_return_stay_out_of_a_pool_from_which_they_differ(press, project, replica):
    press(*range(12))
    project.write("support.md", RUBRIC.replace(" ", "  "))
    assert pool_of(press()) is None
    project.write("support.md", RUBRIC)
    returned = replica.work()
    assert (returned.calls, pool_of(returned)) == (0, None)
    assert pool_of(press(*range(12))) == (2, 12)


def test_a_version_that_returns_finds_its_pool(press, project):
    press(0, 1, 2)
    project.write("support.md", f"{RUBRIC} Please.")
    assert pool_of(press()) is None
    project.write("support.md", RUBRIC)
    assert pool_of(press(0)) == (2, 2)


def test_another_model_starts_afresh(press):
    press(0, 1, model="old")
    assert pool_of(press(0, model="new")) is None
    assert pool_of(press(model="new")) == (2, 0.5)


def test_a_judge_that_was_mended_is_trusted_at_once_and_stays_so(press, replica):
    press(*range(7))
    assert pool_of(press()) is None
    assert replica.trust().status == "trusted"
    assert pool_of(press()) == (2, 0)


def test_only_recent_runs_count_and_only_so_many(press, clock, monkeypatch):
    monkeypatch.setattr(pooling, "MOST_RUNS", 2)
    press(0, 1)
    press(0)
    assert pool_of(press()) == (2, 0.5)
    clock.advance(days=101)
    assert pool_of(press()) is None


def test_calibrate_shows_the_pooled_figures_beside_the_runs_own(project, provider):
    project.add_judge()
    for false_passes in ((0, 1, 2, 3, 4), (0,)):
        provider.answer = passing_fails(*false_passes)
        report = project.run("calibrate").stdout
    assert "over 2 runs" in report
    assert re.search(r"false-positive rate +0.050 .* 0.150 ", report)
