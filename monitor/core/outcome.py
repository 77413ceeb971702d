"""How one verdict compares with its human label."""

from enum import IntEnum

from monitor.core.version import Version


class Outcome(IntEnum):
    """How a verdict compares with its label, the most dangerous first. The numbers are stored."""

    FALSE_PASS = 0
    FALSE_FAIL = 1
    DISAGREES = 2
    INVALID = 3
    AGREES = 4


def outcome_of(version: Version, label: str, verdict: str | None) -> Outcome:
    """Compare a verdict, or None for an invalid reply, with the label as presented."""
    if verdict is None:
        return Outcome.INVALID
    kind = version.judge_kind
    if kind.agrees(label, verdict):
        return Outcome.AGREES
    if kind.passes(verdict) == kind.passes(label):
        return Outcome.DISAGREES
    return Outcome.FALSE_PASS if kind.passes(verdict) else Outcome.FALSE_FAIL
