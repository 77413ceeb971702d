"""Rates and Cohen's kappa, each with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import sqrt

import numpy as np

from monitor.core.figure import Figure
from monitor.core.resampling import Codes, Floats, estimate, ratio, tally

_Z = 1.959964
_FEW_HITS = 3
_FEW_CHANCES = 15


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

    Ordered classes get quadratic weights. Among unordered ones, a verdict numbered `size` is a
    class of its own that no label has.
    """

    size: int
    ordered: bool

    @property
    def ends(self) -> Sequence[int]:
        """The classes that the most extreme cases are made of."""
        return (0, self.size - 1) if self.ordered else range(self.size)

    def distance(self, labels: Codes, verdicts: Codes) -> Codes:
        """How wrong each verdict is: the squared gap between ordered classes, or else 0 or 1."""
        return (labels - verdicts) ** 2 if self.ordered else (labels != verdicts).astype(np.int64)

    def rows(self, labels: Codes, verdicts: Codes) -> Floats:
        """For each judgment: 1, its distance, then what chance agreement needs of each side."""
        if self.ordered:
            sides = [labels, labels**2, verdicts, verdicts**2]
        else:
            sides = [side == code for side in (labels, verdicts) for code in range(self.size)]
        return np.column_stack([np.ones(len(labels)), self.distance(labels, verdicts), *sides])

    def of(self, totals: Floats) -> Floats:
        """Kappa from the totals of `rows`. NaN when the labels have one class."""
        means = ratio(totals, totals[..., :1])
        labels, verdicts = np.split(means[..., 2:], 2, axis=-1)
        variety = self._chance_distance(labels, labels)
        chance = np.where(variety > 1e-9, self._chance_distance(labels, verdicts), 0)
        return 1 - ratio(means[..., 1], chance)

    def _chance_distance(self, first: Floats, second: Floats) -> Floats:
        """The mean distance between two independent sides, each given by its mean terms."""
        if self.ordered:
            return first[..., 1] + second[..., 1] - 2 * first[..., 0] * second[..., 0]
        return np.asarray(1 - (first * second).sum(axis=-1))


def kappa_of_pairs(
    first: Sequence[str], second: Sequence[str], scale: tuple[int, int] | None = None
) -> Figure | None:
    """Kappa between two raters, quadratic on a `scale`. None when `first` has one class."""
    if len(set(first)) < 2:
        return None
    classes = map(str, range(scale[0], scale[1] + 1)) if scale else sorted({*first, *second})
    code = {name: number for number, name in enumerate(classes)}
    kappa = Kappa(len(code), ordered=scale is not None)

    def describe(pairs: Codes) -> Floats:
        return kappa.rows(pairs[:, 0], pairs[:, 1])

    pairs = np.column_stack([[code[name] for name in side] for side in (first, second)])
    extremes = np.array(list(product(kappa.ends, repeat=2)))
    return estimate(kappa.of, tally(pairs, describe), describe(extremes))
