"""The figures of several runs together, and whether a new run belongs with the earlier ones."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from monitor.core.cases import Verdicts
from monitor.core.comparison import Measured
from monitor.core.resampling import Floats, Mask, Tally, equal_rows
from monitor.core.scorecard import FIGURES, Scorecard
from monitor.core.summarise import confusion_of, invalid_by_class, missed, pass_counts
from monitor.core.summary import Figures, Pooled, Spread

_LOSSES = ("false_positive_rate", "flip_rate", "invalid_rate", "distance")
_WORSE_LEVEL = 0.02
"""How often noise alone may make a run clearly worse than its pool."""
_BETTER_LEVEL = 0.03
"""The same for better, divided by the earlier runs: every press is one more try at luck."""
_NUDGE = 1e-4


class Pool:
    """A run's cases, under its labels, with every verdict that they have had in recent runs.

    `earlier` holds each case's previous verdicts, then the ones before those, and so on. Each may
    lack cases that joined later. Cases with the same history are handled together, as a *group*:
    the arrays run over runs, the latest first, and then over groups.
    """

    def __init__(self, latest: Measured, earlier: Sequence[Verdicts]) -> None:
        version, cases, verdicts = self._latest = latest
        self._card = Scorecard(version.judge_kind)
        # Where a run lacks a case, the latest verdict holds its place, and has no share.
        self._verdicts = [verdicts, *({**verdicts, **run} for run in earlier)]
        codes = [self._card.codes(cases, run) for run in self._verdicts]
        asked = [[(case.id, False) in run for case in cases] for run in (verdicts, *earlier)]
        queued = [case.from_queue for case in cases]

        histories = np.column_stack([*codes, *asked, queued])
        first, group = equal_rows(histories)
        self._sizes = np.bincount(group).astype(np.float64)
        self._codes = np.array(codes)[:, first]
        self._rows = np.array([self._card.rows(run) for run in self._codes])
        self._queued = np.array(queued)[first]
        self._asked = np.array(asked)[:, first]
        self._times_asked = self._asked.sum(axis=0)
        self._shares = self._asked / self._times_asked

    @property
    def runs(self) -> int:
        """How many times the oldest cases have been asked."""
        return int(self._times_asked.max())

    def latest_differs(self) -> bool:
        """Whether the latest run is better or worse than the others by more than noise.

        If nothing changed, it could as well have been any of a case's runs.
        """
        tails = [self._tails(name) for name in _LOSSES]
        tested = {tail for tail in tails if tail}  # Losses that moved as one are one test.
        if not tested:
            return False
        p_better, p_worse = np.min(list(tested), axis=0) * len(tested)
        return bool(p_worse <= _WORSE_LEVEL or p_better <= _BETTER_LEVEL / (self.runs - 1))

    def summary(self) -> Pooled:
        """The figures in which a case counts once, as the mean of its runs."""
        cases, card = self._latest.cases, self._card
        figures = self._figures(np.full(len(self._sizes), True))
        every_run = np.concatenate(self._codes)
        confusion = confusion_of(card, every_run, (self._shares * self._sizes).ravel())
        critical = [case for case in cases if case.critical]
        return Pooled(
            **dict(figures),
            runs=self.runs,
            spreads={name: self._spread(name) for name in FIGURES if getattr(figures, name)},
            passes=pass_counts(card, self._totals),
            invalid_by_class=invalid_by_class(card.kind, confusion),
            critical_cases=len(critical),
            critical_missed=sum(
                any(missed(card.kind, case, run) for run in self._verdicts) for case in critical
            ),
            newly_labelled=self._figures(self._queued) if self._queued.any() else None,
        )

    @cached_property
    def _mean_rows(self) -> Floats:
        return np.asarray((self._shares[..., None] * self._rows).sum(axis=0))

    @cached_property
    def _totals(self) -> Floats:
        return self._sizes @ self._mean_rows

    def _figures(self, groups: Mask) -> Figures:
        sizes = self._sizes[groups]
        cases = Tally(self._mean_rows[groups], sizes, sizes)
        return self._card.figures_of(cases, int(sizes.sum()))

    def _spread(self, name: str) -> Spread:
        by_run = self._card.value(name, self._sizes @ self._rows)
        worst = np.nanmin(by_run) if name == "kappa" else np.nanmax(by_run)

        # How far each verdict moves the figure from where its case's mean puts it.
        offsets = self._rows - self._mean_rows
        nudged = self._card.value(name, self._totals + _NUDGE * offsets)
        pulls = (nudged - self._card.value(name, self._totals)) / _NUDGE
        variances = (self._shares * pulls**2).sum(axis=0) / np.maximum(self._times_asked - 1, 1)
        noise = np.sqrt(self._sizes @ variances)
        return Spread(worst=round(float(worst), 12), noise=round(float(noise), 9))

    def _tails(self, name: str) -> tuple[float, float] | None:
        """The exact chances that the latest run has so few, and so many, of the cases' bad turns.

        A bad turn is a run in which a case's loss is above its mean. None if there is none.
        """
        losses, _ = self._card.counts(name, self._rows)
        means, _ = self._card.counts(name, self._mean_rows)
        bad_turns = self._asked & (losses > means + 1e-9)
        chances = bad_turns.sum(axis=0) / self._times_asked
        varied = int(self._sizes[chances > 0].sum())
        if not varied:
            return None
        # The count is a sum of independent trials, so its Fourier transform is their product.
        turns = np.exp(-2j * np.pi * np.arange(varied + 1) / (varied + 1))
        transform = np.ones_like(turns)
        for chance in np.unique(chances[chances > 0]):
            transform *= (1 - chance + chance * turns) ** self._sizes[chances == chance].sum()
        by_count = np.fft.ifft(transform).real
        seen = int(self._sizes @ bad_turns[0])
        return round(by_count[: seen + 1].sum(), 9), round(by_count[seen:].sum(), 9)


def pool(latest: Measured, earlier: Sequence[Verdicts], *, fresh: bool = True) -> Pooled | None:
    """The figures of a run and those before it, or None if it stands alone.

    A `fresh` run asked every case again, and stands alone if it clearly differs from the others.
    """
    if not (latest.cases and earlier):
        return None
    together = Pool(latest, earlier)
    if together.runs == 1 or (fresh and together.latest_differs()):
        return None
    return together.summary()
