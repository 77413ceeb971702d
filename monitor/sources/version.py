"""Build a judge's version from its config and the texts that the config points at."""

from collections.abc import Hashable, Iterator
from functools import lru_cache

from monitor.config.gold import GoldConfig
from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.chat import is_chat
from monitor.core.errors import InputError
from monitor.core.prompt import Template
from monitor.core.provider_kinds import ProviderKind
from monitor.core.records import path_of, within
from monitor.core.version import Placeholders, Version
from monitor.sources.fetch import stamp
from monitor.sources.rubric import read_prompt

_RESERVED_PARAMS = {
    "model": "Set the judge's model instead",
    "messages": "Put the messages in the rubric, as a JSON list",
    "system": "Put it in a file, and name that in the judge's system",
    "stream": "Remove it: replies are read whole",
    "stream_options": "Remove it: replies are read whole",
}
_SPELLING = {"mustache": "{{column}}", "python": "{column}"}
_file_columns: dict[str, tuple[Hashable, list[str]]] = {}
"""For each gold config, the stamps of its files and the columns that they had then."""


def read_version(judge: JudgeConfig, provider: ProviderConfig) -> Version:
    """The judge's version as its texts are now. Blocking: they are read afresh on every call."""
    rubric = read_prompt(judge.rubric, judge.placeholders) if judge.rubric else ""
    system = read_prompt(judge.system, judge.placeholders) if judge.system else None
    if system and is_chat(system):
        raise InputError(f"{judge.system} is a list of chat messages. Name it as the rubric.")
    columns = _columns(judge, provider.kind, rubric, system)
    # An answer takes the rubric's spelling of its column.
    spelled = {path_of(column): column for column in columns}
    first, second = (
        tuple(spelled.get(path_of(name), name) for name in side) for side in judge.judge_kind.sides
    )
    answers = (*first, *second)
    problems = [*_column_problems(judge, columns, answers), *_param_problems(judge, provider)]
    if problems:
        raise InputError(*problems)
    return Version(
        kind=judge.kind,
        provider_kind=provider.kind,
        provider_url=provider.url,
        provider_api="responses" if provider.api == "responses" else None,
        model=judge.model,
        params=judge.params,
        rubric=rubric,
        system=system,
        placeholders=judge.placeholders,
        columns=columns,
        answers=(first, second) if answers else None,
        verdicts=judge.verdict_words,
        verdict_pattern=judge.verdict_pattern,
        verdict_field=judge.verdict_field,
        passing=judge.passing,
        scale=judge.scale,
        pass_mark=judge.pass_mark,
    )


def _columns(
    judge: JudgeConfig, kind: ProviderKind, rubric: str, system: str | None
) -> tuple[str, ...]:
    """The columns that the judge sees: those in its rubric or, without one, its fields."""
    try:
        used = _used_columns(rubric, system, judge.placeholders, kind)
    except InputError as error:
        raise InputError(f"{judge.rubric}: {error}") from None
    if not rubric:
        return tuple(dict.fromkeys([*(judge.fields or showable_columns(judge.gold)), *used]))
    if not used:
        other: Placeholders = "python" if judge.placeholders == "mustache" else "mustache"
        fix = f"Add placeholders such as {_SPELLING[judge.placeholders]}"
        if _used_columns(rubric, system, other, kind):
            fix = f'For placeholders such as {_SPELLING[other]}, set placeholders = "{other}"'
        raise InputError(f"{judge.rubric} uses no column, so every case would look alike. {fix}.")
    return used


@lru_cache(maxsize=2048)
def _used_columns(
    rubric: str, system: str | None, style: Placeholders, kind: ProviderKind
) -> tuple[str, ...]:
    """The columns that the placeholders name. Cached, as texts are read often and rarely change."""
    draft = Version(rubric=rubric, system=system, placeholders=style, provider_kind=kind)
    return Template(draft).columns


def showable_columns(gold: GoldConfig) -> list[str]:
    """Every column of the gold set that does not give the humans' answer away."""
    from monitor.sources.gold import gold_columns

    key = repr(gold)
    stamps = tuple(map(stamp, gold.path))
    if key not in _file_columns or _file_columns[key][0] != stamps:
        _file_columns[key] = stamps, gold_columns(gold)
    _, columns = _file_columns[key]
    hidden = _label_columns(gold)
    if gold.critical:
        hidden.append(gold.critical)
    return [name for name in columns if not any(_overlap(name, each) for each in hidden)]


def _label_columns(gold: GoldConfig) -> list[str]:
    """The columns that hold the human labels and their raters."""
    columns = [] if gold.first_wins else list(gold.label)
    if gold.rater:
        columns.append(gold.rater)
    return columns


def _overlap(first: str, second: str) -> bool:
    """Whether two columns are the same, or one is nested in the other."""
    return within(first, second) or within(second, first)


def _column_problems(
    judge: JudgeConfig, columns: tuple[str, ...], answers: tuple[str, ...]
) -> Iterator[str]:
    where = str(judge.rubric or "fields")
    if not columns:
        yield "The gold set has no column to send besides its labels. Add the judge's input."
    for hidden in _label_columns(judge.gold):
        for column in (name for name in columns if _overlap(name, hidden)):
            yield (
                f'{where} uses "{column}", which would show the judge the human label or its '
                f'rater ("{hidden}"). Remove it.'
            )
    for answer in answers:
        if answer not in columns:
            yield (
                f'{where} does not use "{answer}" from gold.answers, so the judge cannot compare '
                f"the two. Add it, or choose gold.answers from: {', '.join(columns)}."
            )
            continue
        overlapping = [name for name in columns if name != answer and _overlap(name, answer)]
        if overlapping:
            yield (
                f'{where} uses "{overlapping[0]}", which is not swapped with "{answer}". Remove it.'
            )


def _param_problems(judge: JudgeConfig, provider: ProviderConfig) -> Iterator[str]:
    if not provider.traits.takes_prompt:
        return
    reserved = dict(_RESERVED_PARAMS)
    if provider.api == "responses":
        reserved["input"] = reserved["messages"]
    for name, fix in reserved.items():
        if judge.params.get(name, False) is not False:
            yield f"params.{name} would override what the monitor sends. {fix}."
