"""Every kind of judge, by the name that a config gives it."""

from collections import defaultdict
from typing import Annotated

from pydantic import AfterValidator, WithJsonSchema

from monitor.core.kinds import category, pairwise, pass_fail, score
from monitor.core.kinds.base import JudgeKind

KINDS: dict[str, type[JudgeKind]] = {
    "pass_fail": pass_fail.PassFail,
    "pairwise": pairwise.Pairwise,
    "score": score.Score,
    "category": category.Category,
}


def kind_named(name: str) -> type[JudgeKind]:
    """The kind with this name. Raises ValueError if there is none."""
    if name not in KINDS:
        raise ValueError(f'unknown judge kind "{name}". Choose from: {", ".join(KINDS)}')
    return KINDS[name]


def kinds_by_key() -> dict[str, list[str]]:
    """Each config key that only some kinds take, with their names."""
    takers = defaultdict(list)
    for name, kind in KINDS.items():
        for key in kind().own_keys:
            takers[key].append(name)
    return takers


def _known(name: str) -> str:
    kind_named(name)
    return name


KindName = Annotated[
    str, AfterValidator(_known), WithJsonSchema({"type": "string", "enum": list(KINDS)})
]
"""A model's field that holds a key of `KINDS`."""
