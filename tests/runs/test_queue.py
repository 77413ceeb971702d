"""The queue's rules, on both databases."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy.exc import IntegrityError

from monitor.core.reply import Reply
from monitor.runs.attempt import Attempt
from monitor.store.leases import LeaseLostError
from monitor.store.spend import spend_of
from monitor.store.tables import Run
from monitor.triggers.schedule import serve_slots
from tests.support.bench import request_run
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Answer, Fault


def half_done(replica):
    replica.sync()
    attempt = Attempt(replica.db, replica.claim())
    attempt.save([(question, Reply("PASS")) for question in attempt.unanswered()[:30]])
    return attempt


def test_triggers_join_the_queued_run_and_one_worker_wins_it(replica):
    replica.sync()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: request_run(replica.ctx, "support", f"click {n % 2}"), range(12)))
        claims = list(pool.map(lambda _: replica.claim(held=True), range(6)))
    [run] = replica.runs()
    assert sorted(t.evidence for t in run.triggers) == ["a new judge", "click 0", "click 1"]
    assert sum(claim is not None for claim in claims) == 1


def test_the_database_itself_refuses_a_second_queued_run(replica, db):
    replica.sync()
    twin = Run(**vars(replica.runs()[0]) | {"id": None, "_sa_instance_state": None})
    with pytest.raises(IntegrityError), db.write() as session:
        session.add(twin)


def test_a_worker_that_lost_its_claim_cannot_write(replica, provider):
    paused = half_done(replica)
    taken_over = replica.claim()
    with pytest.raises(LeaseLostError):
        paused.save([(paused.unanswered()[0], Reply("PASS"))])
    with replica.db.read() as session:
        assert spend_of(session, "support", replica.db.now()).calls == 31
    run = replica.execute(taken_over)
    assert (run.id, run.state, run.judged, len(provider.calls)) == (
        paused.run.id,
        "complete",
        60,
        30,
    )


def test_replies_a_day_old_are_not_resumed(replica, provider, clock):
    half_done(replica)
    clock.advance(hours=24)
    assert replica.work().kinds == {"first_run"}
    assert [run.state for run in replica.runs()] == ["superseded", "complete"]
    assert len(provider.calls) == 60


def test_an_edit_supersedes_the_running_run_only_once_it_has_settled(replica, project, clock):
    half_done(replica)
    project.write("support.md", RUBRIC + " Be strict.")
    replica.sync()
    assert replica.claim(held=True) is None
    clock.advance(seconds=1)
    assert replica.claim(held=True).run.kinds == {"first_run", "rubric_change"}
    assert [run.state for run in replica.runs()] == ["superseded", "running"]


def test_a_failed_run_keeps_the_figures_backs_off_and_resumes(replica, provider, clock):
    good = replica.work()
    provider.answer = lambda call: Fault(401) if sum_in(call) == 7 else "PASS"
    request_run(replica.ctx, "support", "test")
    failed = replica.work()
    assert (failed.state, failed.cause, failed.summary) == ("failed", "auth", None)
    assert replica.ctx.standings.one("support").last.id == good.id
    assert replica.work() is None

    provider.answer, provider.calls = sound_judge, []
    clock.advance(minutes=30)
    resumed = replica.work()
    assert (resumed.id, resumed.state, resumed.error) == (failed.id, "complete", None)
    assert len(provider.calls) == 60 - failed.judged < 60


def test_a_new_run_keeps_what_a_failed_one_paid_for(replica, provider):
    provider.answer = lambda call: Fault(401) if sum_in(call) == 7 else sound_judge(call)
    failed = replica.work()
    provider.answer = sound_judge
    request_run(replica.ctx, "support", "test")
    run = replica.work()
    assert (run.kinds, run.calls) == ({"first_run", "manual"}, 60 - failed.judged)
    assert run.summary.kappa.value == 1


def test_a_model_swap_during_a_run_starts_it_again(replica, provider):
    provider.answer = lambda call: (
        Answer("PASS", model="old")
        if len(provider.calls) < 20
        else Answer(sound_judge(call), model="new")
    )
    run = replica.work()
    assert (run.state, run.served_model, run.summary.kappa.value) == ("complete", "new", 1)
    assert run.calls == len(provider.calls) > 60


def test_two_models_are_never_pooled_nor_bought_again(replica, provider, clock):
    provider.answer = lambda call: Answer("PASS", model=f"m{sum_in(call) % 2}")
    run = replica.work()
    assert (run.state, run.cause) == ("failed", "mixed_models")
    clock.advance(days=2)
    assert replica.work() is None
    assert len(provider.calls) <= 120


def test_old_replies_do_not_end_the_alert_about_a_failed_run(replica, project, provider):
    replica.work()
    provider.answer = lambda call: Answer("PASS", model=f"m{sum_in(call) % 2}")
    request_run(replica.ctx, "support", "test")
    replica.work()
    project.write_gold(sums(59))
    assert replica.work().state == "complete"
    assert replica.ctx.standings.one("support").failed.cause == "mixed_models"


def test_a_gold_change_asks_only_new_cases_and_is_no_fresh_check(replica, project, provider, clock):
    first = replica.work()
    clock.advance(days=3)
    relabelled = [sums()[0] | {"label": "pass"}, *sums(69, start=1)]
    project.write_gold(relabelled[::-1])
    run = replica.work()
    assert (run.kinds, run.calls, run.cases, len(provider.calls)) == ({"gold_change"}, 10, 70, 70)
    assert run.summary.confusion["pass"]["fail"] == 1
    assert run.checked_at == first.checked_at < run.finished_at


def test_a_gold_change_does_not_end_a_regression(replica, project, provider):
    replica.work()
    provider.answer = lambda call: "PASS"
    request_run(replica.ctx, "support", "test")
    assert replica.work().regressed
    project.write_gold(sums(61))
    assert replica.work().regressed


def test_missed_slots_make_one_run_and_an_overdue_one_is_unverified(replica, clock):
    replica.work()
    clock.advance(days=24, hours=8)
    assert replica.trust().status == "trusted"
    clock.advance(days=90)
    assert replica.trust() == (
        "unverified",
        ["the run scheduled for 2027-02-01 09:00 UTC is overdue"],
    )
    serve_slots(replica.ctx)
    assert replica.work().kinds == {"schedule"}
    serve_slots(replica.ctx)
    assert replica.work() is None
    assert replica.trust().status == "trusted"


def test_a_clock_that_jumps_ahead_and_back_leaves_nothing_stuck(replica, clock):
    replica.work()
    clock.advance(days=3650)
    serve_slots(replica.ctx)
    clock.advance(days=-3650)
    serve_slots(replica.ctx)
    assert replica.work().state == "complete"
    assert f"{replica.ctx.standings.one('support').next_run_at:%F}" == "2027-02-01"


def test_runs_past_the_daily_limit_wait_and_none_is_dropped(replica, configure, clock):
    configure(max_runs_per_day=1)
    replica.work()
    configure(model="claude-haiku-4-5")
    assert replica.work() is None
    assert "max_runs_per_day" in replica.runs()[-1].deferred
    clock.advance(days=1)
    assert replica.work().kinds == {"settings_change"}


def test_an_unknown_price_is_unknown_not_zero(replica, configure):
    configure(model="house-model-7")
    assert replica.work().cost_usd is None


def test_one_request_by_a_person_does_not_pay_for_endless_edits(replica, configure, clock):
    configure(max_runs_per_day=2)
    replica.sync()
    request_run(replica.ctx, "support", "test")
    started = []
    for edit in range(8):
        started.append(replica.claim(held=True))
        configure(model=f"model-{edit}")
        replica.sync()
        clock.advance(seconds=1)
    assert sum(run is not None for run in started) == 4


def test_raising_a_limit_releases_the_waiting_run(replica, configure):
    configure(max_runs_per_day=0)
    assert replica.work() is None
    configure(max_runs_per_day=1)
    assert replica.work().state == "complete"


def test_edits_that_never_pause_do_not_hold_a_run_back_for_ever(replica, project, clock):
    replica.work()
    for size in range(61, 85):
        project.write_gold(sums(size))
        replica.sync()
        clock.advance(milliseconds=100)
    assert replica.claim().run.cases == 84


def test_a_model_that_the_provider_no_longer_knows_is_unverified(replica, provider):
    replica.work()
    provider.answer = lambda call: Fault(404)
    request_run(replica.ctx, "support", "test")
    replica.work()
    assert replica.trust().status == "unverified"
