"""Production's figures from an audit, by stratified prediction-powered inference.

Production's verdicts give each stratum's size, and the labels how often the verdict is wrong in
it. Within a stratum the verdict is constant, so that estimate is the stratum's mean label.
Intervals come from each rate's Beta posterior, since a normal one collapses when no error is seen.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from monitor.core.agreement import rate
from monitor.core.figure import Figure
from monitor.core.kinds.base import JudgeKind
from monitor.core.resampling import Floats, ratio
from monitor.labels.stats.audit import Audit, AuditedRecord, Stratum, stratum_of

FEWEST_LABELS = 10
_SEED = 2023
_DRAWS = 4000
_PRIOR = 0.5
_PRIOR_WITH_NO_ERROR = 1
"""With the usual one, a lucky sample of 50 leaves the interval covering as little as 90%."""
_MOST_UNSEEN = 0.1
"""With more of the traffic than this in strata that have no label, nothing is estimated."""
_MOST_OVERSHOOT = 0.1
"""How far past 0 or 1 chance may take a pass rate that is carried to a later window."""
_LEAST_NOISE = 0.04
"""The repeat noise that is allowed for, however little the canary has seen."""
_DIFFERS_LEVEL = 0.015


class AuditFigures(NamedTuple):
    """The figures of `core.production.Production` that rest on labels."""

    pass_rate: Figure | None = None
    wrong_pass_share: Figure | None = None
    false_positive_rate: Figure | None = None
    agreement: Figure | None = None


class _Estimate:
    """Shares of production. In each array, the first value is observed and the rest are draws."""

    def __init__(self, sizes: Mapping[Stratum, float]) -> None:
        self._rng = np.random.default_rng(_SEED)
        self._sizes = sizes
        counts = np.array(list(sizes.values()))
        shares = np.vstack([counts / counts.sum(), self._rng.dirichlet(counts, _DRAWS)])
        self.shares = dict(zip(sizes, shares.T, strict=True))

    def rate(self, hits: int, total: int, prior: float = _PRIOR) -> Floats:
        """A rate that was seen so often. It is observed as 0 if nothing was seen."""
        draws = self._rng.beta(hits + prior, total - hits + prior, _DRAWS)
        return np.concatenate([[hits / max(total, 1)], draws])

    def share(self, passed: bool | None) -> Floats:
        """The share of production that has this verdict."""
        own = [share for stratum, share in self.shares.items() if stratum.passed is passed]
        return np.asarray(sum(own, np.zeros(_DRAWS + 1)))

    def share_in_error(self, passed: bool | None, errors: Mapping[Stratum, list[bool]]) -> Floats:
        """The share of production that has this verdict, and should not."""
        sizes = {each: size for each, size in self._sizes.items() if each.passed is passed}
        has_an_error = any(any(errors.get(stratum, [])) for stratum in sizes)
        whole_prior = _PRIOR if has_an_error else _PRIOR_WITH_NO_ERROR
        total = np.zeros(_DRAWS + 1)
        for stratum, size in sizes.items():
            seen = errors.get(stratum, [])
            prior = whole_prior * size / sum(sizes.values())  # A gap must not double the prior.
            total += self.shares[stratum] * self.rate(sum(seen), len(seen), prior)
        return total


def audit_figures(kind: JudgeKind, audit: Audit, labels: Mapping[str, str]) -> AuditFigures:
    """What the labels so far, by case, say of production. Empty while they say too little."""
    wrong_side, disagrees = defaultdict(list), defaultdict(list)
    for record in labelled_records(audit, labels):
        label = kind.presented_label(labels[record.case], record.swapped)
        stratum = stratum_of(kind, record)
        wrong_side[stratum].append(kind.passes(label) != stratum.passed)
        disagrees[stratum].append(not kind.agrees(label, record.verdict))
    sizes = dict(audit.sizes)
    unseen = sum(size for stratum, size in sizes.items() if stratum not in disagrees)
    if not disagrees or unseen > _MOST_UNSEEN * sum(sizes.values()):
        return AuditFigures()

    estimate = _Estimate(sizes)
    disagreement = sum(estimate.share_in_error(side, disagrees) for side in (True, False, None))
    agreement = _figure(np.asarray(1 - disagreement))
    if not kind.has_passing:
        return AuditFigures(agreement=agreement)
    passed = estimate.share(True)
    false_passes = estimate.share_in_error(True, wrong_side)
    pass_rate = passed - false_passes + estimate.share_in_error(False, wrong_side)
    false_positive_rate = ratio(false_passes, 1 - pass_rate)
    if audit.since:
        separation = ratio(passed - false_passes, pass_rate) - false_positive_rate
        passed_now = estimate.rate(audit.since[0], sum(audit.since))
        pass_rate = _carried_forward(pass_rate, passed_now - passed, separation)
    has_seen_passes = any(stratum.passed for stratum in wrong_side)
    return AuditFigures(
        pass_rate=_figure(pass_rate),
        wrong_pass_share=_figure(ratio(false_passes, passed)) if has_seen_passes else None,
        false_positive_rate=_figure(false_positive_rate) if has_seen_passes else None,
        agreement=agreement,
    )


def labelled_records(audit: Audit, labels: Mapping[str, str]) -> list[AuditedRecord]:
    """The records that count so far."""
    groups = (records for item, records in audit.records.items() if item in labels)
    return [record for records in groups for record in records if record.case in labels]


def difference_from_production(
    kind: JudgeKind, audit: Audit, repeat_noise: float
) -> tuple[Figure | None, bool]:
    """How often the monitored judge differs from production, and whether noise cannot explain it.

    Copies of a record count once, since they would all repeat one reply of the monitored judge.
    """
    differences = []
    for own, *_ in audit.records.values():
        verdicts = audit.monitored.get(own.case)
        if verdicts and (verdict := verdicts[own.swapped]):
            differences.append(not kind.agrees(verdict, own.verdict))
    differing, compared = sum(differences), len(differences)
    chance = _chance_of_at_least(differing, compared, max(repeat_noise, _LEAST_NOISE))
    return rate(differing, compared), compared >= FEWEST_LABELS and chance <= _DIFFERS_LEVEL


def _chance_of_at_least(hits: int, total: int, rate: float) -> float:
    from scipy.special import bdtrc  # SciPy is large, and most daemons never audit.

    return float(bdtrc(hits - 1, total, min(rate, 1))) if hits else 1


def _carried_forward(pass_rate: Floats, more_passed: Floats, separation: Floats) -> Floats:
    """The pass rate once production passes so much more, if its error rates are as audited.

    `separation` is how much more often it passes a good answer than a bad one. Unless that is
    clearly above 0, a change in its verdicts says nothing, and the audited rate stands. It is
    NaN if no pass rate would give these verdicts, for then the error rates have changed.
    """
    if not (separation[0] > 0 and np.nanquantile(separation, 0.025) > 0):
        return pass_rate
    carried = pass_rate + more_passed / np.maximum(separation, 1e-9)
    if not -_MOST_OVERSHOOT <= carried[0] <= 1 + _MOST_OVERSHOOT:
        return np.full_like(carried, np.nan)
    return np.clip(carried, 0, 1)


def _figure(values: Floats) -> Figure | None:
    if np.isnan(values[0]):
        return None
    low, high = np.nanquantile(values, [0.02, 0.98])  # At 2.5%, few labels fall short of 95%.
    return Figure.around(float(values[0]), float(low), float(high))
