"""The folder for a comparison's own database, which lasts only until the comparison is done.

If the comparison fails or is interrupted, the folder stays in `data_dir` for a day, and the same
comparison resumes from it.
"""

import fcntl
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from monitor.runs.claim import REPLIES_LAST

_PREFIX = "compare-"
_LOCK = "lock"
"""A file that is locked while its folder is in use, and whose time says when that was made."""


@contextmanager
def scratch_folder(data_dir: Path, key: str) -> Iterator[Path]:
    """Give the folder of the comparison with this key, and delete it if the block succeeds.

    Where `data_dir` is read-only, or the same comparison is under way, it is a temporary one.
    """
    made_data_dir = not data_dir.exists()
    with ExitStack() as cleanup:
        folder = data_dir / f"{_PREFIX}{key}"
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            _delete_stale(data_dir)
            folder.mkdir(mode=0o700, exist_ok=True)
            cleanup.enter_context(_locked(folder))
        except OSError:
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        yield folder
        shutil.rmtree(folder)
    if made_data_dir:
        with suppress(OSError):  # A daemon has begun to use it.
            data_dir.rmdir()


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
