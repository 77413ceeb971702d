"""What the demo has used so far, read from the daemon's own records."""

from dataclasses import astuple, dataclass
from typing import Self

from sqlmodel import Session, col, func, select

from monitor.core.gold import SKIP
from monitor.demo.labeller import NAME as SIMULATED_LABELLER
from monitor.demo.simulation import SOUND
from monitor.labels.history import count_labels, in_force
from monitor.store.labels import Label
from monitor.store.tables import IN_HISTORY, Run, Spend


@dataclass(frozen=True)
class Cost:
    calls: int = 0
    usd: float = 0
    own_labels: int = 0
    simulated_labels: int = 0

    def __add__(self, other: Self) -> "Cost":
        return Cost(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __sub__(self, other: Self) -> "Cost":
        return Cost(*(a - b for a, b in zip(astuple(self), astuple(other), strict=True)))


def cost_of_runs(session: Session) -> Cost:
    """A run that continues another has taken over its cost."""
    totals = select(func.sum(Run.calls), func.sum(Run.cost_usd)).where(IN_HISTORY)
    calls, usd = session.exec(totals).one()
    return Cost(calls or 0, usd or 0)


def cost_of_canaries(session: Session) -> Cost:
    """All that the daemon has spent outside runs."""
    calls, usd = session.exec(select(func.sum(Spend.calls), func.sum(Spend.priced_usd))).one()
    return Cost(calls or 0, usd or 0) - cost_of_runs(session)


def cost_in_labels(session: Session) -> Cost:
    given = in_force(SOUND) & (col(Label.label) != SKIP)
    is_simulated = col(Label.by) == SIMULATED_LABELLER
    return Cost(
        own_labels=count_labels(session, SOUND, given, ~is_simulated),
        simulated_labels=count_labels(session, SOUND, given, is_simulated),
    )
