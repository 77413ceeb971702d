"""Production's pass rate with the judge's known errors removed (Rogan and Gladen)."""

from collections.abc import Mapping

import numpy as np

from monitor.core.figure import Figure
from monitor.core.summary import PassCounts
from monitor.core.version import Version

_SEED = 1978
_DRAWS = 8000
_PRIOR = 0.5


def corrected_pass_rate(
    version: Version, verdicts: Mapping[str, int], gold: PassCounts
) -> Figure | None:
    """The share of production that humans would pass, with its interval.

    `verdicts` counts production's by class. Invalid ones are left out, as they are of `gold`.
    None unless the judge clearly tells passes from fails, since the estimate divides by that.
    """
    kind = version.judge_kind
    valid = {name: count for name, count in verdicts.items() if kind.is_class(name)}
    passed = sum(count for name, count in valid.items() if kind.passes(name))
    failed = sum(valid.values()) - passed
    # Three pass rates of the judge: in production, on human passes and on human fails.
    hits = np.array([passed, gold.true_passes, gold.false_passes])
    misses = np.array([failed, gold.false_fails, gold.true_fails])
    if not (hits + misses).all():
        return None
    draws = np.random.default_rng(_SEED).beta(hits + _PRIOR, misses + _PRIOR, (_DRAWS, 3))
    observed = hits / (hits + misses)
    # In each of these, the first value is the observed one and the rest are draws.
    in_production, on_passes, on_fails = np.vstack([observed, draws]).T
    separation = on_passes - on_fails
    if min(separation[0], np.quantile(separation, 0.025)) <= 0:
        return None
    rates = np.clip((in_production - on_fails) / np.maximum(separation, 1e-9), 0, 1)
    low, high = np.quantile(rates, [0.02, 0.98])  # At 2.5%, small gold sets fall short of 95%.
    return Figure.around(float(rates[0]), float(low), float(high))
