"""Judges on one model share a canary, whatever happens to any one of them."""

import asyncio
import json
from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import text

from monitor.canary import probing
from monitor.canary.choosing import begin_calls
from monitor.canary.stats import panel
from monitor.canary.weighing import record_calls
from monitor.config.canary import canaries_of
from monitor.core.reply import Reply
from monitor.providers import retry
from monitor.runs.claim import claim_next
from monitor.store.spend import spend_of
from tests.support.bench import request_run
from tests.support.criteria import NAMES, add_criteria, truth
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.prometheus import firing
from tests.support.provider import Answer, Fault
from tests.support.services import eventually

TEAM = ("support", "tone", "triage", "zeal")
SETUP, PROBES = 37, 6


@pytest.fixture(autouse=True)
def short_setups(monkeypatch):
    """test_detector.py has the real sizes."""
    monkeypatch.setattr(panel, "_SETUP_CALLS", SETUP)
    monkeypatch.setattr(panel, "_FEWEST_SETUP_CALLS", SETUP)


def add_sharer(project, name, **keys):
    del project.add_judge(name, sums(18), f"[{name}] {RUBRIC}", **keys)["canary_every"]
    project.save()


def asked(call):
    return call.prompt[1:].partition("]")[0]


def lenient_for(*names):
    return lambda call: "PASS" if asked(call) in names else sound_judge(call)


def statuses(bench):
    return {each.name: each.judge.canary for each in bench.ctx.standings.all()}


def only_canary(bench):
    (sharing,) = canaries_of({each.name: each.config for each in bench.ctx.standings.all()}, {})
    return sharing


def calls_by_judge(bench, times, **later):
    bench.provider.calls.clear()
    bench.tick(times, **later)
    return Counter(map(asked, bench.provider.calls))


def start(bench):
    for name in TEAM:
        add_sharer(bench.project, name)
    bench.open()
    for name in TEAM:
        bench.work(name)
    return bench


@pytest.fixture
def team(bench):
    assert start(bench).tick() == len(TEAM) * SETUP
    return bench


@pytest.mark.parametrize(("judges", "period"), [(1, 3600), (2, 3600), (6, 1200), (100, 600)])
def test_the_period_follows_the_number_of_judges(bench, judges, period):
    add_sharer(bench.project, "support")
    bench.open()
    configs = dict.fromkeys(map(str, range(judges)), bench.judge.config)
    assert [each.period for each in canaries_of(configs, {})] == [period]


def test_they_take_turns_and_all_describe_the_one_canary(team):
    assert calls_by_judge(team, 8, minutes=30) == dict.fromkeys(TEAM, 2)
    first, *others = statuses(team).values()
    assert others == [first] * 3
    assert (first.phase, first.judges, first.period_seconds) == ("watching", 4, 1800)
    assert (first.calls, first.last_success_at) == (4 * SETUP + 8, team.now)


def test_the_provider_sets_the_period_and_a_judge_can_have_its_own(team):
    team.project.config["providers"]["anthropic"]["canary_every"] = "6h"
    team.project.config["judges"]["zeal"]["canary_every"] = "1h"
    team.reload()
    assert team.tick() == 0
    periods = [each.period_seconds / 3600 for each in statuses(team).values()]
    assert periods == [6, 6, 6, 1]
    assert calls_by_judge(team, 18, hours=1) == {"support": 1, "tone": 1, "triage": 1, "zeal": 18}


def test_an_alarm_queues_a_run_for_each_and_says_which_moved(bench, database_url):
    bench.project.config |= {"database_url": database_url} if database_url else {}
    start(bench).join()
    assert bench.tick(2) == len(TEAM) * SETUP
    assert bench.tick(6, minutes=30) == 6
    bench.provider.answer = lenient_for("tone")
    bench.until_alarm()
    assert {each.phase for each in statuses(bench).values()} == {"alarmed"}
    runs = [bench.work(name) for name in TEAM]
    for run in runs:
        (trigger,) = run.triggers
        assert trigger.evidence.endswith('canary replies changed verdict, for "tone"')
    assert [run.model_changed for run in runs] == [False, True, False, False]
    assert calls_by_judge(bench, 2) == dict.fromkeys(TEAM, PROBES) | {"tone": SETUP}
    assert bench.tick(20, minutes=30) == 20
    assert [len(bench.runs(name)) for name in TEAM] == [2] * 4


