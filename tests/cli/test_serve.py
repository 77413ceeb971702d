"""`judge-monitor serve`: starting, and signals."""

import json
import signal
import socket
import stat

from tests.support.project import RUBRIC, sums
from tests.support.services import eventually


def test_sigterm_saves_the_calls_in_flight_and_calibrate_asks_only_the_rest(project, provider):
    project.add_judge(rows=sums(600))
    provider.latency = 0.5
    daemon = project.fork()
    eventually(lambda: len(provider.calls) > 64, every=0.05)
    assert daemon.stop() == 0
    assert len(provider.calls) < 600
    provider.latency = 0
    project.write_gold(sums(601))
    [run] = json.loads(project.run("calibrate", "--json").stdout)
    assert (run["state"], run["cases"], len(provider.calls)) == ("complete", 601, 601)


def test_sighup_reloads_and_sigint_stops(project):
    project.add_judge()
    project.save(poll_every="1h")
    daemon = project.fork()
    daemon.settled()
    project.write("support.md", f"Be strict. {RUBRIC}")
    daemon.process.send_signal(signal.SIGHUP)
    assert daemon.settled(runs=2)["triggers"][0]["kind"] == "rubric_change"
    daemon.process.send_signal(signal.SIGINT)
    assert daemon.process.wait(60) == 0


def test_a_port_in_use_is_explained(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        project.save(port=taken.getsockname()[1])
        result = project.run("serve")
    assert (result.returncode, "JUDGE_MONITOR_PORT" in result.stderr) == (2, True)


def test_a_token_is_generated_for_the_owner_alone(project):
    del project.env["JUDGE_MONITOR_API_TOKEN"]
    project.add_judge()
    daemon, file = project.spawn(), project.folder / "data/token"
    token = file.read_text().strip()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    assert daemon.http.get("/api/v1/judges").status_code == 401
    assert daemon.http.get(
        "/api/v1/judges", headers={"Authorization": f"Bearer {token}"}
    ).is_success
    assert daemon.stop() == 0
    assert token not in daemon.log
    assert all("level" in json.loads(line) for line in daemon.log.splitlines())
