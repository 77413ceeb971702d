"""The two exceptions of the Python interface, which stand for a command's exit codes 1 and 2."""

from collections.abc import Iterator
from contextlib import contextmanager

from monitor.config.secrets import redact
from monitor.core.errors import ExplainedError


class NotTrusted(ExplainedError):
    """A judge is not trusted. `problems` has the reasons for each such judge."""


class MonitorError(ExplainedError, ValueError):
    """There is no answer: the input is wrong, or a judge could not be measured."""


@contextmanager
def as_monitor_error() -> Iterator[None]:
    """Raise any explained error of the block as a MonitorError, with secrets hidden."""
    try:
        yield
    except ExplainedError as error:
        raise MonitorError(*map(redact, error.problems)) from None
