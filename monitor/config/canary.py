"""Which judges share a canary, and how often each canary makes a call."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig

HOUR = 3600.0
_JUDGES_PER_HOURLY_CALL = 2
_MOST_CALLS_AN_HOUR = 6


class Sharing(NamedTuple):
    """One canary as the config sets it up."""

    name: str
    families: tuple[tuple[str, ...], ...]
    """Its judges' names. One call serves a whole family: a judge alone, or all its criteria."""
    period: float
    """The seconds between its scheduled calls."""

    @property
    def judges(self) -> list[str]:
        return [name for family in self.families for name in family]


def has_canary(judge: JudgeConfig) -> bool:
    """Whether a canary watches the judge. Recorded verdicts have no model to ask."""
    return judge.canary_every != "off" and judge.gold.verdict is None


def default_calls_an_hour(families: int) -> float:
    """The rate of a canary that so many families share, unless the config sets a period."""
    return min(max(families / _JUDGES_PER_HOURLY_CALL, 1), _MOST_CALLS_AN_HOUR)


def canary_name(name: str, judge: JudgeConfig) -> str | None:
    """Names the judge's canary: its own if it sets `canary_every`, else its model's."""
    if not has_canary(judge):
        return None
    if judge.canary_every is None:
        return f"{judge.provider}/{judge.model}"
    return judge.criterion_of or name


def canaries_of(
    judges: Mapping[str, JudgeConfig], providers: Mapping[str, ProviderConfig]
) -> list[Sharing]:
    """The canaries of these judges."""
    families: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    periods: dict[str, float | None] = {}
    for name, judge in sorted(judges.items()):
        if canary := canary_name(name, judge):
            families[canary][judge.criterion_of or name].append(name)
            periods[canary] = _period_set_for(judge, providers.get(judge.provider))
    return [
        Sharing(
            canary,
            tuple(map(tuple, members.values())),
            periods[canary] or HOUR / default_calls_an_hour(len(members)),
        )
        for canary, members in families.items()
    ]


def _period_set_for(judge: JudgeConfig, provider: ProviderConfig | None) -> float | None:
    if isinstance(judge.canary_every, float):
        return judge.canary_every
    return provider.canary_every if provider else None


def share_of_calls(name: str, canaries: list[Sharing]) -> float:
    """The canary calls an hour that fall to this judge. Of a family, the first pays for all."""
    for canary in canaries:
        if any(family[0] == name for family in canary.families):
            return HOUR / canary.period / len(canary.families)
    return 0
