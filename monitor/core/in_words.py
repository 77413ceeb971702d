"""What each figure says of a judge, to a reader who knows no statistics."""

from monitor.core.phrases import counted, digits_apart
from monitor.core.summary import Figures, Pooled, Summary

_DEEDS = {
    "false_positive_rate": "passes {} of the answers that people failed",
    "false_negative_rate": "fails {} of the answers that people passed",
    "flip_rate": "changes its mind on {} of the pairs when the two answers trade places",
    "invalid_rate": "gives no readable verdict in {} of its replies",
    "kappa": "reaches {} in agreement with people (0 is guessing, 1 is perfect)",
}
MEANINGS = {
    "false_positive_rate": "the share of bad answers that it passes",
    "false_negative_rate": "the share of good answers that it fails",
    "flip_rate": "the share of pairs on which it changes its mind when the answers trade places",
    "invalid_rate": "the share of its replies with no readable verdict",
    "kappa": "its agreement with people (0 is guessing, 1 is perfect)",
}
"""By the figure's name in `Figures`."""


def percent(share: float, limit: float | None = None) -> str:
    """Such as "41%". It has decimals only to tell it from its limit, or from none or all."""
    decimals = digits_apart(share, limit) - 2 if limit is not None else 0
    if decimals == 0 and 0 < share <= 0.005:
        return "under 1%"
    if decimals == 0 and 0.995 <= share < 1:
        return "over 99%"
    return f"{share:.{decimals}%}"


def amount(name: str, value: float, limit: float | None = None) -> str:
    """A figure's value: a rate in percent, and kappa as it is."""
    if name != "kappa":
        return percent(value, limit)
    digits = 2 if limit is None else digits_apart(value, limit)
    return f"{value:z.{digits}f}"


def share_limit(limit: float) -> str:
    """A limit on a share, in percent and with all its decimals."""
    return f"{100 * limit:g}%"


def limit_of(name: str, limit: float) -> str:
    """A threshold with all its decimals, in the unit of `amount`."""
    return amount(name, limit, limit) if name == "kappa" else share_limit(limit)


def deed(name: str, value: float, limit: float | None = None) -> str:
    """What the judge does, such as "passes 41% of the answers that people failed"."""
    return _DEEDS[name].format(amount(name, value, limit))


def against_limit(name: str, value: float, limit: float) -> str:
    """A whole clause that sets a figure beside its threshold."""
    bound = "it needs" if name == "kappa" else "the limit is"
    return f"it {deed(name, value, limit)}, and {bound} {limit_of(name, limit)}"


def over_runs(figures: Figures) -> str:
    """What starts a clause about these figures: such as "over 3 runs, ", or nothing."""
    return f"over {figures.runs} runs, " if isinstance(figures, Pooled) else ""


def disagreement(summary: Summary) -> str:
    """How often the judge and people differ. Not for scores, where a near miss is no error."""
    passes, false_fails = summary.passes, summary.false_negative_rate
    if passes and false_fails and passes.false_fails > passes.false_passes:
        return f"it {deed('false_negative_rate', false_fails.value)}"
    rows = summary.confusion
    verdicts = sum(sum(row.values()) for row in rows.values())
    wrong = verdicts - sum(row.get(label, 0) for label, row in rows.items())
    differ = "differs" if wrong == 1 else "differ"
    return f"{wrong:,} of its last {counted(verdicts, 'verdict')} {differ} from people's labels"
