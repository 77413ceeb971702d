"""The HTTP interface of a real daemon."""

import gzip
import json
import re
import resource
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts

from monitor.config.load import load_config
from monitor.config.tokens import Tokens
from monitor.replica.context import Context
from monitor.web.app import create_app
from monitor.web.deps import MAX_BODY
from tests.support.daemon import API_TOKEN, INGEST_TOKEN
from tests.support.project import Project, sound_judge, sum_in
from tests.support.provider import LoopbackProvider

OPEN = {"/healthz", "/readyz", "/metrics", "/sign-in"}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with LoopbackProvider(lambda call: "PASS" if sum_in(call) == 30 else sound_judge(call)) as loop:
        project = Project(tmp_path_factory.mktemp("api"), loop.url)
        project.add_judge()
        yield project
        project.close()


@pytest.fixture(scope="module")
def daemon(shared):
    daemon = shared.serve()
    daemon.settled()
    if sys.platform == "linux":  # No request in this file may need much memory.
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        cap = int(re.search(r"VmData:\s*(\d+)", status)[1]) * 1024 + (384 << 20)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (cap, cap))
    return daemon


def test_a_judge_and_its_run_read_as_documented(daemon):
    judge = daemon.judge()
    run = judge["last_run"]
    assert daemon.get("judges")["items"] == [judge]
    assert daemon.get(f"runs/{run['id']}") == run
    assert (judge["status"], run["status"], run["version"]) == (
        "trusted",
        "trusted",
        judge["version"],
    )
    assert run["false_positive_rate"]["value"] == 0.05
    assert (run["flip_rate"], run["error"], run["cases"], run["calls"]) == (None, None, 60, 60)
    assert re.fullmatch(r"\d{4}-\d\d-01T09:00:00\.0+Z", judge["next_run_at"])
    assert "{{question}}" in daemon.get(f"runs/{run['id']}/version")["rubric"]


def test_judgments_are_paged_with_false_passes_first(daemon):
    path = f"runs/{daemon.judge()['last_run']['id']}/judgments"
    first, second = daemon.get(path, limit=2)["items"]
    assert first["fields"] == {"question": "What is 30 + 1?", "answer": "32"}
    assert (first["outcome"], first["reply"], second["outcome"]) == ("false_pass", "PASS", "agrees")
    assert daemon.get(path, offset=1, limit=1)["items"] == [second]
    assert daemon.get(path, only="false_pass")["items"] == [first]


def test_recalibrate_queues_or_waits(daemon):
    queued = daemon.http.post("/api/v1/judges/support/recalibrate")
    assert queued.status_code == 202
    assert daemon.http.get(queued.headers["location"]).json()["triggers"][0]["kind"] == "manual"
    run = daemon.recalibrate()
    assert run["state"] == "complete"
    assert daemon.get("judges/support/runs", limit=1)["items"] == [run]


@pytest.mark.parametrize(
    ("path", "status"),
    [("judges/nobody", 404), ("judges/%00", 404), ("runs/999", 404), ("judges?limit=0", 422)],
)
def test_a_bad_request_is_explained(daemon, path, status):
    response = daemon.http.get(f"/api/v1/{path}")
    assert response.status_code == status
    assert response.json()["detail"].endswith((".", "1"))


def test_no_route_but_the_open_ones_answers_without_the_api_token(shared, daemon):
    ctx = Context.open(load_config(shared.path))
    declared = iter_route_contexts(create_app(ctx, Tokens("x", None), None, {}).routes)
    routes = {(method, route.path) for route in declared for method in route.methods or ()}
    ctx.db.close()
    assert {("GET", "/"), ("GET", "/openapi.json"), ("POST", "/v1/traces")} <= routes
    for token in ("", "wrong", INGEST_TOKEN):
        answered = set()
        for method, path in routes:
            url = re.sub(r"{\w+}", "1", path.replace("{name}", "support"))
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            response = daemon.anonymous.request(method, url, headers=headers)
            to_sign_in = response.headers.get("location", "").startswith("/sign-in")
            if response.status_code not in (401, 403) and not to_sign_in:
                answered.add(path)
        ingest = {"/v1/traces", "/api/v1/judges/{name}/traffic"} if token == INGEST_TOKEN else set()
        assert answered == OPEN | ingest


