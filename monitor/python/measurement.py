"""The figures and status of verdicts that exist already, with no database."""

from collections import Counter
from collections.abc import Mapping, Sequence

from monitor.config.judge import Thresholds
from monitor.core.cases import Case
from monitor.core.errors import InputError
from monitor.core.kinds.table import KindName
from monitor.core.summarise import summarise
from monitor.core.summary import Summary
from monitor.core.text import shorten
from monitor.core.trust import Status, assess
from monitor.core.verdict import ReadVerdict
from monitor.core.version import Version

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


def measurement_of(
    version: Version,
    cases: Sequence[Case],
    readings: Mapping[str, ReadVerdict],
    thresholds: Thresholds,
    set_aside: int,
) -> Measurement:
    """Measure the cases, given what was read from each one's verdict, by the case's id."""
    if not cases:
        raise InputError("No row has a label, so there is nothing to measure.")
    verdicts = {(name, False): reading.verdict for name, reading in readings.items()}
    summary = summarise(version, cases, verdicts)

    unread = [case for case in cases if readings[case.id].invalid]
    reasons = Counter(str(readings[case.id].invalid) for case in unread)
    summary.invalid_reasons = dict(reasons.most_common())
    examples = (shorten(case.recorded) for case in unread if case.recorded)
    summary.invalid_example = next(examples, "" if unread else None)

    trust = assess(summary, version, thresholds)
    return Measurement(**dict(summary), **trust._asdict(), kind=version.kind, set_aside=set_aside)
