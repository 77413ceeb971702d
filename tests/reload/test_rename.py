"""Renaming a judge, with and without `renamed_from`, on both databases."""

import pytest
import sqlalchemy as sa
import tomli_w

from monitor.config.load import load_config
from monitor.labels.history import labels_in_force
from monitor.reload.rename import tables_by_judge
from monitor.reload.served import displaced_config, note_served
from monitor.store import replicas
from monitor.traffic.intake import Intake
from monitor.traffic.windows import open_window
from tests.support.bench import request_run
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.replica import Replica


@pytest.fixture
def rename(project):
    def rename(old, new, **keys):
        table = project.config["judges"].pop(old)
        table.pop("renamed_from", None)
        project.save(judges=project.config["judges"] | {new: table | keys})

    return rename


@pytest.fixture
def labelled(replica, provider, configure):
    """A judge with a canary and traffic, which only its 50 labels from the queue show to be bad."""
    provider.answer = lambda call: sound_judge(call) if sum_in(call) < 60 else "PASS"
    configure(canary_every="1h")
    replica.work()
    replica.label(sums(50, start=60))
    replica.work()
    send(replica, "support", 5)
    assert (replica.trust().status, len(provider.calls)) == ("untrusted", 110)
    return replica


def send(replica, name, count):
    Intake(replica.ctx).take_records(name, sums(count, start=500))


def rows_of(db, name):
    """How many rows the name has in each table that has any."""
    with db.read() as session:
        counts = {
            table.name: session.scalar(sa.select(sa.func.count()).where(table.c.judge == name))
            for table in tables_by_judge()
        }
    return {table: count for table, count in counts.items() if count}


def names(replica):
    return [standing.name for standing in replica.ctx.standings.all()]


def test_everything_moves_and_moves_back_with_no_call(labelled, rename, project, provider, db):
    rows, trust = rows_of(db, "support"), labelled.trust()
    assert {"canarystate", "label", "queueditem", "run", "spend", "trafficwindow"} <= rows.keys()
    steps = [
        ("support", "help", {"renamed_from": "support"}),
        ("help", "care", {"renamed_from": "help"}),
        ("care", "support", {}),
    ]
    for old, new, keys in steps:
        rename(old, new, **keys)
        assert labelled.work(new) is None
        replicas.leave(db, labelled.ctx.replica)
        labelled = Replica(project.path, db)  # The key stays through a restart.
        assert (labelled.sync(), labelled.work(new)) == ({}, None)
        assert (names(labelled), rows_of(db, new), rows_of(db, old)) == ([new], rows, {})
        assert labelled.trust(new) == labelled.trust("support") == trust
        assert labelled.ctx.standings.spend()[new].calls == len(provider.calls) == 110
        assert not any(s.judge.removed_at for s in labelled.ctx.standings.ever_stored().values())


def test_a_plain_rename_is_held_until_it_is_declared(labelled, rename, provider):
    rename("support", "help")
    assert 'set renamed_from = "support"' in labelled.sync()["help"]
    assert labelled.work("help") is None
    assert labelled.trust("help").status == "unverified"
    assert labelled.ctx.standings.one("support", removed_too=True).judge.removed_at

    rename("help", "help", renamed_from="support")
    assert labelled.work("help") is None
    assert (labelled.trust("help").status, len(provider.calls)) == ("untrusted", 110)
    assert labelled.ctx.standings.one("help").judge.removed_at is None


def test_a_rename_with_a_new_rubric_is_held_too(labelled, rename, project):
    project.write("support.md", RUBRIC + " Be strict.")
    rename("support", "help")
    assert "renamed_from" in labelled.sync()["help"]


