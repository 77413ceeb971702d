"""A run's figures with its cases weighted toward today's traffic."""

from monitor.core.comparison import Measured
from monitor.core.summarise import figures
from monitor.core.traffic_status import Weighted
from monitor.runs.rules import rule_of
from monitor.store.database import Database
from monitor.store.tables import Run
from monitor.traffic.tables import GoldWeights


def weighted_figures(db: Database, run: Run, measured: Measured) -> Weighted | None:
    """The run's figures, with each case counting for the share of traffic that it stands for.

    None until a window has closed, and while the weights are those of another gold set, unless
    the run's rule says to make do with the cases that have a weight.
    """
    version, cases, verdicts = measured
    with db.read() as session:
        stored = session.get(GoldWeights, run.judge)
    if stored is None or (stored.gold != run.gold and not rule_of(run).needs_weights):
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