def test_a_judge_that_moved_says_so_though_it_raised_no_alarm(bench):
    start(bench)
    bench.project.write_gold(sums(24), "zeal")
    bench.reload()
    bench.work("zeal")
    bench.tick(2)
    bench.provider.answer = lenient_for("tone")
    bench.until_alarm()
    bench.provider.answer = lenient_for("tone", "zeal")
    assert [bench.work(name).model_changed for name in TEAM] == [False, True, False, True]


def test_a_new_name_in_one_reply_queues_a_run_for_each(team):
    team.provider.served_model = "claude-sonnet-5-b"
    assert team.tick(minutes=30) == 1
    assert [team.work(name).model_changed for name in TEAM] == [True] * 4
    assert team.tick() == len(TEAM) * SETUP
    assert [len(team.runs(name)) for name in TEAM] == [2] * 4


def test_a_change_that_an_ordinary_run_finds_is_passed_on(team):
    team.provider.answer = lambda call: Answer(sound_judge(call), input_tokens=900)
    assert team.recalibrate().model_changed
    team.tick()
    for name in TEAM[1:]:
        run = team.work(name)
        assert run.model_changed
        assert 'of "support" found a new model' in run.triggers[0].evidence
    team.tick(3, minutes=30)
    assert [len(team.runs(name)) for name in TEAM] == [2] * 4


def test_only_a_newcomer_pays_when_judges_join_leave_or_are_renamed(team):
    judges = team.project.config["judges"]
    add_sharer(team.project, "new")
    team.reload()
    team.work("new")
    assert calls_by_judge(team, 1) == {"new": SETUP}
    del judges["triage"]
    judges["manner"] = judges.pop("tone") | {"renamed_from": "tone"}
    team.reload()
    assert team.tick() == 0
    assert calls_by_judge(team, 4, minutes=30) == {"new": 1, "support": 1, "tone": 1, "zeal": 1}
    assert {each.judges for each in statuses(team).values()} == {4}


@pytest.mark.parametrize("is_running", [True, False])
def test_it_rests_between_calls_only_while_a_judge_has_a_run_under_way(
    team, monkeypatch, is_running
):
    monkeypatch.setattr(probing, "_REST_FOR_EACH_OTHER_JUDGE", 3600)
    request_run(team.ctx, "tone", "asked for")
    if is_running:
        assert claim_next(team.ctx, "tone", set())
    team.now += timedelta(minutes=30)
    team.provider.calls.clear()
    sharing = only_canary(team)

    async def is_left_resting():
        task = asyncio.create_task(probing.probe(team.ctx, sharing))
        await asyncio.wait([task], timeout=2 if is_running else 60)
        return task.cancel()

    assert team.runner.run(is_left_resting()) == is_running
    assert len(team.provider.calls) == 1


def test_a_call_in_flight_is_paid_for_under_a_new_name(team):
    team.now += timedelta(minutes=30)
    sharing = only_canary(team)
    group = begin_calls(team.ctx, sharing)
    (exchange,) = group.exchanges
    exchange.reply = Reply("PASS", cost_usd=5)
    judges = team.project.config["judges"]
    judges["renamed"] = judges.pop(exchange.call.judge) | {"renamed_from": exchange.call.judge}
    team.reload()
    assert not record_calls(team.ctx, sharing, group)
    with team.ctx.db.read() as session:
        assert spend_of(session, "renamed", team.now).priced_usd > 5


def test_an_edit_waits_a_period_and_a_version_seen_before_costs_nothing(team):
    team.project.write("support.md", f"[support] {RUBRIC} Be kind.")
    team.reload()
    team.work()
    assert "support" not in calls_by_judge(team, 1, minutes=29, seconds=59)
    assert calls_by_judge(team, 1, minutes=30) == {"support": SETUP}
    team.tick(days=20)
    team.recalibrate()
    team.project.write("support.md", f"[support] {RUBRIC}")
    team.reload()
    team.work()
    assert team.tick(4, minutes=30) == 4
    assert team.judge.canary.phase == "watching"


def test_a_judge_at_its_cap_leaves_its_turn_to_the_others(team):
    team.project.config["judges"]["support"]["max_monthly_cost_usd"] = 0
    team.reload()
    assert calls_by_judge(team, 6, minutes=30) == dict.fromkeys(TEAM[1:], 2)
    assert (team.judge.capped_in, team.judge.canary.error) == ("2027-01", None)


