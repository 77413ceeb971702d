"""The false passes and false fails that each pass mark would make of a judge's numbers."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from monitor.core.advice.models import Curve, Mark
from monitor.core.advice.pass_mark import allowed, allowed_without_one, best_place
from monitor.core.agreement import Kappa
from monitor.core.cases import Case
from monitor.core.kinds.base import JudgeKind
from monitor.core.resampling import Codes, Floats
from monitor.core.scale import DECIMALS

_FEWEST_OF_A_SIDE = 10
_MOST_KEPT_WHOLE = 50
_USUAL_LIMITS = [percent / 100 for percent in (*range(25), *range(25, 101, 5))]


def curve_of(
    kind: JudgeKind, cases: Sequence[Case], numbers: Sequence[float | None], limit: float
) -> Curve | None:
    """The curve from each case's number, which is None for an invalid reply.

    The humans' passes and fails stay as they are at every mark. None without a pass mark, or with
    too few of either.
    """
    if kind.pass_mark is None or not numbers:
        return None
    given = np.array(numbers, dtype=np.float64)
    is_read = ~np.isnan(given)
    passes_label = cache(kind.passes)
    should_pass = np.array([passes_label(case.label) for case in cases], dtype=np.bool_)
    passes, fails = np.sort(given[is_read & should_pass]), np.sort(given[is_read & ~should_pass])
    if min(len(passes), len(fails)) < _FEWEST_OF_A_SIDE:
        return None

    cuts = np.unique(np.append(given[is_read], kind.pass_mark))
    false_passes = len(fails) - np.searchsorted(fails, cuts)
    false_fails = np.searchsorted(passes, cuts)
    narrow_passes = np.searchsorted(passes, cuts, side="right") - false_fails
    kappas = _kappas(false_passes, false_fails, len(fails), len(passes))
    current, best_pass = np.searchsorted(cuts, [kind.pass_mark, passes[-1]]).tolist()
    kept = _places_to_keep(false_passes.tolist(), false_fails.tolist(), len(fails), limit)
    marks = [
        Mark(
            mark=kind.pass_mark if place == current else _roundest(cuts, place),
            false_passes=int(false_passes[place]),
            false_fails=int(false_fails[place]),
            narrow_passes=int(narrow_passes[place]),
            kappa=round(float(kappas[place]), 4),
        )
        for place in sorted({current, best_pass, *kept})
    ]
    return Curve(human_fails=len(fails), human_passes=len(passes), marks=marks)


def _places_to_keep(
    false_passes: list[int], false_fails: list[int], fails: int, limit: float
) -> set[int]:
    """Every mark if there are few. Else those that this limit, or a usual one, would choose."""
    if len(false_passes) <= _MOST_KEPT_WHOLE:
        return set(range(len(false_passes)))
    places = {
        best_place(false_passes, false_fails, count(each, fails))
        for each in (limit, *_USUAL_LIMITS)
        for count in (allowed, allowed_without_one)
    }
    return {0, len(false_passes) - 1} | {place for place in places if place is not None}


def _roundest(cuts: Floats, place: int) -> float:
    """The number with the fewest decimals that passes this cut and fails the one below."""
    cut = float(cuts[place])
    below = float(cuts[place - 1]) if place else cut
    for decimals in range(DECIMALS):
        nearest = round(cut, decimals)
        rounded_down = nearest if nearest <= cut else round(nearest - 10**-decimals, decimals)
        if rounded_down > below:
            return rounded_down
    return cut


def _kappas(false_passes: Codes, false_fails: Codes, fails: int, passes: int) -> Floats:
    """Kappa of passing or failing at each mark, on the cases that have a number."""
    kappa = Kappa(2, ordered=False)
    cells = kappa.rows(labels=np.array([0, 0, 1, 1]), verdicts=np.array([0, 1, 0, 1]))
    counts = [fails - false_passes, false_passes, false_fails, passes - false_fails]
    return kappa.of(np.column_stack(counts) @ cells)
