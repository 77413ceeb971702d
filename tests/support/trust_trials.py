"""Simulated judges at a known distance from their thresholds, and the statuses that they get."""

import re
from collections import Counter
from functools import cache

import numpy as np
from scipy.optimize import brentq

from monitor.config.judge import Thresholds
from monitor.core.pool import pool
from monitor.core.scale import number_text
from monitor.core.scorecard import Scorecard
from monitor.core.summarise import summarise
from monitor.core.trust import assess
from monitor.runs.pooling import MOST_RUNS
from tests.support.simulated_judges import PAIRWISE, PASS_FAIL, categories, measured, scored

DEFAULTS = Thresholds()
KAPPA_ONLY = Thresholds(max_false_positive_rate=1, max_flip_rate=1, max_invalid_rate=1)


class Population:
    """A judge as the chance of each sort of case: a label, then a verdict for each order."""

    def __init__(self, version, chances):
        self.version, self.sorts = version, list(chances)
        self.shares = np.array(list(chances.values())) / sum(chances.values())
        # Where no class passes or fails, every case counts as a fail.
        self.is_fail = np.array([not version.judge_kind.passes(label) for label, *_ in self.sorts])
        self._summary = cache(lambda counts: summarise(*self._run(counts)))

    def _run(self, counts):
        cases = [sort for sort, count in zip(self.sorts, counts, strict=True) for _ in range(count)]
        return measured(self.version, *zip(*cases, strict=True))

    def truth(self, name):
        card = Scorecard(self.version.judge_kind)
        _, cases, verdicts = self._run([1] * len(self.sorts))
        return float(card.value(name, self.shares @ card.rows(card.codes(cases, verdicts))))

    def draw(self, fails, rng):
        """The count of each sort in a gold set with so many human fails, and passes to match."""
        counts = np.zeros(len(self.sorts), dtype=int)
        for side in filter(np.any, (self.is_fail, ~self.is_fail)):
            shares = self.shares[side]
            size = round(fails * shares.sum() / self.shares[self.is_fail].sum())
            counts[side] = rng.multinomial(size, shares / shares.sum())
        return counts

    def trust(self, counts, thresholds=DEFAULTS):
        return assess(self._summary(tuple(counts)), self.version, thresholds)

    def share_trusted(self, fails, trials, thresholds=DEFAULTS):
        rng = np.random.default_rng(fails)
        found = [self.trust(self.draw(fails, rng), thresholds).status for _ in range(trials)]
        return found.count("trusted") / trials

    def settled_by_advice(self, fails, multiples, rng):
        """Whether a drawn gold set is settled by each multiple of the labels advised.

        New cases are drawn from the old ones of the class named. None without one piece of advice.
        """
        counts = self.draw(fails, rng)
        _, reasons = self.trust(counts)
        advice = re.search(r"label about (\d+) more(?: that should (\w+))?", " ".join(reasons))
        if len(reasons) > 1 or not advice:
            return None
        chosen = counts * {"fail": self.is_fail, "pass": ~self.is_fail, None: 1}[advice[2]]
        sizes = [round(int(advice[1]) * multiple) for multiple in multiples]
        grown = [counts + rng.multinomial(size, chosen / chosen.sum()) for size in sizes]
        return [self.trust(each).status != "inconclusive" for each in grown]


def passing(false_passes, false_fails=0.05, fail_share=0.5, invalid=0, version=PASS_FAIL):
    """Errs at these rates across the pass mark. On a scale, it lands just beyond the mark."""
    kind = version.judge_kind
    passes = [name for name in kind.classes if kind.passes(name)]
    fails = [name for name in kind.classes if not kind.passes(name)]
    chances = {}
    for labels, share, wrong, rate in (
        (fails, fail_share, passes[0], false_passes),
        (passes, 1 - fail_share, fails[-1], false_fails),
    ):
        for label in labels:
            each = share / len(labels)
            chances[label, label] = each * (1 - invalid) * (1 - rate)
            chances[label, wrong] = each * (1 - invalid) * rate
            chances[label, None] = each * invalid
    return Population(version, chances)


def pairwise(flips, wrong=0.03, invalid=0):
    """Its errors are `wrong` in both orders at once, the worst case for counting judgments."""
    chances = Counter()
    for label, other in ("ab", "ba"):
        chances[label, label, other] = (1 - invalid) * (1 - flips) * (1 - wrong)
        chances[label, other, label] = (1 - invalid) * (1 - flips) * wrong
        chances[label, "a", "a"] = (1 - invalid) * flips
        chances[label, label, None] = invalid
    return Population(PAIRWISE, chances)


def scoring(shares, spread=0.01, wild=0):
    """Scores from 1 to 5 with normal errors, and no pass mark. A `wild` verdict is always 5."""
    chances = {}
    for label, share in enumerate(shares, 1):
        near = np.exp(-0.5 * ((np.arange(1, 6) - label) / spread) ** 2)
        given = (1 - wild) * near / near.sum() + wild * (np.arange(1, 6) == 5)
        chances |= {(str(label), str(n)): share * p for n, p in enumerate(given, 1)}
    return Population(scored(1, 5), chances)


