"""The one number that ranks candidates, and how surely one is ahead of another on it.

A candidate's *merit* is its kappa, less the share of that which its false-positive rate takes:
kappa 0.8 with a rate of 0.1 gives 0.72. A false pass therefore counts twice, and a judge that
fails everything still has no merit.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from monitor.core.resampling import Codes, Floats, tally
from monitor.core.scorecard import Scorecard
from monitor.core.thresholds import TrustThresholds

_UNSEEN_CASES = 0.5
"""A few cases can agree by luck, so an error also allows for this much of the worst unseen one."""


class Lead(NamedTuple):
    """How far one candidate's merit is above another's on the same cases."""

    gap: float
    error: float
    """The standard error of the gap."""


@dataclass(frozen=True)
class Yardstick:
    """Measures candidates for one judge, or for one of its criteria."""

    card: Scorecard
    thresholds: TrustThresholds

    def merit(self, codes: Codes) -> float:
        return float(self._merit(self._totals(codes)))

    def meets_limits(self, codes: Codes) -> bool:
        """Whether neither kappa nor the false-positive rate is past its threshold."""
        totals = self._totals(codes)
        too_low = self.card.value("kappa", totals) < self.thresholds.min_kappa
        rate = self.card.value("false_positive_rate", totals)
        return not (too_low or rate > self.thresholds.max_false_positive_rate)

    def lead(self, first: Codes, second: Codes) -> Lead:
        """The lead of the first over the second, with its error by the jackknife."""
        if not len(first):
            return Lead(0, 1)
        cases = tally(np.hstack([first, second]), self.card.paired_rows)
        gap = self._gap(cases.totals)
        without_one = self._gap(cases.totals - cases.rows)
        strays = without_one - np.average(without_one, weights=cases.weights)
        with_an_unseen = self._gap(cases.totals + self._largest_changes)
        worst_unseen = gap - with_an_unseen.min()
        variance = cases.weights @ strays**2 + _UNSEEN_CASES * worst_unseen**2
        return Lead(float(gap), float(np.sqrt(variance)))

    @cached_property
    def _largest_changes(self) -> Floats:
        return self.card.paired_rows(self.card.largest_changes)

    def _totals(self, codes: Codes) -> Floats:
        return tally(codes, self.card.rows).totals

    def _gap(self, paired_totals: Floats) -> Floats:
        first, second = np.split(paired_totals, 2, axis=-1)
        return self._merit(first) - self._merit(second)

    def _merit(self, totals: Floats) -> Floats:
        """Where the labels have one class, and so no kappa, plain agreement stands in for it."""
        kappa = self.card.value("kappa", totals)
        agreement = np.where(np.isnan(kappa), 1 - self.card.value("distance", totals), kappa)
        false_passes = np.nan_to_num(self.card.value("false_positive_rate", totals))
        return np.nan_to_num(agreement - np.abs(agreement) * false_passes)
