"""Which figures a page shows, and the threshold beside each."""

from collections.abc import Container, Sequence

from monitor.config.judge import Thresholds
from monitor.core.summary import Figures
from monitor.core.thresholds import ThresholdCheck, checks
from monitor.core.version import Version


def checks_by_name(
    figures: Figures | None, thresholds: Thresholds | None
) -> dict[str, ThresholdCheck]:
    """Each figure that is defined and has a threshold, by its name in `Figures`."""
    if figures is None or thresholds is None:
        return {}
    return {check.name: check for check in checks(figures, thresholds)}


def figures_in_use(rows: Sequence[Container[str]]) -> list[str]:
    """The main figures that a table needs columns for, given those that each row has."""
    rates = ("false_positive_rate", "flip_rate")
    return ["kappa", *(name for name in rates if any(name in row for row in rows))]


def charted(version: Version, thresholds: Thresholds) -> dict[str, float]:
    """The threshold of each figure that this kind of judge has, by its name in `Figures`."""
    every = {
        "kappa": thresholds.min_kappa,
        "false_positive_rate": thresholds.max_false_positive_rate,
        "flip_rate": thresholds.max_flip_rate,
        "invalid_rate": thresholds.max_invalid_rate,
    }
    names = ("kappa", *version.judge_kind.rates)
    return {name: threshold for name, threshold in every.items() if name in names}
