"""Migrations, odd text and retention, on both databases."""

import multiprocessing
import os
import signal
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Engine, event, text
from sqlmodel import SQLModel

from monitor.config.settings import Settings
from monitor.core.errors import InputError
from monitor.runs.retention import prune
from monitor.store.database import Database
from monitor.store.gold import load_cases
from monitor.store.judgments import list_judgments
from monitor.store.migrate import migrate
from monitor.store.replicas import end_stalled_transactions
from tests.support.bench import request_run
from tests.support.project import sound_judge
from tests.support.services import eventually


def differences(db):
    import_module("monitor.daemon.serving")  # And with it, every feature's tables.
    with db.read() as session:
        return compare_metadata(MigrationContext.configure(session.connection()), SQLModel.metadata)


def test_migrations_build_the_declared_schema(db):
    assert differences(db) == []


def die_while_migrating(settings, statement):
    statements = iter(range(statement, -1, -1))

    @event.listens_for(Engine, "after_cursor_execute")
    def count_down(*_):
        if not next(statements):
            os.kill(os.getpid(), signal.SIGKILL)

    Database.open(settings)


def test_a_kill_during_a_migration_leaves_a_database_that_opens(database_url, tmp_path):
    settings = Settings(data_dir=tmp_path, database_url=database_url)
    for statement in range(3, 24, 4):
        fork = multiprocessing.get_context("fork")
        victim = fork.Process(target=die_while_migrating, args=(settings, statement))
        victim.start()
        victim.join()
        assert victim.exitcode == -signal.SIGKILL
    db = Database.open(settings)
    assert differences(db) == []
    db.close()


def test_a_database_from_a_later_release_is_refused(db):
    with db.write() as session:
        session.exec(text("UPDATE alembic_version SET version_num = 'future'"))
    with pytest.raises(InputError, match="newer release"), db.write() as session:
        migrate(session.connection())


def test_nul_and_lone_surrogates_are_harmless(replica, project, provider, configure, db):
    odd = '{"question": "What is 1 + 1? \\u0000 \\ud800", "answer": "2", "label": "pass"}'
    configure(gold={"path": ["support.csv", str(project.write("odd.jsonl", odd))]})
    provider.answer = lambda call: f"\0 \ud800\n{sound_judge(call)}"
    run = replica.work()
    assert (run.cases, run.summary.kappa.value) == (61, 1)
    with db.read() as session:
        assert load_cases(session, run.gold)[-1].fields["question"].endswith("\0 \ufffd")


def test_retention_drops_old_replies_and_keeps_figures_and_the_latest(replica, db, clock):
    old = replica.work()
    request_run(replica.ctx, "support", "test")
    latest = replica.work()
    clock.advance(days=2)
    prune(db, keep_replies=86400)
    with db.read() as session:
        kept = [
            {(j.reply, j.verdict) for j in list_judgments(session, r.id)} for r in (old, latest)
        ]
        assert len(load_cases(session, old.gold)) == 60
    assert kept == [{(None, "pass"), (None, "fail")}, {("PASS", "pass"), ("FAIL", "fail")}]
    assert replica.runs()[0].summary == old.summary


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_the_locks_of_a_replica_paused_in_a_pipeline_are_freed(replica, db):
    def is_locked():
        with db.write() as session:
            return not session.exec(text("SELECT name FROM judge FOR UPDATE SKIP LOCKED")).all()

    replica.sync()
    paused = db.engine.raw_connection()
    wire = paused.driver_connection.pgconn
    wire.enter_pipeline_mode()
    wire.send_query_params(b"UPDATE judge SET revision = revision + 1", [])
    wire.send_flush_request()
    wire.flush()
    eventually(is_locked)
    end_stalled_transactions(db, timeout=600)
    assert is_locked()
    eventually(lambda: end_stalled_transactions(db, timeout=0.5) or not is_locked())
    paused.invalidate()