@pytest.mark.parametrize("path", ["traffic", "labels"])
def test_bodies_past_a_limit_are_refused(daemon, path):
    url = f"/api/v1/judges/support/{path}"
    bomb = gzip.compress(b" " * MAX_BODY) * 32
    inflated = daemon.http.post(url, content=bomb, headers={"Content-Encoding": "gzip"})
    assert inflated.status_code in (400, 413)
    assert daemon.http.post(url, content=b"[" * 100_000).status_code in (400, 422)
    with socket.create_connection(("127.0.0.1", daemon.http.base_url.port), timeout=30) as raw:
        head = f"POST {url} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {API_TOKEN}\r\n"
        raw.sendall(f"{head}Content-Length: {MAX_BODY + 1}\r\n\r\n".encode())
        assert b" 413 " in raw.recv(100)


def length_delimited(tag, content):
    size = len(content)
    return bytes([tag, *(size >> n & 0x7F | 0x80 for n in (0, 7, 14)), size >> 21]) + content


CROWDED = {
    "numbers": ("/api/v1/judges/support/traffic", "json", lambda: b"[" + b"1," * 8_000_000 + b"1]"),
    "JSON spans": (
        "/v1/traces",
        "json",
        lambda: json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [{}] * 700_000}]}]}),
    ),
    "protobuf spans": (
        "/v1/traces",
        "x-protobuf",
        lambda: length_delimited(0x0A, length_delimited(0x12, b"\x12\x00" * 8_000_000)),
    ),
}


@pytest.mark.parametrize(("path", "kind", "body"), CROWDED.values(), ids=CROWDED)
def test_a_crowd_of_tiny_values_is_refused_before_it_is_unpacked(daemon, path, kind, body):
    headers = {"Content-Type": f"application/{kind}"}
    assert daemon.http.post(path, content=body(), headers=headers).status_code == 413


def test_commas_in_text_are_not_values(daemon):
    record = {"question": '\\", ' * 10_000, "answer": "[{," * 10_000}
    receipt = daemon.http.post("/api/v1/judges/support/traffic", json=[record] * 60).json()
    assert receipt["accepted"] == 60


def test_schemathesis_finds_no_server_error(project):
    project.add_judge()
    daemon = project.serve()
    daemon.settled()
    project.write("schemathesis.toml", '[parameters]\nname = "support"\nwait = 0\nid = 1\n')
    fuzzer = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{daemon.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {API_TOKEN}", "--seed", "1"),
            *("--checks", "not_a_server_error,response_schema_conformance"),
            *(
                "--max-examples",
                "25",
                "--phases",
                "coverage,fuzzing",
                "--suppress-health-check=all",
            ),
        ],
        cwd=project.folder,
        capture_output=True,
        text=True,
    )
    assert fuzzer.returncode == 0, fuzzer.stdout
    assert "Traceback" not in daemon.log


def test_a_token_is_generated_for_the_owner_alone(project):
    del project.env["JUDGE_MONITOR_API_TOKEN"]
    project.add_judge()
    daemon, file = project.serve(), project.folder / "data/token"
    token = file.read_text().strip()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    assert daemon.http.get("/api/v1/judges").status_code == 401
    assert daemon.http.get(
        "/api/v1/judges", headers={"Authorization": f"Bearer {token}"}
    ).is_success
    assert token not in daemon.log
    assert all("level" in json.loads(line) for line in daemon.log.splitlines())


def test_reload_applies_what_is_right_and_reports_the_rest(project):
    project.add_judge()
    daemon = project.serve()
    daemon.settled()
    project.write("config.toml", "[judges")
    rejected = daemon.reload()
    assert (rejected.status_code, "not valid TOML" in rejected.text) == (422, True)
    assert daemon.metric("judge_monitor_config_last_reload_successful") == 0
    assert daemon.metric("judge_kappa") == 1
    project.add_judge("second")
    assert daemon.reload().status_code == 200
    assert daemon.settled("second")["triggers"][0]["kind"] == "first_run"
    assert daemon.metric("judge_monitor_config_last_reload_successful") == 1
