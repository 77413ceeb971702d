"""Scheduled runs through batches: step by step in this process, then through a real daemon."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from sqlmodel import select

from monitor.config.load import load_config
from monitor.daemon.hooks import HOOKS
from monitor.providers import batches
from monitor.providers.configured import Providers
from monitor.reload.sync import SourceSync
from monitor.replica.context import Context
from monitor.runs.claim import claim_next
from monitor.runs.execute import Executor
from monitor.store.database import Database
from monitor.store.tables import Run
from tests.support.batches import queue
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Answer, Batch, Fault
from tests.support.services import eventually

CASES = 30


class Replica:
    """Each step is a new process in all but name: nothing outlives it except the database."""

    def __init__(self, project):
        self.project, self.config = project, load_config(project.path)
        self.db, self.clock = Database.open(self.config.settings), datetime.now(UTC)
        self.db.now = lambda: self.clock

    def context(self):
        return Context(self.config.settings, self.db, Providers(self.config.providers), "replica")

    def read_sources(self):
        SourceSync(self.context()).sync(load_config(self.project.path), ["support"])

    def step(self, times=1):
        """The newest run, after claiming and executing what is due 31 s from now."""

        async def work():
            ctx = self.context()
            if claim := claim_next(ctx, "support", set()):
                await Executor(ctx, HOOKS).execute(ctx.providers.get("anthropic"), claim)
                await ctx.providers.aclose()

        for _ in range(times):
            self.clock += timedelta(seconds=31)
            asyncio.run(work())
        return self.runs()[-1]

    def runs(self):
        with self.db.read() as session:
            return session.exec(select(Run).order_by(Run.id)).all()


@pytest.fixture
def batched(project):
    project.config["providers"]["anthropic"]["batch"] = True
    project.config["poll_every"] = "200ms"
    project.add_judge(rows=sums(CASES))
    return project


@pytest.fixture
def replica(batched, provider):
    """After a first run, which is asked directly, and with a scheduled run queued."""
    replica = Replica(batched)
    replica.read_sources()
    assert (replica.step().state, len(provider.calls), provider.batches) == ("complete", CASES, [])
    provider.direct, provider.calls = provider.calls, []
    queue(replica.db, "schedule")
    yield replica
    replica.db.close()


def sizes(provider):
    return [len(batch.requests) for batch in provider.batches]


def test_a_batch_holds_the_prompts_that_a_jinja_rubric_writes(batched, provider):
    rubric = "{% if answer %}" + RUBRIC + "{% endif %}"
    batched.add_judge(rows=sums(CASES), rubric=rubric, placeholders="jinja")
    replica = Replica(batched)
    replica.read_sources()
    replica.step()
    queue(replica.db, "schedule")
    run = replica.step(2)
    replica.db.close()
    assert (run.state, run.summary.kappa.value, len(provider.calls)) == ("complete", 1, CASES)
    sent = [request["params"] for request in provider.batches[0].requests]
    assert sorted(sent, key=str) == sorted((call.body for call in provider.calls), key=str)


def test_a_batch_holds_the_same_requests_and_gives_the_same_figures_at_half_price(
    replica, provider
):
    provider.hold_batches = True
    assert replica.step(3).state == "running"
    provider.hold_batches = False
    run, first = replica.step(), replica.runs()[0]
    assert (run.state, sizes(provider), provider.calls) == ("complete", [CASES], [])
    assert run.summary.kappa.value == 1
    assert run.cost_usd == pytest.approx(first.cost_usd / 2)
    sent = [request["params"] for request in provider.batches[0].requests]
    assert sorted(sent, key=str) == sorted((call.body for call in provider.direct), key=str)


def test_expired_requests_get_a_second_batch_and_then_direct_calls(replica, provider):
    provider.expire = lambda call: sum_in(call) < {1: 10, 2: 3}[len(provider.batches)]
    run = replica.step(3)
    assert (run.state, run.calls, sizes(provider)) == ("complete", CASES, [CASES, 10])
    assert sorted(map(sum_in, provider.calls)) == [0, 1, 2]


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 12), ("MAX_BYTES", 3000)])
def test_a_run_past_the_limits_is_split(replica, provider, monkeypatch, limit, value):
    monkeypatch.setattr(batches, limit, value)
    assert replica.step(2).state == "complete"
    assert (len(provider.batches), sum(sizes(provider)), provider.calls) == (3, CASES, [])


def test_a_case_too_long_is_invalid_and_not_asked_again(replica, provider):
    too_long = Fault(400, "prompt is too long")
    provider.answer = lambda call: too_long if sum_in(call) == 4 else sound_judge(call)
    run = replica.step(2)
    assert (run.summary.invalid_reasons, sizes(provider)) == ({"too_long": 1}, [CASES])


def test_a_rejected_setting_fails_the_run_with_its_cause(replica, provider):
    provider.answer = lambda call: Fault(400, "thinking: not supported")
    run = replica.step(2)
    assert (run.state, run.cause, sizes(provider)) == ("failed", "rejected", [CASES])


def test_two_models_in_a_batch_restart_the_run_once(replica, provider):
    provider.answer = lambda call: Answer("PASS", model=f"model-{sum_in(call) % 2}")
    run = replica.step(3)
    assert (run.state, run.cause, sizes(provider)) == ("failed", "mixed_models", [CASES] * 2)


def someone_elses_batch(provider):
    params = {"model": "m", "messages": [{"role": "user", "content": "What is 1 + 1"}]}
    requests = [{"custom_id": f"theirs-{n}", "params": params} for n in range(CASES)]
    provider.batches.append(Batch("theirs", requests, {}, datetime.now(UTC)))


def test_a_batch_whose_id_was_lost_is_found_among_lookalikes(replica, provider):
    provider.on_batch, provider.hold_batches = lambda batch: Fault(reset=True), True
    replica.step()
    someone_elses_batch(provider)
    assert replica.step(2).state == "running"
    provider.hold_batches = False
    run = replica.step()
    assert (run.state, run.summary.kappa.value) == ("complete", 1)
    assert (len(provider.batches), provider.calls) == (2, [])


def test_a_batch_that_was_never_made_is_submitted_again(replica, provider):
    someone_elses_batch(provider)
    provider.on_batch = lambda batch: provider.batches.pop() and Fault(529)
    replica.step()
    provider.on_batch = lambda batch: None
    assert (replica.step(2).state, len(provider.batches), provider.calls) == ("complete", 2, [])


@pytest.mark.parametrize(("status", "steps", "cause"), [(529, 3, "overloaded"), (401, 1, "auth")])
def test_a_batch_that_cannot_be_made_fails_the_run(replica, provider, status, steps, cause):
    provider.on_batch = lambda batch: provider.batches.pop() and Fault(status)
    run = replica.step(steps)
    assert (run.state, run.cause, provider.calls) == ("failed", cause, [])


@pytest.mark.parametrize("reason", ["manual", "rubric_change"])
def test_an_urgent_trigger_cancels_the_batch_and_takes_over(replica, provider, reason):
    provider.hold_batches = True
    replica.step()
    if reason == "manual":
        queue(replica.db, "manual")
    else:
        replica.project.write("support.md", f"{RUBRIC} Be strict.")
        replica.read_sources()
    run = replica.step(2)
    assert [each.state for each in replica.runs()] == ["complete", "superseded", "complete"]
    assert run.kinds == {"schedule", reason}
    assert ([b.cancelled for b in provider.batches], len(provider.calls)) == ([True], CASES)


def test_a_daemon_killed_before_it_saves_the_id_submits_nothing_twice(batched, provider):
    daemon = batched.fork()
    first = daemon.settled()
    provider.on_batch = lambda batch: daemon.kill() or Fault(reset=True)
    db = Database.open(load_config(batched.path).settings)
    queue(db, "schedule")
    eventually(lambda: daemon.process.poll() is not None)

    daemon = batched.serve()
    run = daemon.settled(runs=2)
    assert (run["state"], run["kappa"]["value"], sizes(provider)) == ("complete", 1, [CASES])
    assert run["cost_usd"] == pytest.approx(first["cost_usd"] / 2)

    provider.on_batch, provider.hold_batches = lambda batch: None, True
    queue(db, "schedule")
    db.close()
    eventually(lambda: daemon.events("batch submitted"))
    assert daemon.recalibrate()["state"] == "complete"
    assert provider.batches[1].cancelled
