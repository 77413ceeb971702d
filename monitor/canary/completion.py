"""Let a complete run say whether the model has changed, and restart the canary from it."""

from collections.abc import Mapping

from sqlmodel import Session

from monitor.canary.queries import load_answers, load_watch
from monitor.canary.stats.confirm import alarm_stands, difference
from monitor.canary.stats.detector import Canary
from monitor.canary.stats.names import Names
from monitor.canary.stats.panel import Answer, choose_probes
from monitor.canary.tables import Watch
from monitor.core.cases import Slot
from monitor.runs.lifecycle import open_run
from monitor.store.tables import Judge, Run, State
from monitor.telemetry.logs import log

Answers = Mapping[Slot, Answer]


def settle(session: Session, judge: Judge, run: Run, previous: Run | None) -> None:
    """Call in the transaction that completes the run, with its judge locked."""
    watch = load_watch(session, judge.name, run.version)
    canary = watch.canary if watch else None
    answers = load_answers(session, run.id)
    probed = load_answers(session, run.id, [p.slot[0] for p in canary.probes] if canary else [])
    fresh = run.checked_at == run.finished_at
    # An alarm raised while this run was under way belongs to the run that it queued.
    queued = open_run(session, judge.name, State.QUEUED)
    answers_alarm = fresh and not (queued and "model_change" in queued.kinds)

    if fresh and previous and previous.version == run.version:
        finding = _new_model(session, run, previous, answers, canary)
        if answers_alarm and canary and canary.alarmed and alarm_stands(canary, probed):
            finding = finding or "the replies that raised the alarm came again"
        if finding:
            log.info("model change confirmed", judge=judge.name, run=run.id, evidence=finding)
            run.model_changed, judge.model_changed_at = True, run.finished_at
        elif "model_change" in run.kinds:
            run.model_changed = False

    probes = choose_probes(answers)
    kept = [probe for probe in canary.probes if probe.slot in probed] if canary else []
    if watch is None or run.model_changed or 2 * len(kept) < len(probes):
        new = Canary.start(probes, seed=run.id << 32)
        names = Names(run.served_model)
        session.merge(Watch(judge=judge.name, version=run.version, canary=new, names=names))
        judge.canary = None
        return
    # Evidence short of an alarm stays: this run may have missed the change that it points to.
    if len(kept) < len(watch.canary.probes) or (answers_alarm and watch.canary.alarmed):
        watch.canary, watch.worker = watch.canary.afresh(kept), None
    watch.names = Names(run.served_model, watch.names.reported)
    if judge.canary and answers_alarm:
        judge.canary = judge.canary.model_copy(update={"phase": watch.canary.phase})


def _new_model(
    session: Session, run: Run, previous: Run, answers: Answers, canary: Canary | None
) -> str | None:
    if Names(previous.served_model).is_other(run.served_model):
        return f'"{run.served_model}" has replaced "{previous.served_model}"'
    before = load_answers(session, previous.id)
    pairs = [(before[slot], answer.sample) for slot, answer in answers.items() if slot in before]
    return difference(pairs, canary)
