"""The order in which judges deserve attention."""

from collections.abc import Mapping

from monitor.core.thresholds import ThresholdCheck
from monitor.core.trust import STATUSES, Status


def worst_first(status: Status, checks: Mapping[str, ThresholdCheck]) -> tuple[int, bool, float]:
    """A sort key: by status, then too many false passes before all else, then the lowest kappa."""
    false_passes = checks.get("false_positive_rate")
    lenient = false_passes is not None and false_passes.past(false_passes.figure.value)
    kappa = checks.get("kappa")
    agreement = kappa.figure.value if kappa else -2  # No kappa comes before the lowest one.
    return STATUSES.index(status), not lenient, agreement
