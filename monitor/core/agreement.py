"""Rates and Cohen's kappa, each with its interval."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from monitor.core.figure import Figure
from monitor.core.resampling import Codes, Floats, ratio

_Z = 1.959964
_FEW_HITS = 3
_FEW_CHANCES = 15
_NO_VARIETY = 1e-13
"""Labels that are all the same can seem this far apart, by rounding."""


def rate(hits: float, total: float) -> Figure | None:
    """A share with Wilson's interval, or None if the total is 0. The counts need not be whole."""
    if total <= 0:
        return None
    low = _lower_bound(hits, total)
    high = 1 - _lower_bound(total - hits, total)
    return Figure.around(hits / total, low, high)


def _lower_bound(hits: float, total: float) -> float:
    # Without a continuity correction for small counts, Wilson's interval covers as little as 84%.
    if hits <= _FEW_HITS or total <= _FEW_CHANCES:
        hits = max(hits - 0.5, 0)
    margin = _Z * sqrt(max(hits * (1 - hits / total), 0) + _Z**2 / 4)
    return max((hits + _Z**2 / 2 - margin) / (total + _Z**2), 0)


@dataclass(frozen=True)
class Kappa:
    """Kappa as a function of totals, over classes numbered from 0 to `size - 1`.

    Ordered classes get quadratic weights. That needs only each side's mean and mean square, so
    `size` may be huge, and is the same formula as Lin's concordance. Among unordered classes, a
    verdict numbered `size` is a class of its own that no label has.
    """

    size: int
    ordered: bool

    def distance(self, labels: Codes, verdicts: Codes) -> Floats:
        """How wrong each verdict is, from 0 to 1. Between ordered classes, the squared gap."""
        if self.ordered:
            return ((labels - verdicts) / (self.size - 1)) ** 2
        return np.asarray(labels != verdicts, dtype=np.float64)

    def rows(self, labels: Codes, verdicts: Codes) -> Floats:
        """For each judgment: 1, its distance, then what chance agreement needs of each side."""
        if self.ordered:
            label_shares, verdict_shares = labels / (self.size - 1), verdicts / (self.size - 1)
            sides = [label_shares, label_shares**2, verdict_shares, verdict_shares**2]
        else:
            sides = [side[:, None] == np.arange(self.size) for side in (labels, verdicts)]
        return np.column_stack([np.ones(len(labels)), self.distance(labels, verdicts), *sides])

    def of(self, totals: Floats) -> Floats:
        """Kappa from the totals of `rows`. NaN when the labels have one class."""
        means = ratio(totals, totals[..., :1])
        labels, verdicts = np.split(means[..., 2:], 2, axis=-1)
        variety = self._chance_distance(labels, labels)
        chance = np.where(variety > _NO_VARIETY, self._chance_distance(labels, verdicts), 0)
        return 1 - ratio(means[..., 1], chance)

    def _chance_distance(self, first: Floats, second: Floats) -> Floats:
        """The mean distance between two independent sides, each given by its mean terms."""
        if self.ordered:
            return first[..., 1] + second[..., 1] - 2 * first[..., 0] * second[..., 0]
        return np.asarray(1 - (first * second).sum(axis=-1))
