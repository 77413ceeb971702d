"""The signals in a reply, and how odd its token counts are beside others for the same prompt."""

from collections.abc import Sequence
from math import log
from statistics import median_low, mode
from typing import Literal, NamedTuple

from monitor.core.cases import QuestionKey
from monitor.core.kinds.base import JudgeKind

Signal = Literal["verdict", "longer", "shorter", "length", "input"]
"""What can show a new model: the verdict, the output tokens (three ways) and the input tokens."""
Oddness = dict[Signal, list[float]]

INPUT_SLACK = 2
"""The change in input tokens that is ignored. A gateway that adds today's date causes as much."""


class ReplySignals(NamedTuple):
    """The parts of one reply that the canary compares."""

    verdict: str | None
    """None for an invalid reply, which counts as one more class."""
    output_tokens: int | None = None
    input_tokens: int | None = None


class Suspect(NamedTuple):
    """A probe whose replies seem to have changed: its usual reply before, and since."""

    question: QuestionKey
    signal: Signal
    before: ReplySignals
    after: ReplySignals


def banded(signals: ReplySignals, kind: JudgeKind) -> ReplySignals:
    """The signals with a score reduced to its band, since a decimal seldom comes twice."""
    return signals._replace(verdict=signals.verdict and kind.band_of(signals.verdict))


def oddness(replies: Sequence[ReplySignals]) -> Oddness:
    """Each reply's distance from the rest, by each token count on which they are not all alike.

    The order of the replies must not matter: the false-alarm rate rests on that.
    """
    _, outputs, inputs = zip(*replies, strict=True)
    found: Oddness = {}
    moves = _log_ratios(outputs, 0)
    if moves:
        found["length"] = [move * move for move in moves]
        found["longer"] = [move * move if move > 0 else 0 for move in moves]
        found["shorter"] = [move * move if move < 0 else 0 for move in moves]
    moves = _log_ratios(inputs, INPUT_SLACK)
    if moves:
        found["input"] = [move * move for move in moves]
    return found


def usual_sample(replies: Sequence[ReplySignals]) -> ReplySignals:
    """The commonest verdict and the median counts."""
    verdicts, outputs, inputs = zip(*replies, strict=True)
    return ReplySignals(mode(verdicts), _usual_count(outputs), _usual_count(inputs))


def is_nearer(
    signal: Signal, signals: ReplySignals, this: ReplySignals, that: ReplySignals
) -> bool:
    """Whether, by one signal, a reply is more like `this` than like `that`."""
    if signal == "verdict":
        return signals.verdict == this.verdict != that.verdict
    count, first, second = (
        (each.input_tokens if signal == "input" else each.output_tokens)
        for each in (signals, this, that)
    )
    if not (count and first and second):
        return False
    return abs(log(count / first)) < abs(log(count / second))


def _usual_count(counts: Sequence[int | None]) -> int | None:
    """The median of the counts that were reported. Some servers report 0 for "unknown"."""
    known = list(filter(None, counts))
    return median_low(known) if known else None


def _log_ratios(counts: Sequence[int | None], slack: int) -> list[float]:
    """Each count's log ratio to the usual one, since lengths vary in proportion to their size."""
    if len(set(counts)) == 1:
        return []
    middle = _usual_count(counts)
    if not middle:
        return []
    return [log(n / middle) if n and abs(n - middle) > slack else 0 for n in counts]
