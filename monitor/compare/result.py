"""What a comparison of two versions found, in the shape of `compare --json`."""

from collections.abc import Mapping, Sequence
from itertools import chain

from pydantic import BaseModel
from sqlmodel import Session, col, select

from monitor.compare.measure import side_name
from monitor.compare.plan import Plan, Side
from monitor.core.cases import Fields, Remark
from monitor.core.comparison import Comparison, Measured, compare
from monitor.core.gold_edit import EditedCase, GoldDiff
from monitor.core.gold_review import LastRun, weigh_edit
from monitor.core.outcome import Outcome
from monitor.core.reply import total_cost
from monitor.core.summarise import summarise
from monitor.core.summary import INVALID, Change, Direction, Summary
from monitor.core.text import shorten
from monitor.core.track_record import TrackRecord, counted_in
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
    status_cases: int
    """How many cases the status rests on. The figures leave out what the other side quotes."""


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


class EditedCaseResult(BaseModel):
    case: str
    edit: str
    """`relabelled`, `removed` or `added`."""
    fields: Fields
    """Each cut to one short line."""
    critical: bool
    before: str | None
    after: str | None


class CompareResult(BaseModel):
    judge: str
    outcome: Direction
    status: Status | None
    """The candidate's. None when nothing had changed, and nothing was asked."""
    reasons: list[str]
    note: str | None
    calls: int
    """Those that this command made, which are fewer if it resumed. Criteria count each once."""
    cost_usd: float | None
    before: SideResult | None
    after: SideResult | None
    change: Change | None
    changed_verdicts: list[ChangedVerdict]
    """False passes first."""
    set_aside: list[Remark]
    """The cases that a side quotes, which neither is scored on."""
    gold_diff: GoldDiff | None
    """Against the gold set of `--base-config`. None without one."""
    gold_review: list[str]
    """Why a daemon would put the gold edit under review."""
    edited_cases: list[EditedCaseResult]

    @property
    def passes(self) -> bool:
        """Whether the change can be merged without a second look."""
        is_sound = self.outcome != "worse" and self.status in (None, "trusted")
        return is_sound and not self.gold_review


def read_result(ctx: Context, judge: str, plan: Plan) -> CompareResult:
    """Compare the complete runs of a plan's sides, in the comparison's own database."""
    names = {side: side_name(side, judge) for side in plan.sides}
    runs = {side: run for side, name in names.items() if (run := ctx.standings.one(name).last)}
    with ctx.db.read() as session:
        measured = {name: _measured(session, side, runs[name]) for name, side in plan.sides.items()}
        spend = session.exec(select(Spend).where(col(Spend.judge).in_(names.values()))).all()

    base = _record(plan.base, plan, measured) if plan.base else None
    before = after = None
    if plan.before:
        own = base or TrackRecord(*measured["before"])
        before = _side_result(plan.before, runs["before"], own)
    if plan.after and plan.candidate:
        lost = [base.only(plan.lost)] if base else []
        own = _record(plan.candidate, plan, measured)
        after = _side_result(plan.after, runs["after"], own, lost)
    comparison = compare(measured["before"], measured["after"]) if plan.before else None
    changed = _changed(ctx, runs["after"], measured["after"], comparison) if comparison else []
    weighed = None
    if plan.gold:
        # A daemon would go by the candidate's thresholds.
        last = LastRun(base, plan.after.variant.config.thresholds) if base and plan.after else None
        weighed = weigh_edit(*plan.gold, last=last)
    return CompareResult(
        judge=judge,
        outcome=comparison.change.outcome if comparison else "no_clear_difference",
        status=after.status if after else None,
        reasons=after.reasons if after else [],
        note=plan.note,
        calls=sum(each.calls for each in spend),
        cost_usd=total_cost([each.cost_usd for each in spend]),
        before=before,
        after=after,
        change=comparison.change if comparison else None,
        changed_verdicts=changed,
        set_aside=list(plan.quoted),
        gold_diff=weighed.edit.diff if weighed else None,
        gold_review=weighed.reasons if weighed else [],
        edited_cases=list(map(_edited_case, weighed.edit.cases)) if weighed else [],
    )


def _record(own: Side, plan: Plan, measured: Mapping[str, Measured]) -> TrackRecord:
    """A side's cases, with the verdicts from every side that is the same judge."""
    same = [measured[name] for name, side in plan.sides.items() if side.is_the_same_judge_as(own)]
    verdicts = {key: verdict for each in same for key, verdict in each.verdicts.items()}
    return TrackRecord(own.variant.version, own.cases, verdicts)


def _edited_case(edited: EditedCase) -> EditedCaseResult:
    what, case, label = edited
    return EditedCaseResult(
        case=case.id,
        edit=what,
        fields={name: shorten(text) for name, text in case.fields.items()},
        critical=case.critical,
        before=None if what == "added" else case.label,
        after=None if what == "removed" else label,
    )


def _measured(session: Session, side: Side, run: Run) -> Measured:
    return Measured(side.variant.version, side.cases, load_verdicts(session, run.id))


def _side_result(
    side: Side, run: Run, own: TrackRecord, lost: Sequence[TrackRecord] = ()
) -> SideResult:
    """The figures of a side's run, and its status on its `own` cases."""
    assert run.summary
    config, _, version = side.variant
    # The run's summary can also say why replies are invalid.
    is_whole_run = list(own.cases) == side.cases
    summary = run.summary if is_whole_run else summarise(version, own.cases, own.verdicts)
    trust = assess(summary, version, config.thresholds, lost=counted_in(own, lost))
    return SideResult(
        **dict(run.summary),
        version=version.hash,
        model=version.model,
        served_model=run.served_model,
        status=trust.status,
        reasons=trust.reasons,
        status_cases=len(own.cases),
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
