"""A failure that follows one case is that case's invalid reply. Any other fails the run."""

import json
from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest

from monitor.providers import retry
from monitor.store.judgments import list_judgments
from tests.support.bench import request_run
from tests.support.project import sound_judge, sum_in, sums
from tests.support.provider import Fault

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

TOO_MANY_TOKENS = "Request too large on tokens per min: limit 100, requested 700."


def fault(status, message, code=None):
    return Fault(status, body=json.dumps({"error": {"message": message, "code": code or status}}))


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(retry, "PATIENCE", 0.05)
    monkeypatch.setattr(retry, "FIRST_BACKOFF", 0.01)
    monkeypatch.setattr(retry.HangDetector, "hung_after", 60)  # It would shrink with the patience.


def failing(cases, answer):
    return lambda call: answer if sum_in(call) in cases else sound_judge(call)


def down_after(provider, calls, answer, until=10**9):
    return lambda call: answer if calls < len(provider.calls) <= until else sound_judge(call)


def recalibrate(replica, provider, answer):
    provider.answer, provider.calls = answer, []
    request_run(replica.ctx, "support", "test")
    return replica.work()


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (fault(400, "The tool call is broken."), "failed"),
        (fault(403, "Your input was flagged."), "refused"),
        (fault(200, "The prompt is too long.", 400), "too_long"),
        (fault(429, TOO_MANY_TOKENS), "failed"),
        (fault(500, "Oops."), "failed"),
    ],
)
def test_one_case_that_always_fails_is_named_and_nothing_is_bought_twice(
    replica, provider, db, answer, reason
):
    provider.answer = failing({17}, answer)
    run = replica.work()
    assert (run.state, run.summary.invalid_reasons) == ("complete", {reason: 1})
    asked = Counter(map(sum_in, provider.calls))
    assert [asked[n] for n in range(60) if n != 17] == [1] * 59
    with db.read() as session:
        [invalid] = list_judgments(session, run.id, "invalid")
    assert json.loads(answer.body)["error"]["message"] in invalid.reply
    assert invalid.position == 17


@pytest.mark.parametrize("kind", ["openai", "http"])
def test_the_other_protocols_through_the_command(project, provider, kind, database_url):
    project.config["providers"]["http"] = {"kind": "http", "base_url": provider.service_url}
    project.add_judge(provider=kind)
    if kind == "http":
        del project.config["judges"]["support"]["rubric"]
        project.config["judges"]["support"]["fields"] = ["question", "answer"]
        project.save()
    answer = failing({17}, fault(422, "The answer is blank."))
    provider.answer = lambda call: answer(SimpleNamespace(prompt=json.dumps(call.body)))
    result = project.run("calibrate")
    assert result.returncode == 0
    assert "What is 17 + 1?" in result.stdout
    assert "The answer is blank." in result.stdout


@pytest.mark.parametrize("works_for", [set(), {1, 2, 3}])
@pytest.mark.parametrize("answer", [fault(429, TOO_MANY_TOKENS), fault(400, "Bad setting.")])
def test_a_failure_of_nearly_every_case_fails_the_run(replica, provider, answer, works_for):
    good = replica.work()
    run = recalibrate(replica, provider, failing(set(range(60)) - works_for, answer))
    assert (run.state, run.cause) == ("failed", "rejected")
    assert json.loads(answer.body)["error"]["message"] in run.error
    assert replica.ctx.standings.one("support").last.id == good.id


def test_a_keys_token_limit_that_stops_several_cases_fails_the_run(replica, provider):
    provider.answer = failing(set(range(6)), fault(429, TOO_MANY_TOKENS))
    assert "Raise the key's token limit" in replica.work().error


def test_calls_that_fail_at_random_are_asked_until_they_get_through(replica, provider):
    chance, flaky = Random(0), failing(set(range(60)), fault(400, "Backend not loaded."))
    provider.answer = lambda call: (flaky if chance.random() < 0.4 else sound_judge)(call)
    run = replica.work()
    assert (run.summary.invalid_reasons, run.calls) == ({}, 60)


def test_a_large_run_is_not_asked_to_its_end_when_nothing_gets_through(replica, project, provider):
    project.write_gold(sums(1000))
    provider.answer = lambda call: fault(400, "Bad setting.")
    assert replica.work().state == "failed"
    assert len(provider.calls) < 100


@pytest.mark.parametrize("after", [30, 57, 59])
@pytest.mark.parametrize(
    "answer", [fault(500, "Oops."), fault(400, "No."), fault(403, "Your account was flagged.")]
)
def test_a_provider_that_goes_down_makes_no_invalid_reply(
    replica, project, provider, clock, answer, after
):
    project.config["providers"]["anthropic"] |= {"max_concurrency": 1 if after > 50 else 8}
    project.save()
    provider.answer = down_after(provider, after, answer)
    failed = replica.work()
    assert (failed.state, failed.judged) == ("failed", after)
    provider.answer = sound_judge
    clock.advance(minutes=30)
    assert replica.work().summary.invalid_reasons == {}


@pytest.mark.parametrize("answer", [fault(500, "Oops."), fault(400, "No.")])
@pytest.mark.parametrize("callers", [1, 8])
def test_an_outage_that_passes_during_the_run_leaves_no_trace(
    replica, project, provider, answer, callers
):
    project.config["providers"]["anthropic"] |= {"max_concurrency": callers}
    project.save()
    provider.answer = down_after(provider, 20, answer, until=20 + 7 * min(callers, 4))
    run = replica.work()
    assert (run.state, run.summary.invalid_reasons) == ("complete", {})


def test_many_cases_that_fail_cost_one_call_to_check_the_provider(replica, provider):
    provider.answer = failing(set(range(10, 30)), fault(400, "No."))
    run = replica.work()
    assert run.summary.invalid_reasons == {"failed": 20}
    assert sum(not 10 <= sum_in(call) < 30 for call in provider.calls) == 41


def test_an_added_case_that_fails_does_not_stop_the_judge(replica, project, provider):
    replica.work()
    project.write_gold(sums(61))
    provider.answer = failing({60}, fault(400, "No."))
    assert replica.work().summary.invalid_reasons == {"failed": 1}


def test_a_case_that_fails_does_not_hold_the_canary_up(bench, database_url):
    bench.provider.answer = failing({17, 18}, fault(400, "No."))
    bench.start(rows=sums(30))
    bench.tick()
    assert (bench.judge.canary.phase, bench.judge.canary.error) == ("watching", None)
