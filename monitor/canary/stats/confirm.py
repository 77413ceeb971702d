"""Whether a second asking of the same prompts came from another model."""

from collections.abc import Iterator, Mapping, Sequence
from math import log
from typing import NamedTuple

from monitor.canary.stats.probes import LabelledSignals, Probe, repeat_noise
from monitor.canary.stats.signals import INPUT_SLACK, ReplySignals, Suspect, is_nearer
from monitor.core.cases import QuestionKey

ReplyPair = tuple[LabelledSignals, ReplySignals]
"""An earlier judgment, and a later reply to the same prompt."""

_FALSE_ALARM_RATE = 1e-4
"""The most often that noise alone passes any one of the tests."""
_RATE_AFTER_AN_ALARM = 0.01
"""The same where the model is in doubt already, perhaps from another judge's replies."""


class _Movement(NamedTuple):
    """How many replies moved in one direction, and how many in the opposite one."""

    forth: int
    back: int
    wording: str


def difference(
    pairs: Sequence[ReplyPair], probes: Sequence[Probe], *, doubted: bool = False
) -> str | None:
    """What differs by more than noise, in words, or None.

    One model is as likely to move a reply one way as back, so most tests need no measure of noise.
    Only the plain count of changed verdicts does, and takes the top of the probes' interval.
    """
    level = _RATE_AFTER_AN_ALARM if doubted else _FALSE_ALARM_RATE
    for forth, back, wording in _movements(pairs):
        if _beyond_chance(forth, forth + back, 0.5, level):
            return f"{forth} of {len(pairs)} replies {wording}"
    changed = sum(before.signals.verdict != after.verdict for before, after in pairs)
    noise = repeat_noise(probes)
    if noise and _beyond_chance(changed, len(pairs), noise.high, level):
        return f"{changed} of {len(pairs)} replies changed verdict"
    return None


def alarm_stands(
    suspects: Sequence[Suspect], judged: Mapping[QuestionKey, LabelledSignals]
) -> bool:
    """Whether a run, which is fresh evidence, repeats at least half of what raised the alarm."""
    repeated = [
        is_nearer(signal, judged[question].signals, after, before)
        for question, signal, before, after in suspects
        if question in judged
    ]
    return any(repeated) and 2 * sum(repeated) >= len(repeated)


def _movements(pairs: Sequence[ReplyPair]) -> Iterator[_Movement]:
    """Every direction in which replies can move, in the order in which they are reported."""
    outputs = [(before.signals.output_tokens, after.output_tokens) for before, after in pairs]
    longer, shorter = _rises_and_falls(outputs, 0)
    yield _Movement(longer, shorter, "grew longer")
    yield _Movement(shorter, longer, "grew shorter")

    inputs = [(before.signals.input_tokens, after.input_tokens) for before, after in pairs]
    more, fewer = _rises_and_falls(inputs, INPUT_SLACK)
    yield _Movement(more, fewer, "counted more input tokens")
    yield _Movement(fewer, more, "counted fewer input tokens")

    changed = [
        (before, after) for before, after in pairs if before.signals.verdict != after.verdict
    ]
    old = [before.signals.verdict for before, _ in changed]
    new = [after.verdict for _, after in changed]
    for verdict in dict.fromkeys(old + new):
        name = f'"{verdict}"' if verdict else "invalid"
        yield _Movement(new.count(verdict), old.count(verdict), f"became {name}")
        yield _Movement(old.count(verdict), new.count(verdict), f"stopped being {name}")

    broken = sum(before.signals.verdict == before.label for before, _ in changed)
    mended = sum(after.verdict == before.label for before, after in changed)
    yield _Movement(broken, mended, "stopped agreeing with the humans")
    yield _Movement(mended, broken, "came to agree with the humans")


def _rises_and_falls(
    counts: Sequence[tuple[int | None, int | None]], slack: int
) -> tuple[int, int]:
    """How many of these token counts rose by more than `slack`, and how many fell."""
    moves = [after - before for before, after in counts if before and after]
    return sum(move > slack for move in moves), sum(move < -slack for move in moves)


def _beyond_chance(hits: int, total: int, chance: float, level: float) -> bool:
    """Whether there are too many hits for trials that each hit with this chance.

    It uses Chernoff's bound on the binomial tail, which also holds when cases differ in noise.
    """
    if hits <= total * chance:
        return False
    sides = ((hits, chance), (total - hits, 1 - chance))
    surprise = sum(count * log(count / (total * share)) for count, share in sides if count)
    return surprise > -log(level)
