"""From an alert to its cause, when the judge's status does not give it away."""

from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.services import eventually


def test_a_regression_within_the_thresholds_leads_to_the_edit(project, provider):
    provider.answer = lambda call: (
        "PASS" if "Be kind" in call.prompt and sum_in(call) < 30 else sound_judge(call)
    )
    project.add_judge(rows=sums(120), thresholds={"max_false_positive_rate": 0.5})
    daemon = project.serve()
    first = daemon.settled()
    assert "Regressed" not in daemon.http.get("/").text

    project.write("support.md", f"{RUBRIC}\nBe kind.")
    daemon.reload()
    worse = daemon.settled(runs=2)
    project.write_gold(sums(121))
    daemon.reload()
    relabelled = daemon.settled(runs=3)
    assert (relabelled["status"], daemon.metric("judge_regressed")) == ("trusted", 1)

    assert "Regressed" in daemon.http.get("/").text
    assert "support: regressed" in project.run("status", "--url", daemon.url).stdout
    page = daemon.http.get("/judges/support").text
    assert "An edit of its rubric made it worse" in page
    assert f'href="/runs/{worse["id"]}?show=changed' in page
    pages = [daemon.http.get(f"/runs/{run['id']}").text for run in (first, worse, relabelled)]
    assert ['"added">+ Be kind.' in page for page in pages] == [False, True, False]


def test_a_deferred_run_names_the_limit(project, provider):
    provider.answer = sound_judge
    project.add_judge(max_runs_per_day=1)
    daemon = project.serve()
    daemon.settled()
    project.write("support.md", f"{RUBRIC}\nBe brief.")
    daemon.reload()
    eventually(lambda: daemon.metric("judge_run_deferred"))
    assert "run deferred" in daemon.http.get("/").text
    assert "max_runs_per_day" in daemon.http.get(f"/runs/{daemon.runs()[0]['id']}").text