def sorting(shares, wrong, commonest=False):
    """Categories with these shares. A `wrong` verdict is any class, or always the `commonest`."""
    names = [f"class {number}" for number in range(len(shares))]
    guesses = names[:1] if commonest else names
    chances = Counter()
    for label, share in zip(names, shares, strict=True):
        chances[label, label] += share * (1 - wrong)
        for guess in guesses:
            chances[label, guess] += share * wrong / len(guesses)
    return Population(categories(names), chances)


def decimals(shape, spread=0.01, wild=0):
    """Numbers from 0 to 1 in steps of 0.025, with labels of this beta shape. See `scoring`."""
    numbers = np.linspace(0, 1, 41)
    names = [*map(number_text, numbers.tolist())]
    chances = {}
    for label, number in zip(names, numbers, strict=True):
        share = number ** (shape[0] - 1) * (1 - number) ** (shape[1] - 1)
        near = np.exp(-0.5 * ((numbers - number) / spread) ** 2)
        given = (1 - wild) * near / near.sum() + wild * (numbers == 1)
        chances |= {(label, name): share * p for name, p in zip(names, given, strict=True)}
    return Population(scored(0, 1), chances)


EVEN = (0.2,) * 5
MOSTLY_HIGH = (0.03, 0.04, 0.08, 0.35, 0.5)
BY_RATE = {
    "pass/fail": passing,
    "pass/fail, 80% passes": lambda rate: passing(rate, fail_share=0.2),
    "pass/fail, 1% invalid": lambda rate: passing(rate, invalid=0.01),
    "score with a pass mark": lambda rate: passing(rate, version=scored(1, 5, 4)),
    "categories with one passing": lambda rate: passing(rate, version=categories("xyz", ("x",))),
    "pairwise": pairwise,
    "pairwise, 1% invalid": lambda rate: pairwise(rate, invalid=0.01),
}
"""From a false-positive or flip rate to a judge that has it."""
_BY_ERROR = {
    "pass/fail": lambda error: passing(error, error),
    "pass/fail, 90% passes": lambda error: passing(0.02, error, fail_share=0.1),
    "pass/fail, 80% fails": lambda error: passing(0, error, fail_share=0.8),
    "pairwise": lambda error: pairwise(0, error),
    "score": lambda error: scoring(EVEN, spread=5 * error),
    "score, mostly high": lambda error: scoring(MOSTLY_HIGH, spread=5 * error),
    "score, mostly high, blind spots": lambda error: scoring(MOSTLY_HIGH, wild=error),
    "3 categories": lambda error: sorting((1, 1, 1), error),
    "3 categories, 85% in one": lambda error: sorting((85, 10, 5), error, commonest=True),
    "10 categories": lambda error: sorting((1,) * 10, error),
    "decimals": lambda error: decimals((1, 1), spread=error),
    "decimals, mostly high": lambda error: decimals((6, 2), spread=error),
    "decimals, mostly high, blind spots": lambda error: decimals((4, 1), wild=error),
}
KAPPA_JUDGES = tuple(_BY_ERROR)


def with_kappa(name, kappa):
    """One of `KAPPA_JUDGES`, with as much error as gives it this true kappa."""
    judge = _BY_ERROR[name]
    return judge(brentq(lambda error: judge(error).truth("kappa") - kappa, 1e-3, 0.99))


def noise_shapes(fails, rate):
    """Ways to have a long-run rate on so many cases, as each case's chance of an error."""

    def mixed(always, sometimes):
        chances = np.zeros(fails)
        chances[:always] = 1
        chances[always : always + sometimes] = (rate * fails - always) / sometimes
        return chances

    errors = rate * fails
    return {
        "every case alike": mixed(0, fails),
        "coin tosses": mixed(0, round(2 * errors)),
        "half of the errors fixed": mixed(int(errors / 2), round(errors)),
    }


def noisy_run(chances, rng, version=PASS_FAIL):
    """Each human fail is passed, or each pair flips, with its own chance. All else is right."""
    errs = rng.random(len(chances)) < chances
    if version.answers:
        return measured(version, "a" * len(errs), "a" * len(errs), np.where(errs, "a", "b"))
    right = ["pass"] * len(errs)
    return measured(
        version, ["fail"] * len(errs) + right, [*np.where(errs, "pass", "fail"), *right]
    )


def statuses(runs):
    """The status after each run of one judge on one gold set."""
    earlier, found = [], []
    for run in runs:
        pooled = pool(run, earlier)
        # A pool's status does not depend on the last run's own figures, which are slow to get.
        found.append(assess(pooled or summarise(*run), run.version, DEFAULTS, pooled=pooled).status)
        earlier = [run.verdicts, *(earlier if pooled else [])][: MOST_RUNS - 1]
    return found
