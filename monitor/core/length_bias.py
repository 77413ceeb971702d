"""How much more a judge favours long answers than the humans do."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from monitor.core.cases import Case
from monitor.core.figure import Figure
from monitor.core.resampling import Codes, Floats, estimate, tally
from monitor.core.scorecard import Scorecard


def length_bias(
    card: Scorecard, columns: Sequence[str], cases: Sequence[Case], codes: Codes
) -> Figure | None:
    """The judge's preference for long text in `columns`, less the humans'.

    Only cases with every verdict and those columns count: a lost case may lack one. The kind says
    which of them are long, and what a preference is. None when the lengths do not differ, or the
    kind has no grades.
    """
    kind = card.kind
    if not kind.has_grades or not columns:
        return None
    needed = set(columns)
    has_columns = np.array([needed <= case.fields.keys() for case in cases], dtype=bool)
    counts = has_columns & card.has_every_verdict(codes)
    if not counts.any():
        return None
    counted = list(compress(cases, counts))
    lengths = [np.array([len(case.fields[name]) for case in counted]) for name in columns]
    long, short = kind.split_by_length(lengths)
    marked_cases = np.column_stack([long, codes[counts]])[long | short]
    if not len(marked_cases):
        return None
    extremes = card.extremes[card.has_every_verdict(card.extremes)]
    marked_extremes = np.vstack([np.insert(extremes, 0, is_long, axis=1) for is_long in (0, 1)])

    def rows(marked: Codes) -> Floats:
        """From cases given as 1 if long or 0 if short, then their codes."""
        is_long = marked[:, 0]
        is_short = 1 - is_long
        excess = _excess(card, marked[:, 1:])
        return np.column_stack([excess * is_long, is_long, excess * is_short, is_short])

    def bias(totals: Floats) -> Floats:
        return kind.length_bias(long=totals[..., :2], short=totals[..., 2:])

    return estimate(bias, tally(marked_cases, rows), rows(marked_extremes))


def _excess(card: Scorecard, codes: Codes) -> Floats:
    """How much better the judge thinks the answer is than the humans do; of a pair, the first."""
    by_order = card.book.grades(np.array(card.unswapped_verdicts(codes)))
    excess: Floats = np.mean(by_order, axis=0) - card.book.grades(codes[:, 0])
    return excess
