"""Put a judge's definition in force, or remove the judge. Each needs the judge's row locked."""

from datetime import datetime

from sqlmodel import Session

from monitor.config.judge import JudgeConfig
from monitor.core.triggers import Trigger
from monitor.labels.averaging import take_up_means
from monitor.labels.gold import refresh_gold
from monitor.labels.offering import refresh_queue
from monitor.reload.definitions import Definition
from monitor.replica.context import Context
from monitor.runs import lifecycle
from monitor.store.gold_rows import put_rows_in_force
from monitor.store.judges import load_version, save_version
from monitor.store.tables import Judge, JudgeNotes
from monitor.triggers import edits

_NAME_THE_MODEL = {"provider_kind", "provider_url", "function", "model"}


def publish(ctx: Context, session: Session, judge: Judge, definition: Definition) -> None:
    """Put the definition in force, and queue the run that its changes call for."""
    now = ctx.db.now()
    _take_up_means(session, judge, definition, now)
    old_version, old_gold = judge.version, judge.gold
    judge.published_by = ctx.replica
    _set_config(session, judge, definition.config, now)
    _set_version_and_gold(session, judge, definition, now)
    session.merge(JudgeNotes(judge=judge.name, notes=definition.notes))
    activate(session, judge, now)
    if old_version and old_gold:
        wait = ctx.settings.settle_for
        edits.queue_for_edits(session, judge, old_version, old_gold, now, wait)
    else:
        edits.queue_for_new_judge(session, judge, now)
    refresh_queue(session, judge, now)


def activate(session: Session, judge: Judge, now: datetime) -> None:
    """Monitor a judge again, if it had left the config."""
    if not judge.active:
        judge.active = True
        judge.removed_at = None
        edits.queue_for_returning_judge(session, judge, now)


def remove(session: Session, judge: Judge, now: datetime) -> None:
    """Stop monitoring a judge that has left the config. Its history stays."""
    if judge.active:
        judge.active = False
        judge.removed_at = now if judge.version else None  # A mistyped name is no loss.
        lifecycle.call_off_all(session, judge, now, because="the judge left the config")


def _take_up_means(session: Session, judge: Judge, definition: Definition, now: datetime) -> None:
    majorities = definition.notes.majorities
    if take_up_means(session, judge, definition.version, definition.file_gold, majorities):
        evidence = "this release takes the mean of raters' scores, and not their majority"
        lifecycle.enqueue(session, judge, Trigger(kind="upgrade", evidence=evidence), now)


def _set_config(session: Session, judge: Judge, config: JudgeConfig, now: datetime) -> None:
    old = judge.config
    if old is None or (old.schedule, old.timezone) != (config.schedule, config.timezone):
        judge.last_slot_at = judge.scheduled_since = now
    if old and old.max_monthly_cost_usd != config.max_monthly_cost_usd:
        lifecycle.note_new_cap(session, judge, now)
    judge.config = config
    judge.provider = config.provider
    judge.criterion_of = config.criterion_of


def _set_version_and_gold(
    session: Session, judge: Judge, definition: Definition, now: datetime
) -> None:
    version = definition.version
    if judge.version:
        changed = edits.changed_fields(load_version(session, judge.version), version)
        if changed & _NAME_THE_MODEL:
            judge.model = judge.model_checked_at = None
    save_version(session, version)
    judge.version = version.hash
    judge.file_gold = definition.file_gold
    put_rows_in_force(session, judge.name, definition.rows, now)
    refresh_gold(session, judge, version, definition.reread)
