"""How much better a change of model explains the probes' verdicts than noise does.

A prompt has a *habit*: a usual verdict, and a level of noise at which it strays from that. A new
model gives some share of the prompts a new habit. For each recent moment, the *odds* compare the
chance of all verdicts if that happened then with their chance if no habit changed. The verdicts
before the moment stay apart from those after it, so a new model is never averaged into the old.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from monitor.canary.stats.probes import REPLIES_KEPT, Probe

Array = NDArray[np.float64]
Noise = tuple[float, ...]
"""The share of a judge's prompts at each of the levels of noise."""

MOMENTS = 768
"""How many calls back a change is looked for: a month at one call an hour."""
_LEVELS = np.array([0.002, 0.02, 0.06, 0.12, 0.2, 0.33, 0.5])
_PROBES_ASSUMED_AT_A_LEVEL = 0.1
"""Keeps every level possible, whatever the few probes show."""
_PROBES_BORROWED = 13
"""How many probes the noise of the whole canary counts for, beside a judge's own."""
_FITTING_STEPS = 30
_FEWEST_VERDICTS_TO_FIT = 7
_SHARES = np.array([0.1, 0.35, 0.9])
"""The shares of prompts to which a new model may give a new habit."""
_CHANCE_OF_SHARE = np.array([0.3, 0.55, 0.15])
_VERDICTS_FOR_FULL_WEIGHT = 8
"""A moment weighs less once its probe has had more verdicts than this before it.

A long history shows a change plainly, so it can afford to. The false alarms that this saves are
spent on the first days, when the canary knows least.
"""
_MOST_LOG_ODDS = 600
"""A float ends at exp(709)."""


def _chances_by_level() -> Array:
    """The chance of a sequence of verdicts, by how many are of each of two sorts, and by level."""
    counts = np.arange(REPLIES_KEPT + 2)
    kept, strayed = counts[:, None, None], counts[None, :, None]
    first_is_usual = (1 - _LEVELS) ** kept * _LEVELS**strayed
    return np.asarray((first_is_usual + first_is_usual.swapaxes(0, 1)) / 2)


_CHANCES = _chances_by_level()
_WEIGHTS = np.minimum(1.5, _VERDICTS_FOR_FULL_WEIGHT / np.arange(1, REPLIES_KEPT + 2))


def fit_noise(probes: Sequence[Probe], overall: Noise | None = None) -> Noise:
    """The shares that best explain the probes' verdicts, leaning on those of a larger set.

    Only the later half of a long history counts, so that a change within it does not look like
    noise. The method is expectation-maximisation.
    """
    assumed = _PROBES_BORROWED * np.array(overall) if overall else _PROBES_ASSUMED_AT_A_LEVEL
    histories = map(_are_commonest, probes)
    recent = [each[-max(len(each) // 2, _FEWEST_VERDICTS_TO_FIT) :] for each in histories]
    chances = np.array([_CHANCES[sum(each), len(each) - sum(each)] for each in recent])
    counts = np.ones(len(_LEVELS))
    for _ in range(_FITTING_STEPS):
        counts = counts * ((1 / (chances @ counts)) @ chances) + assumed
    return tuple((counts / counts.sum()).tolist())


class Odds:
    """The odds of a change at each recent moment, kept up to date as replies come in.

    A moment's log odds are a sum over the replies since then, so each reply has one term. The
    terms are held by judge and by age, in calls.
    """

    def __init__(self, families: Sequence[Sequence[str]], now: int) -> None:
        judges = [judge for family in families for judge in family]
        self._row_of = {judge: row for row, judge in enumerate(judges)}
        first_rows = [self._row_of[family[0]] for family in families]
        self._families = [slice(*ends) for ends in pairwise([*first_rows, len(judges)])]
        self._terms = np.zeros((len(judges), len(_SHARES), MOMENTS))
        self._weights = np.zeros(MOMENTS)
        """Of the moment before each call. 0 if it gave no verdict to weigh."""
        self._now = now

    def move_to(self, now: int) -> None:
        """Let every reply grow older."""
        passed = min(now - self._now, MOMENTS)
        if passed:
            for by_age in (self._terms, self._weights):
                by_age[..., passed:] = by_age[..., : MOMENTS - passed]
                by_age[..., :passed] = 0
        self._now = now

    def remove(self, judge: str, probe: Probe) -> None:
        """Take out a probe's replies, before they change."""
        ages = self._ages(probe)
        self._terms[self._row_of[judge]][:, ages] = 0
        self._weights[ages] = 0

    def include(self, judge: str, probe: Probe, noise: Noise) -> None:
        """Put in a probe's replies, once the judge's noise is known."""
        ages = self._ages(probe)
        if ages and noise:
            terms = _terms(_are_commonest(probe), noise)
            self._terms[self._row_of[judge]][:, ages] = terms[:, -len(ages) :]
            self._weights[ages] = _WEIGHTS[: terms.shape[1]][-len(ages) :]

    def by_age(self) -> Array:
        """The weighted odds of a change just before the last call, the one before, and so on."""
        log_odds = self._terms.cumsum(axis=2)
        total = np.zeros((len(_SHARES), MOMENTS))
        for family in self._families:
            total += _averaged(log_odds[family])
        odds = _CHANCE_OF_SHARE @ np.exp(np.minimum(total, _MOST_LOG_ODDS))
        return np.asarray(odds * self._weights)

    def _ages(self, probe: Probe) -> list[int]:
        return [self._now - time for time in probe.times if self._now - time < MOMENTS]


def _averaged(log_odds: Array) -> Array:
    """The log of a family's mean odds. Its judges read the same replies, so they count as one."""
    if len(log_odds) == 1:
        return np.asarray(log_odds[0])
    return np.asarray(np.logaddexp.reduce(log_odds) - np.log(len(log_odds)))


def odds_since(moment: int, probe: Probe, noise: Noise) -> float:
    """The odds, by its own verdicts, that the probe has had a new habit since that moment."""
    before = len(probe.history) - probe.replies_since(moment)
    return float(_odds_by_split(_are_commonest(probe), noise)[before])


def _are_commonest(probe: Probe) -> tuple[bool, ...]:
    """Whether each verdict is the probe's commonest. Their order must not decide which that is."""
    verdicts = [signals.verdict for signals in probe.history]
    commonest = max(sorted(set(verdicts), key=str), key=verdicts.count, default=None)
    return tuple([verdict == commonest for verdict in verdicts])


def _odds_by_split(commonest: tuple[bool, ...], noise: Noise) -> Array:
    """The odds of two habits against one, if the first gave 0, 1, ... or all of the verdicts."""
    chances = _mixed_chances(noise)
    common = np.cumsum([0, *commonest])
    rare = np.arange(len(common)) - common
    before = chances[common, rare]
    after = chances[common[-1] - common, rare[-1] - rare]
    return np.asarray(before * after / before[-1])


@lru_cache(maxsize=256)
def _mixed_chances(noise: Noise) -> Array:
    return np.asarray(_CHANCES @ np.array(noise))


@lru_cache(maxsize=1024)
def _terms(commonest: tuple[bool, ...], noise: Noise) -> Array:
    """For each share, what each verdict adds to the log odds of the moments before it."""
    shares = _SHARES[:, None]
    log_odds = np.log(1 - shares + shares * _odds_by_split(commonest, noise))
    return np.asarray(log_odds[:, :-1] - log_odds[:, 1:])
