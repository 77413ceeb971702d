"""A judge's cases as rows of numbers, and each figure as a function of their totals."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from monitor.core.agreement import rate
from monitor.core.cases import Case, Verdicts
from monitor.core.codebook import codebook_of
from monitor.core.figure import Figure
from monitor.core.kinds.base import JudgeKind
from monitor.core.resampling import Codes, Floats, Mask, Tally, estimate, ratio, tally
from monitor.core.summary import Figures

RATES = ("false_positive_rate", "false_negative_rate", "flip_rate", "invalid_rate")
FIGURES = ("kappa", *RATES)
_KAPPA_STARTS = 2 * len(RATES)


class Scorecard:
    """Computes the figures of one judge, by the rules of its kind.

    A case's *codes*, from the `book`, are its label and then its verdict in each order as
    presented. Its *row* is the hits and chances of each of `RATES`, then the terms of kappa.
    """

    def __init__(self, kind: JudgeKind) -> None:
        self.kind = kind
        self.book = codebook_of(kind)
        self.invalid = self.book.invalid
        self.kappa = self.book.kappa

    def codes(self, cases: Sequence[Case], verdicts: Verdicts) -> Codes:
        """The codes of each case. Every case must have a reply in every order."""
        columns = [self.book.codes([case.label for case in cases])]
        for swapped in self.kind.orders:
            columns.append(self.book.codes([verdicts[case.id, swapped] for case in cases]))
        return np.column_stack(columns)

    def presented(self, codes: Codes) -> list[tuple[Codes, Codes]]:
        """The labels and verdicts of each order, the label swapping with the answers."""
        labels = codes[:, 0]
        return [
            (self.book.mirror(labels) if swapped else labels, codes[:, 1 + swapped])
            for swapped in self.kind.orders
        ]

    def unswapped_verdicts(self, codes: Codes) -> list[Codes]:
        """The verdicts of each order, as they would read with the answers unswapped."""
        return [
            self.book.mirror(codes[:, 2]) if swapped else codes[:, 1]
            for swapped in self.kind.orders
        ]

    def has_every_verdict(self, codes: Codes) -> Mask:
        """Which cases have no invalid reply."""
        return np.asarray((codes[:, 1:] != self.invalid).all(axis=1))

    def flipped(self, codes: Codes) -> Mask:
        """Which cases have a verdict in both orders, and the two contradict each other."""
        verdicts = self.unswapped_verdicts(codes)
        return np.asarray(self.has_every_verdict(codes) & (verdicts[0] != verdicts[-1]))

    def kappa_verdicts(self, labels: Codes, verdicts: Codes) -> Codes:
        """Verdicts as kappa counts them: on a scale, an invalid one is the farthest score."""
        if not self.kappa.ordered:
            return verdicts
        top = self.kappa.size - 1
        farthest = np.where(2 * labels >= top, 0, top)
        return np.where(verdicts == self.invalid, farthest, verdicts)

    def rows(self, codes: Codes) -> Floats:
        """The row of each case."""
        label, first_verdict = codes[:, 0], codes[:, 1]
        read = self.has_every_verdict(codes)
        on_side = self.book.on_side
        judge_passes = on_side(first_verdict, passing=True)
        judge_fails = on_side(first_verdict, passing=False)
        human_fails = read & on_side(label, passing=False)
        human_passes = read & on_side(label, passing=True)
        invalid_share = (codes[:, 1:] == self.invalid).mean(axis=1)
        hits_and_chances = {
            "false_positive_rate": (human_fails & judge_passes, human_fails),
            "false_negative_rate": (human_passes & judge_fails, human_passes),
            "flip_rate": (self.flipped(codes), read & self.kind.can_flip),
            "invalid_rate": (invalid_share, np.ones(len(codes))),
        }
        rate_columns = [column for name in RATES for column in hits_and_chances[name]]
        kappa_terms = [
            self.kappa.rows(labels, self.kappa_verdicts(labels, verdicts))
            for labels, verdicts in self.presented(codes)
        ]
        return np.column_stack([*rate_columns, np.sum(kappa_terms, axis=0)])

    def paired_rows(self, codes: Codes) -> Floats:
        """Each case's row on one side, then its row on another, from its codes on both."""
        return np.hstack([self.rows(side) for side in np.hsplit(codes, 2)])

    def counts(self, name: str, totals: Floats) -> tuple[Floats, Floats]:
        """The hits and chances of one of `RATES`, or the `distance` and the judgments."""
        if name == "distance":
            return totals[..., _KAPPA_STARTS + 1], totals[..., _KAPPA_STARTS]
        column = 2 * RATES.index(name)
        return totals[..., column], totals[..., column + 1]

    def value(self, name: str, totals: Floats) -> Floats:
        """One of `FIGURES`, or the mean `distance` from the labels."""
        if name == "kappa":
            return self.kappa.of(totals[..., _KAPPA_STARTS:])
        return ratio(*self.counts(name, totals))

    @cached_property
    def extremes(self) -> Codes:
        """The codes of the best and worst cases that this judge could meet."""
        return self.book.extremes()

    @cached_property
    def largest_changes(self) -> Codes:
        """The codes on two sides of a case that goes from right to any extreme, or back."""
        wrong = self.extremes
        right = np.column_stack([wrong[:, 0], *(labels for labels, _ in self.presented(wrong))])
        return np.block([[right, wrong], [wrong, right]])

    def figures(self, codes: Codes, weights: Floats | None = None) -> Figures:
        """Kappa and each of `RATES`, with their intervals."""
        if not len(codes):
            return Figures(cases=0)
        return self.figures_of(tally(codes, self.rows, weights), len(codes))

    def figures_of(self, cases: Tally, count: int) -> Figures:
        """The same from the rows of `count` cases."""
        kappa = estimate(lambda sums: self.value("kappa", sums), cases, self.rows(self.extremes))
        rates = {name: self._rate(name, cases) for name in RATES}
        return Figures(cases=count, kappa=kappa, **rates)

    def _rate(self, name: str, cases: Tally) -> Figure | None:
        """One of `RATES`, with the interval of as many equal cases as these are worth."""
        hits, chances = self.counts(name, cases.rows)
        total = float(cases.weights @ chances)
        if not total:
            return None
        share = float(cases.weights @ hits) / total
        effective = total**2 / float(cases.squares @ chances)
        # Hits that fall on the heaviest cases leave less evidence than the weights alone suggest.
        variance = float(cases.squares @ (hits - share * chances) ** 2) / total**2
        if variance:
            effective = min(effective, share * (1 - share) / variance)
        # Rounded, since `rate` treats whole counts up to a limit differently.
        return rate(round(share * effective, 12), round(effective, 12))


def kappa_of_pairs(kind: JudgeKind, first: Sequence[str], second: Sequence[str]) -> Figure | None:
    """Kappa between two raters' labels for the same cases. None when `first` has one class."""
    book = codebook_of(kind)

    def describe(pairs: Codes) -> Floats:
        return book.kappa.rows(pairs[:, 0], pairs[:, 1])

    pairs = np.column_stack([book.codes(first), book.codes(second)])
    extremes = book.extremes()[:, :2]
    extremes = extremes[extremes[:, 1] != book.invalid]
    return estimate(book.kappa.of, tally(pairs, describe), describe(extremes))
