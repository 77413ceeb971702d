"""Put a judge's definition in force, note why it cannot be read, or remove the judge."""

from datetime import datetime
from typing import NamedTuple

from sqlmodel import Session

from monitor.config.judge import JudgeConfig
from monitor.core.cases import GoldNotes
from monitor.core.version import Version
from monitor.labels.gold import refresh_gold
from monitor.replica.context import Context
from monitor.runs import lifecycle
from monitor.store.judges import load_version, lock_judge, lock_or_add_judge, save_version
from monitor.store.tables import Judge, JudgeNotes
from monitor.telemetry.logs import log
from monitor.triggers import edits

_NAME_THE_MODEL = {"provider_kind", "provider_url", "model"}


class Definition(NamedTuple):
    """A judge as its config, rubric and gold files define it."""

    config: JudgeConfig
    version: Version
    file_gold: str
    """The hash of the files' cases, which are stored already."""
    notes: GoldNotes


def publish(ctx: Context, name: str, definition: Definition) -> None:
    """Put the definition in force, and queue the run that its changes call for."""
    with ctx.db.write() as session:
        now = ctx.db.now()
        judge = lock_or_add_judge(session, name, now)
        old_version, old_gold = judge.version, judge.gold
        judge.published_by = ctx.replica
        _set_config(judge, definition.config, now)
        _set_version_and_gold(session, judge, definition.version, definition.file_gold)
        session.merge(JudgeNotes(judge=name, notes=definition.notes))
        _activate(session, judge, now)
        if old_version and old_gold:
            wait = ctx.settings.settle_for
            edits.queue_for_edits(session, judge, old_version, old_gold, now, wait)
        else:
            edits.queue_for_new_judge(session, judge, now)


def report_problem(ctx: Context, name: str, problem: str | None) -> None:
    """Note why the judge cannot be read, or clear that. Its last good definition stays in force.

    A judge that never had one is added all the same, so that it gets its gauges and its alert.
    """
    with ctx.db.write() as session:
        now = ctx.db.now()
        judge = lock_or_add_judge(session, name, now)
        judge.problem = problem
        if judge.version is None or (problem and not judge.active):
            judge.published_by = ctx.replica
            _activate(session, judge, now)


def remove(ctx: Context, name: str) -> None:
    """Stop monitoring a judge that has left the config. Its history stays."""
    with ctx.db.write() as session:
        judge = lock_judge(session, name)
        judge.active = False
        judge.published_by = ctx.replica
        lifecycle.call_off_all(session, judge, ctx.db.now())
    log.info("judge removed", judge=name)


def _set_config(judge: Judge, config: JudgeConfig, now: datetime) -> None:
    old = judge.config
    if old is None or (old.schedule, old.timezone) != (config.schedule, config.timezone):
        judge.last_slot_at = judge.scheduled_since = now
    judge.config = config
    judge.provider = config.provider


def _set_version_and_gold(session: Session, judge: Judge, version: Version, file_gold: str) -> None:
    if (judge.version, judge.file_gold) == (version.hash, file_gold):
        return
    if judge.version:
        changed = edits.changed_fields(load_version(session, judge.version), version)
        if changed & _NAME_THE_MODEL:
            judge.model = judge.model_checked_at = None
    save_version(session, version)
    judge.version = version.hash
    judge.file_gold = file_gold
    refresh_gold(session, judge, version)


def _activate(session: Session, judge: Judge, now: datetime) -> None:
    if not judge.active:
        judge.active = True
        edits.queue_for_returning_judge(session, judge, now)
