"""Decide what a comparison needs to ask, before any call is paid for."""

from typing import NamedTuple

from monitor.compare.sides import Side, SideReader, Variant
from monitor.core.cases import Remark
from monitor.core.comparison import comparable
from monitor.core.gold_edit import VersionCases, take_the_same_cases
from monitor.core.gold_review import weigh_edit
from monitor.core.matching import match_cases
from monitor.core.quoted import quoted_cases
from monitor.core.track_record import lost_cases
from monitor.sources.gold import read_as_before


class BranchGold(NamedTuple):
    """The gold sets of two checkouts, quoted cases included."""

    before: VersionCases
    after: VersionCases


class Plan(NamedTuple):
    """What needs asking. A side that could tell us nothing is None, and `note` says why."""

    before: Side | None
    """The base, on the cases that are compared."""
    after: Side | None
    """The candidate, on those cases and any that the base cannot be asked."""
    note: str | None = None
    quoted: tuple[Remark, ...] = ()
    """The cases that are left out because a side quotes them."""
    gold: BranchGold | None = None
    before_in_full: Side | None = None
    """The base on the cases that a daemon asks it, where the result depends on its status there."""
    after_in_full: Side | None = None
    """The same for the candidate, if anything is asked."""
    lost: frozenset[str] = frozenset()
    """The ids of the base's cases that the candidate sets aside."""
    is_identical: bool = False
    """The candidate is the same judge as the base."""

    @property
    def sides(self) -> list[Side]:
        """The sides to ask, the candidate first, since its provider is likelier to reject it."""
        in_order = self.after, self.before, self.after_in_full, self.before_in_full
        return [side for side in in_order if side]


def make_plan(reader: SideReader, base: Variant | None, candidate: Variant) -> Plan:
    """Read both sides' cases and choose what to ask. Raises InputError if either is unusable."""
    after = reader.candidate(candidate)
    before = reader.base(base) if base else None
    if before and reader.across_branches and _is_unchanged(before, after):
        note = "Version, gold set and thresholds are unchanged."
        return Plan(None, None, note, gold=_branch_gold(before, after))
    return plan_between(before, after, across_branches=reader.across_branches)


def plan_between(before: Side | None, after: Side, *, across_branches: bool) -> Plan:
    """Choose what to ask, given each side with all of its cases."""
    if before is None:
        return _alone(after, "The base has no such judge, so there is nothing to compare.")
    gold = _branch_gold(before, after) if across_branches else None
    plan = _sides_to_compare(before, after)._replace(gold=gold)
    return _with_sides_in_full(plan, before, after)


def _is_unchanged(before: Side, after: Side) -> bool:
    same_thresholds = before.variant.config.thresholds == after.variant.config.thresholds
    return same_thresholds and after.is_the_same_judge_as(before) and before.cases == after.cases


def _with_sides_in_full(plan: Plan, before: Side, after: Side) -> Plan:
    """Add what it takes to give each side the status that a daemon would."""
    base, candidate = before.unquoted(), after.unquoted()
    lost = lost_cases(base.gold, candidate.gold, after.gold)
    weighed = weigh_edit(*plan.gold) if plan.gold else None
    may_lift_status = weighed and weighed.edit.takes_away and not weighed.reasons
    compared = {case.id for case in plan.before.cases} if plan.before else set()
    is_asked_anyway = not base.without(compared).cases
    return plan._replace(
        before_in_full=base if lost or may_lift_status or is_asked_anyway else None,
        after_in_full=candidate,
        lost=frozenset(case.id for case in lost),
    )


def _branch_gold(before: Side, after: Side) -> BranchGold:
    old, new = before.variant.version, after.variant.version
    reread = read_as_before(after.variant.config.gold, new, old)
    return BranchGold(before.gold, reread or after.gold)


def _sides_to_compare(before: Side, after: Side) -> Plan:
    old, new = before.variant.version, after.variant.version
    if after.is_the_same_judge_as(before):
        plan = _alone(after, "The two versions are identical, so only one was asked.")
        return plan._replace(is_identical=True)
    if not comparable(old, new):
        return _alone(after, "The kind or scale changed, so the verdicts cannot be compared.")
    quoted = quoted_cases(new, after.cases, by=old) | quoted_cases(new, after.cases)
    if take_the_same_cases(old, new) and not (old.is_recorded or new.is_recorded):
        shared = after.without(quoted).cases
    else:
        matches = match_cases(before.cases, after.cases, new.judge_kind.swapped_columns)
        by_base = quoted_cases(old, before.cases)
        quoted |= {now.id: by_base[then.id] for then, now, _ in matches if then.id in by_base}
        shared = [match.before for match in matches if match.after.id not in quoted]
    if not shared:
        return _alone(after, "The columns that both versions use identify no shared case to ask.")
    return Plan(before._replace(cases=shared), after.without(quoted), quoted=tuple(quoted.values()))


def _alone(after: Side, note: str) -> Plan:
    quoted = quoted_cases(after.variant.version, after.cases)
    unquoted = after.without(quoted)
    return Plan(None, unquoted, note, tuple(quoted.values()), after_in_full=unquoted)
