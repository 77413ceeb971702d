"""A judge's criteria pay once for each round, and never take old replies for fresh ones."""

import json

import pytest

from monitor.runs.retention import prune
from monitor.store.judgments import list_judgments
from monitor.triggers.manual import request_runs
from tests.support.batches import queue
from tests.support.bench import request_run
from tests.support.criteria import NAMES, add_criteria, rows, sound_on_all, truth
from tests.support.project import RUBRIC, sum_in
from tests.support.provider import Answer, Fault
from tests.support.replica import Replica

CASES = 20
FACTS, SAFETY, TONE = NAMES
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def judge(project, provider):
    return add_criteria(project, provider, rows(CASES))


@pytest.fixture
def replica(judge, project, db, clock):
    return Replica(project.path, db)


@pytest.fixture
def work(replica, provider):
    """Gives each judge its turn, and returns how many calls that made."""

    def in_turn(names=NAMES):
        before = len(provider.calls)
        for name in names:
            replica.work(name)
        return len(provider.calls) - before

    return in_turn


def last_runs(replica, names=NAMES):
    return [replica.runs(name)[-1] for name in names]


def all_are_fresh(replica):
    return all(run.state == "complete" and not run.reuses_replies for run in last_runs(replica))


def test_each_trigger_pays_once_even_if_a_criterion_notices_it_late(replica, work, db, clock):
    assert work() == CASES
    for kind in ("schedule", "model_change", "traffic_shift"):
        clock.advance(minutes=1)
        calls = 0
        for name in reversed(NAMES):
            queue(db, kind, name)
            calls += work([name])
        assert (kind, calls) == (kind, CASES)
        assert all_are_fresh(replica)
    assert [run.summary.kappa.value for run in last_runs(replica)] == [1, 1, 1]
    assert not any(each.judge.model_doubted_at for each in replica.ctx.standings.all())
    assert sum(each.calls for each in replica.ctx.standings.spend().values()) == 4 * CASES


@on_sqlite
def test_edits_of_what_they_share_pay_once(replica, work, project, judge):
    work()
    project.write("support.md", f"Be fair. {RUBRIC}")
    assert (work(), all_are_fresh(replica)) == (CASES, True)
    judge["params"] = {"max_tokens": 99}
    project.save()
    assert (work(), all_are_fresh(replica)) == (CASES, True)
    project.write_gold(rows(CASES + 5))
    assert work() == 5
    assert [run.judged for run in last_runs(replica)] == [CASES + 5] * 3


@on_sqlite
def test_labels_with_different_gaps_pay_for_their_union(replica, work, project):
    gaps = {"facts": range(8), "safety": range(6, 12), "tone": range(7, 20)}
    project.write_gold(rows(CASES, unlabelled=lambda name, number: number in gaps[name]))
    assert work() == CASES - 1
    assert [run.cases for run in last_runs(replica)] == [12, 14, 7]


@on_sqlite
def test_a_missing_field_is_invalid_for_its_criterion_alone(replica, work, provider):
    provider.answer = lambda call: json.dumps(truth(sum_in(call)) | {"tone": None})
    work()
    assert [run.summary.invalid_rate.value for run in last_runs(replica)] == [0, 0, 1]


@on_sqlite
@pytest.mark.parametrize(("hours", "calls"), [(5, 0), (25, CASES)])
def test_a_new_or_edited_criterion_leaves_the_others_alone(
    replica, work, project, judge, clock, hours, calls
):
    work()
    [first, *_] = last_runs(replica)
    clock.advance(hours=hours)
    judge["criteria"]["extra"] = {"verdict_field": "tone", "label": "facts_ok"}
    judge["criteria"]["tone"]["verdict_field"] = "safety"
    project.save()
    assert work([*NAMES, "support.extra"]) == calls
    assert [len(replica.runs(name)) for name in NAMES] == [1, 1, 2]
    for run in last_runs(replica, [TONE, "support.extra"]):
        assert (run.checked_at == first.started_at) == (calls == 0)


@on_sqlite
def test_a_request_never_takes_the_replies_of_an_earlier_one(replica, work, clock):
    work()
    for name in NAMES:
        clock.advance(seconds=1)
        request_runs(replica.ctx, [name], "asked for")
        assert work() == CASES


