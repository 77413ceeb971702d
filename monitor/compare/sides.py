"""The ways to set a judge up that a comparison asks, each with its cases."""

from collections.abc import Container
from typing import NamedTuple, Self

from monitor.compare.daemon_view import ACROSS_BRANCHES, DaemonView, as_the_daemon_has_it
from monitor.compare.stored import StoredJudges
from monitor.config.judge import JudgeConfig
from monitor.config.load import Config
from monitor.config.provider import ProviderConfig
from monitor.core.cases import Case
from monitor.core.gold_edit import VersionCases, take_the_same_cases
from monitor.core.quoted import quoted_cases
from monitor.core.version import Version
from monitor.providers.rendering import try_template
from monitor.sources.gold import GoldFiles, read_gold_files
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

    @classmethod
    def read(cls, judge: str, title: str, config: JudgeConfig, within: Config) -> Self:
        provider = within.providers[config.provider]
        return cls(judge, title, config, provider, read_version(config, provider))


class Side(NamedTuple):
    """A variant, and the cases to ask it."""

    variant: Variant
    cases: list[Case]
    daemon: DaemonView

    @property
    def gold(self) -> VersionCases:
        return VersionCases(self.variant.version, self.cases)

    def without(self, ids: Container[str]) -> Self:
        return self._replace(cases=[case for case in self.cases if case.id not in ids])

    def unquoted(self) -> Self:
        return self.without(quoted_cases(self.variant.version, self.cases))

    def first(self, count: int) -> Self:
        return self._replace(cases=self.cases[:count])

    def is_the_same_judge_as(self, other: Self) -> bool:
        """Whether they have one version and, if its verdicts are recorded, none that differs."""
        if self.variant.version.hash != other.variant.version.hash:
            return False
        recorded = {case.id: case.recorded for case in other.cases}
        return all(recorded.get(case.id, case.recorded) == case.recorded for case in self.cases)


class SideReader:
    """Reads the variants' gold sets, once for all that take the same cases.

    A gold set is as a daemon has it, except that branches are compared on their files alone.
    """

    def __init__(self, stored: StoredJudges, *, across_branches: bool) -> None:
        self.across_branches = across_branches
        self._stored = stored
        self._already_read: list[tuple[Side, GoldFiles]] = []

    def candidate(self, variant: Variant) -> Side:
        """Raises InputError if the files cannot be read, or the rubric fails on a case."""
        side, files = self._read(variant)
        try_template(variant.version, files.gold.cases, files.origins)
        return side

    def base(self, variant: Variant) -> Side:
        """The same, but its rubric is not tried: a failure may be what a candidate mends."""
        side, _ = self._read(variant)
        return side

    def _read(self, variant: Variant) -> tuple[Side, GoldFiles]:
        for side, files in self._already_read:
            if _share_cases(side.variant, variant):
                return side._replace(variant=variant), files
        files = read_gold_files(variant.config.gold, variant.version)
        cases, daemon = files.gold.cases, ACROSS_BRANCHES
        if not self.across_branches:
            cases, daemon = as_the_daemon_has_it(
                self._stored, variant.judge, variant.version, cases
            )
        self._already_read.append((Side(variant, cases, daemon), files))
        return self._already_read[-1]


def _share_cases(one: Variant, other: Variant) -> bool:
    have_one_source = (one.judge, one.config.gold) == (other.judge, other.config.gold)
    return have_one_source and take_the_same_cases(one.version, other.version)
