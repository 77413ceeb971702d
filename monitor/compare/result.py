"""What a comparison of two versions found, in the shape of `compare --json`."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel, Field

from monitor.compare.bill import Bill, bill
from monitor.compare.buyer import Buyer
from monitor.compare.plan import Plan
from monitor.compare.sides import Side
from monitor.core.advice.models import Clues
from monitor.core.cases import Fields, Remark
from monitor.core.comparison import Comparison, SliceChange, compare, compare_slices
from monitor.core.gold_edit import EditedCase, GoldDiff
from monitor.core.gold_review import LastRun, weigh_edit
from monitor.core.outcome import Outcome, outcome_of
from monitor.core.reply import total_cost
from monitor.core.sides import Answers
from monitor.core.summarise import summarise
from monitor.core.summary import INVALID, Change, Direction, Summary
from monitor.core.text import shorten
from monitor.core.track_record import TrackRecord, counted_in
from monitor.core.trust import Status
from monitor.runs.ask import questions_for

_REPLY_CHARACTERS = 300


class SideResult(Bill, Summary):
    clues: Clues | None = Field(None, exclude=True)
    version: str
    model: str
    answers: Answers | None
    """The columns that the verdicts `a` and `b` pick, unless swapped. None for other kinds."""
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
    """Why there is no comparison, if there is none."""
    warnings: list[str]
    """What a daemon may know that the statuses leave out. They quote no user's text."""
    calls: int
    """Those that this command made, which are fewer if it resumed. Criteria count each once."""
    cost_usd: float | None
    before: SideResult | None
    after: SideResult | None
    change: Change | None
    slices: list[SliceChange]
    """The change by `gold.slices`."""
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


def read_result(
    buyer: Buyer, judge: str, plan: Plan, *, tried: int = 1, by_slice: bool = True
) -> CompareResult:
    """Compare a plan's sides, once they are asked. Its candidate is one of `tried`."""
    base = TrackRecord(*buyer.measured(plan.before_in_full)) if plan.before_in_full else None
    before = after = comparison = None
    slices, changed = [], []
    if plan.before:
        before = _side_result(buyer, plan.before, plan.before_in_full or plan.before)
    if plan.after and plan.after_in_full:
        lost = [base.only(plan.lost)] if base else []
        after = _side_result(buyer, plan.after, plan.after_in_full, lost)
    if plan.before and plan.after:
        measured = buyer.measured(plan.before), buyer.measured(plan.after)
        comparison = compare(*measured, tried)
        slices = compare_slices(*measured, tried) if by_slice else []
        changed = _changed(buyer, plan.after, comparison) if comparison else []
    costs = buyer.costs_of(plan.sides)
    trusted = [side.version for side in (before, after) if side and side.status == "trusted"]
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
        warnings=plan.after.daemon.warnings(trusted) if plan.after else [],
        calls=len(costs),
        cost_usd=total_cost(costs),
        before=before,
        after=after,
        change=comparison.change if comparison else None,
        slices=slices,
        changed_verdicts=changed,
        set_aside=list(plan.quoted),
        gold_diff=weighed.edit.diff if weighed else None,
        gold_review=weighed.reasons if weighed else [],
        edited_cases=list(map(_edited_case, weighed.edit.cases)) if weighed else [],
    )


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


def _side_result(
    buyer: Buyer, side: Side, in_full: Side, lost: Sequence[TrackRecord] = ()
) -> SideResult:
    """The figures of a side, and its status on the cases that it has `in_full`."""
    version = side.variant.version
    summary = _summary(buyer, side)
    full_summary = summary if in_full.cases == side.cases else _summary(buyer, in_full)
    record = TrackRecord(*buyer.measured(in_full))
    trust = side.daemon.trust(record, full_summary, counted_in(record, lost), side.variant.config)
    return SideResult(
        **dict(summary),
        **dict(bill(buyer, [side])),
        version=version.hash,
        model=version.model,
        answers=version.answers,
        served_model=buyer.replies(side.variant).served_model,
        status=trust.status,
        reasons=trust.reasons,
        status_cases=len(in_full.cases),
    )


def _summary(buyer: Buyer, side: Side) -> Summary:
    """A side's figures, and why its replies are invalid."""
    summary = summarise(*buyer.measured(side))
    invalid = [
        (reason, reply.text)
        for reply in buyer.replies_to(side).values()
        if (reason := buyer.read(side.variant.version, reply).invalid)
    ]
    summary.invalid_reasons = dict(Counter(reason for reason, _ in invalid).most_common())
    if invalid:
        commonest = next(iter(summary.invalid_reasons))
        example = next(text for reason, text in invalid if reason == commonest)
        summary.invalid_example = shorten(example)
    return summary


def _changed(buyer: Buyer, side: Side, comparison: Comparison) -> list[ChangedVerdict]:
    """The candidate's verdicts that differ from the base's: false passes, then critical, first."""
    version = side.variant.version
    replies = buyer.replies_to(side)
    changed = []
    for question in questions_for(version, side.cases):
        if question.key not in comparison.was:
            continue
        reply = replies[question.key]
        verdict = buyer.read(version, reply).verdict
        shown = question.fields(version)
        changed.append(
            ChangedVerdict(
                case=question.case.id,
                swapped=question.swapped,
                fields={name: shorten(shown[name]) for name in version.columns},
                critical=question.case.critical,
                label=question.label,
                before=comparison.was[question.key],
                after=verdict or INVALID,
                now=outcome_of(version, question.label, verdict).name.lower(),
                reply=shorten(reply.text, _REPLY_CHARACTERS),
            )
        )
    return sorted(changed, key=lambda each: (Outcome[each.now.upper()], not each.critical))
