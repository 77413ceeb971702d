"""A sequential test that a model still answers all its judges as it did.

The evidence is a sum, over the recent calls, of the odds that the model changed just before each
(the Shiryaev-Roberts procedure). `verdicts` and `tokens` give those odds. Without a change they are
at most 1 on average, so false alarms are years apart.

The odds lean on a judge's noise as it was learned from a few replies, so that is no proof. After
any change here, run `benchmarks.canary`, which measures the rate on the judges that strain it most.
"""

from collections.abc import Collection, Container, Mapping, Sequence
from typing import NamedTuple

from monitor.canary.stats.panel import EXTRA_CALLS, Ask, Panel
from monitor.canary.stats.signals import ReplySignals
from monitor.canary.stats.tokens import weigh_tokens
from monitor.canary.stats.verdicts import Array, Noise, Odds, fit_noise
from monitor.core.cases import QuestionKey

ALARM_EVIDENCE = 50_000
"""The evidence that raises an alarm, for each call an hour."""
SUSPICION_EVIDENCE = 150
"""The recent evidence from which the canary makes extra calls, without waiting for its schedule."""
_RECENT_CALLS = 64
_REFILL_PER_SCHEDULED_CALL = 0.1
_RISE_TO_FOLLOW_UP = 1.4
"""A verdict that multiplies the recent evidence by this much is asked for again."""
_RATIO_TO_FOLLOW_UP = 5
"""After token counts so many times as odd as usual, the next call goes to the same judge."""

Family = Mapping[str, Panel]
"""The panels, by judge, that the same calls serve: of a judge alone, or of its criteria."""


class ProbeCall(NamedTuple):
    """One call that the canary wants made."""

    judge: str
    question: QuestionKey
    in_turn: bool
    """As in `Ask`."""
    time: int
    """The call's number, by which a canary tells the time."""


