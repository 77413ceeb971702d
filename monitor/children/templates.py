"""Fill Jinja templates in the one child process that all judges share."""

import os
import signal
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

from monitor.children.child import Child, ChildEndedError
from monitor.core.errors import InputError
from monitor.core.jinja_text import environment_arguments
from monitor.core.text import well_formed
from monitor.core.version import JinjaOptions

CPU_SECONDS = 2.0
"""For one prompt."""


def fill_templates(
    sources: Sequence[str], options: JinjaOptions, values: dict[str, Any], most_characters: int
) -> Future[list[str]]:
    """What each template will write. InputError if one fails, or passes a limit."""
    request = {
        "sources": sources,
        "values": values,
        "environment": environment_arguments(options),
        "most_characters": most_characters,
        "cpu_seconds": CPU_SECONDS,
    }
    filler = _filler(os.getpid())
    return filler.thread.submit(filler.fill, request)


class _Filler:
    """Sends one request at a time, so that a template that ends the child costs no other."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "templates")
        self._child: Child | None = None

    def fill(self, request: dict[str, Any]) -> list[str]:
        if self._child is None or self._child.has_ended:
            self._child = Child("fill_templates.py")
        try:
            answer = self._child.ask(request).result()
        except ChildEndedError as ended:
            if ended.code == -signal.SIGPROF:
                raise InputError(f"it was stopped after {CPU_SECONDS:g} s") from None
            raise InputError(f"its process ended with {ended}") from None
        if "error" in answer:
            raise InputError(well_formed(answer["error"]))
        return [well_formed(text) for text in answer["texts"]]


@cache
def _filler(process_id: int) -> _Filler:
    """One for each process, since a fork has none of its parent's threads."""
    return _Filler()
