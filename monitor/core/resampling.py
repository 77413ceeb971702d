"""Intervals and paired tests for any statistic of totals over cases.

A case is a row of numbers, and a statistic is a function of the rows' sum. Equal rows are
drawn together, and so are the commonplace ones, so the cost is at most linear in the cases.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.core.figure import Figure

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]
Statistic = Callable[[Floats], Floats]
"""From totals along the last axis to a value, NaN where it is undefined."""

_SEED = 1960
_DRAWS = 2_000
_SHUFFLES = 20_000
_EXACT_ROWS = 48
_UNSEEN_CASES = 0.6


class Tally(NamedTuple):
    """Distinct rows, each with the sum of its cases' weights and of their squares."""

    rows: Floats
    weights: Floats
    squares: Floats

    @property
    def totals(self) -> Floats:
        return self.weights @ self.rows


def tally(
    codes: Codes, describe: Callable[[Codes], Floats], weights: Floats | None = None
) -> Tally:
    """Group the cases that have equal codes, in an order that does not depend on their own.

    `describe` turns the codes of some cases into their rows.
    """
    first, group = equal_rows(codes)
    weights = np.ones(len(codes)) if weights is None else weights
    sums = np.bincount(group, weights).astype(np.float64)
    squares = np.bincount(group, weights**2).astype(np.float64)
    return Tally(describe(codes[first]), sums, squares)


def equal_rows(codes: Codes) -> tuple[Codes, Codes]:
    """Sort equal rows into groups. Returns the first row of each group, and each row's group."""
    order = np.lexsort(codes.T[::-1])
    ordered = codes[order]
    starts_a_group = np.full(len(codes), True)
    starts_a_group[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    group = np.empty_like(order)
    group[order] = starts_a_group.cumsum() - 1
    return order[starts_a_group], group


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and NaN where `bottom` is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def estimate(statistic: Statistic, cases: Tally, extremes: Floats) -> Figure | None:
    """The statistic with a 95% interval from Dirichlet draws over the rows.

    Resampling alone cannot imagine an error that it has not seen, so each end of the interval
    also gets a fraction of one case: the row of `extremes` that pulls hardest that way.
    """
    totals = cases.totals
    value = float(statistic(totals))
    if np.isnan(value):
        return None
    rng = np.random.default_rng(_SEED)
    exact, rest = _split(cases)
    scale = exact.squares / exact.weights
    draws = rng.gamma(exact.weights / scale, scale, (_DRAWS, len(scale))) @ exact.rows
    draws += rest.totals + _normal_noise(rest, rng, _DRAWS)

    extremes = extremes * cases.squares.sum() / cases.weights.sum()
    pull = statistic(totals + extremes)
    unseen = rng.gamma(_UNSEEN_CASES, size=(_DRAWS, 1))
    pulled_down = draws + unseen * extremes[np.nanargmin(pull)]
    pulled_up = draws + unseen * extremes[np.nanargmax(pull)]
    low = np.nanquantile(statistic(pulled_down), 0.025)
    high = np.nanquantile(statistic(pulled_up), 0.975)
    return Figure.around(value, float(low), float(high))


def shuffled_totals(differences: Tally) -> Floats:
    """Draws of the total when each unweighted case keeps or reverses its sign by a coin toss."""
    rng = np.random.default_rng(_SEED)
    exact, rest = _split(differences)
    kept = rng.binomial(exact.weights.astype(np.int64), 0.5, (_SHUFFLES, len(exact.weights)))
    return (2 * kept - exact.weights) @ exact.rows + _normal_noise(rest, rng, _SHUFFLES)


def _split(cases: Tally) -> tuple[Tally, Tally]:
    """The most unusual rows, which skew a total, and the rest, whose total is close to normal."""
    offsets = np.abs(cases.rows - cases.totals / cases.weights.sum())
    spread = np.sqrt(cases.squares @ offsets**2) + 1e-9
    unusual = (offsets / spread).max(axis=1) * cases.squares / cases.weights
    order = np.argsort(-unusual.round(9), kind="stable")
    exact, rest = order[:_EXACT_ROWS], order[_EXACT_ROWS:]
    return Tally(*(part[exact] for part in cases)), Tally(*(part[rest] for part in cases))


def _normal_noise(cases: Tally, rng: np.random.Generator, draws: int) -> Floats:
    """Draws of how far these cases' total strays from its mean, taken to be normal."""
    root: Floats = np.linalg.qr(cases.rows * np.sqrt(cases.squares)[:, None]).R
    return rng.standard_normal((draws, len(root))) @ root
