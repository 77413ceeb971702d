"""Judges with known error rates, for checking intervals and paired tests by simulation."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from monitor.core.cases import Case
from monitor.core.comparison import Measured
from monitor.core.scale import number_text
from monitor.core.scorecard import FIGURES
from monitor.core.summarise import summarise
from monitor.core.version import Version

PASS_FAIL = Version(columns=("answer",))
PAIRWISE = Version(kind="pairwise", columns=("one", "two"), answers=("one", "two"))
WITH_TIES = PAIRWISE.model_copy(update={"verdicts": {"tie": ("tie",)}})
EVERY_FIGURE = (*FIGURES, "first_slot_share", "length_bias")


def scored(low, high, pass_mark=None):
    return Version(kind="score", columns=("answer",), scale=(low, high), pass_mark=pass_mark)


def categories(names, passing=()):
    verdicts = {name: (name,) for name in names}
    return Version(kind="category", columns=("answer",), verdicts=verdicts, passing=passing)


def measured(version, labels, *orders, **case_fields):
    """Cases from their labels, with a list of verdicts for each order."""
    cases = [
        Case(str(n), dict.fromkeys(version.columns, f"text {n}"), label, **case_fields)
        for n, label in enumerate(labels)
    ]
    verdicts = {
        (case.id, swapped): verdict
        for swapped, order in zip(version.orders, orders, strict=True)
        for case, verdict in zip(cases, order, strict=True)
    }
    return Measured(version, cases, verdicts)


def _spelled(counts):
    names = {"p": "pass", "f": "fail", "i": None}
    rows = [[names[letter] for letter in key] for key, n in counts.items() for _ in range(n)]
    return zip(*rows, strict=True)


def pass_fail(**counts):
    """`fp=3` is three cases labelled fail that the judge passed; `i` stands for invalid."""
    return measured(PASS_FAIL, *_spelled(counts))


def pass_fail_twice(**counts):
    """Two runs. Each key spells the label, the earlier verdict and the later one."""
    labels, *runs = _spelled(counts)
    return [measured(PASS_FAIL, labels, verdicts) for verdicts in runs]


@dataclass(frozen=True)
class Judge:
    version: Version
    shares: tuple[float, ...] | None = None
    """Of the human labels, in the order of the classes. Even by default."""
    wild: float = 0
    """The share of cases that it misjudges, in both orders, as any other class."""
    spread: float = 0
    """Scores: the standard deviation of its ordinary error."""
    first_slot: float = 0
    """Pairwise: the share of cases where it names one slot twice, mostly the first."""
    invalid: float = 0

    def sample(self, size, rng):
        version, classes = self.version, np.array(self.version.classes, dtype=object)
        labels = rng.choice(len(classes), size, p=self.shares)
        near = np.clip(labels + rng.normal(0, self.spread, size).round(), 0, len(classes) - 1)
        other = (labels + rng.integers(1, len(classes), size)) % len(classes)
        first = np.where(rng.random(size) < self.wild, other, near).astype(int)
        orders = [first]
        if version.answers:
            stuck, slot = rng.random(size) < self.first_slot, rng.random(size) < 0.2
            orders = [np.where(stuck, slot, side) for side in (first, np.array([1, 0, 2])[first])]
        orders = [np.where(rng.random(size) < self.invalid, None, classes[side]) for side in orders]
        return _with_lengths(measured(version, classes[labels], *orders), rng)


@dataclass(frozen=True)
class DecimalJudge:
    """Gives any number on its scale. Its sizes are shares of the scale."""

    version: Version
    shape: tuple[float, float] = (1, 1)
    """Of the beta distribution of the cases' merit. Even by default."""
    raters: int = 0
    """A label is the mean of so many whole scores, or with none, the merit itself."""
    spread: float = 0.1
    lenience: float = 0
    wild: float = 0
    """The share of cases to which it gives the top score, whatever their merit."""
    invalid: float = 0

    def sample(self, size, rng):
        low, high = self.version.scale
        merit = rng.beta(*self.shape, size)
        labels = low + merit * (high - low)
        if self.raters:
            ratings = labels + rng.normal(0, 0.5, (self.raters, size))
            labels = ratings.round().clip(low, high).mean(axis=0)
        given = (merit + rng.normal(self.lenience, self.spread, size)).clip(0, 1)
        given = low + np.where(rng.random(size) < self.wild, 1, given) * (high - low)
        unread = rng.random(size) < self.invalid
        verdicts = np.where(unread, None, [*map(number_text, given.tolist())])
        return _with_lengths(
            measured(self.version, map(number_text, labels.tolist()), verdicts), rng
        )


