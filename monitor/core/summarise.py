"""From a run's verdicts to everything that is stored about it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from monitor.core.agreement import rate
from monitor.core.cases import Case, Verdicts
from monitor.core.confusion import band_title, lowest_class, table_titles
from monitor.core.figure import Figure
from monitor.core.kinds.base import JudgeKind
from monitor.core.length_bias import length_bias
from monitor.core.resampling import Codes, Floats, equal_rows, tally
from monitor.core.scorecard import Scorecard
from monitor.core.summary import INVALID, Figures, PassCounts, Slice, Summary
from monitor.core.text import shorten
from monitor.core.version import Version

MAX_SLICES_PER_COLUMN = 50
_MIN_JUDGMENTS_PER_SCORE = 20
_FEW_CLASSES = 3
_MIN_INVALID_PER_CLASS = 3


def figures(
    version: Version,
    cases: Sequence[Case],
    verdicts: Verdicts,
    weights: Sequence[float] | Floats | None = None,
) -> Figures:
    """The main figures. `weights` has one entry for each case, and only their ratios matter."""
    card = Scorecard(version.judge_kind)
    codes = card.codes(cases, verdicts)
    if weights is None:
        return card.figures(codes)
    weights = np.asarray(weights, dtype=np.float64)
    heaviest = weights.max(initial=0)
    counted = weights > 1e-12 * heaviest
    return card.figures(codes[counted], weights[counted] / heaviest)


def summarise(version: Version, cases: Sequence[Case], verdicts: Verdicts) -> Summary:
    """Every figure of a run whose cases all have their replies, in whatever order they come."""
    if not cases:
        return Summary(cases=0)
    kind = version.judge_kind
    card = Scorecard(kind)
    codes = card.codes(cases, verdicts)
    queued = np.array([case.from_queue for case in cases])
    critical = np.array([case.critical for case in cases])
    graded_columns = kind.graded_columns(version.columns)
    confusion = confusion_of(card, codes, np.ones(len(codes), dtype=np.int64))
    slices, left_out = _slices(card, cases, codes)
    return Summary(
        **dict(card.figures(codes)),
        first_slot_share=_first_slot_share(card, codes),
        length_bias=length_bias(card, graded_columns, cases, codes),
        length_columns=graded_columns,
        confusion=confusion,
        passes=pass_counts(card, tally(codes, card.rows).totals),
        sampled_passes=pass_counts(card, tally(codes[~queued & ~critical], card.rows).totals),
        invalid_by_class=invalid_by_class(kind, confusion),
        critical_cases=int(critical.sum()),
        critical_missed=sum(missed(kind, case, verdicts) for case in cases if case.critical),
        slices=slices,
        slices_left_out=left_out,
        newly_labelled=card.figures(codes[queued]) if queued.any() else None,
    )


def missed(kind: JudgeKind, case: Case, verdicts: Verdicts) -> bool:
    """Whether a case's verdict is wrong or invalid in any order."""
    return not all(
        is_right(kind, kind.presented_label(case.label, swapped), verdicts[case.id, swapped])
        for swapped in kind.orders
    )


def is_right(kind: JudgeKind, label: str, verdict: str | None) -> bool:
    """Whether a verdict agrees. Where classes pass or fail, the right side will do."""
    if verdict is None:
        return False
    if kind.has_passing:
        return kind.passes(verdict) == kind.passes(label)
    return kind.agrees(label, verdict)


def confusion_of(
    card: Scorecard, codes: Codes, weights: Codes | Floats
) -> dict[str, dict[str, Any]]:
    """The judgments' weights by label, then by verdict. Empty cells and rows are left out."""
    pairs = np.vstack([np.column_stack(order) for order in card.presented(codes)])
    bands = card.book.banded(pairs)
    pairs = pairs if bands is None else bands
    first, group = equal_rows(pairs)
    sums = np.bincount(group, np.tile(weights, len(card.kind.orders))).astype(weights.dtype)

    def key(code: int) -> str:
        name = card.book.name(code)
        return name if bands is None else band_title(card.kind, name)

    table: dict[str, dict[str, Any]] = {}
    for (label, verdict), total in zip(pairs[first].tolist(), sums.tolist(), strict=True):
        if total:
            table.setdefault(key(label), {})[key(verdict)] = total
    return table


def invalid_by_class(
    kind: JudgeKind, confusion: Mapping[str, Mapping[str, float]]
) -> dict[str, float]:
    """The invalid rate of each human class, or of passes and fails where the kind has those."""
    titles = table_titles(kind, confusion)
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for label, row in confusion.items():
        name = kind.pass_or_fail(lowest_class(kind, label)) if kind.has_passing else titles[label]
        groups[name].update(row)
    return {
        name: round(row[INVALID] / row.total(), 12)
        for name, row in groups.items()
        if kind.has_passing or _says_enough(kind, row)
    }


def _says_enough(kind: JudgeKind, row: Mapping[str, float]) -> bool:
    """Whether a class's invalid rate counts. Among many classes, one is unlucky by chance."""
    if kind.is_ordered:
        return round(sum(row.values())) >= _MIN_JUDGMENTS_PER_SCORE
    is_one_of_few = len(kind.all_classes) <= _FEW_CLASSES
    return is_one_of_few or round(row.get(INVALID, 0)) >= _MIN_INVALID_PER_CLASS


def pass_counts(card: Scorecard, totals: Floats) -> PassCounts | None:
    """The counts in these totals, rounded down. None if the kind has no passes and fails."""
    if not card.kind.has_passing:
        return None
    totals = totals.round(6)
    false_passes, fails = map(int, card.counts("false_positive_rate", totals))
    false_fails, passes = map(int, card.counts("false_negative_rate", totals))
    return PassCounts(
        true_passes=passes - false_fails,
        false_fails=false_fails,
        false_passes=false_passes,
        true_fails=fails - false_passes,
    )


def _first_slot_share(card: Scorecard, codes: Codes) -> Figure | None:
    """Of the flips, those that picked the answer shown first: in both orders, or beside a tie."""
    flips = codes[card.flipped(codes)]
    if not len(flips):
        return None
    first_answer, _ = card.book.codes(card.kind.answer_classes)
    picked_first = (flips[:, 1:] == first_answer).any(axis=1)
    return rate(int(picked_first.sum()), len(flips))


def slice_members(cases: Sequence[Case]) -> dict[str, dict[str, list[int]]]:
    """The cases' positions by column, then by value: columns by name, the largest slice first."""
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, case in enumerate(cases):
        for column, value in case.slices.items():
            members[column][value].append(position)
    return {
        column: dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))
        for column, groups in sorted(members.items())
    }


def _slices(
    card: Scorecard, cases: Sequence[Case], codes: Codes
) -> tuple[list[Slice], dict[str, int]]:
    """The largest slices of each column, and how many of its values that leaves out."""
    slices = []
    left_out = {}
    for column, groups in slice_members(cases).items():
        for value, positions in islice(groups.items(), MAX_SLICES_PER_COLUMN):
            found = card.figures(codes[positions])
            slices.append(Slice(column=column, value=shorten(value, 200), **dict(found)))
        if len(groups) > MAX_SLICES_PER_COLUMN:
            left_out[column] = len(groups) - MAX_SLICES_PER_COLUMN
    return slices, left_out
