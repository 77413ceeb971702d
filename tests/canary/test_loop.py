import asyncio
from itertools import count, cycle

import pytest

from monitor.canary.loop import CanaryLoop
from monitor.providers import retry
from monitor.store.spend import spend_of
from monitor.triggers.gold_review import accept_gold
from tests.support.project import RUBRIC, sound_judge, sums
from tests.support.provider import Answer, Fault
from tests.support.services import eventually

SETUP = 198
WITNESSES = 32


def lenient(call):
    return "PASS"


@pytest.fixture
def watching(bench):
    bench.start()
    assert bench.tick() == SETUP
    return bench


def test_it_sets_up_at_once_and_then_makes_one_call_a_period(watching):
    assert watching.tick(5, minutes=11) == 0
    assert watching.tick(5, minutes=5) == 1
    assert watching.tick(10, hours=1) == 10
    status = watching.judge.canary
    assert (status.phase, status.calls) == ("watching", SETUP + 11)
    assert (status.last_success_at, status.repeat_noise.value) == (watching.now, 0)
    with watching.ctx.db.read() as session:
        assert spend_of(session, "support", watching.now).calls == len(watching.provider.calls)


def test_it_sends_what_a_run_sends(bench):
    rows = [row | {"other": "none", "label": "A"} for row in sums(4)]
    rubric = RUBRIC + " Or: {{other}}"
    bench.start(kind="pairwise", rows=rows, rubric=rubric, gold={"answers": ["answer", "other"]})
    bench.tick()
    bodies = [str(call.body) for call in bench.provider.calls]
    assert set(bodies[:8]) == set(bodies[8:])


def test_a_short_period_is_caught_up_but_downtime_is_not(bench):
    bench.start(canary_every="50ms")
    bench.tick()
    assert bench.tick(4, milliseconds=525) == 42
    assert bench.tick(minutes=10) == 1
    assert bench.tick(days=-1) == 1


def test_off_means_no_call_and_can_be_switched(bench):
    bench.start(canary_every="off")
    assert (bench.tick(3, hours=1), bench.judge.canary) == (0, None)
    for every, calls in (("1h", SETUP), ("off", 0), ("1h", 1)):
        bench.project.config["judges"]["support"]["canary_every"] = every
        bench.reload()
        assert bench.tick(hours=1) == calls
        assert (bench.judge.canary is None) == (every == "off")


def test_replicas_share_each_call_and_one_alarm(bench, database_url):
    bench.project.config |= {"database_url": database_url} if database_url else {}
    bench.start()
    bench.join(), bench.join()
    assert bench.tick(2) == SETUP
    assert bench.tick(5, hours=1) == 5
    bench.provider.answer = lenient
    bench.until_alarm()
    assert len(bench.work().triggers) == 1
    assert [run.model_changed for run in bench.runs()] == [None, True]


def test_a_new_process_carries_on(watching):
    watching.runner.run(watching.replicas.pop().providers.aclose())
    watching.ctx = watching.join()
    assert watching.tick(hours=1) == 1
    watching.provider.answer = lenient
    assert watching.until_alarm().kinds == {"model_change"}


def test_a_silent_change_is_confirmed_and_the_new_model_learned(watching):
    watching.provider.answer = lenient
    assert "canary replies changed verdict" in watching.until_alarm().triggers[0].evidence
    assert watching.tick(3, hours=1) == 3
    status = watching.judge.canary
    assert (status.phase, status.last_success_at) == ("alarmed", watching.now)
    run = watching.work()
    assert (run.model_changed, watching.judge.model_changed_at) == (True, run.finished_at)
    assert watching.tick() == SETUP
    assert watching.tick(40, hours=1) == 40
    assert len(watching.runs()) == 2


def test_a_passing_fault_is_cleared_without_a_new_setup(watching):
    watching.provider.answer = lenient
    watching.until_alarm()
    watching.provider.answer = sound_judge
    assert watching.work().model_changed is False
    assert watching.tick() == WITNESSES
    assert (watching.judge.model_changed_at, watching.judge.canary.phase) == (None, "watching")
    assert watching.tick(40, hours=1) == 40
    assert len(watching.runs()) == 2


def test_a_change_just_after_the_run_is_not_learned_as_usual(bench):
    bench.start()
    bench.provider.answer = lenient
    bench.tick()
    assert "did not come again" in bench.runs()[-1].triggers[0].evidence
    assert bench.work().model_changed