def _with_lengths(run, rng):
    version, cases, _ = run
    for case, lengths in zip(cases, rng.integers(0, 60, (len(cases), 2)).tolist(), strict=True):
        for name, length in zip(version.columns, lengths, strict=False):
            case.fields[name] = f"{case.id:>6}" + "x" * length
    return run


JUDGES = {
    "pass/fail, kappa 0.6": Judge(PASS_FAIL, wild=0.2, invalid=0.01),
    "pass/fail, near chance": Judge(PASS_FAIL, wild=0.45, invalid=0.1),
    "pass/fail, kappa 0.88": Judge(PASS_FAIL, wild=0.06),
    "pass/fail, kappa 0.98": Judge(PASS_FAIL, wild=0.01, invalid=0.001),
    "90% passes": Judge(PASS_FAIL, (0.9, 0.1), wild=0.1, invalid=0.02),
    "90% passes, near perfect": Judge(PASS_FAIL, (0.9, 0.1), wild=0.02),
    "pairwise, 25% flips": Judge(PAIRWISE, wild=0.1, first_slot=0.25, invalid=0.02),
    "pairwise, near perfect": Judge(PAIRWISE, wild=0.02, first_slot=0.02),
    "pairwise with ties": Judge(WITH_TIES, (0.6, 0.3, 0.1), wild=0.15, first_slot=0.1),
    "5 points": Judge(scored(1, 5, 4), spread=0.8, wild=0.05, invalid=0.02),
    "5 points, mostly high": Judge(scored(1, 5, 4), (0.03, 0.04, 0.08, 0.35, 0.5), spread=0.6),
    "5 points, near perfect": Judge(scored(1, 5, 4), spread=0.25),
    "10 points": Judge(scored(1, 10, 7), spread=1.5),
    "10 points, rare wild misses": Judge(scored(1, 10, 7), spread=0.4, wild=0.02, invalid=0.03),
    "101 points": Judge(scored(0, 100, 70), spread=10, wild=0.02, invalid=0.01),
    "3 categories": Judge(categories("xyz", ("x",)), wild=0.2, invalid=0.01),
    "3 categories, one rare": Judge(categories("xyz", ("x",)), (0.8, 0.17, 0.03), wild=0.04),
    "20 categories": Judge(categories("abcdefghijklmnopqrst"), wild=0.25, invalid=0.01),
    "decimals": DecimalJudge(scored(0, 1, 0.7), spread=0.2, lenience=0.05, invalid=0.01),
    "decimals, mostly high": DecimalJudge(scored(0, 1, 0.7), (8, 2), spread=0.06),
    "decimals, rare wild misses": DecimalJudge(scored(0, 1, 0.5), spread=0.03, wild=0.03),
    "means of 3 raters": DecimalJudge(scored(1, 5, 3.5), (3, 1.5), raters=3, spread=0.12),
}


def coverage(judge, sizes, trials, population=100_000):
    """By size and figure, the share of intervals that held the figure of a large population."""
    rng = np.random.default_rng(0)
    version, cases, verdicts = judge.sample(population, rng)
    truth = summarise(version, cases, verdicts)
    found = {}
    for size in sizes:
        held, defined = Counter(), Counter()
        for _ in range(trials):
            drawn = [cases[n] for n in rng.integers(population, size=size)]
            summary = summarise(version, drawn, verdicts)
            for name in EVERY_FIGURE:
                if figure := getattr(summary, name):
                    defined[name] += 1
                    held[name] += figure.low <= getattr(truth, name).value <= figure.high
        found[size] = {name: held[name] / defined[name] for name in defined}
    return found


def repeated(first, noise, rng):
    """The same judge asked again: each verdict is redrawn from all classes with chance `noise`."""
    classes = [*first.version.classes]
    redrawn = rng.random(len(first.verdicts)) < noise
    picks = rng.integers(len(classes), size=len(first.verdicts))
    verdicts = {
        slot: classes[pick] if redraw else verdict
        for (slot, verdict), redraw, pick in zip(
            first.verdicts.items(), redrawn, picks, strict=True
        )
    }
    return first._replace(verdicts=verdicts)
