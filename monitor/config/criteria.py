"""Turn a judge's table with `criteria` into one judge's table for each criterion."""

import re
from typing import Any

from monitor.config.judge import JudgeConfig
from monitor.config.values import listed
from monitor.core.criteria import full_name
from monitor.core.errors import InputError
from monitor.core.text import did_you_mean

Toml = dict[str, Any]

FINDING_KEYS = ("verdict_field", "verdict_pattern")
_KIND_KEYS = ("scale", "pass_mark", "passing", "verdicts")
_KIND_GOLD_KEYS = ("values", "answers", "first_wins")
JUDGE_KEYS = (
    *FINDING_KEYS,
    "kind",
    *_KIND_KEYS,
    "thresholds",
    "alert_labels",
    "notify_env",
    "renamed_from",
)
"""The keys of a criterion that stand for the judge's own."""
GOLD_KEYS = ("label", "values", "verdict", "critical")
"""Those that stand for a key of its `gold` table."""
ADDED_TO = ("thresholds", "alert_labels")
"""Those whose table is laid over the judge's, key by key."""
_NAME = re.compile(r"[A-Za-z0-9_-]+")
_EXAMPLE = 'criteria.tone = { verdict_field = "tone", label = "tone_ok" }'


def criteria_in(parent: Toml, where: str) -> dict[str, Toml]:
    """The criteria as they are written. Raises InputError if even their names are unclear."""
    criteria = parent["criteria"]
    is_table = isinstance(criteria, dict) and len(criteria) > 0
    if not (is_table and all(isinstance(each, dict) for each in criteria.values())):
        raise InputError(f"{where}.criteria: give each criterion a table, as in {_EXAMPLE}.")
    for name in criteria:
        if not _NAME.fullmatch(name):
            raise InputError(f"{where}.criteria: \"{name}\" may have letters, digits, '_' and '-'.")
    return dict(criteria)


def table_of(name: str, parent: Toml, where: str) -> Toml:
    """The parent's table as it applies to one criterion. Raises InputError for a wrong key."""
    own = parent["criteria"][name]
    _check_keys(own, f"{where}.criteria.{name}")
    table = _inherited(parent, own)
    if isinstance(table.get("renamed_from"), str) and table["renamed_from"]:
        table["renamed_from"] = full_name(table["renamed_from"], name)
    for key, value in own.items():
        if key in GOLD_KEYS:
            if isinstance(table.setdefault("gold", {}), dict):
                table["gold"] = table["gold"] | {key: value}
        elif key in ADDED_TO and isinstance(value, dict) and isinstance(table.get(key), dict):
            table[key] = table[key] | value
        else:
            table[key] = value
    return table


def sibling_columns(name: str, parent: Toml) -> tuple[str, ...]:
    """The columns that hold the other criteria's labels and recorded verdicts."""
    gold = parent.get("gold", {})
    others = [gold | own for other, own in parent["criteria"].items() if other != name]
    columns = [column for each in others for column in listed(each.get("label", "label"))]
    columns += [each.get("verdict") for each in others]
    return tuple(column for column in columns if isinstance(column, str))


def as_written(keys: list[str], name: str, parent: Toml) -> list[str]:
    """Where in the parent's table to find what is under these keys in a criterion's."""
    own_keys = keys[1:] if keys[:1] == ["gold"] else keys
    is_inherited = keys and not (own_keys and own_keys[0] in parent["criteria"][name])
    return keys if is_inherited else ["criteria", name, *own_keys]


def _check_keys(own: Toml, where: str) -> None:
    allowed = (*JUDGE_KEYS, *GOLD_KEYS)
    for key in own:
        if key in allowed:
            continue
        if key in JudgeConfig.model_fields:
            raise InputError(
                f"{where}: criteria share their judge's {key}. "
                f"A criterion takes only: {', '.join(allowed)}."
            )
        raise InputError(f'{where}: unknown key "{key}". {did_you_mean(key, allowed)}')


def _inherited(parent: Toml, own: Toml) -> Toml:
    """The parent's keys, less those that the criterion's own choices rule out."""
    left_out = ["criteria"]
    if any(key in own for key in FINDING_KEYS):
        left_out += FINDING_KEYS
    if "verdicts" in own:
        left_out += ["scale", "pass_mark"]
    if "scale" in own:
        left_out.append("verdicts")
    parent_kind = parent.get("kind", JudgeConfig.model_fields["kind"].default)
    is_other_kind = own.get("kind", parent_kind) != parent_kind
    if is_other_kind:
        left_out += _KIND_KEYS
    table = {key: value for key, value in parent.items() if key not in left_out}
    if is_other_kind and isinstance(table.get("gold"), dict):
        table["gold"] = {k: v for k, v in table["gold"].items() if k not in _KIND_GOLD_KEYS}
    return table
