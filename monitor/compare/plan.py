"""Ask two versions of a judge about the same cases, and store nothing."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.config.secrets import redact
from monitor.core.cases import Case, Slot
from monitor.core.comparison import Comparison, Measured, comparable, compare
from monitor.core.matching import match_cases
from monitor.core.reply import Reply
from monitor.core.summarise import summarise
from monitor.core.summary import Summary
from monitor.core.text import shorten
from monitor.core.trust import Trust, assess
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from monitor.providers.pool import Providers
from monitor.runs.ask import Question, ask_all, questions_for
from monitor.runs.job import MixedModelsError
from monitor.sources.gold import load_gold
from monitor.sources.version import read_version

_EXCERPT = 300


class Contender(NamedTuple):
    config: JudgeConfig
    provider: ProviderConfig
    version: Version

    @classmethod
    def read(cls, config: JudgeConfig, providers: dict[str, ProviderConfig]) -> Self:
        provider = providers[config.provider]
        return cls(config, provider, read_version(config, provider))

    def read_cases(self) -> list[Case]:
        return load_gold(self.config.gold, self.version).cases


@dataclass
class Sitting:
    """One version's replies to some cases."""

    contender: Contender
    cases: Sequence[Case]
    verdicts: dict[Slot, str | None] = field(default_factory=dict)
    excerpts: dict[Slot, str] = field(default_factory=dict)
    invalid: dict[Slot, str] = field(default_factory=dict)
    served_model: str | None = None
    cost_usd: float | None = 0

    @property
    def measured(self) -> Measured:
        return Measured(self.contender.version, self.cases, self.verdicts)

    async def ask(self, judge: str, on_reply: Callable[[], None]) -> None:
        config, provider, version = self.contender
        reader = VerdictReader(version)

        async def keep(question: Question, reply: Reply) -> None:
            self._count(reply)
            self.verdicts[question.slot], invalid = reader.read(reply.text, reply.stop)
            self.excerpts[question.slot] = shorten(redact(reply.text), _EXCERPT)
            if invalid:
                self.invalid[question.slot] = invalid
            on_reply()

        questions = questions_for(version, self.cases)
        async with aclosing(Providers({config.provider: provider})) as providers:
            asked = providers.get(config.provider)
            await ask_all(asked, version, questions, keep, judge=judge, urgent=True)

    def assessed(self) -> tuple[Summary, Trust]:
        summary = summarise(*self.measured)
        summary.invalid_reasons = dict(Counter(self.invalid.values()).most_common())
        if commonest := next(iter(summary.invalid_reasons), None):
            slot = min(slot for slot, reason in self.invalid.items() if reason == commonest)
            summary.invalid_example = self.excerpts[slot]
        return summary, assess(summary, self.contender.version, self.contender.config.thresholds)

    def _count(self, reply: Reply) -> None:
        models = {model for model in (self.served_model, reply.served_model) if model}
        if len(models) > 1:
            raise MixedModelsError(models)
        self.served_model = next(iter(models), None)
        spent, cost = self.cost_usd, reply.cost_usd
        self.cost_usd = None if spent is None or cost is None else spent + cost


class Trial(NamedTuple):
    """What needs asking. A side that could tell us nothing is None, and `note` says why."""

    before: Sitting | None
    after: Sitting | None
    note: str | None = None

    @property
    def sittings(self) -> list[Sitting]:
        """The candidate comes first, since it is the likelier to be rejected by its provider."""
        return [sitting for sitting in (self.after, self.before) if sitting]

    @property
    def calls(self) -> int:
        return sum(len(s.cases) * len(s.contender.version.orders) for s in self.sittings)

    async def run(self, judge: str, on_reply: Callable[[], None]) -> Comparison | None:
        for sitting in self.sittings:
            await sitting.ask(judge, on_reply)
        if self.before and self.after:
            return compare(self.before.measured, self.after.measured)
        return None


def plan(base: Contender | None, candidate: Contender, *, across_branches: bool) -> Trial:
    """Blocking. Reads all that can be wrong with either side before any call is paid for."""
    cases = candidate.read_cases()
    after = Sitting(candidate, cases)
    if base is None:
        return Trial(None, after, "The base has no such judge, so there is nothing to compare.")
    old, new = base.version, candidate.version
    if old.hash == new.hash:
        same_bar = base.config.thresholds == candidate.config.thresholds
        if across_branches and same_bar and base.read_cases() == cases:
            return Trial(None, None, "Version, gold set and thresholds are unchanged.")
        return Trial(None, after, "The two versions are identical, so only one was asked.")
    if not comparable(old, new):
        return Trial(None, after, "The kind or scale changed, so the verdicts cannot be compared.")
    if (set(old.columns), old.answers, old.classes) == (set(new.columns), new.answers, new.classes):
        return Trial(Sitting(base, cases), after)
    if shared := [match.before for match in match_cases(base.read_cases(), cases, new.answers)]:
        return Trial(Sitting(base, shared), after)
    return Trial(None, after, "The columns that both versions use identify no shared case.")
