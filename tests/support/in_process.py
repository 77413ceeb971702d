"""Gives a command or a daemon, inside the test's process, what a process of its own would have."""

import logging
import os
import subprocess
from contextlib import chdir, contextmanager, redirect_stderr
from unittest.mock import patch

from click.testing import CliRunner
from prometheus_client import Counter

from monitor.cli.main import main
from monitor.config import secrets
from monitor.telemetry import counters
from monitor.telemetry.logs import configure_logs

_environments = {}
"""The variables of each `environment` block that is open, oldest first."""
_replaced = {}
"""What the newest block's variables were before it set them: a value, or None."""


def outside_environment():
    """The process's variables, without those that `environment` has set."""
    variables = os.environ | _replaced
    return {name: value for name, value in variables.items() if value is not None}


@contextmanager
def environment(variables):
    """Sets the variables in place of those of any earlier block. Blocks may end in any order."""
    block = object()
    _environments[block] = variables
    _apply_newest_environment()
    try:
        yield
    finally:
        del _environments[block]
        _apply_newest_environment()


def _apply_newest_environment():
    newest = next(reversed(_environments.values()), {})
    outside = outside_environment()
    # One name at a time, since a daemon's threads may be reading the others.
    for name, value in (_replaced | newest).items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    _replaced.clear()
    _replaced.update({name: outside.get(name) for name in newest})


def start_afresh():
    """Zeroes the counters, and forgets the secrets that would be hidden for an earlier test."""
    secrets._seen.clear()
    for metric in vars(counters).values():
        if isinstance(metric, Counter):
            metric.clear()


@contextmanager
def _log_settings_restored():
    """Lets the block call `configure_logs`, which would close every other handler."""
    logger = logging.getLogger("monitor")
    level = logger.level
    try:
        with patch.object(logging.root, "handlers", []):
            yield
    finally:
        logger.setLevel(level)


@contextmanager
def logging_to(path):
    """Writes the process's log to a file, as `serve` writes it to standard error."""
    with path.open("w") as file:
        with redirect_stderr(file), patch.object(logging.root, "handlers", []):
            configure_logs()
            [handler] = logging.root.handlers
        logging.root.addHandler(handler)
        try:
            yield
        finally:
            logging.root.removeHandler(handler)


def run_command(arguments, folder, variables):
    """Returns the exit code and the output, as `subprocess.run` does.

    While a command that logs is running, it also gets the log of any daemon in this process.
    """
    if not _environments:  # Otherwise a daemon is serving, and its counters and secrets must stay.
        start_afresh()
    with environment(variables), chdir(folder), _log_settings_restored():
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return subprocess.CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)
