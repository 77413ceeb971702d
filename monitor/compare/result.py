"""What a comparison of two versions found, in the shape of `compare --json`."""

from itertools import chain

from pydantic import BaseModel
from sqlmodel import Session, select

from monitor.compare.plan import Plan, Side
from monitor.core.cases import Fields
from monitor.core.comparison import Comparison, Measured, compare
from monitor.core.outcome import Outcome
from monitor.core.reply import total_cost
from monitor.core.summary import INVALID, Change, Direction, Summary
from monitor.core.text import shorten
from monitor.core.trust import Status, assess
from monitor.replica.context import Context
from monitor.store.history import stream_judgments
from monitor.store.judgments import load_verdicts
from monitor.store.tables import Run, Spend

_REPLY_CHARACTERS = 300


class SideResult(Summary):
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


class CompareResult(BaseModel):
    judge: str
    outcome: Direction
    status: Status | None
    """The candidate's. None when nothing had changed, and nothing was asked."""
    reasons: list[str]
    note: str | None
    calls: int
    """Those that this command made, which are fewer if it resumed."""
    cost_usd: float | None
    before: SideResult | None
    after: SideResult | None
    change: Change | None
    changed_verdicts: list[ChangedVerdict]
    """False passes first."""


def read_result(ctx: Context, judge: str, plan: Plan) -> CompareResult:
    """Compare the complete runs of a plan's sides, in the comparison's own database."""
    runs = {each.name: each.last for each in ctx.standings.all() if each.last}
    results = {name: _side_result(side, runs[name]) for name, side in plan.sides.items()}
    with ctx.db.read() as session:
        measured = {name: _measured(session, side, runs[name]) for name, side in plan.sides.items()}
        spend = session.exec(select(Spend)).all()

    after = results.get("after")
    comparison = compare(measured["before"], measured["after"]) if plan.before else None
    changed = _changed(ctx, runs["after"], measured["after"], comparison) if comparison else []
    return CompareResult(
        judge=judge,
        outcome=comparison.change.outcome if comparison else "no_clear_difference",
        status=after.status if after else None,
        reasons=after.reasons if after else [],
        note=plan.note,
        calls=sum(each.calls for each in spend),
        cost_usd=total_cost([each.cost_usd for each in spend]),
        before=results.get("before"),
        after=after,
        change=comparison.change if comparison else None,
        changed_verdicts=changed,
    )


def _measured(session: Session, side: Side, run: Run) -> Measured:
    return Measured(side.variant.version, side.cases, load_verdicts(session, run.id))


def _side_result(side: Side, run: Run) -> SideResult:
    assert run.summary
    config, _, version = side.variant
    trust = assess(run.summary, version, config.thresholds)
    return SideResult(
        **dict(run.summary),
        version=version.hash,
        model=version.model,
        served_model=run.served_model,
        status=trust.status,
        reasons=trust.reasons,
    )


def _changed(
    ctx: Context, run: Run, measured: Measured, comparison: Comparison
) -> list[ChangedVerdict]:
    """The candidate's verdicts that differ from the base's: false passes, then critical, first."""
    version = measured.version
    changed = []
    for judgment, fields in chain.from_iterable(stream_judgments(ctx.db, run.id, "all")):
        earlier = comparison.was.get((judgment.case_id, judgment.swapped))
        if earlier is None:
            continue
        shown = version.judge_kind.presented_fields(fields, judgment.swapped)
        changed.append(
            ChangedVerdict(
                case=judgment.case_id,
                swapped=judgment.swapped,
                fields={name: shorten(shown[name]) for name in version.columns},
                critical=judgment.critical,
                label=judgment.label,
                before=earlier,
                after=judgment.verdict or INVALID,
                now=Outcome(judgment.outcome).name.lower(),
                reply=shorten(judgment.reply or "", _REPLY_CHARACTERS),
            )
        )
    return sorted(changed, key=lambda each: (Outcome[each.now.upper()], not each.critical))
