"""The few prompts that a canary repeats for a judge, and the replies that they have had."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from monitor.canary.stats.signals import ReplySignals, Signal, oddness
from monitor.core.agreement import rate
from monitor.core.cases import QuestionKey
from monitor.core.figure import Figure
from monitor.core.kinds.base import JudgeKind

REPLIES_KEPT = 40
_REPLIES_FOR_ODDNESS = 20
_HARD_PER_EASY = 3


class LabelledSignals(NamedTuple):
    """The signals of one reply of a run, beside the human label of its case."""

    label: str
    signals: ReplySignals


@dataclass(slots=True)
class Probe:
    """One prompt that the canary asks over and over, with its latest replies. Stored as JSON."""

    question: QuestionKey
    first: ReplySignals
    """The run's reply, which is not among `replies`."""
    hard: bool
    """The judge disagreed on it with the humans, or with itself, so `first` may be a fluke."""
    weight: float
    """How many of the run's judgments the probe stands for."""
    replies: list[ReplySignals] = field(default_factory=list)
    times: list[int] = field(default_factory=list)
    """When each of the latest replies was asked for. Earlier ones only show what is usual."""
    usual_oddness: dict[Signal, float] = field(default_factory=dict)
    """The mean oddness of the latest replies, by each token count on which they differ."""

    @property
    def history(self) -> list[ReplySignals]:
        """The replies that are a fair sample, oldest first."""
        return self.replies if self.hard else [self.first, *self.replies]

    @property
    def disagreement(self) -> float:
        """How often two of the replies differ in verdict. There must be at least two."""
        counts = Counter(signals.verdict for signals in self.replies)
        agreeing_pairs = sum(count * (count - 1) for count in counts.values())
        all_pairs = len(self.replies) * (len(self.replies) - 1)
        return 1 - agreeing_pairs / all_pairs

    def replies_since(self, time: int) -> int:
        return sum(each >= time for each in self.times)

    def unlearned(self) -> Self:
        """The same probe with no history."""
        return replace(self, hard=True, replies=[], times=[], usual_oddness={})

    def add(self, signals: ReplySignals, time: int) -> dict[Signal, float]:
        """Keep a reply's signals, and return how odd its token counts are."""
        self.replies = [*self.replies[1 - REPLIES_KEPT :], signals]
        self.times = [*self.times[1 - REPLIES_KEPT :], time]
        scores = oddness(self.replies[-_REPLIES_FOR_ODDNESS:])
        self.usual_oddness = {signal: sum(each) / len(each) for signal, each in scores.items()}
        return {signal: each[-1] for signal, each in scores.items()}


class _Stratum(NamedTuple):
    """A sort of judgment. Each sort gets some of the probes."""

    hard: bool
    verdict: str | None


def choose_probes(
    judged: Mapping[QuestionKey, LabelledSignals],
    kind: JudgeKind,
    size: int,
    preferred: Container[QuestionKey] = (),
) -> list[Probe]:
    """Pick probes from a run: mostly hard ones, where a new model is likeliest to differ.

    Every verdict gets easy ones too: a judge that turns lenient keeps its false passes.
    `judged` must be in a random order, and the first of each sort are taken, after the `preferred`.
    """
    strata: dict[_Stratum, list[QuestionKey]] = defaultdict(list)
    for question, (_, signals) in judged.items():
        strata[_Stratum(_is_hard(question, judged, kind), signals.verdict)].append(question)

    # The strata take turns to give a probe, and a hard one has its turn more often.
    turns = []
    for stratum, questions in strata.items():
        frequency = _HARD_PER_EASY if stratum.hard else 1
        for place, question in enumerate(questions):
            turn = 0 if question in preferred else (place + 0.5) / frequency
            turns.append((turn, question, stratum))
    chosen = {question: stratum for _, question, stratum in sorted(turns)[:size]}

    taken = Counter(chosen.values())
    return [
        Probe(
            question, judged[question].signals, stratum.hard, len(strata[stratum]) / taken[stratum]
        )
        for question, stratum in chosen.items()
    ]


def repeat_noise(probes: Sequence[Probe]) -> Figure | None:
    """How often two replies to one prompt differ in verdict, weighted back to the whole run."""
    repeated = [probe for probe in probes if len(probe.replies) > 1]
    if not repeated:
        return None
    total = sum(probe.weight for probe in repeated)
    share = sum(probe.weight * probe.disagreement for probe in repeated) / total
    effective_cases = total**2 / sum(probe.weight**2 for probe in repeated)
    return rate(share * effective_cases, effective_cases)


def _is_hard(
    question: QuestionKey, judged: Mapping[QuestionKey, LabelledSignals], kind: JudgeKind
) -> bool:
    """Whether the judge disagrees with the humans, or with itself when the answers swap."""
    label, signals = judged[question]
    if signals.verdict is None or not kind.agrees(label, signals.verdict):
        return True
    if not kind.can_flip:
        return False
    case_id, _ = question
    verdicts = [judged[case_id, swapped].signals.verdict for swapped in kind.orders]
    return None in verdicts or kind.flipped(verdicts)
