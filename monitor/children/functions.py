"""Import a `python` provider's function in a child process, and learn what it takes."""

import hashlib
import os
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple

from pydantic import BaseModel

from monitor.children.child import Child, ChildEndedError, Message
from monitor.config.provider import ProviderConfig
from monitor.config.secrets import redact
from monitor.core.errors import InputError
from monitor.core.text import digest, shorten, well_formed

_LEAST_IMPORT_SECONDS = 20.0
_MOST_IMPORT_SECONDS = 60.0
_LOOK_UP_SECONDS = 0.1
"""How often a wait for an import looks whether the monitor is stopping."""
_LEAST_PAUSE_SECONDS = 60.0
"""Before a failed import is tried again with no edit, as installing a package can mend it."""
_PAUSE_PER_SECOND_SPENT = 10
"""An import that hangs earns a longer pause, or the monitor would always be waiting for it."""

_Modules = dict[Path, int]
"""Python files, each with the time of its last edit."""


class ImportAbandonedError(Exception):
    """The monitor is stopping, so nothing was learnt about the function."""


class Parameter(BaseModel):
    name: str
    kind: str
    """As `inspect` names it, such as KEYWORD_ONLY."""
    has_default: bool
    annotation: str


class Imported(BaseModel):
    """What came of importing a function."""

    sources: dict[str, tuple[Path, str]] = {}
    """For each of the team's modules that was imported, its file and the hash of that."""
    parameters: list[Parameter] = []
    error: str | None = None
    where: str | None = None

    @property
    def hash(self) -> str:
        """The same wherever the files are kept."""
        return digest({module: content for module, (_, content) in self.sources.items()})

    def raise_if_failed(self, config: ProviderConfig) -> None:
        if self.error is None:
            return
        hint = ""
        if self.error.startswith("ModuleNotFoundError"):
            hint = (
                f" Put the module in {config.folder}, or install it for "
                f"{config.interpreter}, or name another interpreter in the provider's python."
            )
        raise InputError(
            f"{config.function} cannot be imported: {finding(self.error, self.where)}{hint}"
        )


class StartedFunction(NamedTuple):
    child: Child
    imported: Future[Message]


def finding(error: str, where: str | None) -> str:
    """An exception of the team's code as a sentence that is fit to store and show."""
    said = shorten(redact(well_formed(error)), 300).removesuffix(".")
    return f"{said} ({well_formed(where)})." if where else f"{said}."


def import_seconds(config: ProviderConfig) -> float:
    """How long importing the function may take."""
    return min(max(config.timeout, _LEAST_IMPORT_SECONDS), _MOST_IMPORT_SECONDS)


def start_function(config: ProviderConfig) -> StartedFunction:
    """Start a process that imports the function, and then takes calls. Raises InputError."""
    try:
        child = Child("call_function.py", config.interpreter)
    except OSError as error:
        raise InputError(f"{config.interpreter} cannot be run: {error.strerror}.") from None
    # Another Python has its own path, and could not use this one's packages.
    path = [] if config.python else [str(Path(entry).absolute()) for entry in sys.path]
    request = {"function": config.function, "folder": str(config.folder), "path": path}
    return StartedFunction(child, child.ask(request))


def describe_function(config: ProviderConfig, stopping: Event | None = None) -> Imported:
    """The function as its files are now. Blocking. Raises InputError if it cannot be imported.

    Once `stopping` is set, an import under way raises ImportAbandonedError.
    """
    importer = _importer(config.function, config.folder, config.python, os.getpid())
    imported = importer.current(config, stopping or Event())
    imported.raise_if_failed(config)
    return imported


class _Importer:
    """Keeps one function's last import, as its files are looked at often and importing is slow."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._last: Imported | None = None
        self._modules: _Modules = {}
        self._try_again_at = 0.0

    def current(self, config: ProviderConfig, stopping: Event) -> Imported:
        with self._lock:
            if self._last and self._still_stands(self._last, config):
                return self._last
            modules = _modules_near(config)
            started_at = time.monotonic()
            self._last = _import_once(config, stopping)
            ended_at = time.monotonic()
            pause = max(_LEAST_PAUSE_SECONDS, _PAUSE_PER_SECOND_SPENT * (ended_at - started_at))
            self._modules, self._try_again_at = modules, ended_at + pause
            return self._last

    def _still_stands(self, last: Imported, config: ProviderConfig) -> bool:
        if any(_hash_of(file) != content for file, content in last.sources.values()):
            return False
        modules = _modules_near(config)
        if last.error is None:
            return modules.keys() == self._modules.keys()  # A new one may hide one on the path.
        # An import that hung or crashed could not say which files it had read.
        return modules == self._modules and time.monotonic() < self._try_again_at


@cache
def _importer(*key: object) -> _Importer:
    """The one importer for each key."""
    return _Importer()


def _import_once(config: ProviderConfig, stopping: Event) -> Imported:
    child, answer = start_function(config)
    seconds = import_seconds(config)
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline:
            if stopping.is_set():
                raise ImportAbandonedError
            with suppress(TimeoutError):
                return Imported.model_validate(answer.result(_LOOK_UP_SECONDS))
    except ChildEndedError as ended:
        return Imported(error=f"its process ended with {ended}")
    finally:
        child.kill()
    return Imported(error=f"that takes over {seconds:g} s. Move the slow work into the function")


def _modules_near(config: ProviderConfig) -> _Modules:
    """The Python files beside the config, and in the packages on the way to the function."""
    module = str(config.function).partition(":")[0]
    folders = accumulate(module.split("."), Path.joinpath, initial=config.folder)
    modules = {}
    for folder in folders:
        for file in folder.glob("*.py"):
            with suppress(OSError):
                modules[file] = file.stat().st_mtime_ns
    return modules


def _hash_of(file: Path) -> str | None:
    """As the child's `HashingLoader` makes it."""
    try:
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return None