@on_sqlite
def test_requests_for_each_criterion_in_turn_make_one_round(replica, work, clock, provider):
    work()
    clock.advance(seconds=1)
    request_run(replica.ctx, TONE, "asked for")
    claim = replica.claim(TONE)
    for name in (FACTS, SAFETY):
        clock.advance(seconds=1)
        request_run(replica.ctx, name, "asked for")
    replica.execute(claim)
    assert (work(), len(provider.calls)) == (0, 2 * CASES)
    assert [run.pooled.runs for run in last_runs(replica)] == [2, 2, 2]


@on_sqlite
def test_a_command_goes_on_with_a_round_that_was_cut_between_two_runs(replica, work, clock):
    replica.sync()
    [first, *_] = request_runs(replica.ctx, NAMES, "asked for", join_running=True)
    work([FACTS])
    clock.advance(hours=1)
    again = request_runs(replica.ctx, NAMES, "asked for", join_running=True)
    assert (again[0].id, work(), all_are_fresh(replica)) == (first.id, 0, True)


@on_sqlite
def test_a_reply_that_a_criterion_has_counted_is_not_fresh_for_it_again(
    replica, work, project, provider, clock
):
    project.write_gold(rows(CASES, unlabelled=lambda name, n: name == "facts" and n >= 10))
    provider.answer = lambda call: Fault(401) if sum_in(call) >= 10 else sound_on_all(call)
    work()
    assert [run.state for run in last_runs(replica)] == ["complete", "failed", "failed"]
    provider.answer = sound_on_all
    clock.advance(seconds=1)
    request_runs(replica.ctx, NAMES, "asked for")
    assert work([SAFETY, TONE]) == 10
    assert work([FACTS]) == 10


@on_sqlite
def test_a_change_of_model_takes_no_reply_from_before_it(replica, work, db, clock):
    assert work([FACTS]) == CASES
    clock.advance(seconds=1)
    for name in NAMES:
        queue(db, "model_change", name)
    assert work(reversed(NAMES)) == CASES


@on_sqlite
def test_a_new_model_that_a_gold_edit_meets_is_asked_once(replica, work, project, provider):
    work()
    provider.answer = lambda call: Answer(sound_on_all(call), model="another")
    project.write_gold(rows(CASES + 1))
    assert work() == CASES + 1 + len(NAMES)
    assert {run.served_model for run in last_runs(replica)} == {"another"}


def test_only_one_criterion_is_at_work_on_any_replica(replica, project, db):
    other = Replica(project.path, db)
    replica.sync()
    other.sync()
    claim = replica.claim(TONE)
    assert (other.claim(FACTS), replica.claim(SAFETY, held=True)) == (None, None)
    replica.execute(claim)
    assert other.execute(other.claim(FACTS)).calls == 0


@on_sqlite
def test_a_scheduled_round_sends_one_batch(replica, work, project, provider, db, clock):
    project.config["providers"]["anthropic"]["batch"] = True
    project.save()
    work()
    clock.advance(minutes=1)
    for name in NAMES:
        queue(db, "schedule", name)
    assert work() == 0
    clock.advance(hours=30)
    assert (work(), all_are_fresh(replica)) == (0, True)
    assert [len(batch.requests) for batch in provider.batches] == [CASES]


@on_sqlite
@pytest.mark.parametrize("limit", ["max_monthly_cost_usd", "max_runs_per_day"])
def test_a_limit_holds_for_the_criteria_together(replica, work, project, judge, db, clock, limit):
    work()
    cost = last_runs(replica)[0].cost_usd
    judge[limit] = {"max_monthly_cost_usd": 2.5 * cost, "max_runs_per_day": 2}[limit]
    project.save()
    for calls in (CASES, 0):
        clock.advance(minutes=1)
        for name in NAMES:
            queue(db, "schedule", name)
        assert work(reversed(NAMES)) == calls
        assert [limit in (run.deferred or "") for run in last_runs(replica)] == [not calls] * 3


def test_a_reply_is_kept_while_a_sibling_keeps_it(replica, work, db, clock):
    work()
    clock.advance(days=2)
    request_runs(replica.ctx, [FACTS], "asked for")
    work()
    prune(db, keep_replies=60)
    assert replica.runs(FACTS)[0].pruned
    with db.read() as session:
        assert all(each.reply for each in list_judgments(session, replica.runs(TONE)[0].id))
