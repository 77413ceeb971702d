"""A sequential test that a judge still answers as it did.

While nothing changes, the newest reply to a prompt is no odder than the earlier ones. So its
oddness over the average oddness has a mean of at most 1, whatever the judge's noise: an e-value.
Each signal stakes part of its evidence on that ratio, and gains a fixed allowance with each
scheduled call (the Shiryaev-Roberts procedure). Fair bets add nothing on average, so the
allowances alone must make up the evidence for an alarm, which takes ALARM scheduled calls.

Successive bets lean on the same earlier replies, so they are not quite independent. After any
change here, run `benchmarks.canary`, which measures the rate on the judges that strain it most.
"""

from dataclasses import dataclass, field
from math import sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple, Self

from monitor.canary.stats.panel import Probe
from monitor.canary.stats.signals import Sample, Signal, usual
from monitor.core.canary_status import Phase
from monitor.core.cases import Slot

ALARM = 50_000
"""At one call an hour, 5.7 years."""
SUSPICION = 250
SETUP_CALLS = 192
SETUP_ROUNDS = 12
"""A small gold set needs no more replies to each case than this."""
EXTRA_CALLS = 40
"""The most that suspicion can spend at once. Ten scheduled calls earn one back."""

_KNOWN_AFTER = 3
_QUIET = 10
_WORTH_REPEATING = 4
_WORTH_REPEATING_AGAIN = 1.5
_FADE = 0.98
"""Without it, a judge whose replies are all equally odd would drift into suspicion and stay."""


class Bet(NamedTuple):
    allowance: float
    """They sum to 1."""
    stake: float
    """About the share of replies that a new model is expected to make odd."""
    wording: str


BETS: dict[Signal, Bet] = {
    "verdict": Bet(0.45, 0.2, "changed verdict"),
    "length": Bet(0.3, 0.7, "changed length"),
    "longer": Bet(0.1, 0.5, "were longer than usual"),
    "shorter": Bet(0.1, 0.5, "were shorter than usual"),
    "input": Bet(0.05, 0.7, "counted a different number of input tokens"),
}
_REPEAT_STAKE = 0.9


class Call(NamedTuple):
    slot: Slot
    scheduled: bool
    repeat: bool = False
    """Asks again a case whose verdict has just changed, instead of a random one."""


class Suspect(NamedTuple):
    slot: Slot
    before: Sample
    after: Sample


@dataclass(slots=True)
class Track:
    """One signal's evidence, and the replies since it began to rise."""

    evidence: float = 0
    replies: int = 0
    odd_replies: int = 0
    suspects: list[Suspect] = field(default_factory=list)

    def bet(self, stake: float, ratio: float) -> None:
        self.evidence *= _FADE * (1 - stake + stake * ratio)
        if ratio > 1 or (self.odd_replies and self.evidence > _QUIET):
            self.replies += 1
            self.odd_replies += ratio > 1
        else:
            self.replies, self.odd_replies, self.suspects = 0, 0, []

    def acquit(self, slot: Slot) -> None:
        self.suspects = [suspect for suspect in self.suspects if suspect.slot != slot]


