"""Decide, from the verdicts so far, which candidates to ask further and how far.

Nothing is remembered between rounds. So a resumed race takes the same course, and a candidate that
was stopped comes back if the one that beat it fails.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np

from monitor.compare.stats.merit import Lead, Yardstick
from monitor.core.resampling import Codes

FIRST_ROUND = 12
_GROWTH = 1.4
"""Each round ends in a wait for its slowest reply, so smaller steps save calls but cost time."""
_MARGIN = 0.01
"""A candidate that could end no further than this above the leader is not worth its calls."""
_SURE = 2.4
"""The standard errors that it takes to rule something out."""
_WORTH_SAVING = 0.8
"""A candidate is cheaper than the leader if it costs at most this share of it."""


class Criterion(NamedTuple):
    """One thing that a reply is scored on. A judge without criteria has one."""

    yardstick: Yardstick
    places: Codes
    """Where the cases that have a label for it come in the race, rising."""


class Entry(NamedTuple):
    """What is known of one candidate."""

    asked: int
    """How many of the race's cases it has answered, from the first on."""
    codes: Sequence[Codes]
    """Those cases' labels and verdicts, for each criterion."""
    cost: float | None = None
    """Of one case."""


Entries = Mapping[int, Entry]
"""By the candidate's number."""


@dataclass(frozen=True)
class Rounds:
    """The rules of one race over so many cases."""

    criteria: Sequence[Criterion]
    cases: int

    def next_round(self, entries: Entries) -> dict[int, int]:
        """For each candidate to ask now, the cases that it should reach. Empty at the end."""
        if unasked := [number for number, entry in entries.items() if not entry.asked]:
            return dict.fromkeys(unasked, min(FIRST_ROUND, self.cases))
        contenders = self._contenders(entries)
        fewest = min((entries[number].asked for number in contenders), default=self.cases)
        if fewest == self.cases:
            return {}
        reach = self.cases if len(contenders) == 1 else self._round_after(fewest)
        return {number: reach for number in sorted(contenders) if entries[number].asked == fewest}

    def rank(self, entry: Entry) -> tuple[int, bool, float]:
        """Higher for a better candidate: first by how far it came, then by limits, then merit."""
        return entry.asked, self._meets_limits(entry), round(self._merit(entry, entry.asked), 9)

    def _round_after(self, asked: int) -> int:
        reach = max(ceil(asked * _GROWTH), asked + FIRST_ROUND)
        is_nearly_all = reach * sqrt(_GROWTH) > self.cases
        return self.cases if is_nearly_all else reach

    def _contenders(self, entries: Entries) -> set[int]:
        """Those that may yet be the best, or the cheapest that is not clearly worse.

        While the leader is past a limit, those within the limits also race among themselves.
        """
        if not entries:
            return set()
        contenders = self._unbeaten(entries)
        furthest = max(entry.asked for entry in entries.values())
        if not self._meets_limits(entries[self._leader(entries, furthest)]):
            within = {number: each for number, each in entries.items() if self._meets_limits(each)}
            contenders |= self._unbeaten(within)
        return contenders

    def _unbeaten(self, entries: Entries) -> set[int]:
        """Hold each candidate against the leader on the cases that it has answered."""
        unbeaten = set()
        for asked in {entry.asked for entry in entries.values()}:
            leader = entries[self._leader(entries, asked)]
            for number, entry in entries.items():
                if entry.asked != asked:
                    continue
                lead = self._lead(leader, entry, asked)
                is_close = lead.gap < _SURE * lead.error
                if self._may_win(lead, asked) or (is_close and _is_cheaper(entry, leader)):
                    unbeaten.add(number)
        return unbeaten

    def _may_win(self, lead: Lead, asked: int) -> bool:
        """Whether the cases that are left could still put a candidate well ahead of the leader."""
        may_gain = _SURE * lead.error * sqrt(1 - asked / self.cases)
        return lead.gap <= 0 or may_gain > lead.gap + _MARGIN

    def _leader(self, entries: Entries, asked: int) -> int:
        """The candidate with the most merit on the first cases, of those that have them all."""
        rivals = [number for number, entry in entries.items() if entry.asked >= asked]
        return max(rivals, key=lambda number: self._merit(entries[number], asked))

    def _merit(self, entry: Entry, asked: int) -> float:
        return fmean(stick.merit(codes) for stick, codes in self._first(entry, asked))

    def _meets_limits(self, entry: Entry) -> bool:
        return all(stick.meets_limits(codes) for stick, codes in self._first(entry, entry.asked))

    def _lead(self, leader: Entry, other: Entry, asked: int) -> Lead:
        """The mean over the criteria. Their errors add up in full, as they share replies."""
        pairs = zip(self._first(leader, asked), self._first(other, asked), strict=True)
        leads = [stick.lead(ahead, behind) for (stick, ahead), (_, behind) in pairs]
        return Lead(fmean(lead.gap for lead in leads), fmean(lead.error for lead in leads))

    def _first(self, entry: Entry, asked: int) -> list[tuple[Yardstick, Codes]]:
        """Each criterion's yardstick, with its codes among the first `asked` cases."""
        return [
            (yardstick, codes[: np.searchsorted(places, asked)])
            for (yardstick, places), codes in zip(self.criteria, entry.codes, strict=True)
        ]


def _is_cheaper(entry: Entry, leader: Entry) -> bool:
    if entry.cost is None or not leader.cost:
        return False
    return entry.cost <= _WORTH_SAVING * leader.cost
