"""`judge-monitor status`."""

import re
import socket


def test_status_prints_the_overview(mixed):
    done = mixed.project.run("status", "--url", mixed.daemon.url)
    assert done.returncode == 0, done.stderr
    assert re.search(r"support +untrusted +0\.57 < 0\.6 +0\.50 > 0\.1", done.stdout)
    assert done.stdout.index("support") < done.stdout.index("unreadable")
    assert done.stdout.count("\nunreadable: ") == 1


def test_the_gate_gives_each_reason_once(mixed):
    done = mixed.project.run("status", "support", "--require", "trusted", "--url", mixed.daemon.url)
    assert (done.stdout + done.stderr).count("false-positive rate 0.50 is above") == 1


def test_status_names_a_refused_token(mixed, monkeypatch):
    monkeypatch.setitem(mixed.project.env, "JUDGE_MONITOR_API_TOKEN", "not-the-token")
    done = mixed.project.run("status", "--url", mixed.daemon.url)
    assert (done.returncode, "refused the token" in done.stderr) == (2, True)


def test_status_tells_a_missing_token_from_a_missing_daemon(mixed, monkeypatch):
    project = mixed.project
    monkeypatch.delitem(project.env, "JUDGE_MONITOR_API_TOKEN")
    assert "No token found" in project.run("status", "--url", mixed.daemon.url).stderr
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = project.run("status", "--url", f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert (done.returncode, "No daemon answers" in done.stderr) == (2, True)
