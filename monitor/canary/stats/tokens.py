"""The evidence that one judge's token counts have changed.

A reply's ratio is its oddness over the average oddness of the judge's probes. While nothing
changes, the newest reply is no odder than the earlier ones, so the ratio has a mean of at most 1,
however the counts vary.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from monitor.canary.stats.probes import Probe
from monitor.canary.stats.signals import Signal, Suspect, usual_sample

_REPLIES_TO_KNOW_PROBE = 3
_QUIET_EVIDENCE = 10
"""At or below this evidence, an ordinary reply ends a streak of odd ones."""
_FADE = 0.98
"""The share of evidence that each reply keeps.

Without fading, a judge whose replies are all equally odd would drift into suspicion and stay.
"""


class TokenRule(NamedTuple):
    """How one signal gathers evidence."""

    allowance: float
    """The evidence that each reply adds, before its ratio is applied."""
    stake: float
    """The share of evidence that a ratio multiplies: about the share of odd replies expected."""
    wording: str


TOKEN_RULES: dict[Signal, TokenRule] = {
    "length": TokenRule(0.3, 0.7, "changed length"),
    "longer": TokenRule(0.1, 0.5, "were longer than usual"),
    "shorter": TokenRule(0.1, 0.5, "were shorter than usual"),
    "input": TokenRule(0.05, 0.7, "counted a different number of input tokens"),
}


@dataclass(slots=True)
class Streak:
    """One signal's evidence of a change, and the replies since it began to rise. Stored as JSON."""

    evidence: float = 0
    replies: int = 0
    odd_replies: int = 0
    suspects: list[Suspect] = field(default_factory=list)

    @property
    def has_risen(self) -> bool:
        return self.evidence > _QUIET_EVIDENCE

    def update(self, stake: float, ratio: float) -> None:
        """Take in one reply's ratio. A ratio over 1 means that the reply is odd."""
        self.evidence *= _FADE * (1 - stake + stake * ratio)
        if ratio > 1:
            self.replies += 1
            self.odd_replies += 1
        elif self.odd_replies and self.has_risen:
            self.replies += 1
        else:
            self.replies = 0
            self.odd_replies = 0
            self.suspects = []

    def accuse(self, probe: Probe, signal: Signal) -> None:
        """Note that the probe's last reply was odd."""
        *earlier, last = probe.replies
        others = [each for each in self.suspects if each.question != probe.question]
        self.suspects = [*others, Suspect(probe.question, signal, usual_sample(earlier), last)]


def weigh_tokens(
    streaks: dict[Signal, Streak],
    probes: Sequence[Probe],
    probe: Probe,
    oddness: dict[Signal, float],
) -> float:
    """Update each streak by the last reply to a probe that was asked in its turn.

    Returns the reply's highest ratio.
    """
    if len(probe.replies) <= _REPLIES_TO_KNOW_PROBE:
        return 0
    ratios = {
        signal: score / _average_oddness(probes, signal)
        for signal, score in oddness.items()
        if score
    }
    for signal, rule in TOKEN_RULES.items():
        streak = streaks.setdefault(signal, Streak())
        streak.evidence += rule.allowance
        streak.update(rule.stake, ratios.get(signal, 0))
        if ratios.get(signal, 0) > 1:
            streak.accuse(probe, signal)
    return max(ratios.values(), default=0)


def _average_oddness(probes: Sequence[Probe], signal: Signal) -> float:
    known = [probe for probe in probes if len(probe.replies) >= _REPLIES_TO_KNOW_PROBE]
    return sum([probe.usual_oddness.get(signal, 0) for probe in known]) / len(known)
