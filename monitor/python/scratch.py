"""The folder for a draft's own database, which lasts only until the draft is measured.

One that fails or is interrupted leaves its folder in `data_dir`. The same draft resumes from it
for a day, after which the next draft deletes it.
"""

import fcntl
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from monitor.config.settings import Settings
from monitor.runs.reusable import REPLIES_LAST

_PREFIX = "draft-"
_LOCK = "lock"
"""A file that is locked while its folder is in use, and whose time says when that was made."""


@dataclass
class Scratch:
    folder: Path
    keep: bool = False
    """Set it to leave the folder for another try."""

    def in_place_of(self, settings: Settings) -> Settings:
        """The settings with a SQLite database in this folder, and not the configured one."""
        return settings.model_copy(update={"data_dir": self.folder, "database_url": None})


@contextmanager
def scratch_folder(data_dir: Path, key: str) -> Iterator[Scratch]:
    """Give the folder of the draft with this key, and delete it afterwards.

    Where `data_dir` is read-only, or the same draft is being measured, it is a temporary one.
    """
    with ExitStack() as cleanup:
        scratch = Scratch(data_dir / f"{_PREFIX}{key}")
        try:
            if not data_dir.exists():
                data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
                cleanup.callback(_delete_if_empty, data_dir)
            _delete_stale(data_dir)
            scratch.folder.mkdir(mode=0o700, exist_ok=True)
            cleanup.enter_context(_locked(scratch.folder))
        except OSError:
            scratch.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        try:
            yield scratch
        finally:
            if not scratch.keep:
                shutil.rmtree(scratch.folder)


def _delete_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold the folder's lock. Raises OSError if another process has it."""
    with (folder / _LOCK).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def _delete_stale(data_dir: Path) -> None:
    """Delete the folders whose replies are too old to count, unless they are in use."""
    for lock in data_dir.glob(f"{_PREFIX}*/{_LOCK}"):
        with suppress(OSError):
            if time.time() - lock.stat().st_mtime > REPLIES_LAST.total_seconds():
                with _locked(lock.parent):
                    shutil.rmtree(lock.parent)
