"""What `check` warns of: things that a judge can run with, but that its owner should know."""

from collections import Counter
from collections.abc import Iterator

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.cases import Case
from monitor.core.chat import texts_of
from monitor.core.fields import is_blank
from monitor.core.kinds.base import JudgeKind
from monitor.core.placeholders import names_in_braces, spelled
from monitor.core.recorded import unreadable_verdicts
from monitor.core.records import matches, path_of
from monitor.core.thinking import output_limit_warning
from monitor.core.version import Version
from monitor.judges.forecast import Forecast
from monitor.providers.errors import ProviderError
from monitor.providers.keys import current_key
from monitor.sources.columns import showable_columns

_ENOUGH_FAILS = 30


def unfilled_columns(judge: JudgeConfig, version: Version) -> Iterator[str]:
    """Warnings that a gold column's name is in the prompt, but its text would not be."""
    for name in version.constants:
        if matches(showable_columns(judge.gold), [name]):
            yield f'"{name}" is filled from constants, though it is a gold column. Remove one.'
    if version.function:
        return
    style = version.placeholders
    texts = [version.system or "", *texts_of(version.rubric)]
    left = dict(each for text in texts for each in names_in_braces(text, style))
    for written, name in left.items():
        if path_of(name) in map(path_of, showable_columns(judge.gold)):
            yield (
                f'{written} reaches the judge unfilled, though "{name}" is a gold column. '
                f"Write {spelled(name, style)} to fill it."
            )


def case_warnings(judge: JudgeConfig, version: Version, cases: list[Case]) -> Iterator[str]:
    """Warnings that the cases will tell little."""
    if not cases:
        yield "It has no labels yet. Start judge-monitor serve and label its queue."
        return
    yield from _blank_columns(version, cases)
    yield from _thin_evidence(judge, version.judge_kind, Counter(case.label for case in cases))
    yield from unreadable_verdicts(version, cases)


def _blank_columns(version: Version, cases: list[Case]) -> Iterator[str]:
    for column in version.columns:
        if all(is_blank(case.fields[column]) for case in cases):
            yield f'"{column}" is empty in every case. Check that it is the right column.'


def _thin_evidence(judge: JudgeConfig, kind: JudgeKind, counts: Counter[str]) -> Iterator[str]:
    """Warnings that the labels, counted by class, are too few or too alike."""
    lacking = judge.thresholds.min_cases - counts.total()
    if lacking > 0:
        yield (
            f"With fewer cases than min_cases ({judge.thresholds.min_cases}), the judge cannot "
            f"be trusted. Label {lacking} more."
        )
    if len(counts) == 1 and not kind.can_flip:  # The other order supplies a second class.
        yield f"Every case is labelled {next(iter(counts))}, so there can be no kappa."
    fails = sum(count for label, count in counts.items() if kind.passes(label) is False)
    if kind.has_passing and fails < _ENOUGH_FAILS:
        yield (
            f"Under {_ENOUGH_FAILS} human fails ({fails}) give the false-positive rate a wide "
            "interval. Label more cases that should fail."
        )


def call_warnings(
    judge: JudgeConfig, provider: ProviderConfig, version: Version, month: Forecast
) -> Iterator[str]:
    """Warnings that calls will be cut off, fail or be held back."""
    if warning := output_limit_warning(version):
        yield warning
    try:
        current_key(provider)
    except ProviderError as error:
        yield f'Calls to provider "{judge.provider}" will fail. {error}'
    cap = judge.max_monthly_cost_usd
    if cap is None:
        return
    if month.cost_per_month_usd is None:
        yield (
            "max_monthly_cost_usd cannot hold any run back, since this model's price is unknown. "
            "Limit it with max_runs_per_day."
        )
    elif month.cost_per_month_usd > cap:
        yield (
            f"The month's estimate is over max_monthly_cost_usd ({cap:g}), so runs may wait. "
            "Raise it, or run less often."
        )
