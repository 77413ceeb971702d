"""Import a `python` provider's function in a child process, and learn what it takes."""

import hashlib
import os
import sys
import time
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from pydantic import BaseModel

from monitor.children.child import Child, ChildEndedError, Message
from monitor.config.provider import ProviderConfig
from monitor.config.secrets import redact
from monitor.core.errors import InputError
from monitor.core.text import digest, shorten, well_formed

_LEAST_IMPORT_SECONDS = 20.0
_MOST_IMPORT_SECONDS = 60.0
_TRY_AGAIN_AFTER = 60.0
"""Seconds for which a failed import stands, as installing a package can mend it with no edit."""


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


def describe_function(config: ProviderConfig) -> Imported:
    """The function as its files are now. Blocking. Raises InputError if it cannot be imported."""
    last = _last_import(config.function, config.folder, config.python, os.getpid())
    with last.lock:
        modules = set(config.folder.glob("*.py"))
        if last.imported is None or modules != last.modules or not last.still_stands():
            last.imported = _import_once(config)
            last.modules, last.at = modules, time.monotonic()
        imported = last.imported
    imported.raise_if_failed(config)
    return imported


@dataclass
class _LastImport:
    """Kept, since the files are looked at every few seconds and an import can take as long."""

    lock: Lock
    imported: Imported | None = None
    modules: set[Path] | None = None
    """Those that were beside the config. A new one may be what was missing."""
    at: float = 0.0

    def still_stands(self) -> bool:
        assert self.imported
        files = self.imported.sources.values()
        is_old = time.monotonic() - self.at > _TRY_AGAIN_AFTER
        if self.imported.error and (is_old or not files):  # With no files, no edit could be seen.
            return False
        return all(_hash_of(file) == content for file, content in files)


@cache
def _last_import(*key: object) -> _LastImport:
    return _LastImport(Lock())


def _import_once(config: ProviderConfig) -> Imported:
    child, imported = start_function(config)
    seconds = import_seconds(config)
    try:
        return Imported.model_validate(imported.result(seconds))
    except ChildEndedError as ended:
        return Imported(error=f"its process ended with {ended}")
    except TimeoutError:
        return Imported(
            error=f"that takes over {seconds:g} s. Move the slow work into the function"
        )
    finally:
        child.kill()


def _hash_of(file: Path) -> str | None:
    """As the child's `HashingLoader` makes it."""
    try:
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return None