@dataclass(slots=True)
class Canary:
    probes: list[Probe]
    seed: int
    setup_left: int
    extra_left: float = EXTRA_CALLS
    draws: list[Slot] = field(default_factory=list)
    """What is left of this shuffled round of the probes."""
    repeats: list[Slot] = field(default_factory=list)
    tracks: dict[Signal, Track] = field(default_factory=lambda: {name: Track() for name in BETS})

    @classmethod
    def start(cls, probes: list[Probe], seed: int) -> Self:
        return cls(probes, seed, min(SETUP_CALLS, SETUP_ROUNDS * len(probes)))

    def afresh(self, probes: list[Probe]) -> Self:
        """No evidence, and the same learned noise for the probes that remain.

        Suspects are learned again: their replies hold either a passing fault or a freak streak.
        """
        suspects = {suspect.slot for suspect in self.tracks[self.leading].suspects}
        probes = [probe.unlearned() if probe.slot in suspects else probe for probe in probes]
        return type(self)(probes, self.seed, self.setup_left, self.extra_left)

    @property
    def evidence(self) -> float:
        return sum(track.evidence for track in self.tracks.values())

    @property
    def alarmed(self) -> bool:
        return self.evidence >= ALARM

    @property
    def suspicious(self) -> bool:
        """Another call is wanted at once."""
        return self.extra_left >= 1 and SUSPICION <= self.evidence < ALARM

    @property
    def phase(self) -> Phase:
        if self.alarmed:
            return "alarmed"
        if self.setup_left:
            return "learning"
        return "suspicious" if self.suspicious else "watching"

    @property
    def leading(self) -> Signal:
        return max(BETS, key=lambda signal: self.tracks[signal].evidence / BETS[signal].allowance)

    @property
    def finding(self) -> str:
        track, wording = self.tracks[self.leading], BETS[self.leading].wording
        return f"{track.odd_replies} of the last {track.replies} canary replies {wording}"

    def next_call(self, *, scheduled: bool) -> Call:
        if self.repeats:
            return Call(self.repeats.pop(), scheduled, repeat=True)
        if not self.draws:
            self.seed += 1
            self.draws = [probe.slot for probe in self.probes]
            Random(self.seed).shuffle(self.draws)
        return Call(self.draws.pop(), scheduled)

    def pay(self, call: Call) -> None:
        """Count an answered call against the budgets."""
        if self.setup_left:
            self.setup_left -= 1
        else:
            self.extra_left = min(self.extra_left + (0.1 if call.scheduled else -1), EXTRA_CALLS)

    def observe(self, call: Call, sample: Sample) -> None:
        probe = next(probe for probe in self.probes if probe.slot == call.slot)
        if call.repeat:
            self._repeated(probe, sample)
        else:
            self._drawn(probe, sample, call.scheduled)

    def _drawn(self, probe: Probe, sample: Sample, scheduled: bool) -> None:
        """The probe was picked at random, so the whole panel's average oddness applies."""
        odd = probe.add(sample)
        if len(probe.samples) <= _KNOWN_AFTER:
            return
        known = [p.usual_oddness for p in self.probes if len(p.samples) >= _KNOWN_AFTER]
        ratios = {
            signal: score * len(known) / sum([each.get(signal, 0) for each in known])
            for signal, score in odd.items()
            if score
        }
        for signal, track in self.tracks.items():
            track.evidence += BETS[signal].allowance * scheduled
            track.bet(BETS[signal].stake, ratio := ratios.get(signal, 0))
            if ratio > 1:
                track.acquit(probe.slot)
                track.suspects.append(Suspect(probe.slot, usual(probe.samples[:-1]), sample))
        if ratios.get("verdict", 0) >= _WORTH_REPEATING and not self.setup_left:
            self._repeat(probe)

    def _repeated(self, probe: Probe, sample: Sample) -> None:
        """The probe was picked for its last verdict, so only its own replies apply."""
        changed_to, track = probe.samples[-1].verdict, self.tracks["verdict"]
        probe.add(sample)
        verdicts = [each.verdict for each in probe.samples]
        # Coin flips can look steady for a while, so no probe counts as steadier than the rest.
        rest = [other.dissent**2 for other in self.probes if other is not probe]
        chance = max(verdicts.count(changed_to) / len(verdicts), sqrt(fmean(rest or [0])))
        ratio = 1 / chance if sample.verdict == changed_to else 0
        track.bet(_REPEAT_STAKE, ratio)
        if ratio >= _WORTH_REPEATING_AGAIN:
            self._repeat(probe)
        elif not ratio:
            track.acquit(probe.slot)

    def _repeat(self, probe: Probe) -> None:
        if self.leading == "verdict":  # Otherwise a random probe has more to tell.
            self.repeats.append(probe.slot)
