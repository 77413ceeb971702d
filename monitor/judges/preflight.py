"""All that can be learnt about a judge without a call or a database."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.cases import Case, RaterPair, Remark
from monitor.core.chat import texts_of
from monitor.core.errors import InputError
from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.table import KindName
from monitor.core.placeholders import names_in_braces, spelled
from monitor.core.quoted import quoted_cases
from monitor.core.records import path_of
from monitor.core.thinking import output_limit_warning
from monitor.core.version import Version
from monitor.judges.forecast import Forecast, forecast
from monitor.providers.errors import ProviderError
from monitor.providers.keys import current_key
from monitor.sources.columns import showable_columns
from monitor.sources.gold import read_gold
from monitor.sources.version import read_version

_ENOUGH_FAILS = 30


class Preflight(BaseModel):
    """What `check` reports about one judge."""

    name: str
    kind: KindName
    model: str
    version: str
    columns: tuple[str, ...]
    cases: int
    labels: dict[str, int]
    """Cases by class."""
    words: dict[str, str]
    critical: int
    set_aside: int
    set_aside_rows: list[Remark]
    disputed: list[Remark]
    human_ceiling: list[RaterPair]
    forecast: Forecast
    warnings: list[str]


def preflight(name: str, judge: JudgeConfig, provider: ProviderConfig, now: datetime) -> Preflight:
    """Read a judge's rubric and gold set, and report on them. Blocking.

    Raises InputError if either cannot be used.
    """
    version = read_version(judge, provider)
    (cases, notes), caveats = read_gold(judge.gold, version)
    quoted = quoted_cases(version, cases)
    cases = [case for case in cases if case.id not in quoted]
    if not cases:
        raise InputError("The rubric quotes every gold case. Label cases that it does not quote.")
    set_aside = [*quoted.values(), *notes.set_aside]
    counts = Counter(case.label for case in cases)
    month = forecast(judge, provider, version, cases, now)
    return Preflight(
        name=name,
        kind=version.kind,
        model=version.model,
        version=version.hash,
        columns=version.columns,
        cases=len(cases),
        labels={label: counts[label] for label in version.classes},
        words=notes.words,
        critical=sum(case.critical for case in cases),
        set_aside=len(set_aside),
        set_aside_rows=set_aside,
        disputed=notes.disputed,
        human_ceiling=notes.human_ceiling,
        forecast=month,
        warnings=[
            *caveats,
            *_unfilled_columns(judge, version),
            *_blank_columns(version, cases),
            *_thin_evidence(judge, version.judge_kind, counts),
            *_call_warnings(judge, provider, version, month),
        ],
    )


def _unfilled_columns(judge: JudgeConfig, version: Version) -> Iterator[str]:
    """Warnings that a gold column's name is in braces that this style of placeholder leaves."""
    style = version.placeholders
    texts = [version.system or "", *texts_of(version.rubric)]
    left = dict(each for text in texts for each in names_in_braces(text, style))
    for written, name in left.items():
        if path_of(name) in map(path_of, showable_columns(judge.gold)):
            yield (
                f'{written} reaches the judge unfilled, though "{name}" is a gold column. '
                f"Write {spelled(name, style)} to fill it."
            )


def _blank_columns(version: Version, cases: list[Case]) -> Iterator[str]:
    for column in version.columns:
        if not any(case.fields[column].strip() for case in cases):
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


def _call_warnings(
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
