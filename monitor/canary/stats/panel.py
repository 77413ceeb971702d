"""The few cases that a canary repeats, and the replies that they have had."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from monitor.canary.stats.signals import ReplySignals, Signal, oddness
from monitor.core.agreement import rate
from monitor.core.cases import QuestionKey
from monitor.core.figure import Figure
from monitor.core.kinds.pairwise import mirror_label
from monitor.core.text import digest

PANEL_SIZE = 32
"""The most probes that a canary has."""
REPLIES_KEPT = 20
_HARD_PER_EASY = 2


class LabelledReply(NamedTuple):
    """One reply of a run, beside the human label of its case."""

    label: str
    sample: ReplySignals


@dataclass(slots=True)
class Probe:
    """One prompt that the canary asks over and over, with its latest replies. Stored as JSON."""

    slot: QuestionKey
    first: ReplySignals
    """The run's reply. It chose the probe, so it is no fair sample and is not among `samples`."""
    hard: bool
    """The judge disagreed on it with the humans, or with itself."""
    weight: float
    """How many of the run's judgments the probe stands for."""
    samples: list[ReplySignals] = field(default_factory=list)
    usual_oddness: dict[Signal, float] = field(default_factory=dict)
    """The mean oddness of `samples`, by each signal on which they differ."""

    @property
    def disagreement(self) -> float:
        """How often two of the replies differ in verdict."""
        if "verdict" not in self.usual_oddness:
            return 0
        counts = Counter(sample.verdict for sample in self.samples)
        agreeing_pairs = sum(count * (count - 1) for count in counts.values())
        all_pairs = len(self.samples) * (len(self.samples) - 1)
        return 1 - agreeing_pairs / all_pairs

    def without_replies(self) -> Self:
        return replace(self, samples=[], usual_oddness={})

    def add(self, sample: ReplySignals) -> dict[Signal, float]:
        """Keep the sample, and return how odd it is."""
        self.samples = [*self.samples[1 - REPLIES_KEPT :], sample]
        scores = oddness(self.samples)
        self.usual_oddness = {signal: sum(each) / len(each) for signal, each in scores.items()}
        return {signal: each[-1] for signal, each in scores.items()}


class _Stratum(NamedTuple):
    """A sort of judgment. Each sort gets some of the probes."""

    hard: bool
    verdict: str | None


def choose_probes(answers: Mapping[QuestionKey, LabelledReply]) -> list[Probe]:
    """Pick probes from a run: mostly hard ones, where a new model is likeliest to differ.

    Every verdict gets easy ones too: a judge that turns lenient keeps its false passes.
    """
    strata: dict[_Stratum, list[QuestionKey]] = defaultdict(list)
    for slot in sorted(answers, key=digest):
        strata[_Stratum(_is_hard(slot, answers), answers[slot].sample.verdict)].append(slot)

    # The strata take turns to give a probe, and a hard one has its turn more often.
    turns = []
    for stratum, slots in strata.items():
        frequency = _HARD_PER_EASY if stratum.hard else 1
        for place, slot in enumerate(slots[:PANEL_SIZE]):
            turns.append(((place + 0.5) / frequency, slot, stratum))
    chosen = {slot: stratum for _, slot, stratum in sorted(turns)[:PANEL_SIZE]}

    taken = Counter(chosen.values())
    return [
        Probe(slot, answers[slot].sample, stratum.hard, len(strata[stratum]) / taken[stratum])
        for slot, stratum in chosen.items()
    ]


def repeat_noise(probes: Sequence[Probe]) -> Figure | None:
    """How often two replies to one prompt differ in verdict, weighted back to the whole run."""
    repeated = [probe for probe in probes if len(probe.samples) > 1]
    if not repeated:
        return None
    total = sum(probe.weight for probe in repeated)
    share = sum(probe.weight * probe.disagreement for probe in repeated) / total
    effective_cases = total**2 / sum(probe.weight**2 for probe in repeated)
    return rate(share * effective_cases, effective_cases)


def _is_hard(slot: QuestionKey, answers: Mapping[QuestionKey, LabelledReply]) -> bool:
    """Whether the judge disagrees with itself when the answers swap, or else with the humans."""
    label, sample = answers[slot]
    case_id, swapped = slot
    other_order = answers.get((case_id, not swapped))
    if other_order:
        return sample.verdict is None or other_order.sample.verdict != mirror_label(sample.verdict)
    return sample.verdict != label
