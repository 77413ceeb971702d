"""Find a run's clues, once, as it finishes."""

from collections.abc import Sequence

from monitor.core.advice.both_orders import both_orders
from monitor.core.advice.curve import curve_of
from monitor.core.advice.models import Clues
from monitor.core.advice.second_look import LabelHistory, second_look
from monitor.core.advice.slices import weak_slices
from monitor.core.comparison import Measured
from monitor.core.figure import Figure


def find_clues(
    measured: Measured,
    kappa: Figure | None,
    limit: float,
    *,
    numbers_behind: Sequence[float | None] = (),
    history: LabelHistory | None = None,
    cost_per_call: float | None = None,
) -> Clues:
    """The clues of a run with this kappa, under this false-positive limit.

    `numbers_behind` has each case's number, for a judge whose verdicts no longer show it.
    Without a `history` the cases cannot be looked up, so no label is listed.
    """
    kind = measured.version.judge_kind
    needs_numbers = kind.pass_mark is not None or history is not None
    numbers = _scores(measured) if kind.label_scale and needs_numbers else numbers_behind
    if not _is_whole(measured, numbers):
        numbers = ()
    return Clues(
        curve=curve_of(kind, measured.cases, numbers, limit),
        both_orders=both_orders(measured, cost_per_call),
        slices=weak_slices(measured),
        second_look=second_look(measured, numbers, kappa, history) if history else None,
    )


def _scores(measured: Measured) -> list[float | None]:
    verdicts = (measured.verdicts[case.id, False] for case in measured.cases)
    return [None if verdict is None else float(verdict) for verdict in verdicts]


def _is_whole(measured: Measured, numbers: Sequence[float | None]) -> bool:
    """Whether each verdict has its number. A recorded one may be a word."""
    numbered = zip(measured.cases, numbers, strict=False)
    return not any(measured.verdicts[case.id, False] for case, number in numbered if number is None)
