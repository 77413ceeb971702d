"""The bytes of a rubric or gold file, from a path or a URL. All of it blocks."""

import os
import stat
from collections.abc import Hashable
from datetime import UTC, datetime
from pathlib import Path

from monitor.config.values import Source
from monitor.core.errors import InputError
from monitor.core.records import JSON, MISSING, as_text, find
from monitor.core.text import did_you_mean
from monitor.sources.decoding import decode
from monitor.sources.hosts import content_field
from monitor.sources.yaml_chat import YAML_SUFFIXES


def read_bytes(source: Source, limit: int) -> bytes:
    """The content as it is now, or InputError if there is none or it is over `limit` bytes."""
    if source.path:
        content = _read_file(source.path, limit)
    else:
        from monitor.sources.remote import read_url  # httpx is slow to import.

        content = read_url(source, limit)
    if len(content) > limit:
        raise _too_large(source, limit)
    field = content_field(source)
    return field_of(content, field, source) if field else content


def stamp(source: Source) -> Hashable:
    """A value that differs whenever the content may have changed.

    Take it before reading, or an edit can be lost.
    """
    if not source.path:
        from monitor.sources.remote import stamp_url

        return stamp_url(source)
    try:
        return _file_stamp(source.path.stat())
    except (OSError, ValueError) as error:
        raise _unreadable(source.path, error) from None


def written_at(source: Source) -> datetime | None:
    """When a file was last written. None for a URL, or a file that has gone."""
    try:
        return datetime.fromtimestamp(source.path.stat().st_mtime, UTC) if source.path else None
    except OSError:
        return None


def _file_stamp(status: os.stat_result) -> tuple[int, ...]:
    """A file's stamp. The inode shows a swapped symlink, and ctime a rewrite with the old mtime."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _read_file(path: Path, limit: int) -> bytes:
    try:
        with open(path, "rb", opener=_open_without_waiting) as file:
            before = os.fstat(file.fileno())
            if not stat.S_ISREG(before.st_mode):
                raise InputError(f"{path} is not a regular file. Save its content to one.")
            if before.st_size > limit:
                raise _too_large(path, limit)
            content = file.read(before.st_size + 1)
            after = os.fstat(file.fileno())
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from None
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise InputError(f"{path} changed while it was being read. Try again once it is written.")
    return content


def _open_without_waiting(path: str, flags: int) -> int:
    """Open a file at once. A named pipe would otherwise wait for a writer for ever."""
    return os.open(path, flags | os.O_NONBLOCK)


def field_of(content: bytes, field: str, source: Source) -> bytes:
    """One field of a JSON or YAML document, in UTF-8."""
    from monitor.sources.yaml_document import load_yaml  # PyYAML is slow to import.

    try:
        decoded = decode(content)
        if decoded.guessed:
            raise InputError("It is not UTF-8. Save it as UTF-8.")
        is_yaml = str(source).lower().endswith(YAML_SUFFIXES)
        document = load_yaml(decoded.text) if is_yaml else JSON.decode(decoded.text)
        value = find(document, field)
        if value is not MISSING:
            return as_text(value).encode()
    except (ValueError, RecursionError, InputError) as error:
        raise InputError(
            f'{source} must be JSON or YAML to have a field "{field}": {error}'
        ) from None
    hint = did_you_mean(field, document) if document and isinstance(document, dict) else ""
    raise InputError(f'{source} has no field "{field}". {hint}'.strip())


def _too_large(where: object, limit: int) -> InputError:
    return InputError(f"{where} is over the limit of {limit / 2**20:.3g} MB. Make it smaller.")


def _unreadable(path: Path, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError(f"Cannot read {path}: {cause}. Check the path in the config.")
