"""The daemon's periodic work, and its health."""

import json

from tests.support.services import eventually


def test_the_scheduler_fires_between_polls(project):
    project.add_judge(schedule="*/2 * * * * *", max_runs_per_day=1000)
    daemon = project.serve()
    eventually(lambda: "schedule" in json.dumps(daemon.runs()))
    assert daemon.stop() == 0
    assert "Traceback" not in daemon.log


def test_health_fails_when_a_loop_dies(project, monkeypatch):
    project.add_judge()
    monkeypatch.setattr("monitor.canary.loop.CanaryLoop.step", lambda loop: 1 / 0)
    daemon = project.serve()
    eventually(lambda: daemon.anonymous.get("/healthz").status_code == 503)
    assert "canary" in daemon.anonymous.get("/healthz").text
