"""Whether a second asking of the same prompts came from another model."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import comb, log, prod
from statistics import fmean

from monitor.canary.stats.detector import Canary
from monitor.canary.stats.panel import Answer, Probe, repeat_noise
from monitor.canary.stats.signals import INPUT_SLACK, Sample, nearer, usual
from monitor.core.cases import Slot

Pair = tuple[Answer, Sample]
"""An earlier judgment, and a later reply to the same prompt."""

_CHANCE = 1e-4
"""The most often that noise alone passes any one of the tests."""
_CHANCE_AT_SETUP = 2e-3
"""The same for the test that runs once a version, and only asks for a run."""
_STAKE = 0.9


def difference(pairs: Sequence[Pair], canary: Canary | None) -> str | None:
    """What differs by more than noise, in words, or None.

    One model is as likely to move a reply one way as back, which needs no noise floor. Only the
    plain count of changed verdicts does, and takes the top of the canary's interval for it.
    """
    for one_way, back, wording in _movements(pairs):
        if _beyond_chance(one_way, one_way + back, 0.5):
            return f"{one_way} of {len(pairs)} replies {wording}"
    changed = sum(before.sample.verdict != after.verdict for before, after in pairs)
    noise = repeat_noise(canary.probes) if canary else None
    if noise and _beyond_chance(changed, len(pairs), noise.high):
        return f"{changed} of {len(pairs)} replies changed verdict"
    return None


def alarm_stands(canary: Canary, answers: Mapping[Slot, Answer]) -> bool:
    """Whether a run, which is fresh evidence, repeats at least half of what raised the alarm."""
    signal = canary.leading
    repeated = [
        nearer(signal, answers[slot].sample, after, before)
        for slot, before, after in canary.tracks[signal].suspects
        if slot in answers
    ]
    return any(repeated) and 2 * sum(repeated) >= len(repeated)


def change_before_setup(canary: Canary) -> str | None:
    """A model that changed between the run and the set-up would be learned as the usual one."""
    # Hard probes were picked for a verdict that may have been a fluke, so only easy ones can tell.
    easy = [probe for probe in canary.probes if probe.samples and not probe.hard]
    pairs = [(Answer("", probe.first), usual(probe.samples)) for probe in easy]
    found = difference(pairs, canary) or _step_in_verdicts(easy)
    return found and f"{found} between the last run and the canary's first calls"


def _step_in_verdicts(probes: Sequence[Probe]) -> str | None:
    """Noise puts a prompt's verdicts in any order. A new model moves several at the same time."""
    rows = [[sample.verdict for sample in (probe.first, *probe.samples)] for probe in probes]
    mixed = [row for row in rows if len(set(row)) > 1]
    rounds = range(1, max(map(len, mixed), default=0))
    bets = [[1 - _STAKE + _STAKE * _step_ratio(row, at) for row in mixed] for at in rounds]
    if not bets or fmean(map(prod, bets)) < 1 / _CHANCE_AT_SETUP:
        return None
    stepped = sum(bet > 1 for bet in max(bets, key=prod))
    return f"{stepped} of {len(rows)} prompts changed verdict for good"


def _step_ratio(verdicts: list[str | None], at: int) -> float:
    """An e-value for one change of verdict, in round `at` or the next: 1 over its chance, or 0."""
    runs = [len(list(same)) for _, same in groupby(verdicts)]
    if len(runs) != 2 or runs[0] - at not in (0, 1):
        return 0
    return comb(len(verdicts), runs[0]) / sum(length - at in (0, 1) for length in runs)


def _movements(pairs: Sequence[Pair]) -> Iterator[tuple[int, int, str]]:
    """Counts of replies that moved one way and the opposite way."""
    outputs = _token_moves([(a.sample.output_tokens, b.output_tokens) for a, b in pairs], 0)
    inputs = _token_moves([(a.sample.input_tokens, b.input_tokens) for a, b in pairs], INPUT_SLACK)
    yield *outputs, "grew longer"
    yield *outputs[::-1], "grew shorter"
    yield *inputs, "counted more input tokens"
    yield *inputs[::-1], "counted fewer input tokens"
    changes = [
        (before.label, before.sample.verdict, after.verdict)
        for before, after in pairs
        if before.sample.verdict != after.verdict
    ]
    labels, old, new = ([change[part] for change in changes] for part in range(3))
    for verdict in dict.fromkeys(old + new):
        name = f'"{verdict}"' if verdict else "invalid"
        yield new.count(verdict), old.count(verdict), f"became {name}"
        yield old.count(verdict), new.count(verdict), f"stopped being {name}"
    broken, fixed = (sum(a == b for a, b in zip(labels, side, strict=True)) for side in (old, new))
    yield broken, fixed, "stopped agreeing with the humans"
    yield fixed, broken, "came to agree with the humans"


def _token_moves(counts: Sequence[tuple[int | None, int | None]], slack: int) -> tuple[int, int]:
    moves = [after - before for before, after in counts if before and after]
    return sum(move > slack for move in moves), sum(move < -slack for move in moves)


def _beyond_chance(hits: int, total: int, chance: float) -> bool:
    """By Chernoff's bound on the binomial tail, which also holds when cases differ in noise."""
    if hits <= total * chance:
        return False
    sides = ((hits, chance), (total - hits, 1 - chance))
    return sum(n * log(n / (total * share)) for n, share in sides if n) > -log(_CHANCE)
