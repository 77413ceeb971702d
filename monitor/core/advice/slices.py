"""The slices where a judge's errors gather.

Among many slices one always looks bad. So two thirds of the cases choose, by an exact test that
allows for the number of slices, and the held-out third must bear it out and gives the figures.
"""

import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from math import sqrt

import numpy as np

from monitor.core.advice.models import WeakSlice
from monitor.core.advice.wording import share_with_interval
from monitor.core.agreement import rate
from monitor.core.comparison import Measured
from monitor.core.in_words import percent
from monitor.core.phrases import counted
from monitor.core.resampling import Floats
from monitor.core.summarise import missed
from monitor.core.text import shorten

_LEVEL = 0.07
"""How often noise may choose any slice. The held-out cases then reject about half of those."""
_HOLD_OUT_ONE_IN = 3
_FEWEST_CASES = 5
_TIMES_WORSE = 1.25
"""A large gold set can show a difference that is too small to act on."""
_MOST_NAMED = 3
_NEGLIGIBLE = 1e-18

SliceKey = tuple[str, str]
"""A column and one of its values."""


@dataclass
class _Counts:
    """Some cases and their errors, by the band of their label."""

    cases: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)

    def add(self, band: str, wrong: bool) -> None:
        self.cases[band] += 1
        self.errors[band] += wrong


@dataclass
class _Part:
    """The cases that choose, or those that are held out."""

    whole: _Counts = field(default_factory=_Counts)
    slices: dict[SliceKey, _Counts] = field(default_factory=lambda: defaultdict(_Counts))

    def excess(self, key: SliceKey) -> float:
        """A slice's errors beyond what its labels explain, since some classes are harder."""
        own, whole = self.slices[key], self.whole
        shares = {band: count / whole.cases[band] for band, count in own.cases.items()}
        expected = sum(share * whole.errors[band] for band, share in shares.items())
        return round(own.errors.total() - expected, 9)

    def inside(self, key: SliceKey) -> tuple[int, int]:
        """A slice's errors and cases."""
        return self.slices[key].errors.total(), self.slices[key].cases.total()

    def outside(self, key: SliceKey) -> tuple[int, int]:
        errors, cases = self.inside(key)
        return self.whole.errors.total() - errors, self.whole.cases.total() - cases

    def is_worse(self, key: SliceKey, times: float) -> bool:
        """Whether a slice's error rate is over so many times that elsewhere, and not by labels."""
        errors, cases = self.inside(key)
        other_errors, other_cases = self.outside(key)
        return errors * other_cases > times * other_errors * cases and self.excess(key) > 0

    def p_value(self, key: SliceKey) -> float:
        """The chance of as many errors in a slice, were each label's errors placed at random."""
        fewest, chances = 0, np.ones(1)
        for band, drawn in self.slices[key].cases.items():
            least, more = _chances_of_errors(self.whole.cases[band], self.whole.errors[band], drawn)
            fewest, chances = fewest + least, np.convolve(chances, more)
        errors, _ = self.inside(key)
        return float(chances[max(errors - fewest, 0) :].sum())


def weak_slices(measured: Measured) -> list[WeakSlice]:
    """The few slices with the most errors beyond chance. Usually there is none."""
    if not any(case.slices for case in measured.cases):
        return []
    choosing, held_out = _split(measured)
    tried = [key for key, own in choosing.slices.items() if own.cases.total() >= _FEWEST_CASES]
    worse = [key for key in tried if choosing.is_worse(key, _TIMES_WORSE)]
    chosen = [key for key in worse if choosing.p_value(key) <= _LEVEL / len(tried)]
    borne_out = [key for key in chosen if held_out.is_worse(key, times=1)]
    borne_out.sort(key=lambda key: (-choosing.excess(key) / sqrt(choosing.inside(key)[1]), key))
    return [_described(key, held_out) for key in borne_out[:_MOST_NAMED]]


def _split(measured: Measured) -> tuple[_Part, _Part]:
    """Split the cases by their ids, so that every run holds out the same ones."""
    version, cases, verdicts = measured
    kind = version.judge_kind
    band_of = cache(kind.band_of)
    choosing, held_out = _Part(), _Part()
    for case in cases:
        part = choosing if zlib.crc32(case.id.encode()) % _HOLD_OUT_ONE_IN else held_out
        band, wrong = band_of(case.label), missed(kind, case, verdicts)
        part.whole.add(band, wrong)
        for key in case.slices.items():
            part.slices[key].add(band, wrong)
    return choosing, held_out


def _chances_of_errors(cases: int, errors: int, drawn: int) -> tuple[int, Floats]:
    """Among cases drawn at random: the fewest likely errors, and the chance of each count from it.

    This is the hypergeometric distribution, built from the ratio of each term to the one before.
    """
    right = cases - errors
    fewest = max(0, drawn - right)
    counts = np.arange(fewest, min(drawn, errors))
    ratios = (errors - counts) * (drawn - counts) / ((counts + 1) * (right - drawn + counts + 1))
    logs = np.append(0, np.log(ratios).cumsum())
    weights = np.exp(logs - logs.max())
    likely = np.flatnonzero(weights > _NEGLIGIBLE)
    return fewest + int(likely[0]), weights[likely] / weights.sum()


def _described(key: SliceKey, held_out: _Part) -> WeakSlice:
    column, value = key
    errors, cases = held_out.inside(key)
    inside, elsewhere = rate(errors, cases), rate(*held_out.outside(key))
    assert inside
    assert elsewhere
    return WeakSlice(
        sentence=(
            f'Errors gather where {shorten(column, 60)} is "{shorten(value, 60)}". On '
            f"{counted(cases, 'case')} there that were kept back to check this, the judge is wrong "
            f"on {share_with_interval(inside)}, against {percent(elsewhere.value)} elsewhere. "
            "Cover such cases in the rubric, or keep them from this judge."
        ),
        column=column,
        value=shorten(value, 200),
        held_out_cases=cases,
        error_rate=inside,
        error_rate_elsewhere=elsewhere,
    )
