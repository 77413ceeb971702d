"""Decide what a comparison needs to ask, before any call is paid for."""

from typing import NamedTuple, Self

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.cases import Case
from monitor.core.comparison import comparable
from monitor.core.matching import match_cases
from monitor.core.version import Version
from monitor.sources.gold import load_gold
from monitor.sources.version import read_version


class Variant(NamedTuple):
    """One way to set a judge up: the configured one, or a candidate."""

    config: JudgeConfig
    provider: ProviderConfig
    version: Version

    @classmethod
    def read(cls, config: JudgeConfig, providers: dict[str, ProviderConfig]) -> Self:
        provider = providers[config.provider]
        return cls(config, provider, read_version(config, provider))

    def read_cases(self) -> list[Case]:
        return load_gold(self.config.gold, self.version).cases


class Side(NamedTuple):
    """A variant, and the cases to ask it."""

    variant: Variant
    cases: list[Case]


class Plan(NamedTuple):
    """What needs asking. A side that could tell us nothing is None, and `note` says why."""

    before: Side | None
    after: Side | None
    note: str | None = None

    @property
    def sides(self) -> dict[str, Side]:
        """The sides to ask, the candidate first, since its provider is likelier to reject it."""
        both = {"after": self.after, "before": self.before}
        return {name: side for name, side in both.items() if side}


def make_plan(base: Variant | None, candidate: Variant, *, across_branches: bool) -> Plan:
    """Read both sides' cases and choose what to ask. Raises InputError if either is unusable."""
    cases = candidate.read_cases()
    after = Side(candidate, cases)
    if base is None:
        return Plan(None, after, "The base has no such judge, so there is nothing to compare.")
    old, new = base.version, candidate.version
    if old.hash == new.hash:
        same_thresholds = base.config.thresholds == candidate.config.thresholds
        if across_branches and same_thresholds and base.read_cases() == cases:
            return Plan(None, None, "Version, gold set and thresholds are unchanged.")
        return Plan(None, after, "The two versions are identical, so only one was asked.")
    if not comparable(old, new):
        return Plan(None, after, "The kind or scale changed, so the verdicts cannot be compared.")
    if _take_the_same_cases(old, new):
        return Plan(Side(base, cases), after)
    if matches := match_cases(base.read_cases(), cases, new.judge_kind.swapped_columns):
        return Plan(Side(base, [match.before for match in matches]), after)
    return Plan(None, after, "The columns that both versions use identify no shared case.")


def _take_the_same_cases(old: Version, new: Version) -> bool:
    same_columns = set(old.columns) == set(new.columns)
    return same_columns and old.judge_kind.makes_the_same_cases_as(new.judge_kind)
