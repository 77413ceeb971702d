"""What would help, through the commands, the API and the run page."""

import json
from itertools import cycle

import pytest
from bs4 import BeautifulSoup

import monitor
from tests.support.project import sum_in, sums

NUMBERS = {"scale": [1, 5], "pass_mark": 3}


def lenient(number):
    """Right sums get 4 or 5, and half of the wrong ones a 3."""
    if number % 3:
        return 4 + number % 2
    return 3 if number % 2 else 1


def lenient_judge(call):
    return f"It looks plausible.\nScore: {lenient(sum_in(call))}"


def calibrated(project):
    [run] = json.loads(project.run("calibrate", "--json").stdout)
    return run


def test_the_suggested_mark_mends_the_judge_and_is_never_stale(project, provider, database_url):
    provider.answer = lenient_judge
    judge = project.add_judge(**NUMBERS)
    if database_url:
        project.save(database_url=database_url)
    daemon = project.serve()
    first = daemon.settled()
    assert (first["status"], first["advice"]["pass_mark"]["mark"]) == ("untrusted", 4)
    assert "Set pass_mark = 4" in daemon.http.get(f"/runs/{first['id']}").text

    judge["thresholds"] = {"max_false_positive_rate": 0.5}
    project.save()
    daemon.reload()
    assert daemon.judge()["last_run"]["advice"]["pass_mark"] is None
    assert len(provider.calls) == 60

    judge.update(pass_mark=4, thresholds={})
    project.save()
    daemon.reload()
    second = daemon.settled(runs=2)
    assert (second["status"], second["advice"]["pass_mark"]) == ("trusted", None)
    assert daemon.runs()[-1]["advice"] is None
    assert "What would help" not in daemon.http.get(f"/runs/{first['id']}").text


def test_a_corrected_label_keeps_its_number_and_the_advice(project, provider):
    provider.answer = lenient_judge
    project.add_judge(**NUMBERS)
    calibrated(project)
    daemon = project.serve()
    rows = sums()
    rows[1]["label"] = "fail"
    project.write_gold(rows)
    daemon.reload()
    second = daemon.settled(runs=2)
    judgments = daemon.get(f"runs/{second['id']}/judgments")["items"]
    assert sorted(each["score"] for each in judgments) == sorted(map(lenient, range(60)))
    assert second["advice"]["pass_mark"] is not None
    assert len(provider.calls) == 60


def test_a_score_judge_keeps_the_humans_bar_and_the_named_edit_works(project, provider):
    provider.answer = lenient_judge
    rows = [row | {"label": 3 + n % 2 if n % 3 else 2} for n, row in enumerate(sums())]
    judge = project.add_judge(rows=rows, kind="score", **NUMBERS)
    report = " ".join(project.run("calibrate").stdout.split())
    assert 'set kind = "pass_fail" with pass_mark = 4' in report
    assert "3 10 of 20 0 of 40 now 4 0 of 20 0 of 40 suggested" in report

    judge.update(kind="pass_fail", pass_mark=4)
    judge["gold"]["values"] = {"pass": ["3", "4", "5"], "fail": ["1", "2"]}
    project.save()
    run = calibrated(project)
    assert (run["status"], run["kappa"]["value"]) == ("trusted", 1)


@pytest.mark.parametrize("form", ["{}", "{}/5", "Fine.\nScore: {}"])
def test_a_recorded_judge_gets_a_mark_however_it_writes_its_numbers(project, form):
    project.write_gold([row | {"judge": form.format(lenient(n))} for n, row in enumerate(sums())])
    gold = {"path": "support.csv", "verdict": "judge"}
    project.save(judges={"support": {"gold": gold, **NUMBERS}})
    assert calibrated(project)["advice"]["pass_mark"]["mark"] == 4


def test_measure_suggests_the_same_mark_as_a_command_and_in_python(project):
    rows = [row | {"judge": lenient(n)} for n, row in enumerate(sums())]
    project.write_gold(rows)
    columns = ["--label", "label", "--verdict", "judge"]
    result = project.run("measure", "support.csv", *columns, "--pass-mark", 3, "--json")
    advice = json.loads(result.stdout)["advice"]["pass_mark"]
    assert advice["mark"] == 4
    labels, verdicts = ([row[name] for row in rows] for name in ("label", "judge"))
    assert monitor.measure(labels, verdicts, pass_mark=3).advice.pass_mark.model_dump() == advice


def test_both_orders_is_priced_by_the_runs_own_calls(project, provider):
    def first_slot_on_every_fourth(call):
        is_first = sum_in(call) % 4 == 0 or "A: good" in call.prompt
        return "A" if is_first else "B"

    provider.answer = first_slot_on_every_fourth
    answers = {"a": {"x": "good", "y": "bad"}, "b": {"x": "bad", "y": "good"}}
    rows = [row | {"label": side} | answers[side] for row, side in zip(sums(), cycle("aab"))]
    rubric = "{{question}}\nA: {{x}}\nB: {{y}}"
    project.add_judge(rows=rows, rubric=rubric, gold={"answers": ["x", "y"]}, kind="pairwise")
    run = calibrated(project)
    advice = run["advice"]["both_orders"]
    assert (advice["kappa"]["value"], advice["sent_to_person"]["value"]) == (1, 0.25)
    assert advice["extra_cost_per_1000_usd"] == pytest.approx(1000 * run["cost_usd"] / 120)


def disputed_rows():
    """Three raters, who are split on the sums from 1 and 2, and wrong about that from 1."""
    rows = [
        row | {"id": f"<T-{n}>", "b": row["label"], "c": row["label"]}
        for n, row in enumerate(sums())
    ]
    rows[1].update(label="fail", b="fail")
    rows[2].update(c="fail")
    return rows


def test_a_disputed_label_leads_to_its_page_and_back(project):
    project.add_judge(rows=disputed_rows(), gold={"label": ["label", "b", "c"], "id": "id"})
    daemon = project.serve()
    run = daemon.settled()
    doubtful, control = run["advice"]["second_look"]["labels"]
    assert (doubtful["own_id"], doubtful["contradicted"]) == ("<T-1>", True)
    assert (control["own_id"], control["contradicted"]) == ("<T-2>", False)
    assert doubtful["page"] in project.run("calibrate").stdout

    page = daemon.http.get("/judges/support/advice", follow_redirects=True)
    link = BeautifulSoup(page.text, "html.parser").select_one("#advice li a")
    assert link.text == "<T-1>"
    assert "Correct the label" in daemon.http.get(link["href"]).text

    confirmed = [{"id": doubtful["case_id"], "label": "fail", "why": "It shows no working"}]
    daemon.http.post("/api/v1/judges/support/labels", json=confirmed).raise_for_status()
    assert ">checked<" in daemon.http.get(page.url).text
    assert daemon.recalibrate()["advice"]["second_look"] is None
    assert daemon.runs()[-1]["advice"] is None


def test_a_recorded_judge_keeps_its_disputes(project):
    rows = [row | {"judge": row["c"]} for row in disputed_rows()]
    project.write_gold(rows)
    options = ["--label", "label", "--label", "b", "--label", "c", "--verdict", "judge"]
    report = " ".join(project.run("measure", "support.csv", *options).stdout.split())
    assert "support.csv row 3, labelled fail: raters were split (2 for fail, 1 for pass)" in report
