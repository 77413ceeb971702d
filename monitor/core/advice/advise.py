"""From a run's stored clues to advice, by the thresholds now in force."""

from monitor.core.advice.models import Advice, Clues
from monitor.core.advice.pass_mark import suggest_mark
from monitor.core.kinds.base import JudgeKind
from monitor.core.thresholds import TrustThresholds


def advise(clues: Clues, kind: JudgeKind, thresholds: TrustThresholds) -> Advice:
    return Advice(
        pass_mark=suggest_mark(clues.curve, kind, thresholds) if clues.curve else None,
        both_orders=clues.both_orders,
        slices=clues.slices,
        second_look=clues.second_look,
    )
