"""What changed a judge. A cause outlasts the run that found it, for as long as it holds."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from monitor.core.figure import Figure
from monitor.core.in_words import MEANINGS, amount
from monitor.core.phrases import relative
from monitor.core.summary import Change, Figures

CauseKind = Literal["model_change", "rubric_change", "settings_change", "new_verdicts", "unknown"]

_NEWS_FOR = timedelta(days=1)
_MOST_DANGEROUS_FIRST = (
    "false_positive_rate",
    "flip_rate",
    "invalid_rate",
    "false_negative_rate",
    "kappa",
)
_WHAT_HAPPENED = {
    "rubric_change": "an edit of its rubric made it worse",
    "settings_change": "an edit of its settings made it worse",
    "new_verdicts": "its newly recorded verdicts turned out worse",
    "unknown": "it got worse",
}


class Cause(BaseModel):
    """A change of model, or anything else after which the judge was clearly worse."""

    kind: CauseKind
    run_id: int
    """The run that found it."""
    at: datetime
    baseline_id: int
    """The last run before it, which later runs are held against."""
    before: Figures
    """The baseline's figures."""
    regression: Change | None
    """How much worse the judge got. None if it did not, or has recovered."""
    improved: bool = False
    """The change of model made the judge clearly better, as when a swap is taken back."""
    model: str | None = None
    """The model that the judge was set to ask."""
    renamed: tuple[str, str] | None = None
    """The served model's name before and after, if the provider changed that too."""

    def regression_holds(self, since_baseline: Change | None) -> bool:
        """Whether a later run is still worse: clearly so, or by half of what was lost.

        Without the second test, a small regression would end on the first run with a little luck.
        """
        if self.regression is None or since_baseline is None:
            return False
        if since_baseline.outcome == "worse":
            return True
        name = _most_harmed(self.regression)
        if name not in since_baseline.differences:
            return False
        lost = _harm(name, self.regression.differences[name]).value
        return 0 < lost <= 2 * _harm(name, since_baseline.differences[name]).value

    def matters(self, is_trusted: bool, now: datetime) -> bool:
        """A change of model is news only for a day, unless it may explain what is wrong."""
        may_explain = self.regression is not None or not (is_trusted or self.improved)
        return may_explain or now - self.at < _NEWS_FOR

    def in_words(self, latest: Figures, now: datetime) -> str:
        """What happened and when, then the figure that shows it best, before and now."""
        event = f"{self._what_happened} {relative(self.at, now)}"
        if self.improved:
            return f"{event}, and the judge got better for it"
        if self.regression is None:
            event += ", and the judge is not clearly worse for it"
        harmed = [_most_harmed(self.regression)] if self.regression else []
        for name in filter(None, [*harmed, "false_positive_rate", "kappa"]):
            before, after = getattr(self.before, name), getattr(latest, name)
            if before and after:
                was, is_now = amount(name, before.value), amount(name, after.value)
                return f"{event}. Before that, {MEANINGS[name]} was {was}; now it is {is_now}"
        return event

    @property
    def _what_happened(self) -> str:
        if self.kind != "model_change":
            return _WHAT_HAPPENED[self.kind]
        if self.renamed:
            return 'the provider replaced the model "{}" with "{}"'.format(*self.renamed)
        return "the provider changed the model unannounced"


def _most_harmed(change: Change) -> str | None:
    """The most dangerous figure that clearly got worse, or else that got worse at all."""
    harms = {
        name: _harm(name, change.differences[name])
        for name in _MOST_DANGEROUS_FIRST
        if name in change.differences
    }
    clearly = [name for name, harm in harms.items() if harm.low > 0]
    somewhat = [name for name, harm in harms.items() if harm.value > 0]
    return next(iter(clearly or somewhat), None)


def _harm(name: str, difference: Figure) -> Figure:
    """A figure's difference, turned so that worse is positive."""
    if name != "kappa":
        return difference
    return Figure(value=-difference.value, low=-difference.high, high=-difference.low)