def test_only_a_new_version_or_a_new_gold_set_buys_a_new_setup(watching):
    assert watching.recalibrate().model_changed is None
    assert watching.tick() == 0
    for rows, calls in ((sums(55, start=5), 0), (sums(start=1000), SETUP)):
        watching.project.write_gold(rows)
        watching.reload()
        if watching.judge.gold_review:
            accept_gold(watching.ctx, "support", "a test")
        assert watching.work().model_changed is None
        assert watching.tick() == calls
        watching.provider.calls.clear()
        watching.tick(32, hours=1)
        questions = {row["question"] for row in rows}
        assert all(any(q in call.prompt for q in questions) for call in watching.provider.calls)
    watching.project.write("support.md", RUBRIC + " Be kind.")
    watching.provider.answer = lenient
    watching.reload()
    assert watching.tick(hours=1) == 0
    assert watching.work().model_changed is None
    assert (watching.tick(), watching.tick(minutes=59)) == (0, 0)
    assert watching.judge.canary.phase == "learning"
    assert watching.tick(minutes=1) == SETUP


@pytest.mark.parametrize(
    "new_model",
    [
        lenient,
        lambda call: Answer(sound_judge(call), output_tokens=90),
        lambda call: Answer(sound_judge(call), input_tokens=900),
        lambda call: Answer(sound_judge(call), model="another"),
    ],
)
def test_an_ordinary_run_confirms_a_clear_change_without_a_canary(bench, new_model):
    bench.start(canary_every="off")
    bench.provider.answer = new_model
    assert bench.recalibrate().model_changed
    assert bench.recalibrate().model_changed is None


def test_an_outage_is_no_evidence_and_ends_the_hurry(bench, monkeypatch):
    monkeypatch.setattr(retry, "PATIENCE", 0)
    bench.start()
    bench.provider.answer = lambda call: Fault(401)
    assert bench.tick(5, seconds=1) <= 32
    assert bench.tick(20, hours=1) == 20
    assert bench.judge.canary.error
    assert bench.judge.canary.last_success_at is None
    bench.provider.answer = sound_judge
    assert bench.tick(hours=1) == SETUP
    assert (bench.judge.canary.error, len(bench.runs())) == (None, 1)


def test_a_slow_provider_holds_up_only_its_own_judge(bench):
    bench.project.add_judge("slow", provider="openai", model="slow", canary_every="1h")
    bench.start()
    bench.work("slow")
    bench.provider.answer = lambda call: (
        Fault(hang=True) if call.body["model"] == "slow" else sound_judge(call)
    )

    async def tick_and_leave():
        await CanaryLoop(bench.ctx).step()
        await bench.ctx.tasks.running["canary support"]
        bench.ctx.tasks.running["canary slow"].cancel()

    bench.runner.run(asyncio.wait_for(tick_and_leave(), 120))
    assert bench.judge.canary.calls == SETUP


def test_a_new_served_model_queues_one_run(watching):
    watching.provider.served_model = "claude-sonnet-5-b"
    watching.tick(3, hours=1)
    (trigger,) = watching.runs()[-1].triggers
    assert '"claude-sonnet-5-b"' in trigger.evidence
    assert watching.work().model_changed


def test_a_gateway_that_alternates_names_does_not_loop(watching):
    names = cycle(["claude-sonnet-5", "another"])
    watching.provider.answer = lambda call: Answer(sound_judge(call), model=next(names))
    watching.until_alarm()
    assert watching.work().cause == "mixed_models"
    assert watching.tick(10, hours=1) == 10
    alternating, watching.provider.answer = watching.provider.answer, sound_judge
    watching.recalibrate()
    watching.provider.answer = alternating
    assert watching.tick(40, hours=1) == 40
    assert (len(watching.runs()), watching.judge.model_doubted_at) == (3, None)


def test_rotating_fingerprints_trigger_nothing(bench):
    prints = count()
    bench.provider.answer = lambda call: Answer(sound_judge(call), fingerprint=f"fp{next(prints)}")
    bench.start(provider="openai")
    bench.tick(20, hours=1)
    assert len(bench.runs()) == 1
    assert bench.recalibrate().model_changed is None


def test_a_swap_under_one_name_reaches_the_gauge_through_the_daemon(project, provider):
    project.add_judge(canary_every="100ms")
    daemon = project.serve()
    eventually(lambda: (daemon.judge()["canary"] or {}).get("phase") == "watching", timeout=120)
    assert daemon.metric("judge_canary_last_success_timestamp_seconds", judge="support")
    assert daemon.metric("judge_model_changed_timestamp_seconds") is None
    provider.answer = lenient
    run = daemon.settled(runs=2)
    assert [trigger["kind"] for trigger in run["triggers"]] == ["model_change"]
    assert (run["model_changed"], run["status"]) == (True, "untrusted")
    assert daemon.metric("judge_model_changed_timestamp_seconds", judge="support")
    assert daemon.stop() == 0
