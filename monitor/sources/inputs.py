"""What a judge is given: the columns and constants that its rubric, function or config names."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from pydantic_core import to_jsonable_python

from monitor.config.gold import GoldConfig
from monitor.config.judge import JudgeConfig
from monitor.core.errors import InputError
from monitor.core.jinja_text import cell_type, is_optional
from monitor.core.prompt import Template
from monitor.core.provider_kinds import ProviderKind
from monitor.core.records import matches, within
from monitor.core.version import CellType, JinjaOptions, Placeholders, Version
from monitor.sources.columns import is_showable, showable_columns
from monitor.sources.signature import Signature

_SPELLING = {"mustache": "{{column}}", "jinja": "{{ column }}", "python": "{column}"}


class Inputs(NamedTuple):
    """The fields of a version that say what the judge is given."""

    columns: tuple[str, ...]
    constants: dict[str, Any]
    optional_columns: tuple[str, ...] = ()
    cell_types: dict[str, CellType] = {}


class Texts(NamedTuple):
    """All that decides how a prompt is parsed, but its constants."""

    rubric: str
    system: str | None
    style: Placeholders
    jinja: JinjaOptions
    provider_kind: ProviderKind


def prompt_inputs(judge: JudgeConfig, texts: Texts) -> Inputs:
    """What the placeholders name or, with no rubric, the judge's fields."""
    constants = to_jsonable_python(judge.constants)
    try:
        named = _named_by(texts, orjson.dumps(constants))
    except InputError as error:
        raise InputError(f"{judge.rubric or judge.system}: {error}") from None
    if not texts.rubric:
        columns = _unique([*(judge.fields or showable_columns(judge.gold)), *named.columns])
        inputs = named._replace(columns=columns, constants=constants)
        return _with_optional_id(inputs, judge.gold) if judge.gold.verdict else inputs
    if not named.columns:
        fix = _how_to_name_a_column(texts)
        raise InputError(f"{judge.rubric} uses no column, so every case would look alike. {fix}.")
    return named


def _with_optional_id(inputs: Inputs, gold: GoldConfig) -> Inputs:
    """An id tells the rows of recorded verdicts apart, but a record of traffic needs none."""
    ids = [column for column in inputs.columns if gold.id and matches([column], [gold.id])]
    return inputs._replace(optional_columns=tuple(ids))


def function_inputs(judge: JudgeConfig, signature: Signature) -> Inputs:
    """The judge's fields, or else the columns that the function's signature names."""
    constants = {name: value for name, value in judge.constants.items() if signature.takes(name)}
    columns = judge.fields or [
        name
        for name in _columns_in_signature(judge, signature)
        if name not in constants and name not in judge.params
    ]
    return Inputs(
        _unique(columns),
        to_jsonable_python(constants),
        signature.optional(columns),
        signature.cell_types(columns),
    )


def _columns_in_signature(judge: JudgeConfig, signature: Signature) -> list[str]:
    """A parameter with a default is a column only if the gold file, where there is one, has it."""
    gold = judge.gold
    in_file = showable_columns(gold)

    def is_a_column(name: str) -> bool:
        is_there = not gold.path or any(within(column, name) for column in in_file)
        return is_there and is_showable(name, gold)

    named = [n for n, each in signature.named.items() if not each.has_default or is_a_column(n)]
    if not signature.takes_any_name:
        return named
    return [*named, *(column for column in in_file if not matches(named, [column]))]


@lru_cache(maxsize=2048)
def _named_by(texts: Texts, constants_json: bytes) -> Inputs:
    """What the placeholders name. Cached, as texts are read often and rarely change.

    Unused constants are left out, so that an edit of one in `[defaults]` spares other judges.
    """
    names = _template(texts, {}).columns
    constants = orjson.loads(constants_json)
    used = {key: value for key, value in constants.items() if matches([key], names)}
    template = _template(texts, used)
    uses = template.jinja_uses
    return Inputs(
        template.columns,
        used,
        tuple(column for column in uses if is_optional(uses[column])),
        {column: kind for column in uses if (kind := cell_type(uses[column]))},
    )


def _template(texts: Texts, constants: dict[str, Any]) -> Template:
    draft = Version(
        rubric=texts.rubric,
        system=texts.system,
        placeholders=texts.style,
        jinja=texts.jinja,
        provider_kind=texts.provider_kind,
        constants=constants,
    )
    return Template(draft)


def _how_to_name_a_column(texts: Texts) -> str:
    other: Placeholders = "mustache" if texts.style == "python" else "python"
    if not _template(texts, {}).columns and _template(texts._replace(style=other), {}).columns:
        return f'For placeholders such as {_SPELLING[other]}, set placeholders = "{other}"'
    return f"Add placeholders such as {_SPELLING[texts.style]}"


def _unique(columns: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(columns))