class Canary:
    """Chooses the calls for some judges on one model, and weighs their replies together.

    All that it knows is in the judges' panels, which it changes in place. Judges can therefore
    join and leave between any two calls.
    """

    def __init__(self, families: Sequence[Family], calls_an_hour: float = 1) -> None:
        self.families = families
        self.panels = {judge: panel for family in families for judge, panel in family.items()}
        self._family_of = {judge: family for family in families for judge in family}
        self._alarm_evidence = ALARM_EVIDENCE * calls_an_hour
        last_asked = max(self.panels.values(), key=lambda panel: panel.clock, default=Panel())
        self.clock, self._extra_left = last_asked.clock, last_asked.extra_left
        self._odds = Odds([list(family) for family in families], self.clock)
        self._verdict_evidence: Array | None = None
        self._fitted_overall: Noise | None = None
        for judge in self.panels:
            self._weigh_verdicts(judge)
        self._fit_noise([judge for judge in self._learned if not self.panels[judge].noise])

    @property
    def verdict_evidence(self) -> Array:
        """The evidence of a change just before the last call, the one before that, and so on."""
        if self._verdict_evidence is None:
            self._odds.move_to(self.clock)
            self._verdict_evidence = self._odds.by_age()
        return self._verdict_evidence

    @property
    def alarmed(self) -> bool:
        return float(self.verdict_evidence.sum()) + self._token_evidence >= self._alarm_evidence

    @property
    def suspicious(self) -> bool:
        """Whether an extra call is wanted at once, and the budget allows one."""
        recent = self._recent_verdict_evidence + self._token_evidence
        return self._extra_left >= 1 and recent >= SUSPICION_EVIDENCE

    def learning_calls(self, judge: str) -> list[ProbeCall]:
        """The next calls with which to learn this judge, to be made together."""
        return [self._call(judge, ask) for ask in self.panels[judge].next_to_learn()]

    def next_call(self, among: Container[str], *, scheduled: bool) -> ProbeCall:
        """The next call for one of these judges: where the evidence points, or else in turn."""
        spent = -_REFILL_PER_SCHEDULED_CALL if scheduled else 1
        self._extra_left = min(self._extra_left - spent, EXTRA_CALLS)

        def urgency(judge: str) -> tuple[bool, bool, int]:
            panel = self.panels[judge]
            return bool(panel.follow_ups), panel.token_evidence >= SUSPICION_EVIDENCE, -panel.clock

        judge = max((judge for judge in self.panels if judge in among), key=urgency)
        panel = self.panels[judge]
        ask = panel.follow_ups.pop() if panel.follow_ups else panel.next_in_turn()
        return self._call(judge, ask)

    def observe(self, call: ProbeCall, read: Mapping[str, ReplySignals]) -> None:
        """Weigh a call's reply, as each judge of the family has read it, and plan a follow-up."""
        panel = self.panels[call.judge]
        if panel.learning:
            self._keep(call, read)
            return
        before = self._recent_verdict_evidence
        token_ratio = self._keep(call, read)
        if token_ratio >= _RATIO_TO_FOLLOW_UP:
            panel.follow_ups.append(panel.next_in_turn())
        elif self._recent_verdict_evidence > _RISE_TO_FOLLOW_UP * before:
            panel.follow_ups.append(Ask(call.question, in_turn=False))
        if call.time % self._calls_in_a_round == 0 and not self.suspicious:
            self._fit_noise(self._learned)

    @property
    def _recent_verdict_evidence(self) -> float:
        return float(self.verdict_evidence[:_RECENT_CALLS].sum())

    @property
    def _token_evidence(self) -> float:
        return sum([panel.token_evidence for panel in self.panels.values()])

    @property
    def _learned(self) -> list[str]:
        return [judge for judge, panel in self.panels.items() if not panel.setup_left]

    @property
    def _calls_in_a_round(self) -> int:
        return sum([len(panel.probes) for panel in self.panels.values()])

    def _call(self, judge: str, ask: Ask) -> ProbeCall:
        self.clock += 1
        self._fitted_overall = None
        for panel in self._family_of[judge].values():
            panel.clock, panel.extra_left = self.clock, self._extra_left
        return ProbeCall(judge, ask.question, ask.in_turn, self.clock)

    def _keep(self, call: ProbeCall, read: Mapping[str, ReplySignals]) -> float:
        """Add the reply to the panels and the evidence. Returns its token counts' highest ratio."""
        token_ratio = 0.0
        self._odds.move_to(self.clock)
        self._verdict_evidence = None
        for judge, signals in read.items():
            panel = self.panels[judge]
            panel.hear(call.question, signals)
            panel.count_call()
            if probe := panel.probe_of(call.question):
                self._odds.remove(judge, probe)
                oddness = probe.add(signals, call.time)
                self._odds.include(judge, probe, panel.noise)
                if call.in_turn and judge == call.judge:
                    token_ratio = weigh_tokens(panel.streaks, panel.probes, probe, oddness)
            if not (panel.noise or panel.setup_left):
                self._fit_noise([judge])
        return token_ratio

    def _fit_noise(self, judges: Collection[str]) -> None:
        """Learn these judges' noise, and weigh all their verdicts again by it."""
        for judge in judges:
            self.panels[judge].noise = fit_noise(self.panels[judge].probes, self._overall_noise())
            self._weigh_verdicts(judge)

    def _overall_noise(self) -> Noise | None:
        """The noise of all the judges, fitted once for a group of calls. None for one family."""
        if self._fitted_overall is None and len(self.families) > 1:
            probes = [probe for panel in self.panels.values() for probe in panel.probes]
            self._fitted_overall = fit_noise(probes)
        return self._fitted_overall

    def _weigh_verdicts(self, judge: str) -> None:
        for probe in self.panels[judge].probes:
            self._odds.include(judge, probe, self.panels[judge].noise)
        self._verdict_evidence = None
