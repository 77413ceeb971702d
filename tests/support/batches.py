"""A scheduled run on demand, without waiting for a cron slot."""

from monitor.core.triggers import Trigger
from monitor.runs.lifecycle import enqueue
from monitor.store.judges import lock_judge


def queue(db, kind, judge="support"):
    with db.write() as session:
        enqueue(session, lock_judge(session, judge), Trigger(kind=kind, evidence=""), db.now())
