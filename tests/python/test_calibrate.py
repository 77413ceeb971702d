"""`monitor.calibrate` and `monitor.require_trusted`."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from datetime import timedelta
from unittest.mock import patch

import pytest

import monitor
from tests.runs.test_recorded import add_recorded, export
from tests.support.in_process import outside_environment
from tests.support.project import sound_judge, sum_in, sums


def test_calibrate_gives_judgments_as_rows_inside_an_event_loop(project, provider):
    provider.answer = lambda call: "PASS" if sum_in(call) == 3 else sound_judge(call)
    rows = [row | {"ticket": f"T-{n}"} for n, row in enumerate(sums(12))]
    project.add_judge(rows=rows, gold={"id": "ticket"})

    async def in_a_notebook():
        return monitor.calibrate(project.path, "support")

    [run] = asyncio.run(in_a_notebook())
    assert (run.judge, run.false_positive_rate.value, run.calls) == ("support", 0.25, 12)
    assert len(run.judgments) == 12
    worst = {"outcome": "false_pass", "reply": "PASS", "id": "T-3", "place": "row 5"}
    assert worst.items() <= run.judgments[0].items()
    with pytest.raises(monitor.MonitorError, match='no judge "suport"'):
        monitor.calibrate(project.path, "suport")
    project.write("support.md", "{{nothing}}")
    with pytest.raises(monitor.MonitorError, match='no column "nothing"'):
        monitor.calibrate(project.path)


def test_an_interrupt_stops_the_calls_and_the_next_try_resumes(project, provider, request):
    # A shell's background job starts with interrupts ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    def slowly(call):
        if len(provider.calls) == 3:
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.02)
        return sound_judge(call)

    provider.answer = slowly
    project.config["providers"]["anthropic"]["max_concurrency"] = 1
    project.add_judge(rows=sums(30))
    with pytest.raises(KeyboardInterrupt):
        monitor.calibrate(project.path)
    assert len(provider.calls) < 30
    [run] = monitor.calibrate(project.path)
    assert (run.judged, len(provider.calls)) == (30, 30)


def test_require_trusted_raises_with_the_reasons(project):
    add_recorded(project, export())
    with pytest.raises(monitor.NotTrusted, match="support is unverified"):
        monitor.require_trusted("support", config=project.path)
    monitor.calibrate(project.path)
    [judge] = monitor.require_trusted("support", config=str(project.path), max_age="30d")
    assert judge.status == "trusted"
    with pytest.raises(monitor.NotTrusted, match="too old"):
        monitor.require_trusted(config=project.path, max_age=timedelta(0))
    with pytest.raises(monitor.MonitorError, match="max_age takes a time"):
        monitor.require_trusted(config=project.path, max_age="a month")
    with pytest.raises(monitor.MonitorError, match="There is no config file"):
        monitor.require_trusted(config=project.folder / "other.toml")

    daemon = project.serve()
    with patch.dict(os.environ, project.env):
        assert monitor.require_trusted("support", url=str(daemon.http.base_url))


_AS_A_CALLER = """
import gc, logging, os, signal, sys
import monitor
assert not {"numpy", "pydantic", "sqlalchemy"} & sys.modules.keys()
import structlog

def state():
    root, scheduler = logging.getLogger(), logging.getLogger("apscheduler.scheduler")
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    logs = [*root.handlers, root.level, scheduler.level, structlog.is_configured()]
    return logs, handlers, os.getcwd(), gc.get_threshold(), dict(os.environ)

before = state()
monitor.measure([1, 0], [1, 0])
monitor.calibrate(sys.argv[1])
monitor.require_trusted(config=sys.argv[1])
assert state() == before
"""


def test_the_callers_process_is_left_as_it_was(project):
    add_recorded(project, export())
    program = [sys.executable, "-c", _AS_A_CALLER, project.path]
    ran = subprocess.run(program, capture_output=True, env=outside_environment(), check=False)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")
