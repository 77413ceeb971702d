"""Move a run from state to state. Only this, `gathering`, `endings` and `cancel` change a run.

    queued -> running -> complete
                |  ^
                v  | retry
               failed

A queued or running run, or a failed one that waits for its retry, can also become `superseded`,
or `cancelled` by a person.

Each function needs the judge's row locked (`store.judges.lock_judge`), or takes that lock itself.
A running run belongs to the worker that has its lease, and to nobody between looks at a batch.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, select, update

from monitor.core.errors import InputError
from monitor.core.triggers import Trigger, joined
from monitor.runs import cap, gathering
from monitor.runs.reusable import is_fresh
from monitor.runs.rounds import round_for
from monitor.runs.rules import RULES, Urgency, is_automatic, rule_of
from monitor.store.database import Database
from monitor.store.gold import size_of
from monitor.store.judges import lock_judge
from monitor.store.leases import LeaseLostError, is_held, revoke
from monitor.store.runs import last_complete, pending_run
from monitor.store.tables import Judge, Lease, Run, State
from monitor.telemetry import counters

_MOST_WAITS = 10
"""Edits that never pause hold a run back for only so many times their wait."""


@dataclass
class Claim:
    """A running run in a worker's hands."""

    run: Run
    """The worker's copy of the row."""
    lease: Lease
    is_lost: bool = False
    """The worker has noticed that the lease is no longer its own."""


def lease_name(run_id: int) -> str:
    return f"run {run_id}"


def lock_claimed_judge(session: Session, claim: Claim) -> Judge:
    """Lock the judge of a claimed run. Raises LeaseLostError if the run has moved on."""
    judge = lock_judge(session, claim.run.judge)
    if not is_held(session, claim.lease):
        raise LeaseLostError
    return judge


@contextmanager
def holding(db: Database, claim: Claim) -> Iterator[tuple[Session, Judge, Run]]:
    """Open a transaction on a claimed run. Raises LeaseLostError if the run has moved on."""
    with db.write() as session:
        judge = lock_claimed_judge(session, claim)
        run = session.get_one(Run, claim.run.id)
        yield session, judge, run
    claim.run = run


# Before a run starts


def enqueue(
    session: Session,
    judge: Judge,
    trigger: Trigger,
    now: datetime,
    wait: float = 0,
    round_at: datetime | None = None,
) -> Run:
    """Queue a run that starts after `wait` seconds, or add the trigger to the queued one.

    Write the marker that the trigger consumes, such as a cron slot, in the same transaction.
    `round_at` is the round for a criterion's run, where the caller knows it.
    """
    if judge.version is None or judge.gold is None:
        raise InputError(f'Judge "{judge.name}" cannot run yet: {judge.problem}')
    run = pending_run(session, judge.name, State.QUEUED)
    if run is None:
        run = Run(
            judge=judge.name, triggers=[], version=judge.version, gold=judge.gold, queued_at=now
        )
        session.add(run)
    run.due_at = _start_time(run, trigger, now, timedelta(seconds=wait))
    run.triggers = joined(run.triggers, [trigger])
    if trigger.by_person:
        run.deferred = None  # Its limits are checked again, and others may apply now.
    pin(session, judge, run)

    rule = RULES[trigger.kind]
    if judge.criterion_of and (run.round_at is None or rule.is_full_check):
        round_at = round_at or round_for(session, judge, trigger.kind, now)
        run.round_at = max(round_at, run.round_at or round_at)
    if rule.doubts_model:
        judge.model_doubted_at = run.round_at or now
    running = pending_run(session, judge.name, State.RUNNING)
    if running and rule.urgency > Urgency.ROUTINE:
        make_due(running, now)  # If it is waiting for a batch, it must notice and give way.
    session.flush()
    return run


def _start_time(queued: Run, trigger: Trigger, now: datetime, wait: timedelta) -> datetime:
    """When a queued run should start, now that this trigger joins it."""
    is_request = RULES[trigger.kind].urgency == Urgency.REQUESTED
    if queued.due_at is None or queued.deferred or is_request:
        return now + wait
    if rule_of(queued).urgency == Urgency.REQUESTED:
        return queued.due_at
    latest = queued.queued_at + wait * _MOST_WAITS
    return max(queued.due_at, min(now + wait, latest))


def add_trigger(run: Run, trigger: Trigger) -> None:
    """Let a run that has started answer one more trigger."""
    run.triggers = joined(run.triggers, [trigger])


def pin(session: Session, judge: Judge, run: Run) -> None:
    """Point a queued run at the version and gold set that are in force."""
    assert judge.version
    assert judge.gold
    run.version = judge.version
    run.gold = judge.gold
    run.cases = size_of(session, judge.gold) or 0


