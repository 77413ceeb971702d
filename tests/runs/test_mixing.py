"""A model that changes under one name during a run leaves the figures of the one now serving."""

from itertools import count
from random import Random

import pytest

from monitor.core.change_point import early_excess
from tests.support.bench import request_run
from tests.support.project import sound_judge, sums


def lenient(call):
    return "PASS"


def in_turn(*stages):
    """Answers as each `(judge, calls)` for that many calls, and as the last for good."""
    calls = count()
    judges = [judge for judge, length in stages for _ in range(length)]
    return lambda call: judges[min(next(calls), len(judges) - 1)](call)


def false_positive_rate(bench):
    return bench.ctx.standings.one("support").last.summary.false_positive_rate.value


def settle(bench):
    """Let the canary and the runs that it queues go on until nothing is in doubt."""
    for _ in range(3):
        bench.tick()
        if not bench.judge.model_doubted_at:
            return
        bench.work()
    pytest.fail("it never settled")


@pytest.mark.parametrize("after", [30, 75, 140, 150])
def test_a_rollback_during_the_confirming_run(bench, after):
    bench.start(rows=sums(150))
    bench.tick()
    bench.provider.answer = lenient
    bench.until_alarm()
    bench.provider.answer = in_turn((lenient, after), (sound_judge, 1))
    bench.work()
    settle(bench)
    assert false_positive_rate(bench) == 0
    assert bench.ctx.standings.one("support").trust(bench.now).status == "trusted"


@pytest.mark.parametrize(
    ("first", "then", "rate"), [(sound_judge, lenient, 1), (lenient, sound_judge, 0)]
)
def test_a_change_during_a_first_run(bench, first, then, rate):
    bench.provider.answer = in_turn((first, 75), (then, 1))
    bench.start(rows=sums(150))
    assert 0 < false_positive_rate(bench) < 1
    assert bench.tick() <= 200
    settle(bench)
    assert false_positive_rate(bench) == rate


def test_a_run_starts_again_by_itself_and_once_more_later(replica, project, provider, clock):
    project.write_gold(sums(200))
    good = replica.work()
    provider.answer = in_turn((sound_judge, 100), (lenient, 200), (sound_judge, 1))
    request_run(replica.ctx, "support", "test")
    failed = replica.work()
    assert (failed.cause, failed.calls) == ("mixed_models", 400)
    assert replica.ctx.standings.one("support").last.id == good.id
    clock.advance(minutes=1)
    run = replica.work()
    assert (run.id, run.summary.kappa.value, run.model_changed) == (failed.id, 1, None)


def test_noisy_cases_at_one_end_of_the_file_are_no_change(replica, project, provider):
    random = Random(0)
    project.write_gold(sums(75, start=1000) + sums(75))
    provider.answer = lambda call: (
        random.choice(["PASS", "FAIL"]) if "is 10" in call.prompt else sound_judge(call)
    )
    replica.work()
    request_run(replica.ctx, "support", "test")
    assert replica.work().calls == 150


@pytest.mark.parametrize("share", [0.01, 0.2, 0.5])
def test_events_in_a_random_order_are_rarely_evidence(share):
    random = Random(0)
    found = [early_excess([random.random() < share for _ in range(200)], 100) for _ in range(500)]
    assert sum(evidence >= 20 for evidence in found) <= 500 / 20
    assert early_excess([True] * 20 + [random.random() < share for _ in range(180)], 100) > 500
