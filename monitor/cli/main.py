"""The commands and their options. Each imports what it needs only when it runs."""

import atexit
import gc
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from traceback import format_exc
from typing import Any

import click

from monitor.core.errors import ExplainedError

Command = Callable[..., Any]

_FILE = click.Path(dir_okay=False, path_type=Path)
_EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_config = click.option(
    "--config",
    "config_path",
    type=_FILE,
    default=lambda: click.get_current_context().obj or "config.toml",
    envvar="JUDGE_MONITOR_CONFIG",
    help="The config file.  [default: config.toml]",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="judge-monitor")
@_config
def main(config_path: Path) -> None:
    """Recalibrate LLM judges against human labels, and export their trust to Prometheus."""
    click.get_current_context().obj = config_path


def collect_garbage_seldom() -> None:
    """Look for garbage less often than Python does, and not at all on the way out.

    The SDKs build millions of objects as they load, so this halves the time to start and stop.
    """
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)


def _command(declaration: Command) -> click.Command:
    """Run `run` of the module with the declaration's name, and exit with what it returns."""

    @wraps(declaration)
    def invoke(**options: Any) -> None:
        collect_garbage_seldom()
        if isinstance(sys.stdout, TextIOWrapper):  # Its encoding may lack a character of ours.
            sys.stdout.reconfigure(errors="replace")
        try:
            sys.exit(import_module(f"monitor.cli.{declaration.__name__}").run(**options))
        except KeyboardInterrupt:
            message = "Interrupted. Any replies so far are saved: run this again to resume."
            import_module("monitor.cli.terminal").complain(message)
            sys.exit(130)
        except Exception as error:  # Python's own exit code, 1, would read as "not trusted".
            problems = error.problems if isinstance(error, ExplainedError) else [format_exc()]
            import_module("monitor.cli.terminal").complain(*problems)
            sys.exit(2)

    return main.command()(invoke)


@_command
@_config
def serve() -> None:
    """Run the daemon."""


@_command
@click.option("--host", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), help="The port to listen on.")
def demo() -> None:
    """Run the daemon with sample judges and a simulated provider."""


@_command
@click.argument("gold_file", type=_EXISTING)
@_config
def init() -> None:
    """Write a starting config and rubric from a file of labels."""


@_command
@_config
@_json
def check() -> None:
    """Validate the config, rubrics and gold sets. Makes no call."""


@_command
@click.argument("judges", nargs=-1)
@click.option(
    "--accept-gold", is_flag=True, help="Accept an edit of the gold files that waits for review."
)
@click.option("--over-cap", is_flag=True, help="Go past the monthly spending cap.")
@_config
@_json
def calibrate() -> None:
    """Measure the named judges, or all, now.

    Needs no daemon, and resumes an interrupted run. Exits with 0 if all are trusted, 1 if any is
    not, and 2 if any could not be measured.
    """


@_command
@click.argument("file", type=_EXISTING)
@click.option(
    "--label", multiple=True, required=True, help="The humans' column. Repeat it for each rater."
)
@click.option("--verdict", required=True, help="The judge's column.")
@click.option("--kind", help="pass_fail, score, category or pairwise.  [default: from the values]")
@click.option("--scale", type=float, nargs=2, metavar="LOW HIGH", help="The ends of the scale.")
@click.option("--pass-mark", type=float, help="The lowest number that passes.")
@click.option("--passing", multiple=True, help="A class that counts as a pass. Can be repeated.")
@click.option("--class", "classes", multiple=True, help="Each class.  [default: the labels]")
@click.option("--slice", "slices", multiple=True, help="A column to break the figures down by.")
@click.option("--min-kappa", type=float, help="The least agreement for `trusted`.")
@click.option("--max-false-positive-rate", type=float, help="The most false passes for `trusted`.")
@click.option("--sheet", help="The worksheet, in an xlsx file that has several.")
@click.option("--encoding", help="The encoding, if it is neither UTF-8 nor marked.")
@_json
def measure() -> None:
    """Measure the verdicts in a file against its labels.

    Needs no config, key or network, and stores nothing. Exits with 0 if the judge is trusted, 1 if
    it is not, and 2 if it could not be measured.
    """


@_command
@click.argument("judges", nargs=-1)
@click.option("--require", type=click.Choice(["trusted"]), help="Exit with 1 unless each is.")
@click.option("--max-age", metavar="TIME", help="Also require runs this recent, such as 30d.")
@_config
@click.option("--url", help="The daemon's address.  [default: from the config]")
@_json
def status() -> None:
    """Show where the named judges, or all, stand. Makes no call.

    Asks the running daemon. With --require it is a gate for pipelines, which answers for the
    config's files as they are now and needs no daemon. It exits with 1 if a judge is not trusted,
    and 2 if it cannot tell.
    """


@_command
@click.argument("judge")
@click.option("--rubric", "rubrics", type=_EXISTING, multiple=True, help="A rubric to try.")
@click.option("--system", "systems", type=_EXISTING, multiple=True, help="A system prompt to try.")
@click.option("--model", "models", multiple=True, help="A model to try.")
@click.option("--provider", "providers", multiple=True, help="A provider in the config to try.")
@click.option("--base-config", type=_EXISTING, help="Compare with the judge in this config.")
@_config
@_json
def compare() -> None:
    """Compare candidates with the configured judge, on the same cases.

    Repeat --rubric, --system, --model and --provider to try every combination, up to 50. One that
    is clearly behind is not asked further. Changes no status or gauge. Exits with 1 if the
    candidate, or the best, is worse or not trusted.
    """


@_command
@click.argument("destination", type=_FILE)
@_config
def backup() -> None:
    """Copy the SQLite database, safely, while the daemon runs."""


@_command
@click.argument("file", type=_EXISTING)
@click.option("--replace", is_flag=True, help="Delete the data that PostgreSQL already holds.")
@_config
def restore() -> None:
    """Restore a backup into the configured database, SQLite or PostgreSQL.

    Stop the daemon first. A SQLite file that is there already is kept under another name.
    """
