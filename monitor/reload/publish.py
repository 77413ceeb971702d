"""Put a reading of a judge in force, and queue the run that its changes call for."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from sqlmodel import Session

from monitor.config.judge import JudgeConfig
from monitor.core.triggers import Trigger
from monitor.core.version import Version
from monitor.labels.queries import refresh_gold
from monitor.replica.context import Context
from monitor.runs.lifecycle import end, enqueue, is_settled, open_run, withdraw_if_undone
from monitor.store.database import upsert
from monitor.store.gold import size_of
from monitor.store.judges import load_version, lock_judge, save_version
from monitor.store.tables import Judge, State
from monitor.telemetry.logs import log

_TEXTS = {"rubric", "system"}
_FOLLOWS_TEXTS = {"columns"}
_NAMES_MODEL = {"provider_kind", "provider_url", "model"}


class Reading(NamedTuple):
    config: JudgeConfig
    version: Version
    file_gold: str


def publish(session: Session, ctx: Context, name: str, reading: Reading) -> None:
    now, (config, version, file_gold) = ctx.db.now(), reading
    judge = _registered(session, name, now)
    before = load_version(session, judge.version) if judge.version else None
    gold_before = judge.gold
    if not (judge.config and _timing(judge.config) == _timing(config)):
        judge.last_slot_at = judge.scheduled_since = now
    judge.config, judge.provider, judge.published_by = config, config.provider, ctx.replica
    if (judge.version, judge.file_gold) != (version.hash, file_gold):
        save_version(session, version)
        judge.version, judge.file_gold = version.hash, file_gold
        refresh_gold(session, judge, version)

    _bring_back(session, judge, now)
    if before is None:
        enqueue(session, judge, Trigger(kind="first_run", evidence="a new judge"), now)
        return
    if (waiting := open_run(session, name, State.QUEUED)) and waiting.deferred:
        waiting.due_at = now  # Its limit may have been raised.
    if _differences(before, version) & _NAMES_MODEL:
        judge.model = judge.model_checked_at = None
    triggers = [*_version_triggers(before, version)]
    if gold_before and judge.gold and judge.gold != gold_before:
        sizes = f"{size_of(session, gold_before)} to {size_of(session, judge.gold)} cases"
        evidence = f"the gold set changed: {gold_before} to {judge.gold}, {sizes}"
        triggers.append(Trigger(kind="gold_change", evidence=evidence))
    for trigger in triggers:
        log.info("judge changed", judge=name, trigger=trigger.kind, evidence=trigger.evidence)
        enqueue(session, judge, trigger, now, ctx.settings.settle_for)
    if triggers:
        withdraw_if_undone(session, judge, now)


def report_problem(session: Session, ctx: Context, name: str, problem: str | None) -> None:
    """The last good reading stays in force. A judge that never had one still gets its series."""
    judge = _registered(session, name, ctx.db.now())
    judge.problem = problem
    if judge.version is None or (problem and not judge.active):
        judge.published_by = ctx.replica
        _bring_back(session, judge, ctx.db.now())


def retire(session: Session, ctx: Context, name: str) -> None:
    """Stop monitoring a judge that has left the config. Its history stays."""
    judge = lock_judge(session, name)
    judge.active, judge.published_by = False, ctx.replica
    for state in (State.QUEUED, State.RUNNING):
        if run := open_run(session, name, state):
            end(run, State.SUPERSEDED, ctx.db.now())
    if failed := open_run(session, name, State.FAILED):
        failed.due_at = None
    log.info("judge removed", judge=name)


def _registered(session: Session, name: str, now: datetime) -> Judge:
    new = Judge(name=name, created_at=now, last_slot_at=now, scheduled_since=now)
    session.exec(upsert(session, Judge).values(new.model_dump()).on_conflict_do_nothing())
    return lock_judge(session, name)


def _bring_back(session: Session, judge: Judge, now: datetime) -> None:
    """A judge that left with nothing pending, as in a half-written config, costs no call."""
    if not judge.active and judge.version and not is_settled(session, judge):
        enqueue(session, judge, Trigger(kind="first_run", evidence="back in the config"), now)
    judge.active = True


def _timing(config: JudgeConfig) -> tuple[str, str]:
    return config.schedule, config.timezone


def _differences(before: Version, after: Version) -> set[str]:
    return {key for key in Version.model_fields if getattr(before, key) != getattr(after, key)}


def _version_triggers(before: Version, after: Version) -> Iterator[Trigger]:
    changed, hashes = _differences(before, after), f"version {before.hash} to {after.hash}"
    if texts := changed & _TEXTS:
        changed -= _TEXTS | _FOLLOWS_TEXTS
        what = " and ".join(sorted(texts)).replace("system", "system prompt")
        yield Trigger(kind="rubric_change", evidence=f"the {what} changed: {hashes}")
    if changed or (not texts and before.hash != after.hash):
        what = ", ".join(sorted(changed)) or "params"
        model = f" ({before.model} to {after.model})" if "model" in changed else ""
        yield Trigger(kind="settings_change", evidence=f"{what} changed{model}: {hashes}")
