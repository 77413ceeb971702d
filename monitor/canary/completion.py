"""Let a run say whether the model has changed, and have the canary go on from that run."""

from collections.abc import Mapping

from sqlmodel import Session

from monitor.canary.queries import (
    forget_canaries,
    lease_name,
    load_canary,
    load_signals,
    save_canary,
)
from monitor.canary.stats.confirm import alarm_stands, difference
from monitor.canary.stats.names import ModelNames
from monitor.canary.stats.panel import Panel, panel_size
from monitor.canary.stats.probes import LabelledSignals
from monitor.canary.tables import CanaryState
from monitor.core.cases import QuestionKey
from monitor.runs.rules import rule_of
from monitor.store.leases import revoke
from monitor.store.runs import last_complete, pending_run
from monitor.store.tables import Judge, Run, State
from monitor.telemetry.logs import log

SignalsByQuestion = Mapping[QuestionKey, LabelledSignals]


def check_model(session: Session, judge: Judge, run: Run) -> bool | None:
    """Say whether a run shows a new model, and update the judge's panel to match.

    False clears a suspected change, and None means that there was none to clear or confirm.
    Call it in the transaction that then completes the run.
    """
    state = load_canary(session, judge.name, run.version)
    if state is None:
        state = CanaryState(
            judge=judge.name, version=run.version, detector=Panel(), model_names=ModelNames(None)
        )
        session.add(state)
    probed_cases = [probe.question[0] for probe in state.detector.probes]
    judged = load_signals(session, run) | load_signals(session, run, probed_cases)

    changed = _model_changed(session, judge, run, judged, state.detector)
    if changed or rule_of(run).doubts_model:  # The others may know only the model before.
        forget_canaries(session, judge.name, but_for={run.version})
    state.model_names = ModelNames(run.served_model, [] if changed else state.model_names.reported)
    if changed or _must_learn_again(judge, state.detector, judged, cleared=changed is False):
        state.detector = Panel()
        judge.canary = None
        revoke(session, lease_name(judge.name))
    else:
        _carry_on(session, judge, run, judged, state.detector)
    save_canary(state)
    return changed


def _model_changed(
    session: Session, judge: Judge, run: Run, judged: SignalsByQuestion, panel: Panel
) -> bool | None:
    """The answer that `check_model` returns."""
    last = last_complete(session, judge)
    if last is None or run.reuses_replies:
        return None
    if (last.version, last.read_with) != (run.version, run.read_with):
        return None
    evidence = _difference(session, run, last, judged, panel)
    has_alarm_to_settle = not evidence and _answers_alarm(session, judge, run)
    if has_alarm_to_settle and alarm_stands(panel.suspects, judged):
        evidence = "the replies that raised the alarm came again"
    if evidence:
        log.info("model change confirmed", judge=judge.name, run=run.id, evidence=evidence)
        return True
    return False if rule_of(run).doubts_model else None


def _difference(
    session: Session, run: Run, last: Run, judged: SignalsByQuestion, panel: Panel
) -> str | None:
    """What differs from the last run by more than noise, in words."""
    if ModelNames(last.served_model).is_other(run.served_model):
        return f'"{run.served_model}" has replaced "{last.served_model}"'
    before = load_signals(session, last)
    pairs = [
        (before[question], answer.signals)
        for question, answer in judged.items()
        if question in before
    ]
    return difference(pairs, panel.probes, doubted=rule_of(run).doubts_model)


def _answers_alarm(session: Session, judge: Judge, run: Run) -> bool:
    """Whether the run answers an alarm. One raised while it ran belongs to the run it queued."""
    queued = pending_run(session, judge.name, State.QUEUED)
    later_alarm = queued is not None and rule_of(queued).doubts_model
    return bool(judge.model_doubted_at) and not (run.reuses_replies or later_alarm)


def _must_learn_again(
    judge: Judge, panel: Panel, judged: SignalsByQuestion, *, cleared: bool
) -> bool:
    """Whether the panel was alarmed during its set-up, or has under half the probes it should."""
    surviving = sum(probe.question in judged for probe in panel.probes)
    wanted = min(panel_size(_families_sharing(judge)), len(judged))
    return (cleared and panel.setup_left > 0) or 2 * surviving < wanted


def _carry_on(
    session: Session, judge: Judge, run: Run, judged: SignalsByQuestion, panel: Panel
) -> None:
    """Keep what has been learned about the probes that are still in the gold set.

    Evidence short of an alarm stays too: this run may have missed the change that it points to.
    """
    lost_probes = any(probe.question not in judged for probe in panel.probes)
    answers_alarm = _answers_alarm(session, judge, run)
    panel.keep_only(judged)
    if answers_alarm:
        panel.clear_alarm(judged)
    if answers_alarm and rule_of(run).doubts_model:  # The model may have come back during the run.
        panel.recheck(judged, _families_sharing(judge))
    if lost_probes or answers_alarm:  # Calls in flight were chosen by the panel as it was.
        revoke(session, lease_name(judge.name))
    if judge.canary:  # The canary looks at once, and brings the phase up to date.
        judge.canary = judge.canary.model_copy(update={"hurrying": True})


def _families_sharing(judge: Judge) -> int:
    """How many families the judge's canary has, its own included."""
    return judge.canary.judges if judge.canary else 1
