"""The figures and status of verdicts that exist already, with no database."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from monitor.config.judge import Thresholds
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

    def __repr_args__(self) -> list[tuple[str, object]]:
        return [(name, getattr(self, name)) for name in _SHOWN]


class Unread(NamedTuple):
    """A verdict that could not be read."""

    text: str
    reason: str


def measurement_of(
    measured: Measured, unread: Sequence[Unread], thresholds: Thresholds, set_aside: int
) -> Measurement:
    """The figures and status that a judge's first run would get for these verdicts."""
    if not measured.cases:
        raise InputError("No row has a label, so there is nothing to measure.")
    summary = summarise(*measured)
    if unread:
        summary.invalid_reasons = dict(Counter(each.reason for each in unread).most_common())
        summary.invalid_example = shorten(unread[0].text)
    trust = assess(summary, measured.version, thresholds)
    kind = measured.version.kind
    return Measurement(**dict(summary), **trust._asdict(), kind=kind, set_aside=set_aside)
