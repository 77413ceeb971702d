"""What a comparison of two versions found, in the shape of `compare --json`."""

from pydantic import BaseModel

from monitor.compare.plan import Sitting, Trial
from monitor.core.cases import Fields
from monitor.core.comparison import Comparison
from monitor.core.outcome import Outcome, outcome_of
from monitor.core.summary import INVALID, Change, Direction, Summary
from monitor.core.text import shorten
from monitor.core.trust import Status


class Side(Summary):
    version: str
    model: str
    served_model: str | None
    status: Status
    reasons: list[str]


class ChangedVerdict(BaseModel):
    case: str
    swapped: bool
    fields: Fields
    """As presented, each cut to one short line."""
    critical: bool
    label: str
    before: str
    after: str
    now: str
    """`false_pass`, `false_fail`, `disagrees`, `invalid` or `agrees`."""
    reply: str
    """The start of the candidate's reply."""


class Result(BaseModel):
    judge: str
    outcome: Direction
    status: Status | None
    """The candidate's. None when nothing had changed, and nothing was asked."""
    reasons: list[str]
    note: str | None
    calls: int
    cost_usd: float | None
    before: Side | None
    after: Side | None
    change: Change | None
    changed_verdicts: list[ChangedVerdict]
    """False passes first."""


def result_of(judge: str, trial: Trial, comparison: Comparison | None) -> Result:
    after = _side(trial.after) if trial.after else None
    costs = [sitting.cost_usd for sitting in trial.sittings]
    return Result(
        judge=judge,
        outcome=comparison.change.outcome if comparison else "no_clear_difference",
        status=after.status if after else None,
        reasons=after.reasons if after else [],
        note=trial.note,
        calls=trial.calls,
        cost_usd=None if None in costs else sum(filter(None, costs)),
        before=_side(trial.before) if trial.before else None,
        after=after,
        change=comparison.change if comparison else None,
        changed_verdicts=_changed(trial.after, comparison) if trial.after and comparison else [],
    )


def _side(sitting: Sitting) -> Side:
    summary, trust = sitting.assessed()
    version = sitting.contender.version
    return Side(
        **dict(summary),
        version=version.hash,
        model=version.model,
        served_model=sitting.served_model,
        status=trust.status,
        reasons=trust.reasons,
    )


def _changed(after: Sitting, comparison: Comparison) -> list[ChangedVerdict]:
    version, cases = after.contender.version, {case.id: case for case in after.cases}
    changed = []
    for slot, earlier in comparison.was.items():
        case, swapped, verdict = cases[slot[0]], slot[1], after.verdicts[slot]
        shown = case.shown(version.answers, swapped)
        changed.append(
            ChangedVerdict(
                case=case.id,
                swapped=swapped,
                fields={name: shorten(shown[name]) for name in version.columns},
                critical=case.critical,
                label=case.expected(swapped),
                before=earlier,
                after=verdict or INVALID,
                now=outcome_of(version, case.expected(swapped), verdict).name.lower(),
                reply=after.excerpts[slot],
            )
        )
    return sorted(changed, key=lambda each: (Outcome[each.now.upper()], not each.critical))