def test_a_judge_whose_calls_fail_holds_up_nobody(bench, monkeypatch):
    monkeypatch.setattr(retry, "PATIENCE", 0)
    start(bench)
    bench.provider.answer = lambda call: Fault(400) if asked(call) == "tone" else sound_judge(call)
    assert calls_by_judge(bench, 3) == dict.fromkeys(TEAM, SETUP) | {"tone": PROBES}
    assert calls_by_judge(bench, 8, minutes=30) == dict.fromkeys(TEAM, 2)
    bench.provider.answer = sound_judge
    bench.tick(4, minutes=30)
    assert {each.phase for each in statuses(bench).values()} == {"watching"}


@pytest.mark.parametrize("canary_every", ["1h", None])
def test_criteria_learn_and_watch_with_the_same_calls(bench, canary_every):
    table = add_criteria(bench.project, bench.provider, canary_every=canary_every or "off")
    if not canary_every:
        del table["canary_every"]
    bench.project.save()
    bench.open()
    bench.work(NAMES[0])
    assert bench.tick() == 0
    for name in NAMES[1:]:
        bench.work(name)
    assert bench.tick() == SETUP
    assert bench.tick(5, hours=1) == 5
    assert {each.phase for each in statuses(bench).values()} == {"watching"}

    bench.provider.answer = lambda call: json.dumps(truth(sum_in(call)) | {"tone": "fail"})
    bench.tick(5, hours=1)
    runs = [bench.work(name) for name in NAMES]
    assert runs[0].triggers[0].evidence.endswith('for "support.tone"')
    assert [run.model_changed for run in runs] == [False, False, True]
    assert bench.tick() == SETUP


def scored(shift):
    """A judge on a scale of 0 to 100 whose last digit wobbles from call to call."""
    wobbles = iter(range(10**6))
    return lambda call: str(30 + 20 * (sum_in(call) % 3) + shift + next(wobbles) % 7 / 2)


def start_scoring(bench, answer):
    bench.provider.answer = answer
    rows = [row | {"label": 30 + 20 * (n % 3)} for n, row in enumerate(sums())]
    bench.start(kind="score", scale=[0, 100], rows=rows)
    assert bench.tick() == SETUP


def test_decimal_scores_are_watched_by_their_band(bench):
    start_scoring(bench, scored(1))
    assert bench.tick(20, hours=1) == 20
    bench.provider.answer = scored(12)
    assert "changed verdict" in bench.until_alarm().triggers[0].evidence
    assert bench.work().model_changed


def test_exact_scores_of_an_earlier_format_raise_no_alarm(bench):
    start_scoring(bench, lambda call: "77")
    with bench.ctx.db.write() as session:
        stored = json.loads(session.connection().scalar(text("SELECT detector FROM canarystate")))
        for probe in stored["probes"]:
            del probe["times"]
            for signals in (probe["first"], *probe["replies"]):
                signals[0] = "77"
        earlier = {
            "probes": stored["probes"],
            "seed": 1,
            "setup_left": 0,
            "draws": [],
            "tracks": {},
        }
        update = text("UPDATE canarystate SET detector = :earlier")
        session.connection().execute(update, {"earlier": json.dumps(earlier)})
    assert bench.tick(20, hours=1) == 20
    assert (bench.judge.canary.phase, len(bench.runs())) == ("watching", 1)


def test_gauges_alerts_and_pages_describe_the_shared_canary(project, provider):
    for name in TEAM[:2]:
        add_sharer(project, name)
    project.config["providers"]["anthropic"]["canary_every"] = "100ms"
    project.save()
    daemon = project.serve()
    for name in TEAM[:2]:
        eventually(
            lambda name=name: (daemon.judge(name)["canary"] or {}).get("phase") == "watching"
        )
        assert daemon.metric("judge_canary_period_seconds", judge=name) == 0.1
    provider.answer = lenient_for("tone")
    assert [daemon.settled(name, runs=2)["model_changed"] for name in TEAM[:2]] == [False, True]
    alerts = firing(daemon.http.get("/metrics").text)
    assert {each["judge"] for each in alerts if each["alertname"] == "JudgeModelChanged"} == {
        "tone"
    }
    assert "2 judges on this model" in daemon.http.get("/judges/support").text
