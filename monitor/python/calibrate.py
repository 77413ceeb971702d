"""`monitor.calibrate`: the command of that name, for a notebook or a test."""

import asyncio
import os
import warnings
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pydantic import Field

from monitor.core.errors import InputError
from monitor.python.calibration import Calibrated, EndedRun, Request, calibration_of
from monitor.python.errors import as_monitor_error
from monitor.python.garbage import collecting_seldom
from monitor.store.database import Database
from monitor.store.gold import load_fields
from monitor.store.gold_rows import origins
from monitor.store.judgments import list_judgments
from monitor.web.schemas import JudgmentJson, RunJson


class CalibratedRun(RunJson):
    """A complete run, with the fields that the API gives it, and its judgments."""

    judgments: list[dict[str, Any]] = Field(repr=False)
    """One row for each, false passes first. `pandas.DataFrame` takes them as they are."""


def calibrate(
    config: str | os.PathLike[str] = "config.toml",
    *judges: str,
    accept_gold: bool = False,
    over_cap: bool = False,
) -> list[CalibratedRun]:
    """Measure the named judges, or all, now, and return their runs whatever their status.

    It blocks until they end, in a running event loop too. Raises MonitorError if any judge cannot
    be measured. Replies are stored as they come, so after an interruption it resumes.
    """
    request = Request("Python", accept_gold, over_cap)
    with (
        collecting_seldom(),
        as_monitor_error(),
        calibration_of(Path(config), judges) as calibration,
    ):
        if calibration.draft_note:
            warnings.warn(calibration.draft_note, stacklevel=2)
        runs, problems, reviews = _on_its_own_loop(calibration.run(request, show=lambda _: None))
        if problems or reviews:
            raise InputError(*reviews, *problems)
        return [_with_judgments(calibration.ctx.db, each) for each in runs]


def _on_its_own_loop(work: Coroutine[Any, Any, Calibrated]) -> Calibrated:
    """Do the work in another thread, which leaves the caller's event loop and signals alone."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> Calibrated:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.run(asyncio.wait_for(task, timeout=None))

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(run).result()
        except BaseException:  # Such as Ctrl-C, after which no more calls may be paid for.
            if not task.done():
                loop.call_soon_threadsafe(task.cancel)
            raise


def _with_judgments(db: Database, ended: EndedRun) -> CalibratedRun:
    run, version, as_json = ended
    with db.read() as session:
        judgments = list_judgments(session, run.id, limit=run.judged)
        cases = load_fields(session, {judgment.case_id for judgment in judgments})
        found_at = origins(session, run.judge, cases)
    kind = version.judge_kind
    rows = []
    for judgment in judgments:
        origin = found_at.get(judgment.case_id)
        file, place, own_id = origin or (None, None, None)
        as_shown = JudgmentJson.of(judgment, cases[judgment.case_id], kind, origin)
        row = as_shown.model_dump(exclude={"origin"})
        rows.append(row | {"id": own_id, "file": file, "place": place})
    return CalibratedRun(**dict(as_json), judgments=rows)
