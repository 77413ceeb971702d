"""The figures and status of verdicts that exist already, with no database."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from monitor.config.judge import Thresholds
from monitor.core.advice.advise import advise
from monitor.core.advice.clues import find_clues
from monitor.core.advice.models import Advice
from monitor.core.advice.second_look import LabelHistory
from monitor.core.comparison import Measured
from monitor.core.errors import InputError
from monitor.core.kinds.table import KindName
from monitor.core.summarise import summarise
from monitor.core.summary import Summary
from monitor.core.text import shorten
from monitor.core.trust import Status, assess

_SHOWN = ("status", "reasons", "kind", "cases", "kappa", "false_positive_rate", "invalid_rate")


class Measurement(Summary):
    """The figures of one run, and the status that they earn. An undefined figure is None."""

    status: Status
    reasons: list[str]
    kind: KindName
    """As it was given, or worked out from the values."""
    set_aside: int
    """The rows that have no label."""
    advice: Advice
    """What would help."""

    def __repr_args__(self) -> list[tuple[str, object]]:
        return [(name, getattr(self, name)) for name in _SHOWN]


class Unread(NamedTuple):
    """A verdict that could not be read."""

    text: str
    reason: str


def measurement_of(
    measured: Measured,
    unread: Sequence[Unread],
    thresholds: Thresholds,
    set_aside: int,
    numbers_behind: Sequence[float | None],
    history: LabelHistory | None = None,
) -> Measurement:
    """The figures, status and advice that a judge's first run would get for these verdicts."""
    if not measured.cases:
        raise InputError("No row has a label, so there is nothing to measure.")
    summary = summarise(*measured)
    if unread:
        summary.invalid_reasons = dict(Counter(each.reason for each in unread).most_common())
        summary.invalid_example = shorten(unread[0].text)
    trust = assess(summary, measured.version, thresholds)
    limit = thresholds.max_false_positive_rate
    summary.clues = find_clues(
        measured, summary.kappa, limit, numbers_behind=numbers_behind, history=history
    )
    return Measurement(
        **dict(summary),
        **trust._asdict(),
        kind=measured.version.kind,
        set_aside=set_aside,
        advice=advise(summary.clues, measured.version.judge_kind, thresholds),
    )
