"""How far the raters of a gold set agree with each other."""

from collections import Counter, defaultdict
from itertools import combinations

from monitor.core.cases import RaterPair
from monitor.core.gold import SKIP
from monitor.core.kinds.base import JudgeKind

MAX_RATERS = 20
"""The human ceiling is for the raters with the most shared labels, since pairs grow as a square."""

Votes = tuple[tuple[str, str], ...]
"""Each rater, with the class or `skip` that they chose. One who left a blank is absent."""


def human_ceiling(kind: JudgeKind, panels: Counter[Votes]) -> list[RaterPair]:
    """Kappa between each two raters who labelled at least two of the same cases."""
    labels_given: Counter[str] = Counter()
    for votes, count in panels.items():
        labels_given.update({rater: count for rater, _ in votes})
    busiest = {rater for rater, _ in labels_given.most_common(MAX_RATERS)}
    shared: dict[tuple[str, str], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for votes, count in panels.items():
        counted = [(rater, label) for rater, label in votes if rater in busiest and label != SKIP]
        for (one, first), (other, second) in combinations(sorted(counted), 2):
            shared[one, other][0].extend([first] * count)
            shared[one, other][1].extend([second] * count)
    return [
        _rater_pair(kind, raters, firsts, seconds)
        for raters, (firsts, seconds) in sorted(shared.items())
        if len(firsts) > 1
    ]


def _rater_pair(
    kind: JudgeKind, raters: tuple[str, str], first: list[str], second: list[str]
) -> RaterPair:
    # Here, so that checking a gold set with one rater does not wait for NumPy.
    from monitor.core.scorecard import kappa_of_pairs

    kappa = kappa_of_pairs(kind, first, second)
    if kappa is None:
        return RaterPair(raters=raters, rows=len(first), kappa=None)
    return RaterPair(
        raters=raters, rows=len(first), kappa=kappa.value, low=kappa.low, high=kappa.high
    )
