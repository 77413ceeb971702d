"""The geometry of the charts, in percent of their box. The templates draw it as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from monitor.core.figure import Figure
from monitor.core.thresholds import ThresholdCheck

_SCALES = (0.2, 0.4, 0.6, 1.0)


class Axis(NamedTuple):
    low: float
    high: float

    def right(self, value: float) -> float:
        """A value's distance from the left. One beyond the axis rests on its end."""
        share = (value - self.low) / (self.high - self.low)
        return round(100 * min(max(share, 0), 1), 1)

    def down(self, value: float) -> float:
        """A value's distance from the top."""
        return round(100 - self.right(value), 1)


class Meter(NamedTuple):
    """A bar with a figure, its interval and its threshold, each as a distance from the left."""

    low: float
    value: float
    high: float
    limit: float


class Sparkline(NamedTuple):
    """A small line of kappa over the runs, with the heights of its end and of the threshold."""

    line: str
    last: float
    limit: float


class Dot(NamedTuple):
    """One run's figure in a chart, with the ends of its interval."""

    x: float
    y: float
    top: float
    bottom: float


@dataclass(frozen=True)
class Chart:
    xs: list[float]
    dots: list[Dot | None]
    """One for each run, oldest first; None where the figure is undefined."""
    ticks: list[tuple[float, float]]
    """Each gridline's value and height."""
    limit: float

    @property
    def stretches(self) -> list[tuple[str, str]]:
        """The line and the band of each stretch of runs, so that a gap stays a gap."""
        groups = ([dot for dot in group if dot] for _, group in groupby(self.dots, bool))
        return [
            (
                _points([(dot.x, dot.y) for dot in dots]),
                _points([(d.x, d.top) for d in dots] + [(d.x, d.bottom) for d in reversed(dots)]),
            )
            for dots in groups
            if len(dots) > 1
        ]


def meter(check: ThresholdCheck) -> Meter:
    """A check as a bar. Judges share a scale unless a threshold needs more, so bars compare."""
    figure = check.figure
    axis = Axis(0, 1 if check.name == "kappa" else min(1, max(0.5, 2 * check.threshold)))
    return Meter(*map(axis.right, (figure.low, figure.value, figure.high, check.threshold)))


def spark(kappas: Sequence[float | None], threshold: float) -> Sparkline | None:
    """The sparkline of the kappas that are defined, oldest first, or None if none is."""
    known = [kappa for kappa in kappas if kappa is not None]
    if not known:
        return None
    axis = Axis(min(*known, threshold) - 0.1, 1)
    step = 100 / max(len(known) - 1, 1)
    points = [(round(100 - age * step), axis.down(k)) for age, k in enumerate(reversed(known))]
    return Sparkline(_points(points), points[0][1], axis.down(threshold))


def chart(name: str, figures: Sequence[Figure | None], threshold: float) -> Chart:
    """One figure over the runs, oldest first.

    Runs are spaced evenly, so that a day of edits after a quiet year stays readable.
    """
    reach = [threshold, *(end for f in figures if f for end in (f.low, f.value, f.high))]
    if name == "kappa":
        axis = Axis(min(math.floor(min(reach) * 5) / 5, 0.6), 1)
    else:
        axis = Axis(0, next((top for top in _SCALES if top >= max(reach)), 1))
    across = Axis(-0.03, 1.03)
    gaps = len(figures) - 1
    xs = [across.right(place / gaps if gaps else 0.5) for place in range(len(figures))]
    dots = [
        Dot(x, axis.down(f.value), axis.down(f.high), axis.down(f.low)) if f else None
        for x, f in zip(xs, figures, strict=True)
    ]
    ticks = [(value, axis.down(value)) for value in (axis.low, sum(axis) / 2, axis.high)]
    return Chart(xs, dots, ticks, axis.down(threshold))


def _points(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)
