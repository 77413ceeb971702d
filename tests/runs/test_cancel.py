"""Cancelling stops the spending, and leaves the judge no better off."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from monitor.runs.cancel import cancel_run
from monitor.triggers.manual import request_once
from tests.support.batches import queue
from tests.support.bench import request_run
from tests.support.criteria import NAMES, add_criteria
from tests.support.project import RUBRIC, sound_judge, sums
from tests.support.provider import Fault
from tests.support.services import eventually


def cancel(replica, run):
    asyncio.run(cancel_run(replica.ctx, run, "Ada"))


def states(replica, name="support"):
    return [run.state for run in replica.runs(name)]


def cancel_through_api(daemon, run_id):
    return daemon.http.post(f"/api/v1/runs/{run_id}/cancel")


def test_the_next_run_keeps_the_replies_of_a_cancelled_one(replica, project, provider):
    project.config["providers"]["anthropic"]["max_concurrency"] = 1
    project.save()
    first = replica.work()
    run = request_run(replica.ctx, "support", "asked for")
    provider.calls.clear()

    def pass_all_until_cancelled(call):
        if len(provider.calls) == 20:
            with ThreadPoolExecutor() as elsewhere:
                elsewhere.submit(cancel, replica, run).result()
        return "PASS"

    provider.answer = pass_all_until_cancelled
    cancelled = replica.work()
    assert (cancelled.state, cancelled.calls, len(provider.calls)) == ("cancelled", 20, 20)
    assert cancelled.superseded_because == "Ada cancelled it"
    replica.db.now.advance(hours=1)
    assert replica.work() is None

    provider.answer = sound_judge
    request_run(replica.ctx, "support", "asked again")
    second = replica.work()
    assert len(provider.calls) == first.cases
    assert second.summary.false_positive_rate.value > 0


def test_a_doubted_model_stays_unverified_and_is_checked_a_day_later(replica, clock):
    replica.work()
    queue(replica.db, "model_change")
    cancel(replica, replica.claim().run)
    clock.advance(hours=23)
    assert replica.claim() is None
    assert replica.trust().status == "unverified"
    assert "Ada cancelled run 2" in replica.ctx.standings.one("support").notices[0]

    clock.advance(hours=1)
    assert replica.work().kinds == {"model_change"}
    assert states(replica) == ["complete", "cancelled", "complete"]
    assert replica.trust().status == "trusted"


def test_a_request_or_an_edit_ends_the_wait(replica, project):
    replica.sync()
    cancel(replica, replica.runs()[0])
    request_run(replica.ctx, "support", "asked for")
    assert replica.work().kinds == {"first_run", "manual"}

    queue(replica.db, "schedule")
    cancel(replica, replica.runs()[-1])
    project.write("support.md", RUBRIC + "Be fair.")
    assert replica.work().kinds == {"schedule", "rubric_change"}


def test_cancelling_a_retry_keeps_the_failure_in_view(replica, provider, clock):
    replica.work()
    provider.answer = lambda call: Fault(404)
    request_run(replica.ctx, "support", "asked for")
    cancel(replica, replica.work())
    clock.advance(hours=7)
    assert replica.claim() is None
    assert replica.trust().status == "unverified"


def test_criteria_stop_together(replica, project, provider):
    add_criteria(project, provider)
    replica.sync()
    replica.claim(NAMES[0])
    cancel(replica, replica.runs(NAMES[1])[0])
    assert [states(replica, name) for name in NAMES] == [["cancelled", "queued"]] * 3
    assert not any(replica.claim(name) for name in NAMES)

    request_run(replica.ctx, NAMES[2], "asked for")
    assert [replica.work(name).state for name in NAMES] == ["complete"] * 3
    assert len(provider.calls) == 60


def test_a_request_that_is_sent_again_pays_for_one_run(replica, clock):
    replica.work()
    shown_at = clock()

    def send(_=None):
        request_once(replica.ctx, "support", "requested by Ada", since=shown_at)

    clock.advance(seconds=1)
    with ThreadPoolExecutor() as replicas:
        list(replicas.map(send, range(4)))
    claim = replica.claim()
    send()
    replica.execute(claim)
    send()
    assert states(replica) == ["complete", "complete"]

    shown_at = clock()
    send()
    assert states(replica)[2:] == ["queued"]


def test_a_call_that_waits_to_be_tried_again_is_dropped(project, provider):
    project.config["providers"]["anthropic"]["max_concurrency"] = 1
    project.add_judge(rows=sums(6))
    provider.answer = lambda call: Fault(429, headers={"retry-after": "2"})
    daemon = project.serve()
    eventually(lambda: provider.calls)
    assert cancel_through_api(daemon, 1).json()["state"] == "cancelled"
    calls = len(provider.calls)
    eventually(lambda: daemon.events("run superseded, cancelled or taken over"))
    assert len(provider.calls) == calls
    assert daemon.metric("judge_run_deferred") == 1


@pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
def test_the_api_cancels_a_batch_and_refuses_a_run_that_has_ended(project, provider, db):
    project.config["providers"]["anthropic"]["batch"] = True
    provider.hold_batches = True
    project.add_judge(rows=sums(6))
    daemon = project.serve()
    daemon.settled()
    queue(db, "schedule")
    eventually(lambda: daemon.events("batch submitted"))

    assert [cancel_through_api(daemon, run).status_code for run in (1, 9)] == [409, 404]
    assert not provider.batches[0].cancelled
    answers = [cancel_through_api(daemon, 2).json() for _ in range(2)]
    assert [(each["state"], each["successor_id"]) for each in answers] == [("cancelled", 3)] * 2
    assert [batch.cancelled for batch in provider.batches] == [True]
    assert [run["state"] for run in daemon.runs()] == ["queued", "cancelled", "complete"]
