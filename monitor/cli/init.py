"""`judge-monitor init`: write a starting config and rubric, and say what was guessed."""

import shlex
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from monitor.cli import check
from monitor.cli.terminal import inert, output
from monitor.sources.starter import write_starter


def run(gold_file: Path, config_path: Path) -> int:
    """Exits as `check` does for what was written."""
    starter = write_starter(gold_file, config_path)
    written = " and ".join(str(path) for path in (config_path, starter.rubric_path) if path)
    _say(f"Wrote {written}, with these guesses:", "bold")
    for guess in starter.guesses:
        _say(f"  - {guess}")
    for path, choices in groupby(starter.choices, key=itemgetter(0)):
        _say(f"\nThe gold file does not settle these lines of {path}:", "bold")
        for _, choice in choices:
            _say(f"  {choice}", "yellow")
    _say("")
    status = 2 if starter.choices else check.run(config_path, as_json=False)
    option = (
        "" if config_path == Path("config.toml") else f" --config {shlex.quote(str(config_path))}"
    )
    if status:
        _say(f"Make the edits above, then run: judge-monitor check{option}")
    elif starter.rubric_path is None:
        _say(f"Now run: judge-monitor calibrate{option}")
    elif not starter.is_labelled:
        _say(
            "Put in the rubric and model that production uses. It has no labels yet: "
            f"run judge-monitor serve{option} and label its queue."
        )
    else:
        _say(
            "Put in the rubric and model that production uses, "
            f"then run: judge-monitor calibrate{option}"
        )
    return status


def _say(text: str, style: str | None = None) -> None:
    output.print(inert(text), style=style, soft_wrap=True)
