"""What a canary has found, in the words that its runs give as their evidence."""

from collections.abc import Mapping, Sequence

from monitor.canary.stats.confirm import ReplyPair, difference
from monitor.canary.stats.detector import Canary
from monitor.canary.stats.panel import Panel
from monitor.canary.stats.probes import LabelledSignals, Probe
from monitor.canary.stats.signals import ReplySignals, Signal, Suspect, usual_sample
from monitor.canary.stats.tokens import TOKEN_RULES
from monitor.canary.stats.verdicts import odds_since
from monitor.canary.stats.witnesses import gone_against_flukes, gone_against_noise

_MOST_NAMED = 10
_ODDS_OF_A_SUSPECT = 10


def explain_alarm(canary: Canary) -> str:
    """Say what raised the alarm and which judges moved, and leave each panel its suspects."""
    for panel in canary.panels.values():
        panel.suspects = []
    signal = max(TOKEN_RULES, key=lambda each: _growth(canary, each))
    if canary.verdict_evidence.sum() >= _growth(canary, signal):
        odd, replies = _accuse_by_verdicts(canary)
        wording = "changed verdict"
    else:
        odd, replies = _accuse_by_tokens(canary, signal)
        wording = TOKEN_RULES[signal].wording
    finding = f"{odd} of the last {replies} canary replies {wording}"
    moved = [judge for judge, panel in canary.panels.items() if panel.suspects]
    return _naming(finding, moved, canary)


def change_during_runs(canary: Canary, families: int) -> str | None:
    """What the witnesses show so far, in words, or None. They are dismissed once that is final.

    The more `families` share the canary, the more evidence it takes: each may bring this test
    about, and each would pay for a run.
    """
    heard = _one_with_witnesses_from_each_family(canary)
    if not heard:
        return None
    witnesses = [witness for panel in heard.values() for witness in panel.witnesses]
    evidence = gone_against_flukes(witnesses)
    is_final = not any(panel.learning and not panel.stalled for panel in heard.values())
    if is_final:
        probes = [probe for panel in heard.values() for probe in panel.probes]
        evidence = max(evidence, gone_against_noise(witnesses, probes))
    finding = _gone_verdicts(heard, canary) if evidence >= families else None
    for panel in heard.values():
        if finding or (is_final and not panel.learning):
            panel.dismiss_witnesses()
    return finding


def change_before_setup(panels: Sequence[Panel]) -> str | None:
    """What changed between the runs and the set-ups that have just ended, in words, or None.

    Without this test, replies that changed in that time would be learned as the usual ones.
    """
    findings = [_moved_token_counts(panels), *map(_moved_verdicts, panels)]
    found = next(filter(None, findings), None)
    return found and f"{found} between the last run and the canary's first calls"


def _moved_token_counts(panels: Sequence[Panel]) -> str | None:
    """How the token counts of all these judges moved since their runs, if beyond chance.

    The run's reply is held against one later reply with its verdict, so that either is as likely
    to be the longer. Against a median, many judges' skewed counts would add up to a change.
    """
    by_call = {  # A call that several criteria read counts once.
        probe.times[-1]: _since_the_run(probe, probe.replies[-1])
        for panel in panels
        for probe in _easy_probes(panel)
        if probe.times and probe.replies[-1].verdict == probe.first.verdict
    }
    return difference(list(by_call.values()), probes=())


def _moved_verdicts(panel: Panel) -> str | None:
    """How one judge's usual verdicts moved since its run, if beyond chance.

    An easy probe was picked for its verdict in the run. Pooled, that slight bias would add up too.
    """
    pairs = [
        _since_the_run(probe, ReplySignals(usual_sample(probe.replies).verdict))
        for probe in _easy_probes(panel)
    ]
    return difference(pairs, panel.probes)


def _easy_probes(panel: Panel) -> list[Probe]:
    """Those with replies. A hard probe was picked for a reply that may have been a fluke."""
    return [probe for probe in panel.probes if probe.replies and not probe.hard]


def _since_the_run(probe: Probe, later: ReplySignals) -> ReplyPair:
    """The run's reply and a later one. A probe keeps no label, so agreement is not tested."""
    return LabelledSignals(label="", signals=probe.first), later


def _one_with_witnesses_from_each_family(canary: Canary) -> dict[str, Panel]:
    """Those panels, by judge. Their siblings' witnesses would count the same replies again."""
    heard: dict[str, Panel] = {}
    for family in canary.families:
        with_witnesses = [judge for judge, panel in family.items() if panel.witnesses]
        heard |= {judge: family[judge] for judge in with_witnesses[:1]}
        for judge in with_witnesses[1:]:
            family[judge].dismiss_witnesses()
    return heard


def _growth(canary: Canary, signal: Signal) -> float:
    """A token signal's evidence for the size of its allowance."""
    streaks = [panel.streaks[signal] for panel in canary.panels.values() if signal in panel.streaks]
    return sum(streak.evidence for streak in streaks) / TOKEN_RULES[signal].allowance


def _accuse_by_verdicts(canary: Canary) -> tuple[int, int]:
    """Find the suspects at the likeliest moment of change. Counts odd replies since, and all."""
    moment = canary.clock - int(canary.verdict_evidence.argmax())
    weighed = [
        (odds_since(moment, probe, panel.noise), panel, probe)
        for panel in canary.panels.values()
        for probe in panel.probes
        if panel.noise
    ]
    enough = min(_ODDS_OF_A_SUSPECT, max(odds for odds, _, _ in weighed) / 2)
    is_odd: dict[int, bool] = {}
    for odds, panel, probe in weighed:
        count = probe.replies_since(moment)
        if not 0 < count < len(probe.history):
            continue
        usual, since = usual_sample(probe.history[:-count]), probe.history[-count:]
        for time, signals in zip(probe.times[-count:], since, strict=True):
            is_odd[time] = is_odd.get(time) or signals.verdict != usual.verdict
        if odds >= enough:
            panel.suspects.append(Suspect(probe.question, "verdict", usual, usual_sample(since)))
    return sum(is_odd.values()), len(is_odd)


def _accuse_by_tokens(canary: Canary, signal: Signal) -> tuple[int, int]:
    """Find the suspects in the streaks that have risen. Counts their odd replies, and all."""
    odd = replies = 0
    for panel in canary.panels.values():
        streak = panel.streaks.get(signal)
        if streak and streak.has_risen:
            panel.suspects = streak.suspects
            odd += streak.odd_replies
            replies += streak.replies
    return odd, replies


def _gone_verdicts(heard: Mapping[str, Panel], canary: Canary) -> str:
    gone = {judge: sum(each.gone for each in panel.witnesses) for judge, panel in heard.items()}
    settled = sum(each.settled for panel in heard.values() for each in panel.witnesses)
    runs = "run's" if len(heard) == 1 else "runs'"
    finding = f"{sum(gone.values())} of the last {runs} first {settled} verdicts did not come again"
    return _naming(finding, [judge for judge in gone if gone[judge]], canary)


def _naming(finding: str, moved: Sequence[str], canary: Canary) -> str:
    """The finding, with the judges that moved if the canary has several."""
    if len(canary.panels) == 1 or not moved:
        return finding
    named = ", ".join(f'"{judge}"' for judge in moved[:_MOST_NAMED])
    more = f" and {len(moved) - _MOST_NAMED} more" if len(moved) > _MOST_NAMED else ""
    return f"{finding}, for {named}{more}"