def test_a_rename_that_rewords_the_rubric_and_cuts_the_gold_file_is_held(
    replica, rename, project, provider
):
    provider.answer = lambda call: "PASS" if sum_in(call) == 0 else sound_judge(call)
    rows = [row | {"incident": "yes" * (n == 0)} for n, row in enumerate(sums(90))]
    project.add_judge(rows=rows, gold={"critical": "incident"})
    replica.work()
    project.write("support.md", f"Kindly. {RUBRIC}")
    project.write_gold(rows[1:])
    rename("support", "help")
    assert "with the status untrusted" in replica.sync()["help"]


def test_a_plain_rename_that_loses_nothing_is_a_new_judge(replica, rename):
    replica.work()
    rename("support", "help")
    assert replica.work("help").kinds == {"first_run"}


def test_a_key_that_comes_late_joins_both_histories(labelled, rename, provider, db):
    rename("support", "help", renamed_from="")
    labelled.work("help")
    labelled.label(sums(5, start=108), "help")  # The old name has two of them.
    labelled.work("help")
    send(labelled, "help", 2)

    rename("help", "help", renamed_from="support")
    assert labelled.sync() == {}
    assert labelled.trust("help").status == "unverified"
    run = labelled.work("help")
    assert (run.cases, labelled.trust("help").status) == (113, "untrusted")
    assert run.calls <= 48
    assert (rows_of(db, "support"), len(labelled.runs("help"))) == ({}, 5)
    assert labelled.ctx.standings.spend()["help"].calls == len(provider.calls)
    with db.read() as session:
        assert len(labels_in_force(session, "help")) == 53
        assert open_window(session, "help").records == 5


def test_an_unknown_former_name_is_harmless(replica, configure):
    configure(renamed_from="never-was")
    assert replica.work().state == "complete"
    assert list(replica.ctx.standings.ever_stored()) == ["support"]


def test_a_rolling_update_and_its_rollback(labelled, rename, project, provider, db):
    old = Replica(project.write("old.toml", tomli_w.dumps(project.config)), db)
    old.sync()
    replicas.leave(db, labelled.ctx.replica)
    rename("support", "help", renamed_from="support")
    new = Replica(project.path, db)
    for replica in (new, old, Replica(old.path, db), new):
        assert (replica.sync(), names(replica)) == ({}, ["help"])
    assert new.ctx.standings.one("help").judge.disputed_since
    send(old, "support", 1)
    note_served(old.ctx, old.path)
    assert displaced_config(Replica(old.path, db).ctx, old.path, load_config(old.path), ["support"])

    replicas.leave(db, new.ctx.replica)
    assert old.work() is None
    assert (names(old), old.trust().status, len(provider.calls)) == (["support"], "untrusted", 110)
    with db.read() as session:
        assert open_window(session, "support").records == 6


def test_a_run_in_flight_ends_under_the_new_name(replica, rename, provider, db):
    first = replica.work()
    request_run(replica.ctx, "support", "asked for")
    claim = replica.claim()
    rename("support", "help", renamed_from="support")
    replica.sync()
    replica.execute(claim)
    last = replica.ctx.standings.one("help").last
    assert (last.id, last.previous_id, bool(last.change)) == (claim.run.id, first.id, True)
    assert replica.ctx.standings.spend()["help"].calls == len(provider.calls) == 120
    assert rows_of(db, "support") == {}


def test_a_former_name_can_be_given_to_a_new_judge(labelled, rename, project):
    rename("support", "help", renamed_from="support")
    labelled.sync()
    rename("help", "help")
    project.add_judge()
    labelled.sync()
    assert labelled.work().cases == 60
    assert (labelled.trust().status, labelled.trust("help").status) == ("trusted", "untrusted")


def test_a_name_cannot_be_taken_over_twice(replica, rename, project):
    replica.sync()
    rename("support", "help", renamed_from="support")
    replica.sync()
    rename("help", "help")
    project.add_judge("other", renamed_from="support")
    assert 'which has become "help"' in replica.sync()["other"]


def test_a_rename_deals_with_every_unique_index():
    unique = {each.name for table in tables_by_judge() for each in table.indexes if each.unique}
    assert unique == {"one_queued_run", "one_running_run", "one_open_window"}
