"""Queue the run that an edit of a judge's rubric, settings or gold set calls for."""

from collections.abc import Iterator
from datetime import datetime

from sqlmodel import Session

from monitor.core.triggers import Trigger
from monitor.core.version import Version
from monitor.runs import lifecycle
from monitor.store.gold import size_of
from monitor.store.judges import load_version
from monitor.store.runs import newest_run_is_complete, pending_run
from monitor.store.tables import Judge, State
from monitor.telemetry.logs import log

_TEXTS = {"function_hash": "function's source", "rubric": "rubric", "system": "system prompt"}
_DERIVED_FROM_TEXTS = {"columns", "optional_columns", "cell_types"}


def queue_for_new_judge(session: Session, judge: Judge, now: datetime) -> None:
    lifecycle.enqueue(session, judge, Trigger(kind="first_run", evidence="a new judge"), now)


def queue_for_returning_judge(session: Session, judge: Judge, now: datetime) -> None:
    """Queue a run if leaving the config cut one short. A brief absence otherwise costs no call."""
    if judge.version and not newest_run_is_complete(session, judge):
        trigger = Trigger(kind="first_run", evidence="back in the config")
        lifecycle.enqueue(session, judge, trigger, now)


def queue_for_edits(
    session: Session, judge: Judge, old_version: str, old_gold: str, now: datetime, wait: float
) -> None:
    """Queue a run for whatever differs from the old version and gold set, after `wait` seconds."""
    queued = pending_run(session, judge.name, State.QUEUED)
    if queued and queued.deferred:
        lifecycle.make_due(queued, now)  # The edit may have raised its limit.
    assert judge.version
    assert judge.gold
    before, after = load_version(session, old_version), load_version(session, judge.version)
    triggers = [*_version_triggers(before, after), *_gold_triggers(session, old_gold, judge.gold)]
    for trigger in triggers:
        log.info("judge changed", judge=judge.name, trigger=trigger.kind, evidence=trigger.evidence)
        lifecycle.enqueue(session, judge, trigger, now, wait)
    if triggers:
        lifecycle.withdraw_if_undone(session, judge, now)


def changed_fields(before: Version, after: Version) -> set[str]:
    return {key for key in Version.model_fields if getattr(before, key) != getattr(after, key)}


def _version_triggers(before: Version, after: Version) -> Iterator[Trigger]:
    if before.hash == after.hash:
        return
    hashes = f"version {before.hash} to {after.hash}"
    changed = changed_fields(before, after)
    texts = changed & _TEXTS.keys()
    settings = changed - texts - _DERIVED_FROM_TEXTS if texts else changed
    if texts:
        what = " and ".join(_TEXTS[text] for text in sorted(texts))
        yield Trigger(kind="rubric_change", evidence=f"the {what} changed: {hashes}")
    if settings or not texts:
        what = ", ".join(sorted(settings)) or "params"  # Such as 1 to 1.0, which compare equal.
        model = f" ({before.model} to {after.model})" if "model" in settings else ""
        yield Trigger(kind="settings_change", evidence=f"{what} changed{model}: {hashes}")


def _gold_triggers(session: Session, before: str, after: str) -> Iterator[Trigger]:
    if before != after:
        sizes = f"{size_of(session, before)} to {size_of(session, after)} cases"
        evidence = f"the gold set changed: {before} to {after}, {sizes}"
        yield Trigger(kind="gold_change", evidence=evidence)
