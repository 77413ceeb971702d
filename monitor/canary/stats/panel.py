"""The few cases that a canary repeats, and the replies that they have had."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from monitor.canary.stats.signals import Sample, Signal, oddness
from monitor.core.agreement import rate
from monitor.core.cases import Slot
from monitor.core.figure import Figure
from monitor.core.kinds.pairwise import mirror_label
from monitor.core.text import digest

PANEL_SIZE = 32
REPLIES_KEPT = 20
_HARD_PER_EASY = 2


class Answer(NamedTuple):
    """One judgment of a run."""

    label: str
    sample: Sample


@dataclass(slots=True)
class Probe:
    slot: Slot
    first: Sample
    """The run's reply. It chose the probe, so it is no fair sample and is not among `samples`."""
    hard: bool
    weight: float
    """How many of the run's judgments the probe stands for."""
    samples: list[Sample] = field(default_factory=list)
    usual_oddness: dict[Signal, float] = field(default_factory=dict)

    @property
    def dissent(self) -> float:
        """How often two of the replies differ in verdict."""
        if "verdict" not in self.usual_oddness:
            return 0
        counts, total = Counter(sample.verdict for sample in self.samples), len(self.samples)
        return 1 - sum(n * (n - 1) for n in counts.values()) / (total * (total - 1))

    def unlearned(self) -> Self:
        return replace(self, samples=[], usual_oddness={})

    def add(self, sample: Sample) -> dict[Signal, float]:
        """Keep the sample, and return how odd it is."""
        self.samples = [*self.samples[1 - REPLIES_KEPT :], sample]
        scores = oddness(self.samples)
        self.usual_oddness = {signal: sum(each) / len(each) for signal, each in scores.items()}
        return {signal: each[-1] for signal, each in scores.items()}


def choose_probes(answers: Mapping[Slot, Answer]) -> list[Probe]:
    """Mostly judgments that the judge finds hard, where a new model is likeliest to differ.

    Every verdict gets easy ones too: a judge that turns lenient keeps its false passes.
    """
    strata: dict[tuple[bool, str | None], list[Slot]] = defaultdict(list)
    for slot in sorted(answers, key=digest):
        strata[_is_hard(slot, answers), answers[slot].sample.verdict].append(slot)
    turns = [
        ((place + 0.5) / (_HARD_PER_EASY if hard else 1), slot, hard, verdict)
        for (hard, verdict), slots in strata.items()
        for place, slot in enumerate(slots[:PANEL_SIZE])
    ]
    chosen = sorted(turns, key=lambda turn: turn[:2])[:PANEL_SIZE]
    taken = Counter((hard, verdict) for _, _, hard, verdict in chosen)
    return [
        Probe(slot, answers[slot].sample, hard, len(strata[hard, verdict]) / taken[hard, verdict])
        for _, slot, hard, verdict in chosen
    ]


def repeat_noise(probes: Sequence[Probe]) -> Figure | None:
    """How often two replies to one prompt differ in verdict, weighted back to the whole run."""
    repeated = [probe for probe in probes if len(probe.samples) > 1]
    if not repeated:
        return None
    total = sum(probe.weight for probe in repeated)
    share = sum(probe.weight * probe.dissent for probe in repeated) / total
    effective_cases = total**2 / sum(probe.weight**2 for probe in repeated)
    return rate(share * effective_cases, effective_cases)


def _is_hard(slot: Slot, answers: Mapping[Slot, Answer]) -> bool:
    """The judge disagrees with itself when the answers trade places, or else with the humans."""
    label, sample = answers[slot]
    if other := answers.get((slot[0], not slot[1])):
        return sample.verdict is None or other.sample.verdict != mirror_label(sample.verdict)
    return sample.verdict != label
