from monitor.store.history import past_runs
from tests.support.daemon import API_TOKEN
from tests.support.pages import signed_in
from tests.support.project import sums


def history(replica):
    with replica.db.read() as session:
        return [run.id for run in past_runs(session, "support", 0, 100)[0]]


def test_a_sitting_with_pauses_makes_one_run(replica, clock, provider):
    first = replica.work()
    for count, row in enumerate(sums(4, 100), 1):
        clock.advance(minutes=20)
        replica.label([row])
        run = replica.work()
        assert run.summary.newly_labelled.cases == count

    assert history(replica) == [run.id, first.id]
    assert (run.previous_id, run.gold_diff.added, run.calls) == (first.id, 4, 4)
    assert len(provider.calls) == 64
    assert len(replica.ctx.standings.one("support").judge.kappas) == 2
    token = {"Authorization": f"Bearer {API_TOKEN}"}
    listed = signed_in(replica.db).get("/api/v1/judges/support/runs", headers=token).json()
    assert [each["id"] for each in listed["items"]] == [run.id, first.id]

    clock.advance(minutes=31)
    replica.label(sums(1, 200))
    assert history(replica)[1:] == [run.id, first.id]
    assert replica.work().previous_id == run.id


def test_an_edit_of_the_file_keeps_its_own_run(replica, project):
    replica.work()
    replica.label(sums(1, 100))
    replica.work()
    project.write_gold(sums(61))
    replica.work()
    replica.label(sums(1, 101))
    replica.work()
    assert len(history(replica)) == 4
