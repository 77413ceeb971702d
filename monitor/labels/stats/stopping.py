"""How many more labels a question needs, and how many of those to offer at once."""

from typing import NamedTuple

from monitor.core.areas import Area, AreaFigures, area_doubts, labels_to_be_clearly_past
from monitor.core.doubts import missing_evidence, verdicts_by_side
from monitor.core.kinds.base import JudgeKind
from monitor.core.summary import Pooled, Summary
from monitor.core.thresholds import TrustThresholds, checks, clear_breaches
from monitor.core.track_record import TrackRecord
from monitor.core.trust import assess
from monitor.core.version import Version

GIVE_UP_AFTER = 200
"""A question that this many labels have not settled is too close to call."""
SHORTEST_ROUND = 10
LONGEST_ROUND = 30
_TO_CLOSE_A_GAP = 30
_LATER_ROUNDS_IN_AREA = 20
_FIRST_ROUND_IN_AREA = 50
"""Fewer labels would seldom hold enough human fails to show a judge sound there."""
_FEWEST_TO_CONDEMN = 60
_MOST_TO_CONDEMN = 160
_RARER_SIDE_TO_CONDEMN = 20


class Progress(NamedTuple):
    """How far the labelling of one draw has come."""

    needed: int
    """About how many labels would settle its question, as of the last run. 0 if it is settled."""
    given: int = 0
    unmeasured: int = 0
    """Of the labels given, those that no complete run has had yet."""
    longest_round: int = LONGEST_ROUND

    @property
    def is_too_close(self) -> bool:
        return self.needed > 0 and self.given - self.unmeasured >= GIVE_UP_AFTER

    @property
    def to_offer(self) -> int:
        """What is left of this round. Its verdicts then say whether there is another."""
        if not self.needed:
            return 0
        size = min(max(self.needed, SHORTEST_ROUND), self.longest_round)
        return max(0, min(size - self.unmeasured, GIVE_UP_AFTER - self.given))

    @property
    def remaining(self) -> int:
        """About how many labels are still to be given."""
        left = min(self.needed - self.unmeasured, GIVE_UP_AFTER - self.given)
        return max(left, self.to_offer)


def labels_for_gold(
    summary: Summary, pooled: Pooled | None, version: Version, thresholds: TrustThresholds
) -> int:
    """About how many random labels would settle a gold set's status either way. 0 if it is."""
    evidence = pooled or summary
    if assess(summary, version, thresholds, pooled=pooled).status != "untrusted":
        doubts = missing_evidence(summary, pooled, version, thresholds)
        return max((doubt.labels for doubt in doubts), default=0)
    if evidence.critical_missed:
        return 0
    found = checks(evidence, thresholds)
    new = evidence.newly_labelled
    new_cases_fail = new and new.cases < evidence.cases and clear_breaches(new, thresholds)
    if new_cases_fail or any(check.clearly_past for check in found):
        fewest = _fewest_to_condemn(summary) if new else thresholds.min_cases
        return max(0, fewest - summary.cases)
    past = [check for check in found if check.past(check.figure.value)]
    needs = [labels_to_be_clearly_past(check, summary.cases) for check in past]
    return min(needs, default=LONGEST_ROUND)


def _fewest_to_condemn(summary: Summary) -> int:
    """Stopping at the first bad stretch would leave figures that are worse than the judge.

    It takes more cases where passes or fails are rare, since the figures rest on those.
    """
    rarer = min(verdicts_by_side(summary).values(), default=summary.cases)
    to_find_enough = _RARER_SIDE_TO_CONDEMN * summary.cases // max(rarer, 1)
    return min(max(to_find_enough, _FEWEST_TO_CONDEMN), _MOST_TO_CONDEMN)


def area_figures(record: TrackRecord) -> AreaFigures:
    """The figures of an area's own cases, pooled over the recent runs."""
    if not record.cases:
        return AreaFigures(cases=0)
    summary, pooled = record.figures()
    return AreaFigures.model_validate(
        dict(pooled or summary) | {"missed": len(record.missed_cases())}
    )


def area_progress(
    area: Area, kind: JudgeKind, thresholds: TrustThresholds, given: int, unmeasured: int
) -> Progress:
    """How far labels are from showing the judge sound or bad in an area.

    A bad one still gets the cases that close its gap. One that needs no evidence gets a first
    round, and more only if that looks bad.
    """
    cases = area.figures.cases
    rest_of_first_round = max(0, _FIRST_ROUND_IN_AREA - cases)
    if area.faults(thresholds):
        needed = max(0, _TO_CLOSE_A_GAP - cases)
    elif area.needs_evidence or area.doubts(kind, thresholds):
        needs = [doubt.labels for doubt in area_doubts(area.figures, kind, thresholds)]
        needed = max(rest_of_first_round, *needs) if needs else 0
    else:
        needed = rest_of_first_round
    return Progress(needed, given, unmeasured, max(rest_of_first_round, _LATER_ROUNDS_IN_AREA))
