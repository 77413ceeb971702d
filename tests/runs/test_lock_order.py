"""Everything that writes for a judge locks the judge first, so that nothing can deadlock."""

from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import text

from monitor.canary import weighing
from monitor.core.reply import Reply
from monitor.runs.attempt import Attempt
from monitor.runs.claim import claim_next
from monitor.store.spend import record_spend
from tests.support.bench import request_run
from tests.support.provider import Answer
from tests.support.services import eventually


def someone_waits_for_a_lock(db):
    with db.read() as session:
        return session.connection().scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted"))


def test_a_canary_alarm_and_a_runs_replies_are_both_saved(bench, postgres, monkeypatch):
    bench.project.config["database_url"] = postgres.new_database()
    bench.start()
    db = bench.ctx.db
    request_run(bench.ctx, "support", "asked for")
    attempt = Attempt(db, claim_next(bench.ctx, "support", set()))
    bench.provider.answer = lambda call: Answer("PASS", model="another")
    saves = []

    def pause_while_the_run_saves(*arguments):
        record_spend(*arguments)
        saves.append(thread.submit(attempt.save, [(attempt.unanswered()[0], Reply("PASS"))]))
        eventually(lambda: someone_waits_for_a_lock(db))

    monkeypatch.setattr(weighing, "record_spend", pause_while_the_run_saves)
    with ThreadPoolExecutor(1) as thread:
        bench.tick(seconds=1)
    assert [save.result() for save in saves] == [None]
    running, queued = bench.runs()[1:]
    assert (running.judged, queued.kinds) == (1, {"model_change"})
