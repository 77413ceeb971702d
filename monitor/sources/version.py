"""Build a judge's version from its config and the texts that the config points at."""

from collections.abc import Iterator
from threading import Event

from monitor.children.functions import describe_function
from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.chat import is_chat
from monitor.core.errors import InputError
from monitor.core.records import path_of
from monitor.core.sides import Side
from monitor.core.version import CellType, JinjaOptions, Version
from monitor.sources.columns import column_problems
from monitor.sources.inputs import Texts, function_inputs, prompt_inputs
from monitor.sources.rubric import read_prompt
from monitor.sources.signature import Signature

_RESERVED_PARAMS = {
    "model": "Set the judge's model instead",
    "messages": "Put the messages in the rubric, as a JSON list",
    "system": "Put it in a file, and name that in the judge's system",
    "stream": "Remove it: replies are read whole",
    "stream_options": "Remove it: replies are read whole",
}


def read_version(
    judge: JudgeConfig, provider: ProviderConfig, stopping: Event | None = None
) -> Version:
    """The judge's version as its texts are now. Blocking: they are read afresh on every call."""
    texts = _read_texts(judge, provider)
    imported = describe_function(provider, stopping) if provider.function else None
    signature = Signature(imported) if imported else None
    inputs = function_inputs(judge, signature) if signature else prompt_inputs(judge, texts)
    answers = _answers(judge, inputs.columns)
    version = Version(
        kind=judge.kind,
        provider_kind=provider.kind,
        provider_url=provider.url,
        provider_api="responses" if provider.api == "responses" else None,
        function=provider.function,
        function_hash=imported.hash if imported else None,
        model=judge.model,
        params=judge.params,
        rubric=texts.rubric,
        system=texts.system,
        placeholders=judge.placeholders,
        jinja=texts.jinja,
        columns=inputs.columns,
        constants=inputs.constants,
        optional_columns=inputs.optional_columns,
        cell_types=_alike_on_both_sides(inputs.cell_types, answers),
        answers=answers,
        verdicts=judge.verdict_words,
        verdict_pattern=judge.verdict_pattern,
        verdict_field=judge.verdict_field,
        passing=judge.passing,
        scale=judge.scale,
        pass_mark=judge.pass_mark,
    )
    where = "fields" if judge.fields else str(provider.function or judge.rubric or "fields")
    problems = [*column_problems(version, judge.gold, where), *_param_problems(judge, provider)]
    if signature:
        given = [*version.columns, *version.constants, *version.params]
        problems += [f"{provider.function} {problem}." for problem in signature.problems(given)]
    if problems:
        raise InputError(*problems)
    return version


def _read_texts(judge: JudgeConfig, provider: ProviderConfig) -> Texts:
    # A function fills its own prompt. A rubric beside it is only watched for edits.
    style = None if provider.function else judge.placeholders
    rubric = read_prompt(judge.rubric, style) if judge.rubric else ""
    system = read_prompt(judge.system, style) if judge.system else None
    if system and is_chat(system):
        raise InputError(f"{judge.system} is a list of chat messages. Name it as the rubric.")
    jinja = JinjaOptions(**judge.jinja.model_dump()) if style == "jinja" else JinjaOptions()
    return Texts(rubric, system, judge.placeholders, jinja, provider.kind)


def _answers(judge: JudgeConfig, columns: tuple[str, ...]) -> tuple[Side, Side] | None:
    """A pair's two sides, with their columns spelled as the rubric spells them."""
    spelled = {path_of(column): column for column in columns}
    first, second = (
        tuple(spelled.get(path_of(name), name) for name in side) for side in judge.judge_kind.sides
    )
    return (first, second) if first else None


def _alike_on_both_sides(
    cell_types: dict[str, CellType], answers: tuple[Side, Side] | None
) -> dict[str, CellType]:
    """Without the types that differ across a pair, as a field must read the same once swapped."""
    pairs = zip(*answers, strict=False) if answers else ()
    unlike = {name for a, b in pairs if cell_types.get(a) != cell_types.get(b) for name in (a, b)}
    return {column: cell_type for column, cell_type in cell_types.items() if column not in unlike}


def _param_problems(judge: JudgeConfig, provider: ProviderConfig) -> Iterator[str]:
    if not provider.traits.takes_prompt:
        return
    reserved = dict(_RESERVED_PARAMS)
    if provider.api == "responses":
        reserved["input"] = reserved["messages"]
    for name, fix in reserved.items():
        if judge.params.get(name, False) is not False:
            yield f"params.{name} would override what the monitor sends. {fix}."
