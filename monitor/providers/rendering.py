"""The prompt that a version sends for a case, whatever its style of placeholder."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future

from monitor.children.templates import fill_templates
from monitor.core.cases import Case, Fields, Origin
from monitor.core.errors import InputError
from monitor.core.fields import variables_of
from monitor.core.prompt import Template
from monitor.core.reply import Prompt
from monitor.core.version import Version
from monitor.providers.errors import ProviderError

_TRIAL_SECONDS = 3.0
_SPARE_CHARACTERS = 1_000_000
_MOST_REPEATS = 10
"""A Jinja prompt may be so many times as long as all that goes into it, and the spare on top."""


class Renderer:
    """Renders one version's prompts. A template that fails on a case raises ProviderError."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._template = Template(version)
        self._own_size = len(f"{version.rubric}{version.system}{version.constants}")

    async def render(self, fields: Fields) -> Prompt:
        """The prompt for a case as presented."""
        if not self._template.jinja_sources:
            return self._template.render(fields)
        try:
            texts = await asyncio.wrap_future(self._fill(fields))
        except InputError as error:
            raise _failure(error) from None
        return self._template.render(fields, texts)

    def render_blocking(self, fields: Fields) -> Prompt:
        """The same, for code that is not on the event loop."""
        try:
            texts = self._fill(fields).result() if self._template.jinja_sources else []
        except InputError as error:
            raise _failure(error) from None
        return self._template.render(fields, texts)

    def _fill(self, fields: Fields) -> Future[list[str]]:
        values = self._version.constants | variables_of(self._version, fields)
        size = self._own_size + sum(map(len, fields.values()))
        most_characters = _MOST_REPEATS * size + _SPARE_CHARACTERS
        sources = self._template.jinja_sources
        return fill_templates(sources, self._version.jinja, values, most_characters)


def try_template(version: Version, cases: Iterable[Case], origins: Mapping[str, Origin]) -> None:
    """Raise InputError if a Jinja template fails on one of the cases. Blocking.

    A large gold set is tried only in part. A failure on the rest is that case's invalid reply.
    """
    if version.placeholders != "jinja":
        return
    renderer = Renderer(version)
    deadline = time.monotonic() + _TRIAL_SECONDS
    for case in cases:
        try:
            for swapped in version.orders:
                renderer.render_blocking(version.judge_kind.presented_fields(case.fields, swapped))
        except ProviderError as error:
            origin = origins[case.id]
            raise InputError(f"{origin.file}, {origin.place}: {error}") from None
        if time.monotonic() > deadline:
            return


def _failure(error: InputError) -> ProviderError:
    return ProviderError("rejected", f"The template fails: {error}.", may_be_the_case=True)
