"""A judge with criteria, through the real commands and daemon."""

import json

import pytest

from tests.support.criteria import NAMES, add_criteria, rows, sound_on_all
from tests.support.project import RUBRIC
from tests.support.provider import Fault
from tests.support.services import eventually

FACTS, SAFETY, TONE = NAMES


def settled(daemon, runs, names=NAMES):
    return [daemon.settled(name, runs) for name in names]


def test_three_criteria_on_200_cases_make_200_calls_in_calibrate(project, provider):
    add_criteria(project, provider, rows(200))
    done = project.run("calibrate", "support", "--json")
    runs = json.loads(done.stdout)
    assert [(run["judge"], run["status"]) for run in runs] == [(n, "trusted") for n in NAMES]
    assert len(provider.calls) == sum(run["calls"] for run in runs) == 200


def test_two_replicas_pay_once_and_a_kill_loses_only_calls_in_flight(
    project, provider, database_url
):
    add_criteria(project, provider)
    project.save(claim_timeout="2s", **({"database_url": database_url} if database_url else {}))
    provider.answer = lambda call: (
        sound_on_all(call) if len(provider.calls) <= 30 else Fault(hang=True)
    )
    first = project.fork()
    eventually(lambda: first.runs(FACTS)[0]["judged"] == 30)
    first.kill()
    lost = len(provider.calls) - 30
    provider.answer = sound_on_all
    daemon, _ = project.fork(), project.fork()
    assert [run["kappa"]["value"] for run in settled(daemon, 1)] == [1, 1, 1]
    assert len(provider.calls) == 60 + lost

    assert [run["judge"] for run in daemon.recalibrate("support")["items"]] == NAMES
    assert daemon.recalibrate(TONE)["judge"] == TONE
    assert [len(daemon.runs(name)) for name in (*NAMES, "support")] == [3, 3, 3, 9]
    assert len(provider.calls) == 3 * 60 + lost
    assert sum(daemon.metric("judge_month_calls", judge=name) or 0 for name in NAMES) == 3 * 60


def test_the_judges_name_serves_traffic_before_and_after_a_rename(project, provider):
    judge = add_criteria(project, provider, rows(20), traffic={"otel": {}})
    daemon = project.serve()
    settled(daemon, 1)
    assert TONE in daemon.http.get("/api/v1/judges/support").json()["detail"]

    project.config["judges"] = {"desk": judge | {"renamed_from": "support"}}
    project.save()
    daemon.reload().raise_for_status()
    assert [len(daemon.runs(name)) for name in ("desk.tone", FACTS)] == [1, 1]
    assert len(provider.calls) == 20

    case = {"question": "q", "answer": "a"}
    records = [case | {"verdict": {"facts": "pass", "tone": "meh"}}, case | {"verdict": "pass"}, {}]
    for name in ("desk", "support"):
        receipt = daemon.http.post(f"/api/v1/judges/{name}/traffic", json=records).json()
        assert (receipt["accepted"], receipt["rejected"]) == (2, 1)
        unknown, single = (each["reason"] for each in receipt["warnings"])
        assert unknown.startswith('desk.tone: unknown verdict "meh"')
        assert "does not say which criterion" in single


def test_a_gold_edit_is_accepted_for_all_criteria_at_once(project, provider):
    add_criteria(project, provider, rows(20))
    daemon = project.serve()
    settled(daemon, 1)
    project.write_gold(rows(20, start=10))
    daemon.reload().raise_for_status()
    accepted = daemon.http.post("/api/v1/judges/support/gold/accept").json()
    assert [run["judge"] for run in accepted["items"]] == NAMES
    settled(daemon, 2)
    assert len(provider.calls) == 30


@pytest.mark.parametrize(("name", "sections"), [("support", 3), (TONE, 1)])
def test_compare_asks_each_side_once(project, provider, name, sections):
    add_criteria(project, provider, rows(20))
    project.write("new.md", f"Be fair. {RUBRIC}")
    done = project.run("compare", name, "--rubric", "new.md")
    assert done.stdout.count("## Judge") == sections
    assert done.stderr.startswith("Expect 40 calls")
    assert "40 calls, " in done.stdout.splitlines()[-1]
    assert " 0 calls" not in done.stdout
    assert len(provider.calls) == 40


def test_check_warns_of_criteria_that_take_the_same_verdict(project, provider):
    table = add_criteria(project, provider)
    assert "same verdict" not in project.run("check").stdout
    table["criteria"]["tone"]["verdict_field"] = "facts"
    project.save()
    said = " ".join(project.run("check").stdout.split())
    assert said.count("same verdict from each reply as support.facts") == 1
