"""A version that returns within a day is not paid for again."""

import pytest

from monitor.core.reply import Reply
from monitor.runs.attempt import Attempt
from monitor.store.judgments import list_judgments
from monitor.store.leases import LeaseLostError
from tests.support.bench import request_run
from tests.support.project import RUBRIC, sound_judge

KIND = f"{RUBRIC} Be kind."


def kind_is_lenient(call):
    return "PASS" if "Be kind" in call.prompt else sound_judge(call)


def test_a_rubric_that_flaps_buys_each_text_and_its_canary_once(bench):
    bench.provider.answer = kind_is_lenient
    bench.start()
    for flap in range(16):
        bench.tick()
        is_kind = flap % 2 == 0
        bench.project.write("support.md", KIND if is_kind else RUBRIC)
        bench.reload()
        run = bench.work()
        assert (run.summary.false_positive_rate.value, run.regressed) == (is_kind, is_kind)
        with bench.ctx.db.read() as session:
            assert len(list_judgments(session, run.id)) == 60
            assert len(list_judgments(session, run.id, "changed")) == 20
    assert len(bench.provider.calls) == 2 * 60 + 198  # No edit lasted long enough to be learned.


def test_replies_serve_for_a_day_however_often_they_are_passed_on(replica, project, clock):
    replica.work()
    calls = []
    for text in (KIND, RUBRIC) * 2:
        clock.advance(hours=7)
        project.write("support.md", text)
        calls.append(replica.work().calls)
    assert calls == [60, 0, 0, 60]


def test_a_request_asks_afresh_although_the_version_has_just_returned(replica, project):
    replica.work()
    project.write("support.md", KIND)
    replica.work()
    project.write("support.md", RUBRIC)
    replica.sync()
    request_run(replica.ctx, "support", "test")
    assert replica.work().calls == 60


def test_replies_from_before_a_change_of_model_are_not_used(replica, project, provider):
    replica.work()
    project.write("support.md", KIND)
    replica.work()
    provider.answer = lambda call: "PASS"
    request_run(replica.ctx, "support", "test")
    assert replica.work().model_changed
    project.write("support.md", RUBRIC)
    assert replica.work().summary.false_positive_rate.value == 1


def test_runs_that_are_cut_short_add_up_with_their_late_replies(replica, project, provider, clock):
    replica.sync()
    claim = replica.claim()
    for text in (KIND, RUBRIC):
        attempt = Attempt(replica.db, claim)
        replies = [(question, Reply(question.label)) for question in attempt.unanswered()]
        attempt.save(replies[:10])
        project.write("support.md", text)
        replica.sync()
        clock.advance(seconds=1)
        claim = replica.claim(held=True)
        for late in (replies[10:15], replies[15:20]):
            with pytest.raises(LeaseLostError):
                attempt.save(late)
    run = replica.execute(claim)
    assert (run.state, run.judged, len(provider.calls)) == ("complete", 60, 40)
    assert run.checked_at == run.finished_at
