"""All that can be learnt about a config's judges without a call or a database."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from monitor.config.canary import canaries_of, share_of_calls
from monitor.config.judge import JudgeConfig
from monitor.config.load import Config
from monitor.config.provider import ProviderConfig
from monitor.core.cases import Case, RaterPair, Remark
from monitor.core.confusion import label_counts
from monitor.core.errors import InputError
from monitor.core.kinds.table import KindName
from monitor.core.quoted import quoted_cases
from monitor.core.version import Version
from monitor.judges.forecast import NO_CALLS, Forecast, forecast, prompt_tokens
from monitor.judges.warnings import call_warnings, case_warnings, unfilled_columns
from monitor.providers.rendering import try_template
from monitor.sources.gold import GoldFiles, read_gold_files
from monitor.sources.version import read_version


class Preflight(BaseModel):
    """What `check` reports about one judge."""

    name: str
    kind: KindName
    model: str
    function: str | None
    is_recorded: bool
    version: str
    columns: tuple[str, ...]
    cases: int
    unlabelled: int
    labels: dict[str, int]
    """Cases by class."""
    words: dict[str, str]
    critical: int
    set_aside: int
    set_aside_rows: list[Remark]
    disputed: list[Remark]
    human_ceiling: list[RaterPair]
    forecast: Forecast
    shares_calls_with: str | None
    """The criterion whose forecast counts this one's calls."""
    warnings: list[str]


class _Read(NamedTuple):
    """A judge with its rubric and gold files read."""

    name: str
    config: JudgeConfig
    provider: ProviderConfig
    version: Version
    files: GoldFiles
    cases: list[Case]
    """Without those that the prompt quotes."""
    quoted: list[Remark]


def preflight(config: Config, now: datetime) -> tuple[list[Preflight], list[str]]:
    """The report on each judge that can be used, and the problems of the others. Blocking."""
    canaries = canaries_of(config.judges, config.providers)
    families = defaultdict(list)
    for name, judge in config.judges.items():
        families[judge.criterion_of or name].append(name)
    reports: list[Preflight] = []
    problems: list[str] = []
    for names in families.values():
        family = []
        for name in names:
            try:
                family.append(_read(name, config))
            except InputError as error:
                problems += [f"{name}: {problem}" for problem in error.problems]
        if family:
            canary_rate = sum(share_of_calls(name, canaries) for name in names)
            reports += _reports(family, canary_rate, now)
    return reports, problems


def _read(name: str, config: Config) -> _Read:
    judge = config.judges[name]
    provider = config.providers[judge.provider]
    version = read_version(judge, provider)
    files = read_gold_files(judge.gold, version)
    try_template(version, [*files.gold.cases, *files.unlabelled], files.origins)
    quoted = quoted_cases(version, files.gold.cases)
    cases = [case for case in files.gold.cases if case.id not in quoted]
    if quoted and not cases:
        raise InputError("The rubric quotes every gold case. Label cases that it does not quote.")
    return _Read(name, judge, provider, version, files, cases, list(quoted.values()))


def _reports(family: list[_Read], canary_rate: float, now: datetime) -> Iterator[Preflight]:
    """A judge's report, or those of its criteria. They share calls, which the first one counts."""
    first, *others = family
    if first.config.gold.verdict:
        month = NO_CALLS
    else:
        asked = list({case.id: case for each in family for case in each.cases}.values())
        size = prompt_tokens(first.version, asked or first.files.unlabelled)
        month = forecast(
            first.config, first.provider, first.version, len(asked), size, canary_rate, now
        )
    yield _report(first, month, None, family)
    for other in others:
        yield _report(other, NO_CALLS, None if other.config.gold.verdict else first.name, family)


def _same_verdict_warnings(read: _Read, family: list[_Read]) -> Iterator[str]:
    """A warning if an earlier criterion takes the same verdict from each reply."""
    twin = next(each for each in family if each.version.hash == read.version.hash)
    if twin is not read and not read.version.is_recorded:
        yield (
            f"It takes the same verdict from each reply as {twin.name}. "
            "Give each criterion its own verdict_field or verdict_pattern."
        )


def _report(
    read: _Read, month: Forecast, shares_calls_with: str | None, family: list[_Read]
) -> Preflight:
    version, notes = read.version, read.files.gold.notes
    set_aside = [*read.quoted, *notes.set_aside]
    counts = Counter(case.label for case in read.cases)
    warnings = [
        *read.files.caveats,
        *_same_verdict_warnings(read, family),
        *unfilled_columns(read.config, version),
        *case_warnings(read.config, version, read.cases),
    ]
    if not shares_calls_with:
        warnings += call_warnings(read.config, read.provider, version, month)
    return Preflight(
        name=read.name,
        kind=version.kind,
        model=version.model,
        function=version.function,
        is_recorded=bool(read.config.gold.verdict),
        version=version.hash,
        columns=version.columns,
        cases=len(read.cases),
        unlabelled=len(read.files.unlabelled),
        labels=label_counts(version.judge_kind, counts),
        words=notes.words,
        critical=sum(case.critical for case in read.cases),
        set_aside=len(set_aside),
        set_aside_rows=set_aside,
        disputed=notes.disputed,
        human_ceiling=notes.human_ceiling,
        forecast=month,
        shares_calls_with=shares_calls_with,
        warnings=warnings,
    )
