"""Decide what a comparison needs to ask, before any call is paid for."""

from collections.abc import Container
from functools import partial
from typing import NamedTuple, Self

from monitor.compare.labelled import with_peoples_labels
from monitor.compare.stored import read_stored
from monitor.config.judge import JudgeConfig
from monitor.config.load import Config
from monitor.config.provider import ProviderConfig
from monitor.config.settings import Settings
from monitor.core.cases import Case, Remark
from monitor.core.comparison import comparable
from monitor.core.gold_edit import VersionCases, take_the_same_cases
from monitor.core.gold_review import weigh_edit
from monitor.core.matching import match_cases
from monitor.core.quoted import quoted_cases
from monitor.core.track_record import lost_cases
from monitor.core.version import Version
from monitor.providers.rendering import try_template
from monitor.sources.gold import read_as_before, read_gold_files
from monitor.sources.version import read_version


class Variant(NamedTuple):
    """One way to set a judge up: the configured one, or a candidate."""

    judge: str
    """The name of the judge, or of one of its criteria."""
    title: str
    """Tells it from the judge's other variants, in words."""
    config: JudgeConfig
    provider: ProviderConfig
    version: Version
    settings: Settings

    @classmethod
    def read(cls, judge: str, title: str, config: JudgeConfig, within: Config) -> Self:
        provider = within.providers[config.provider]
        return cls(judge, title, config, provider, read_version(config, provider), within.settings)

    def read_cases(self, *, across_branches: bool) -> list[Case]:
        """The gold set as a daemon has it. Branches are compared on their files alone.

        Raises InputError if the files cannot be read, or the rubric fails on a case.
        """
        files = read_gold_files(self.config.gold, self.version)
        try_template(self.version, files.gold.cases, files.origins)
        if across_branches:
            return files.gold.cases
        labelled = partial(with_peoples_labels, version=self.version, in_files=files.gold.cases)
        return read_stored(self.settings, self.judge, labelled) or files.gold.cases


class Side(NamedTuple):
    """A variant, and the cases to ask it."""

    variant: Variant
    cases: list[Case]

    def without(self, ids: Container[str]) -> Self:
        return self._replace(cases=[case for case in self.cases if case.id not in ids])

    def unquoted(self) -> Self:
        return self.without(quoted_cases(self.variant.version, self.cases))

    @property
    def gold(self) -> VersionCases:
        return VersionCases(self.variant.version, self.cases)

    def first(self, count: int) -> Self:
        return self._replace(cases=self.cases[:count])

    def is_the_same_judge_as(self, other: Self) -> bool:
        """Whether they have one version and, if its verdicts are recorded, none that differs."""
        if self.variant.version.hash != other.variant.version.hash:
            return False
        recorded = {case.id: case.recorded for case in other.cases}
        return all(recorded.get(case.id, case.recorded) == case.recorded for case in self.cases)


class BranchGold(NamedTuple):
    """The gold sets of two checkouts, quoted cases included."""

    before: VersionCases
    after: VersionCases


class Plan(NamedTuple):
    """What needs asking. A side that could tell us nothing is None, and `note` says why."""

    before: Side | None
    after: Side | None
    note: str | None = None
    quoted: tuple[Remark, ...] = ()
    """The cases that are left out because a side quotes them."""
    gold: BranchGold | None = None
    base: Side | None = None
    """The base on the cases that a daemon asks it, where the result depends on its status there."""
    candidate: Side | None = None
    """The same for the candidate, if anything is asked."""
    lost: frozenset[str] = frozenset()
    """The ids of the base's cases that the candidate sets aside."""

    @property
    def sides(self) -> list[Side]:
        """The sides to ask, the candidate first, since its provider is likelier to reject it."""
        return [side for side in (self.after, self.before, self.candidate, self.base) if side]


def make_plan(base: Variant | None, candidate: Variant, *, across_branches: bool) -> Plan:
    """Read both sides' cases and choose what to ask. Raises InputError if either is unusable."""
    after = Side(candidate, candidate.read_cases(across_branches=across_branches))
    if base is None:
        return plan_between(None, after, across_branches=across_branches)
    same_cases = not across_branches and take_the_same_cases(base.version, candidate.version)
    base_cases = after.cases if same_cases else base.read_cases(across_branches=across_branches)
    before = Side(base, base_cases)
    same_thresholds = base.config.thresholds == candidate.config.thresholds
    is_unchanged = after.is_the_same_judge_as(before) and before.cases == after.cases
    if across_branches and is_unchanged and same_thresholds:
        note = "Version, gold set and thresholds are unchanged."
        return Plan(None, None, note, gold=_branch_gold(before, after))
    return plan_between(before, after, across_branches=across_branches)


def plan_between(before: Side | None, after: Side, *, across_branches: bool) -> Plan:
    """Choose what to ask, given each side with all of its cases."""
    if before is None:
        return _alone(after, "The base has no such judge, so there is nothing to compare.")
    gold = _branch_gold(before, after) if across_branches else None
    return _with_own_cases(_sides_to_ask(before, after)._replace(gold=gold), before, after)


def _with_own_cases(plan: Plan, before: Side, after: Side) -> Plan:
    """Add what it takes to give each side the status that a daemon would."""
    base, candidate = before.unquoted(), after.unquoted()
    lost = lost_cases(base.gold, candidate.gold, after.gold)
    weighed = weigh_edit(*plan.gold) if plan.gold else None
    may_lift = weighed and weighed.edit.takes_away and not weighed.reasons
    compared = {case.id for case in plan.before.cases} if plan.before else set()
    is_asked_anyway = not base.without(compared).cases
    return plan._replace(
        base=base if lost or may_lift or is_asked_anyway else None,
        candidate=candidate,
        lost=frozenset(case.id for case in lost),
    )


def _branch_gold(before: Side, after: Side) -> BranchGold:
    old, new = before.variant.version, after.variant.version
    reread = read_as_before(after.variant.config.gold, new, old)
    return BranchGold(before.gold, reread or after.gold)


def _sides_to_ask(before: Side, after: Side) -> Plan:
    old, new = before.variant.version, after.variant.version
    if after.is_the_same_judge_as(before):
        return _alone(after, "The two versions are identical, so only one was asked.")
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
    return Plan(Side(before.variant, shared), after.without(quoted), quoted=tuple(quoted.values()))


def _alone(after: Side, note: str) -> Plan:
    quoted = quoted_cases(after.variant.version, after.cases)
    unquoted = after.without(quoted)
    return Plan(None, unquoted, note, tuple(quoted.values()), candidate=unquoted)
