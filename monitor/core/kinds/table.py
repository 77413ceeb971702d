"""Every kind of judge, by the name that a config gives it."""

from typing import Annotated

from pydantic import AfterValidator, WithJsonSchema

from monitor.core.kinds import pairwise, pass_fail, score
from monitor.core.kinds.base import JudgeKind

KINDS: dict[str, type[JudgeKind]] = {
    "pass_fail": pass_fail.PassFail,
    "pairwise": pairwise.Pairwise,
    "score": score.Score,
}


def kind_named(name: str) -> type[JudgeKind]:
    """The kind with this name. Raises ValueError if there is none."""
    if name not in KINDS:
        raise ValueError(f'unknown judge kind "{name}". Choose from: {", ".join(KINDS)}')
    return KINDS[name]


def _known(name: str) -> str:
    kind_named(name)
    return name


KindName = Annotated[
    str, AfterValidator(_known), WithJsonSchema({"type": "string", "enum": list(KINDS)})
]
"""A model's field that holds a key of `KINDS`."""
