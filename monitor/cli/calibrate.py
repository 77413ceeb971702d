"""`judge-monitor calibrate`."""

import json
import logging
from pathlib import Path

import uvloop

from monitor.cli.progress import progress_bars
from monitor.cli.report import print_report
from monitor.cli.terminal import complain, errors, inert
from monitor.python.calibration import EndedRun, Request, calibration_of
from monitor.replica.context import Context
from monitor.store.tables import State
from monitor.telemetry.logs import configure_logs


def run(
    config_path: Path,
    judges: tuple[str, ...],
    as_json: bool,
    accept_gold: bool,
    over_cap: bool,
) -> int:
    configure_logs(logging.CRITICAL)
    request = Request("the command line", accept_gold, over_cap)
    with calibration_of(config_path, judges) as calibration:
        if calibration.draft_note:
            errors.print(inert(calibration.draft_note), style="yellow", soft_wrap=True)
        with progress_bars(calibration.ctx) as show:
            runs, problems, reviews = uvloop.run(calibration.run(request, show))
        _report(calibration.ctx, runs, as_json)
    complain(*reviews, *problems)
    if problems:
        return 2
    all_trusted = all(each.json.status == "trusted" for each in runs)
    return 0 if all_trusted and not reviews else 1


def _report(ctx: Context, runs: list[EndedRun], as_json: bool) -> None:
    if as_json:
        print(json.dumps([each.json.model_dump(mode="json") for each in runs], indent=2))
        return
    for each in runs:
        if each.run.state == State.COMPLETE:
            print_report(ctx, each.run, each.version)
