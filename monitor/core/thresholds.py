"""Figures beside their thresholds, and the words for how they compare."""

from typing import NamedTuple, Protocol

from monitor.core.figure import Figure
from monitor.core.in_words import against_limit, over_runs
from monitor.core.phrases import digits_apart
from monitor.core.reason import Reason
from monitor.core.summary import FIGURE_NAMES, Figures, Pooled

_FEWEST_TO_BREACH = 5


class TrustThresholds(Protocol):
    """A judge's thresholds, as its config holds them. `core` cannot import the config."""

    @property
    def min_kappa(self) -> float: ...
    @property
    def max_false_positive_rate(self) -> float: ...
    @property
    def max_flip_rate(self) -> float: ...
    @property
    def max_invalid_rate(self) -> float: ...
    @property
    def min_cases(self) -> int: ...
    @property
    def strict(self) -> bool: ...


class ThresholdCheck(NamedTuple):
    """A figure, by its name in `Figures`, beside its threshold."""

    name: str
    figure: Figure
    threshold: float

    def past(self, number: float) -> bool:
        """Whether a number is on the wrong side of the threshold. One exactly on it is not."""
        return number < self.threshold if self.name == "kappa" else number > self.threshold

    @property
    def clearly_past(self) -> bool:
        """Whether the figure's whole interval is past the threshold."""
        return self.past(self.figure.low) and self.past(self.figure.high)

    @property
    def clearly_bad(self) -> float:
        """The true value that the evidence must rule out before a judge is `trusted`."""
        if self.name == "kappa":
            return clearly_bad_kappa(self.threshold)
        return clearly_bad_rate(self.threshold)

    @property
    def breach(self) -> str:
        """The figure and its threshold in words, such as "kappa 0.41 is below 0.60"."""
        return f"{FIGURE_NAMES[self.name]} {beyond(self.figure.value, self.threshold)}"

    @property
    def in_words(self) -> str:
        """The same for a newcomer: what the judge does, and its limit."""
        return against_limit(self.name, self.figure.value, self.threshold)

    def reason(self, where: str = "") -> Reason:
        """The breach in both wordings. `where` is such as "on the 20 newly labelled cases"."""
        if not where:
            return Reason(self.breach, self.in_words)
        return Reason(f"{self.breach} {where}", f"{where}, {self.in_words}")


def clearly_bad_kappa(limit: float) -> float:
    return round(limit - 0.2, 12)


def clearly_bad_rate(limit: float) -> float:
    return round(max(2 * limit, limit + 0.05), 12)


def checks(figures: Figures, thresholds: TrustThresholds) -> list[ThresholdCheck]:
    """Each figure that is defined and has a threshold, the most dangerous first."""
    every = (
        ("false_positive_rate", figures.false_positive_rate, thresholds.max_false_positive_rate),
        ("kappa", figures.kappa, thresholds.min_kappa),
        ("flip_rate", figures.flip_rate, thresholds.max_flip_rate),
        ("invalid_rate", figures.invalid_rate, thresholds.max_invalid_rate),
    )
    return [ThresholdCheck(name, figure, limit) for name, figure, limit in every if figure]


def clear_breaches(part: Figures | None, thresholds: TrustThresholds) -> list[ThresholdCheck]:
    """The figures of a part of the gold set whose whole interval is past its threshold.

    The part may be small, so an estimate alone would condemn a judge for one stray error.
    """
    if part is None or part.cases < _FEWEST_TO_BREACH:
        return []
    found = checks(part, thresholds)
    kappa = next((check for check in found if check.name == "kappa"), None)
    unsettled = kappa is None or (kappa.past(kappa.figure.value) and not kappa.clearly_past)
    if unsettled and part.false_negative_rate:
        # Kappa settles nothing when nearly every new label is a pass, so false fails get a limit:
        # the error rate that would give min_kappa on even classes.
        limit = round((1 - thresholds.min_kappa) / 2, 12)
        found.append(ThresholdCheck("false_negative_rate", part.false_negative_rate, limit))
    return [check for check in found if check.clearly_past]


def pooled_over(summary: Figures) -> str:
    """What follows a figure of this summary: such as " (pooled over 3 runs)", or nothing."""
    return f" (pooled over {summary.runs} runs)" if isinstance(summary, Pooled) else ""


def of_pool(reason: Reason, summary: Figures) -> Reason:
    """A reason about this summary, which says so if that is pooled."""
    return Reason(f"{reason}{pooled_over(summary)}", f"{over_runs(summary)}{reason.plain}")


def beyond(number: float, threshold: float) -> str:
    """Such as "0.41 is below 0.60"."""
    digits = digits_apart(number, threshold)
    side = "above" if number > threshold else "below"
    return f"{number:.{digits}f} is {side} {threshold:.{digits}f}"
