"""Whether the model that gave a run's first replies is the one that serves now.

A model that changes during a run leaves its mark on the earliest replies, so the canary asks those
questions again. Where the verdict differs, it asks twice more to see which of the two stands alone.
Under one model that is the run's verdict as often as the new one, whatever the noise.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from monitor.canary.stats.probes import LabelledSignals, Probe
from monitor.core.cases import QuestionKey
from monitor.core.change_point import early_excess

MOST_WITNESSES = 140
_MORE_FOR_EACH_GONE = 0.5
"""The share more of witnesses that is heard for each gone verdict that no fluke cancels."""
_MOST_FLUKES = 3
"""With more, the judge is too noisy for further witnesses to tell anything."""
_VERDICTS_TO_SETTLE = 4
_STAKE = 0.8
_EVIDENCE_AGAINST_FLUKES = 25
_EVIDENCE_AGAINST_PROBES = 30


@dataclass(slots=True)
class Witness:
    """One of a run's earliest questions. Stored as JSON."""

    question: QuestionKey
    verdicts: list[str | None]
    """The run's verdict, then those since."""

    @property
    def settled(self) -> bool:
        """Whether more replies could not make it `gone` or a `fluke`."""
        if len(self.verdicts) < 2:
            return False
        open_to_either = self._stands_alone(0) or self._stands_alone(1)
        return len(self.verdicts) >= _VERDICTS_TO_SETTLE or not open_to_either

    @property
    def gone(self) -> bool:
        """Whether the run's verdict has never come again."""
        return self.settled and self._stands_alone(0)

    @property
    def fluke(self) -> bool:
        """Whether the first verdict after the run differed from it, and has never come again."""
        return self.settled and self._stands_alone(1)

    def _stands_alone(self, index: int) -> bool:
        return self.verdicts.count(self.verdicts[index]) == 1


def choose_witnesses(judged: Mapping[QuestionKey, LabelledSignals]) -> list[Witness]:
    """The first questions of a run, given in the order in which it asked them."""
    earliest = islice(judged.items(), MOST_WITNESSES)
    return [Witness(question, [answer.signals.verdict]) for question, answer in earliest]


def to_ask(witnesses: Sequence[Witness], fewest: int) -> list[QuestionKey]:
    """The witnesses that need another reply. The more verdicts are gone, the more are heard."""
    flukes = sum(each.fluke for each in witnesses)
    lead = sum(each.gone for each in witnesses) - flukes if flukes <= _MOST_FLUKES else 0
    reach = fewest * (1 + _MORE_FOR_EACH_GONE * max(lead, 0))
    begun = (each for place, each in enumerate(witnesses) if place < reach or each.verdicts[1:])
    return [each.question for each in begun if not each.settled]


def gone_against_flukes(witnesses: Sequence[Witness]) -> float:
    """The evidence that more verdicts are gone than are flukes. From 1 it calls for a run."""
    gone = sum(each.gone for each in witnesses)
    flukes = sum(each.fluke for each in witnesses)
    return (1 + _STAKE) ** gone * (1 - _STAKE) ** flukes / _EVIDENCE_AGAINST_FLUKES


def gone_against_noise(witnesses: Sequence[Witness], probes: Sequence[Probe]) -> float:
    """The same, against how often a probe's verdict stands alone. It needs fewer to be gone."""
    gone = [each.gone for each in witnesses if each.settled]
    recent = [[each.verdict for each in probe.replies[-_VERDICTS_TO_SETTLE:]] for probe in probes]
    alone = [verdicts.count(each) == 1 for verdicts in recent for each in verdicts]
    return early_excess(gone + alone, within=len(gone)) / _EVIDENCE_AGAINST_PROBES
