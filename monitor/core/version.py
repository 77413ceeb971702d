"""A judge's frozen version: everything that decides a verdict."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from monitor.core.address import without_secrets
from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.table import KindName, kind_named
from monitor.core.provider_kinds import ProviderKind
from monitor.core.scale import Number
from monitor.core.sides import Answers
from monitor.core.text import digest

Placeholders = Literal["mustache", "python", "jinja"]
CellType = Literal["text", "any"]

_WHITESPACE = re.compile(r"\s|\\[nrt]")  # Also as a chat rubric's JSON writes it.


class JinjaOptions(BaseModel):
    """The arguments of Jinja's `Environment` that a judge may set."""

    model_config = ConfigDict(frozen=True)

    trim_blocks: bool = False
    lstrip_blocks: bool = False


class Version(BaseModel):
    """The settings and texts that decide a judge's verdicts. Never changed once stored.

    Thresholds, schedule and keys are not part of it.
    """

    model_config = ConfigDict(frozen=True)

    kind: KindName = "pass_fail"
    provider_kind: ProviderKind = "anthropic"
    provider_url: Annotated[str, AfterValidator(without_secrets)] | None = None
    provider_api: Literal["responses"] | None = None
    """None for the provider's usual API."""
    function: str | None = None
    """A `python` provider's function, as `module:name`."""
    function_hash: str | None = None
    """Of the source of the function's module, and of the team's modules that it imports."""
    model: str = ""
    params: dict[str, Any] = {}
    rubric: str = ""
    """The user message, or a JSON list of chat messages. Empty for a judge behind HTTP."""
    system: str | None = None
    placeholders: Placeholders = "mustache"
    jinja: JinjaOptions = JinjaOptions()
    constants: dict[str, Any] = {}
    """The values of the placeholders that are not columns."""
    columns: tuple[str, ...] = ()
    """The columns that the judge sees, in order of first use."""
    optional_columns: tuple[str, ...] = ()
    """The columns that a case may lack, since the template or function has a default for them."""
    cell_types: dict[str, CellType] = {}
    """How a column's CSV cells are read: always as `text`, or as `any` JSON value.

    In other columns, only lists and objects are parsed.
    """
    answers: Answers | None = None
    """Pairwise: the two columns, or lists of them, that trade places."""
    verdicts: dict[str, tuple[str, ...]] = {}
    """The judge's words for each class. Empty for a judge that answers with a number."""
    verdict_pattern: str | None = None
    verdict_field: str | None = None
    passing: tuple[str, ...] = ()
    """Category: the classes that count as a pass."""
    scale: tuple[Number, Number] | None = None
    pass_mark: Number | None = None

    @cached_property
    def hash(self) -> str:
        """The version's id. It omits defaults, so that a new field changes no stored hash."""
        return digest(self.model_dump(mode="json", exclude_defaults=True))

    def without_whitespace(self) -> dict[str, Any]:
        """Its settings and texts, the same for versions that differ only in whitespace."""
        texts = {"rubric": self.rubric, "system": self.system or ""}
        return self.model_dump() | {name: _WHITESPACE.sub("", each) for name, each in texts.items()}

    @property
    def is_recorded(self) -> bool:
        """Whether its verdicts are in its gold files, so that it is never called."""
        return self.provider_kind == "recorded"

    @property
    def judge_kind(self) -> JudgeKind:
        """The rules of this version's kind, under its settings."""
        # Not cached: `model_copy` would carry the cached value over to a changed copy.
        return kind_named(self.kind)(
            verdicts=self.verdicts,
            passing=self.passing,
            answers=self.answers,
            scale=self.scale,
            pass_mark=self.pass_mark,
            recorded=self.is_recorded,
        )

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes that can be listed. On a scale there are more: ask the kind's `is_class`."""
        return self.judge_kind.classes

    @property
    def orders(self) -> tuple[bool, ...]:
        """The values of `swapped` that each case is asked with."""
        return self.judge_kind.orders

    def passes(self, label: str) -> bool | None:
        """Whether a class counts as a pass, or None where the judge has no such notion."""
        return self.judge_kind.passes(label)
