"""A run's figures with its cases weighted toward today's traffic."""

from collections.abc import Sequence

from monitor.core.cases import Case, Verdicts
from monitor.core.summarise import figures
from monitor.core.traffic_status import Weighted
from monitor.core.version import Version
from monitor.store.database import Database
from monitor.store.tables import Run
from monitor.traffic.tables import GoldWeights


def weighted_figures(
    db: Database, run: Run, version: Version, cases: Sequence[Case], verdicts: Verdicts
) -> Weighted | None:
    """None until a window has closed, and while the weights are those of another gold set.

    A `traffic_shift` run makes do with the cases that have a weight.
    """
    with db.read() as session:
        stored = session.get(GoldWeights, run.judge)
    if stored is None or (stored.gold != run.gold and "traffic_shift" not in run.kinds):
        return None
    weighed = [case for case in cases if stored.weights.get(case.id)]
    if not weighed:
        return None
    weights = [stored.weights[case.id] for case in weighed]
    result = figures(version, weighed, verdicts, weights)
    return Weighted(
        kappa=result.kappa,
        false_positive_rate=result.false_positive_rate,
        effective_cases=sum(weights) ** 2 / sum(weight**2 for weight in weights),
    )
