"""One judge's part of a canary: its probes, and all that has been learned about them.

`Panel` and all that it holds are stored as JSON, so renaming a field needs a migration.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from monitor.canary.stats.probes import LabelledSignals, Probe, choose_probes
from monitor.canary.stats.signals import ReplySignals, Signal, Suspect, banded, usual_sample
from monitor.canary.stats.tokens import Streak
from monitor.canary.stats.verdicts import Noise
from monitor.canary.stats.witnesses import Witness, choose_witnesses, to_ask
from monitor.core.cases import QuestionKey
from monitor.core.kinds.base import JudgeKind

EXTRA_CALLS = 40
"""A canary's budget of extra calls. Each one takes 1 from it, and scheduled calls refill it."""
_SETUP_CALLS = 198
"""What a canary pays to learn, divided between its judges."""
_FEWEST_SETUP_CALLS = 80
_SETUP_CALLS_FOR_A_PROBE = 6.1
_MOST_SETUP_CALLS_FOR_A_PROBE = 12
"""Shortens the set-up for a small gold set."""


def setup_calls(families: int) -> int:
    """The calls with which one judge is learned, in a canary that so many families share."""
    return max(_SETUP_CALLS // families, _FEWEST_SETUP_CALLS)


def panel_size(families: int) -> int:
    """The most probes that such a judge has."""
    return int(setup_calls(families) / _SETUP_CALLS_FOR_A_PROBE)


class Ask(NamedTuple):
    """A question to ask, and how it was picked."""

    question: QuestionKey
    in_turn: bool
    """False if its own earlier replies picked it, so that it is no fair sample of the probes."""


@dataclass(slots=True)
class Panel:
    probes: list[Probe] = field(default_factory=list)
    """Empty until the canary chooses them from the judge's last run."""
    setup_left: int = 0
    """The set-up calls still to be made."""
    witnesses: list[Witness] = field(default_factory=list)
    """Empty once they have been heard and weighed."""
    recheck_left: int = 0
    """The calls that witnesses may still have, when no set-up pays for them."""
    turns: int = 0
    """How often a probe has been asked in its turn."""
    follow_ups: list[Ask] = field(default_factory=list)
    noise: Noise = ()
    """Empty until the set-up has ended. Verdicts are weighed only from then on."""
    streaks: dict[Signal, Streak] = field(default_factory=dict)
    suspects: list[Suspect] = field(default_factory=list)
    """What raised the alarm that no run has answered yet."""
    stalled: bool = False
    """Its last calls all failed, so it gets only scheduled ones."""
    clock: int = 0
    """The canary's time, which counts its calls, when it last asked this judge."""
    extra_left: float = EXTRA_CALLS
    """What was left of the canary's budget of extra calls at that time."""
    is_banded: bool = False
    """Its verdicts are those of `JudgeKind.band_of`. Earlier formats stored them exactly."""

    @classmethod
    def start(
        cls,
        judged: Mapping[QuestionKey, LabelledSignals],
        kind: JudgeKind,
        families: int,
        preferred: Container[QuestionKey] = (),
    ) -> Self:
        """A panel with its whole set-up before it, from a run's replies in their asking order."""
        probes = choose_probes(judged, kind, panel_size(families), preferred)
        calls = min(setup_calls(families), _MOST_SETUP_CALLS_FOR_A_PROBE * len(probes))
        return cls(probes, calls, choose_witnesses(judged), is_banded=True)

    @property
    def learning(self) -> bool:
        return self.setup_left > 0 or bool(self.recheck_left and self._unheard())

    @property
    def token_evidence(self) -> float:
        """0 while it is stalled, since no call could settle it."""
        return 0 if self.stalled else sum([streak.evidence for streak in self.streaks.values()])

    def probe_of(self, question: QuestionKey) -> Probe | None:
        return next((probe for probe in self.probes if probe.question == question), None)

    def next_in_turn(self) -> Ask:
        self.turns += 1
        return Ask(self.probes[self.turns % len(self.probes)].question, in_turn=True)

    def next_to_learn(self) -> list[Ask]:
        """What to ask together while learning: witnesses first, then the probes known least."""
        left = self.setup_left or self.recheck_left
        if unheard := self._unheard():
            return [Ask(each, in_turn=False) for each in unheard[: min(left, len(self.probes))]]
        least_known = sorted(self.probes, key=lambda probe: len(probe.history))
        half = (len(self.probes) + 1) // 2
        return [Ask(probe.question, in_turn=True) for probe in least_known[: min(left, half)]]

    def count_call(self) -> None:
        """Count an answered call against the budget for learning."""
        if self.setup_left:
            self.setup_left -= 1
        elif self.recheck_left:
            self.recheck_left -= 1

    def hear(self, question: QuestionKey, signals: ReplySignals) -> None:
        """Give a reply's verdict to the witness that waits for it, if any does."""
        for witness in self.witnesses:
            if witness.question == question and not witness.settled:
                witness.verdicts.append(signals.verdict)

    def learn_without(self, question: QuestionKey) -> None:
        """Give up a question whose call failed, or learning would wait for it for ever."""
        self.witnesses = [each for each in self.witnesses if each.question != question]
        if self.setup_left:
            self.probes = [probe for probe in self.probes if probe.question != question]

    def dismiss_witnesses(self) -> None:
        self.witnesses = []
        self.recheck_left = 0

    def drop_evidence(self) -> None:
        """Have every reply so far count only towards what is usual."""
        for probe in self.probes:
            probe.times = []
        self.streaks = {}
        self.follow_ups = []

    def unlearn(self, questions: Container[QuestionKey]) -> None:
        """Forget the replies to these questions, and the evidence."""
        self.probes = [
            probe.unlearned() if probe.question in questions else probe for probe in self.probes
        ]
        self.drop_evidence()

    def keep_only(self, questions: Container[QuestionKey]) -> None:
        """Stop asking the questions that are not among these."""
        self.probes = [probe for probe in self.probes if probe.question in questions]
        self.witnesses = [each for each in self.witnesses if each.question in questions]
        self.follow_ups = []

    def clear_alarm(self, judged: Mapping[QuestionKey, LabelledSignals]) -> None:
        """Go on after a run that found no change, given its replies.

        The suspects are learned again, since they hold a passing fault or a freak streak. So are
        the probes that the run contradicts, or a change that other judges confirmed would raise a
        second alarm.
        """
        doubtful = {suspect.question for suspect in self.suspects}
        for probe in self.probes:
            usual = usual_sample(probe.history or [probe.first])
            if probe.question in judged and judged[probe.question].signals.verdict != usual.verdict:
                doubtful.add(probe.question)
        self.unlearn(doubtful)
        self.suspects = []

    def recheck(self, judged: Mapping[QuestionKey, LabelledSignals], families: int) -> None:
        """Have witnesses check a later run, given its replies in their asking order."""
        self.witnesses = choose_witnesses(judged)
        self.recheck_left = setup_calls(families)

    def band(self, kind: JudgeKind) -> None:
        """Turn the exact verdicts of an earlier format into bands."""
        for probe in self.probes:
            probe.first = banded(probe.first, kind)
            probe.replies = [banded(signals, kind) for signals in probe.replies]
        for witness in self.witnesses:
            witness.verdicts = [each and kind.band_of(each) for each in witness.verdicts]
        self.is_banded = True

    def _unheard(self) -> list[QuestionKey]:
        return to_ask(self.witnesses, fewest=len(self.probes))
