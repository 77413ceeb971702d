"""Check one judge's table, or one criterion's, against the providers and the rules for names."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from monitor.config import criteria
from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.config.recorded import without_calls
from monitor.config.validation import KeysAsWritten, validated
from monitor.core.choices import open_choices
from monitor.core.criteria import full_name
from monitor.core.errors import InputError
from monitor.core.provider_kinds import PROVIDER_KINDS
from monitor.core.text import did_you_mean

BUILT_IN = [kind for kind, traits in PROVIDER_KINDS.items() if traits.built_in]
NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")
NAME_RULE = "a name has at most 100 letters, digits, '_', '-' and '.'."


def checked_judge(
    name: str,
    table: Any,
    path: Path,
    providers: dict[str, ProviderConfig],
    as_written: KeysAsWritten = list,
) -> JudgeConfig:
    """The judge that a table of the file defines. Raises InputError if it is unusable."""
    where = f"{path}: judges.{name}"
    if isinstance(table, dict) and "criterion_of" in table:
        raise InputError(f"{where}: remove criterion_of, and list it in its judge's criteria.")
    if not NAME.fullmatch(name):
        raise InputError(f"{where}: {NAME_RULE}")
    if unchosen := [f"{where}.{choice}" for choice in _unchosen(table)]:
        raise InputError(*unchosen)
    judge = validated(JudgeConfig, table, path, "judges", name, as_written=as_written)
    judge = without_calls(judge, providers, where)
    providers_used = [judge.provider]
    if judge.traffic.embeddings:
        providers_used.append(judge.traffic.embeddings.provider)
    for used in providers_used:
        if used not in providers:
            hint = "Mend its table." if used in BUILT_IN else did_you_mean(used, providers)
            raise InputError(f'{where}: no usable provider "{used}". {hint}')
    if providers[judge.provider].traits.takes_prompt:
        missing = [key for key in ("model", "rubric") if not getattr(judge, key)]
        if missing:
            raise InputError(f"{where}: set {' and '.join(missing)}.")
        if judge.fields:
            raise InputError(
                f"{where}: fields is for http and python providers. The rubric names the columns."
            )
    return judge.model_copy(update={"gold": judge.gold.of_judge(name, judge.renamed_from)})


def checked_criterion(
    key: str,
    parent: str,
    parent_table: criteria.Toml,
    path: Path,
    providers: dict[str, ProviderConfig],
) -> JudgeConfig:
    """The same for the criterion under this key in its parent's table."""
    where = f"{path}: judges.{parent}"
    name = full_name(parent, key)
    if not NAME.fullmatch(name):
        raise InputError(f"{where}.criteria.{key}: with its judge's, {NAME_RULE}")
    table = criteria.table_of(key, parent_table, where)
    as_written = partial(criteria.as_written, name=key, parent=parent_table)
    judge = checked_judge(parent, table, path, providers, as_written)
    gold = judge.gold.of_judge(name, judge.renamed_from)
    gold = gold.beside(criteria.sibling_columns(key, parent_table))
    return judge.model_copy(update={"criterion_of": parent, "gold": gold})


def _unchosen(table: Any) -> Iterator[str]:
    """Each key that `init` left to be chosen, with its question and options."""
    for key, value in table.items() if isinstance(table, dict) else ():
        if key == "gold":
            yield from (f"gold.{choice}" for choice in _unchosen(value))
        elif isinstance(value, str):
            yield from (f"{key}: {choice}" for choice in open_choices(value))
