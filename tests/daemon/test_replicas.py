"""Three real daemons on one PostgreSQL."""

import signal
import time
from collections import Counter

import pytest
import tomli_w

from tests.support.daemon import WEBHOOK_SECRET
from tests.support.project import RUBRIC, sums
from tests.support.prometheus import firing_names
from tests.support.services import eventually


@pytest.fixture
def project(project, postgres):
    project.env["JUDGE_MONITOR_DATABASE_URL"] = postgres.new_database()
    project.save(public_url="http://localhost")
    return project


@pytest.fixture
def three(project):
    return [project.serve() for _ in range(3)]


def reload(daemons):
    for daemon in daemons:
        daemon.reload().raise_for_status()


def gauges(daemon):
    own = ("judge_monitor_", "process_")
    return [sample for sample in daemon.samples() if not sample.name.startswith(own)]


def test_each_slot_and_webhook_happens_once_and_all_serve_the_same_gauges(three, project, provider):
    judge = project.add_judge()
    reload(three)
    three[0].settled()
    project.write("support.md", RUBRIC + " Be strict.")
    for daemon in three * 3:
        headers = {"X-Gitlab-Token": WEBHOOK_SECRET}
        assert daemon.anonymous.post("/webhooks/rubric", headers=headers, json={}).is_success
    assert three[1].settled(runs=2)["triggers"][0]["kind"] == "rubric_change"
    assert len(provider.calls) == 120

    judge.update(schedule="*/2 * * * * *", max_runs_per_day=100)
    project.save()
    reload(three)
    eventually(lambda: len(three[0].runs()) >= 5)
    del judge["schedule"]
    project.save()
    reload(three)
    three[0].settled()
    runs = three[2].runs()
    served = Counter(trigger["evidence"] for run in runs for trigger in run["triggers"])
    assert set(served.values()) == {1}
    assert len(provider.calls) == 60 * len(runs)
    assert gauges(three[0]) == gauges(three[1]) == gauges(three[2]) != []


def test_each_canary_tick_happens_once(three, project, provider):
    project.add_judge(canary_every="1s")
    reload(three)
    eventually(
        lambda: (three[0].judge()["canary"] or {}).get("phase") == "watching",
        timeout=120,
        every=0.2,
    )
    calls, start = len(provider.calls), time.monotonic()
    eventually(lambda: len(provider.calls) >= calls + 8)
    assert len(provider.calls) - calls <= time.monotonic() - start + 3


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_another_replica_finishes_the_run_of_a_silent_one(project, provider, blow):
    project.save(claim_timeout="4s")
    starting = [project.fork(wait=False) for _ in range(3)]  # They all migrate at once.
    three = [daemon.wait_until_serving() for daemon in starting]
    provider.latency = 0.3
    project.add_judge(rows=sums(500))
    reload(three)
    eventually(lambda: len(provider.calls) > 130, every=0.05)
    [victim] = [daemon for daemon in three if daemon.events("run started")]
    survivor = next(daemon for daemon in three if daemon is not victim)
    victim.process.send_signal(blow)
    provider.latency = 0
    eventually(lambda: survivor.judge()["last_run"], timeout=60)
    [run] = survivor.runs()
    assert (run["judged"], run["kappa"]["value"]) == (500, 1)
    assert len(provider.calls) <= 500 + 64

    if blow == signal.SIGSTOP:
        provider.answer = lambda call: "PASS"
        victim.process.send_signal(signal.SIGCONT)
        eventually(lambda: victim.events("run superseded, cancelled or taken over"))
        assert victim.runs() == [run]


def test_a_rolling_update_with_two_configs_does_not_loop(project, provider):
    project.config["poll_every"] = "200ms"
    judge = project.add_judge()
    old = project.serve()
    old.settled()
    judge["model"] = "claude-haiku-4-5"
    new_config = project.write("new.toml", tomli_w.dumps(project.config))
    new = project.fork(new_config)  # So that the reloads counted below are the old one's alone.
    new.settled(runs=2)
    polls = old.metric("judge_monitor_reloads_total")
    eventually(lambda: old.metric("judge_monitor_reloads_total") > polls + 10)
    assert old.judge()["model"] == "claude-haiku-4-5"
    assert (len(old.runs()), len(provider.calls)) == (2, 120)


def test_a_new_rubric_outlasts_a_pause_of_its_replica_and_the_dispute_alerts(project):
    def alerts():
        return firing_names(old.anonymous.get("/metrics").text)

    project.config.update(poll_every="200ms", claim_timeout="2s")
    judge = project.add_judge(rows=sums(120))
    old = project.serve()
    old_version = old.settled()["version"]
    judge["rubric"] = project.write("new.md", RUBRIC + " Be strict.").name
    new = project.fork(project.write("new.toml", tomli_w.dumps(project.config)))
    new_version = eventually(lambda: {old.judge()["version"]} - {old_version}).pop()

    new.process.send_signal(signal.SIGSTOP)
    eventually(lambda: old.judge()["version"] == old_version)
    new.process.send_signal(signal.SIGCONT)
    eventually(lambda: old.judge()["version"] == new_version)
    assert old.settled()["version"] == new_version
    assert alerts() == {"JudgeMonitorReplicasDisagree"}

    project.save()
    old.reload()
    assert (old.judge()["version"], alerts()) == (new_version, set())
