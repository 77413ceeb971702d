"""Simulated judges whose truth is known, put through the product's own advice."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from monitor.config.judge import Thresholds
from monitor.core.advice.advise import advise
from monitor.core.advice.clues import find_clues
from monitor.core.cases import Case
from monitor.core.comparison import Measured
from monitor.core.scale import number_text
from monitor.core.version import Version

_FRESH_CASES = 200_000


class Scores(NamedTuple):
    """How a judge scores the human fails and the passes, each from `(rng, count)`."""

    scale: tuple[float, float]
    fails: Callable
    passes: Callable


def _stars(*shares):
    return lambda rng, count: 1.0 + rng.choice(len(shares), count, p=shares)


def _beta(a, b, decimals=6):
    return lambda rng, count: rng.beta(a, b, count).round(decimals)


def _logistic(mean, spread):
    return lambda rng, count: expit(rng.normal(mean, spread, count)).round(6)


def _heavy_tailed_in_fives(middle):
    return lambda rng, count: (
        5 * (middle / 5 + 2 * rng.standard_t(2, count)).round().clip(0, 20) + 0.0
    )


def _sometimes_fooled(rng, count):
    return np.where(rng.random(count) < 0.08, _beta(9, 1)(rng, count), _beta(1, 6)(rng, count))


SCORES = {
    "smooth": Scores((0, 1), _beta(2, 4), _beta(5, 2)),
    "barely apart": Scores((0, 1), _beta(4, 4), _beta(5, 4)),
    "far apart": Scores((0, 1), _beta(2, 12), _beta(12, 2)),
    "piled at the ends": Scores((0, 1), _logistic(-2, 4), _logistic(5, 3)),
    "sometimes fooled": Scores((0, 1), _sometimes_fooled, _beta(6, 2)),
    "tenths": Scores((0, 1), _beta(3, 3, 1), _beta(6, 2, 1)),
    "0 to 100 in fives": Scores((0, 100), _heavy_tailed_in_fives(50), _heavy_tailed_in_fives(80)),
    "1 to 5": Scores((1, 5), _stars(0.3, 0.3, 0.2, 0.15, 0.05), _stars(0, 0.05, 0.1, 0.35, 0.5)),
    "1 to 5, on the limit": Scores(
        (1, 5), _stars(0.4, 0.3, 0.19, 0.1, 0.01), _stars(0, 0.05, 0.1, 0.55, 0.3)
    ),
    "1 to 3, no good mark": Scores((1, 3), _stars(0.5, 0.32, 0.18), _stars(0.05, 0.15, 0.8)),
}


def random_scores(rng):
    """A judge of a shape that nobody chose: any two Beta curves, at any coarseness."""
    decimals = rng.choice([1, 2, 6])
    low, high = np.sort(rng.uniform(0.1, 0.9, 2))
    fails, passes = (
        _beta(mean * tightness, (1 - mean) * tightness, decimals)
        for mean, tightness in zip((low, high), rng.uniform(1, 20, 2), strict=True)
    )
    return Scores((0, 1), fails, passes)


def mark_advice(fails, passes, scale, mark, **thresholds):
    """The advice for a pass/fail judge that gave the human fails and passes these numbers."""
    version = Version(scale=scale, pass_mark=mark)
    kind, limits = version.judge_kind, Thresholds(**thresholds)
    labels = ["fail"] * len(fails) + ["pass"] * len(passes)
    numbers = [float(number) for number in (*fails, *passes)]
    cases = [Case(str(place), {}, label) for place, label in enumerate(labels)]
    verdicts = {
        (case.id, False): kind.class_of_number(number_text(number))
        for case, number in zip(cases, numbers, strict=True)
    }
    measured = Measured(version, cases, verdicts)
    clues = find_clues(measured, None, limits.max_false_positive_rate, numbers_behind=numbers)
    return advise(clues, kind, limits).pass_mark


class MarkTrials(NamedTuple):
    suggested: float
    """The share of trials with a mark. The rest are means over those."""
    covers_false_positives: float
    covers_false_negatives: float
    false_positive_bias: float
    """The reported rate less that on fresh cases."""


def mark_trials(scores, cases, trials, rng, *, limit=0.1, start=0.2):
    """Try the suggested marks on fresh cases. The judge `start`s so far up its scale."""
    low, high = scores.scale
    fresh_fails = np.sort(scores.fails(rng, _FRESH_CASES))
    fresh_passes = np.sort(scores.passes(rng, _FRESH_CASES))
    results = []
    for _ in range(trials):
        count = rng.binomial(cases, 0.4)
        fails, passes = scores.fails(rng, count), scores.passes(rng, cases - count)
        mark = low + start * (high - low)
        advice = mark_advice(fails, passes, scores.scale, mark, max_false_positive_rate=limit)
        if advice is None or advice.mark is None:
            continue
        true_positives = 1 - np.searchsorted(fresh_fails, advice.mark) / _FRESH_CASES
        true_negatives = np.searchsorted(fresh_passes, advice.mark) / _FRESH_CASES
        positives, negatives = advice.false_positive_rate, advice.false_negative_rate
        results.append(
            (
                positives.low <= true_positives <= positives.high,
                negatives.low <= true_negatives <= negatives.high,
                positives.value - true_positives,
            )
        )
    means = np.mean(results, axis=0) if results else [np.nan] * 3
    return MarkTrials(len(results) / trials, *means)


def sliced_run(rng, cases, columns, error_rate):
    """A pass/fail run. `columns` has each one's number of values, of which the first are commonest.

    `error_rate(first column's values, should pass)` gives each case's chance of a wrong verdict.
    The first column's even values hold mostly human fails.
    """
    values = np.column_stack([(size * rng.random(cases) ** 1.5).astype(int) for size in columns])
    should_pass = rng.random(cases) < np.where(values[:, 0] % 2, 0.8, 0.3)
    passed = should_pass != (rng.random(cases) < error_rate(values[:, 0], should_pass))
    names = ("fail", "pass")
    made = [
        Case(name, {}, names[label], slices={f"c{n}": str(value) for n, value in enumerate(row)})
        for name, label, row in zip(
            map(hex, rng.integers(2**62, size=cases).tolist()),
            should_pass.tolist(),
            values.tolist(),
            strict=True,
        )
    ]
    given = zip(made, passed.tolist(), strict=True)
    return Measured(Version(), made, {(case.id, False): names[each] for case, each in given})


def named_slices(rng, cases, columns, error_rate, trials):
    """The slices that each trial names."""
    runs = (sliced_run(rng, cases, columns, error_rate) for _ in range(trials))
    return [find_clues(run, None, 0.1).slices for run in runs]
