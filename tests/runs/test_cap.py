"""The spending cap holds for every call, and no loop buys without bound."""

import pytest

from monitor.providers import retry
from monitor.runs import budget
from monitor.runs.cap import end_reservation, reserve_calls
from monitor.store.judges import lock_judge
from monitor.store.spend import reserved_by_others, spend_of
from tests.support.bench import request_run
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Answer, Fault


def spent(ctx):
    with ctx.db.read() as session:
        return spend_of(session, "support", ctx.db.now()).priced_usd


def capped_in(replica):
    return replica.ctx.standings.one("support").judge.capped_in


def test_a_request_waits_at_the_cap_unless_it_says_to_pass_it(replica, configure, provider):
    cost = replica.work().cost_usd
    configure(max_monthly_cost_usd=cost * 1.5)
    request_run(replica.ctx, "support", "test")
    assert replica.work() is None
    assert "max_monthly_cost_usd" in replica.runs()[-1].deferred
    assert (capped_in(replica), len(provider.calls)) == ("2027-01", 60)

    request_run(replica.ctx, "support", "test", over_cap=True)
    assert replica.work().calls == 60
    request_run(replica.ctx, "support", "test")
    assert replica.work() is None


def test_a_waiting_run_starts_with_the_new_month(replica, configure, clock):
    configure(max_monthly_cost_usd=replica.work().cost_usd * 1.5, params={"max_tokens": 2000})
    assert replica.work() is None
    clock.advance(days=25)
    assert replica.work().state == "complete"


def test_an_edit_that_asks_nothing_goes_on_at_the_cap(replica, project, configure):
    configure(max_monthly_cost_usd=replica.work().cost_usd / 2)
    project.write_gold(sums(59))
    run = replica.work()
    assert (run.state, run.calls, capped_in(replica)) == ("complete", 0, None)


@pytest.mark.parametrize("cap", [0.01, 0.1, 0.3])
def test_a_first_run_starts_stops_at_the_cap_and_resumes_when_it_is_raised(
    replica, project, configure, provider, cap
):
    provider.answer = lambda call: Answer(sound_judge(call), output_tokens=200 + sum_in(call) % 99)
    project.write_gold(sums(200))
    configure(max_monthly_cost_usd=cap)
    stopped = replica.work()
    assert (stopped.state, stopped.cause, capped_in(replica)) == ("failed", "spend_cap", "2027-01")
    dearest_call = 1.5 * stopped.cost_usd / stopped.calls
    assert cap - dearest_call < spent(replica.ctx) <= cap + dearest_call / 3

    configure(max_monthly_cost_usd=100)
    assert (replica.work().state, len(provider.calls)) == ("complete", 200)
    assert capped_in(replica) is None


def test_a_far_dearer_version_cannot_pass_the_cap_with_calls_in_flight(
    replica, configure, provider
):
    cap = replica.work().cost_usd * 10
    provider.answer = lambda call: Answer(sound_judge(call), output_tokens=400, delay=0.02)
    configure(max_monthly_cost_usd=cap, params={"max_tokens": 2000})
    assert replica.work().cause == "spend_cap"
    assert spent(replica.ctx) <= cap


def test_calls_in_flight_count_and_so_do_those_that_a_crash_loses(replica, configure, db, clock):
    configure(max_monthly_cost_usd=1)
    replica.sync()

    def reserve(lease_name, cost, *, ends=False):
        with db.write() as session:
            judge = lock_judge(session, "support")
            lease = replica.ctx.leases.take(session, lease_name)
            granted = reserve_calls(session, judge, lease, db.now(), wanted=1, call_cost=cost)
            if ends:
                end_reservation(session, judge, lease, db.now())
            return granted

    assert (reserve("run 1", 0.7, ends=True), reserve("run 1", 0.7)) == (1, 1)
    assert (reserve("canary support", 0.4), reserve("run 1", 0.4)) == (0, 0)
    clock.advance(days=31)
    assert reserve("run 1", 0.9) == 1


def test_tries_that_are_billed_but_give_no_reply_count(replica, configure, provider, monkeypatch):
    monkeypatch.setattr(retry, "FIRST_BACKOFF", 0.001)
    call_cost = replica.work().cost_usd / 60
    configure(max_monthly_cost_usd=call_cost * 250)
    provider.answer = lambda call: Fault(200, body="{}") if sum_in(call) == 7 else sound_judge(call)
    monkeypatch.setattr(retry, "PATIENCE", 0.05)
    monkeypatch.setattr(retry.HangDetector, "hung_after", 60)
    replica.sync()
    request_run(replica.ctx, "support", "test")
    replica.work()
    wasted = sum(sum_in(call) == 7 for call in provider.calls[60:])
    judge = replica.ctx.standings.one("support").judge
    with replica.db.read() as session:
        reserved = reserved_by_others(session, judge, None, replica.db.now())
    assert wasted > 1
    assert reserved == pytest.approx(wasted * call_cost, rel=0.1)


def test_cutting_a_row_needs_no_room_under_the_daily_limit(replica, project, configure):
    configure(max_runs_per_day=1)
    replica.work()
    project.write_gold(sums(59))
    assert replica.work().state == "complete"


def test_a_rubric_that_flaps_faster_than_a_run_does_not_use_up_the_day(replica, project, clock):
    for flap in range(20):
        project.write("support.md", RUBRIC + " Be kind." * (flap % 2))
        replica.sync()
        clock.advance(seconds=1)
        claim = replica.claim(held=True)
    assert replica.execute(claim).state == "complete"


def test_the_canary_stops_at_the_cap(bench):
    cap = bench.start().cost_usd * 2
    bench.project.config["judges"]["support"]["max_monthly_cost_usd"] = cap
    bench.reload()
    assert 55 <= bench.tick(5, hours=1) <= 60
    assert bench.tick(5, hours=1) == 0
    assert spent(bench.ctx) <= cap
    assert bench.judge.capped_in == "2027-01"
    assert "max_monthly_cost_usd" in bench.judge.canary.error
    assert bench.tick(days=30) > 0


def test_a_cap_that_cannot_hold_says_so(replica, configure):
    configure(model="house-model-7", max_monthly_cost_usd=1)
    replica.work()
    [notice] = replica.ctx.standings.one("support").notices
    assert "price is unknown" in notice


def test_requests_in_a_loop_end_with_no_cap_and_no_price(replica, configure, clock, monkeypatch):
    monkeypatch.setattr(budget, "REQUESTED_RUNS_PER_DAY", 3)
    configure(model="house-model-7")
    runs = [replica.work()]
    for _ in range(4):
        request_run(replica.ctx, "support", "test")
        runs.append(replica.work())
    assert [run is not None for run in runs] == [True, True, True, False, False]
    assert "in a loop" in replica.runs()[-1].deferred
    clock.advance(days=1)
    assert replica.work().state == "complete"