def defer(run: Run, reason: str, now: datetime, wait: float) -> None:
    """Hold a queued run back, and have its limits checked again after `wait` seconds."""
    run.deferred = reason
    run.queued_at = min(run.queued_at, now)  # The clock may have jumped back.
    run.due_at = now + timedelta(seconds=wait)


def make_due(run: Run, now: datetime) -> None:
    """End a pending run's wait: for a limit, for its retry, or for the next look at its batch."""
    run.due_at = now


def note_new_cap(session: Session, judge: Judge, now: datetime) -> None:
    """Forget that the old spending cap was reached, and retry a run that it stopped."""
    judge.capped_in = None
    failed = pending_run(session, judge.name, State.FAILED)
    if failed and failed.cause == cap.CAUSE:
        make_due(failed, now)


def withdraw_if_undone(session: Session, judge: Judge, now: datetime) -> None:
    """Drop a run queued by edits that have been taken back, such as a half-written file."""
    queued = pending_run(session, judge.name, State.QUEUED)
    if queued is None or not rule_of(queued).is_edit or judge.failed_run_id:
        return
    measured = pending_run(session, judge.name, State.RUNNING) or last_complete(session, judge)
    if measured and (measured.version, measured.gold) == (judge.version, judge.gold):
        call_off(session, queued, now, because="the edit was taken back")


# While it runs


def start(run: Run, now: datetime) -> None:
    """Start a queued run."""
    run.deferred = None
    run.automatic = is_automatic(run)
    resume(run, now)


def resume(run: Run, now: datetime) -> None:
    """Go on with a run that failed, was interrupted or was waiting for a batch."""
    if not run.judged and not run.batch:
        run.started_at = now
    if not run.judged:
        gathering.note_reading(run)
    run.state = State.RUNNING
    run.queued_at = min(run.queued_at, now)  # The clock may have jumped back.
    run.due_at = now
    run.finished_at = None


def set_down(session: Session, run: Run, until: datetime) -> None:
    """Leave a running run to whichever worker is free at `until`."""
    revoke(session, lease_name(run.id))
    run.due_at = until


# When another run, or none, will answer its triggers


def supersede(session: Session, judge: Judge, run: Run, now: datetime) -> None:
    """End a started run that can no longer answer its triggers, and pass them to the next."""
    end(session, run, State.SUPERSEDED, now)
    run.superseded_because = _why_superseded(judge, run, now)
    session.flush()
    # A person's request lifts the limits for one edit, or endless edits would buy endless runs.
    had_edit = any(RULES[kind].is_edit for kind in run.kinds)
    for trigger in run.triggers:
        passed_on = Trigger(kind=trigger.kind, evidence=trigger.evidence) if had_edit else trigger
        run.successor_id = enqueue(session, judge, passed_on, now, round_at=run.round_at).id


def _why_superseded(judge: Judge, run: Run, now: datetime) -> str:
    if run.version != judge.version:
        return "the judge was edited before it finished"
    if run.judged and not is_fresh(run.started_at, now):
        return "its replies had become too old to count"
    return "a more urgent run could not wait for its batch"


def call_off(session: Session, run: Run, now: datetime, *, because: str) -> None:
    """End a queued or running run, or drop a failed one's retry. No run takes its place."""
    run.superseded_because = because
    if run.state == State.FAILED:
        run.due_at = None
    else:
        end(session, run, State.SUPERSEDED, now)


def call_off_all(session: Session, judge: Judge, now: datetime, *, because: str) -> None:
    """Call off each of the judge's pending runs."""
    for state in (State.QUEUED, State.RUNNING, State.FAILED):
        if run := pending_run(session, judge.name, state):
            call_off(session, run, now, because=because)


def end(session: Session, run: Run, state: State, now: datetime) -> None:
    """Put the run in a final state, and take it from its worker."""
    revoke(session, lease_name(run.id))
    run.state = state
    run.finished_at = now
    run.due_at = run.deferred = None
    for kind in run.kinds:
        counters.RUNS.labels(kind, state).inc()


# When retention ends


def mark_pruned(session: Session, run_id: int) -> None:
    """Note that the run no longer keeps the text of its replies."""
    session.exec(update(Run).where(col(Run.id) == run_id).values(pruned=True))


def reword_evidence(session: Session, judge: Judge, first_run_id: int, old: str, new: str) -> None:
    """Replace a trigger's evidence in a run, and in the later ones that it was passed on to."""
    for run in session.exec(select(Run).where(Run.judge == judge.name, Run.id >= first_run_id)):
        run.triggers = [
            trigger.model_copy(update={"evidence": new}) if trigger.evidence == old else trigger
            for trigger in run.triggers
        ]
