"""From a run's stored leads to advice, by the thresholds now in force."""

from monitor.core.advice.models import Advice, Leads
from monitor.core.advice.pass_mark import suggest_mark
from monitor.core.kinds.base import JudgeKind
from monitor.core.thresholds import TrustThresholds


def advise(leads: Leads, kind: JudgeKind, thresholds: TrustThresholds) -> Advice:
    return Advice(
        pass_mark=suggest_mark(leads.curve, kind, thresholds) if leads.curve else None,
        both_orders=leads.both_orders,
        slices=leads.slices,
        second_look=leads.second_look,
    )
