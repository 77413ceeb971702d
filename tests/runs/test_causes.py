"""How long a regression or a change of model stays with a judge."""

import pytest

from tests.support.bench import request_run
from tests.support.daemon import API_TOKEN
from tests.support.pages import signed_in
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.prometheus import firing_names


def passing_below(number):
    """A judge that passes every sum under this one. A third of the sums are wrong."""
    return lambda call: "PASS" if sum_in(call) < number else sound_judge(call)


@pytest.fixture
def run_with(replica, project, provider):
    """Recalibrates with this judge, after a sound first run. Gives each cause's kind and state."""
    project.write_gold(sums(120))
    replica.work()

    def run(answer):
        provider.answer = answer
        request_run(replica.ctx, "support", "a test")
        replica.work()
        causes = replica.ctx.standings.one("support").judge.causes
        return [(cause.kind, cause.regression is not None) for cause in causes]

    return run


def test_the_alerts_hold_for_days_and_end_when_the_model_comes_back(run_with, replica, clock):
    def alerts():
        metrics = signed_in(replica.db).get("/metrics").text
        return firing_names(metrics, now=clock()) & {"JudgeRegressed", "JudgeModelChanged"}

    assert run_with(passing_below(90)) == [("model_change", True)]
    clock.advance(days=3)
    assert run_with(passing_below(90)) == [("model_change", True)]
    assert alerts() == {"JudgeRegressed", "JudgeModelChanged"}

    assert run_with(sound_judge) == [("model_change", False)]
    [(_, words)] = replica.ctx.standings.one("support").causes(clock())
    assert words.endswith("and the judge got better for it")
    clock.advance(days=2)
    assert alerts() == set()
    assert replica.ctx.standings.one("support").causes(clock()) == []


def test_a_regression_holds_until_half_of_it_is_won_back(run_with, project):
    def edit(words, answer):
        project.write("support.md", f"{RUBRIC}\n{words}")
        return run_with(answer)

    assert edit("Be kind.", passing_below(24)) == [("rubric_change", True)]
    assert edit("Be fairly kind.", passing_below(15)) == [("rubric_change", True)]
    assert edit("Be a little kind.", passing_below(6)) == []


def test_a_second_regression_does_not_hide_the_first(run_with, project, replica):
    run_with(passing_below(60))
    project.write("support.md", f"{RUBRIC}\nBe kind.")
    assert run_with(passing_below(120)) == [("model_change", True), ("rubric_change", True)]
    project.write("support.md", RUBRIC)
    assert run_with(passing_below(60)) == [("model_change", True)]

    client, token = signed_in(replica.db), {"Authorization": f"Bearer {API_TOKEN}"}
    assert client.post("/api/v1/judges/support/causes/accept", headers=token).status_code == 204
    assert run_with(passing_below(60)) == []
