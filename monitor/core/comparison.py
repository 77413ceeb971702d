"""What changed between two sets of verdicts, and whether that is more than noise."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from monitor.core.cases import Case, QuestionKey, Verdicts
from monitor.core.figure import Figure
from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.pass_fail import PassFail
from monitor.core.matching import match_cases
from monitor.core.resampling import Codes, Floats, Tally, estimate, shuffled_totals, tally
from monitor.core.scorecard import FIGURES, Scorecard
from monitor.core.summarise import MAX_SLICES_PER_COLUMN, slice_members
from monitor.core.summary import INVALID, Change, Direction, Figures
from monitor.core.text import shorten
from monitor.core.version import Version

_LEVEL = 0.025
"""How often noise alone may be called worse. It may be called better as often."""
_WATCHED_RATES = ("false_positive_rate", "flip_rate", "invalid_rate")
_KAPPA_PER_RATE = 5
"""How many points of kappa it takes to excuse one more point of a watched rate."""


class Measured(NamedTuple):
    """A version with its verdicts on some cases: one side of a comparison."""

    version: Version
    cases: Sequence[Case]
    verdicts: Verdicts


class Comparison(NamedTuple):
    """The change from one set of verdicts to another, and where they differ."""

    change: Change
    was: dict[QuestionKey, str]
    """The later keys whose verdict differs, each with the earlier verdict or `invalid`."""


class SliceChange(Change):
    """The change on the cases that have one value in one column of `gold.slices`."""

    column: str
    value: str
    before: Figures
    after: Figures


class _Paired(NamedTuple):
    """The cases that two sides share, with their codes on each."""

    card: Scorecard
    cases: list[Case]
    before: Codes
    after: Codes
    was: dict[QuestionKey, str]


class _Levels(NamedTuple):
    """How often noise alone may give each outcome: `_LEVEL`, shared among the tests made."""

    worse: float
    better: float


def comparable(before: Version, after: Version) -> bool:
    """Whether their verdicts answer the same question, if only that of passing or failing."""
    old, new = before.judge_kind, after.judge_kind
    return old.asks_the_same_as(new) or (old.has_passing and new.has_passing)


def compare(before: Measured, after: Measured, tried: int = 1) -> Comparison | None:
    """Compare on the shared cases, by the labels of `after`, which is one of `tried` candidates.

    Across a change of kind or scale, only passing and failing can be compared. None when the
    two are not `comparable`, or share no case.
    """
    paired = _pair(before, after)
    if paired is None:
        return None
    levels = _Levels(worse=_LEVEL, better=_LEVEL / tried)
    return Comparison(_change(paired.card, paired.before, paired.after, levels), paired.was)


def compare_slices(before: Measured, after: Measured, tried: int = 1) -> list[SliceChange]:
    """The same for the largest slices of each column. Outcomes allow for how many it has."""
    paired = _pair(before, after)
    if paired is None:
        return []
    changes = []
    for column, slices in slice_members(paired.cases).items():
        largest = list(slices.items())[:MAX_SLICES_PER_COLUMN]
        levels = _Levels(worse=_LEVEL / len(largest), better=_LEVEL / len(largest) / tried)
        for value, positions in largest:
            then, now = paired.before[positions], paired.after[positions]
            changes.append(
                SliceChange(
                    column=column,
                    value=shorten(value, 200),
                    before=paired.card.figures(then),
                    after=paired.card.figures(now),
                    **dict(_change(paired.card, then, now, levels)),
                )
            )
    return changes


def _pair(before: Measured, after: Measured) -> _Paired | None:
    if not comparable(before.version, after.version):
        return None
    old_kind, kind = before.version.judge_kind, after.version.judge_kind
    matches = match_cases(before.cases, after.cases, kind.swapped_columns)
    if not matches:
        return None
    cases = [match.after for match in matches]
    earlier = {
        (new.id, swapped): before.verdicts[old.id, swapped != mirrored]
        for old, new, mirrored in matches
        for swapped in kind.orders
    }
    if old_kind.asks_the_same_as(kind):
        card = Scorecard(kind)
        then, now = earlier, after.verdicts
    else:
        card = Scorecard(PassFail())
        cases = [replace(case, label=kind.pass_or_fail(case.label)) for case in cases]
        then, now = _as_pass_or_fail(old_kind, earlier), _as_pass_or_fail(kind, after.verdicts)
    was = {key: earlier[key] or INVALID for key in then if then[key] != now[key]}
    return _Paired(card, cases, card.codes(cases, then), card.codes(cases, now), was)


def _as_pass_or_fail(kind: JudgeKind, verdicts: Verdicts) -> dict[QuestionKey, str | None]:
    return {key: verdict and kind.pass_or_fail(verdict) for key, verdict in verdicts.items()}


def _change(card: Scorecard, before: Codes, after: Codes, levels: _Levels) -> Change:
    cases = tally(np.hstack([before, after]), card.paired_rows)
    extremes = card.paired_rows(card.largest_changes)
    estimates = {
        name: estimate(partial(_difference, card, name), cases, extremes) for name in FIGURES
    }
    differences = {name: figure for name, figure in estimates.items() if figure}
    outcome, p_value = _decide(card, cases, differences, levels)
    farther = _distances(card, after) - _distances(card, before)
    return Change(
        outcome=outcome,
        shared_cases=len(after),
        changed=int((before != after).sum()),
        fixed=int((farther < 0).sum()),
        broken=int((farther > 0).sum()),
        p_value=p_value,
        differences=differences,
    )


def _distances(card: Scorecard, codes: Codes) -> Floats:
    """How far each verdict is from its label, by order and then by case."""
    return np.array(
        [
            card.kappa.distance(labels, card.kappa_verdicts(labels, verdicts))
            for labels, verdicts in card.presented(codes)
        ]
    )


def _difference(card: Scorecard, name: str, totals: Floats) -> Floats:
    """A figure after, less the same figure before."""
    before, after = np.split(totals, 2, axis=-1)
    return card.value(name, after) - card.value(name, before)


def _harm(card: Scorecard, name: str, totals: Floats) -> Floats:
    """How far a figure moved for the worse: down for kappa, and up for any other."""
    difference = _difference(card, name, totals)
    return -difference if name == "kappa" else difference


def _decide(
    card: Scorecard, cases: Tally, differences: dict[str, Figure], levels: _Levels
) -> tuple[Direction, float]:
    """The outcome, and the two-sided p-value of the strongest evidence for it.

    The p-value is multiplied by the number of tests that share its level (Bonferroni).
    """
    agreement = "kappa" if "kappa" in differences else "distance"
    names = [agreement, *(name for name in _WATCHED_RATES if name in differences)]
    worse, better = _p_values(card, cases, names)
    gain = -float(_harm(card, agreement, cases.totals))
    if better[agreement] <= _LEVEL:
        # A judge that failed everything had no false passes, and mending it is no regression.
        worse = {
            name: p_value
            for name, p_value in worse.items()
            if name == agreement or differences[name].value * _KAPPA_PER_RATE > gain
        }
    p_worse = min(worse.values()) * (_LEVEL / levels.worse)
    p_better = min(better.values()) * (_LEVEL / levels.better)
    if p_worse <= _LEVEL:
        return "worse", 2 * p_worse
    if p_better <= _LEVEL and gain >= -1e-9:
        return "better", 2 * p_better
    return "no_clear_difference", min(1, 2 * p_worse, 2 * p_better)


def _p_values(
    card: Scorecard, cases: Tally, names: list[str]
) -> tuple[dict[str, float], dict[str, float]]:
    """For each figure, how often noise alone moves *any* of them as far for the worse; and better.

    If nothing changed, each case's two sets of verdicts could as well have come in the other
    order, so the test swaps them at random (Westfall and Young's max-T).
    """
    before, after = np.hsplit(cases.rows, 2)
    moved = (before != after).any(axis=1)
    if not moved.any():
        return dict.fromkeys(names, 1.0), dict.fromkeys(names, 1.0)
    halves = Tally((after - before)[moved] / 2, cases.weights[moved], cases.squares[moved])
    middle = cases.weights @ (before + after) / 2
    shifts = np.vstack([halves.totals, shuffled_totals(halves)])  # The first is the real one.
    totals = np.hstack([middle - shifts, middle + shifts])
    harm = np.nan_to_num([_harm(card, name, totals) for name in names])
    harm /= harm.std(axis=1, keepdims=True) + 1e-9

    def tail(scores: Floats) -> dict[str, float]:
        real, largest_by_chance = scores[:, :1], scores.max(axis=0)
        shares = (largest_by_chance >= real - 1e-6).mean(axis=1)
        return dict(zip(names, shares.tolist(), strict=True))

    return tail(harm), tail(-harm)
