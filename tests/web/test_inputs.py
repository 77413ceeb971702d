"""The limits on a request's body."""

import gzip
import json
import re
import resource
import socket
import sys
from pathlib import Path

import pytest

from monitor.web.inputs import MAX_BODY
from tests.support.daemon import API_TOKEN
from tests.support.project import Project, sound_judge
from tests.support.provider import LoopbackProvider


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """In a process that has too little memory to unpack what these tests send."""
    with (
        LoopbackProvider(sound_judge) as provider,
        Project(tmp_path_factory.mktemp("limits"), provider.url) as project,
    ):
        project.add_judge()
        daemon = project.fork()
        daemon.settled()
        if sys.platform == "linux":
            status = Path(f"/proc/{daemon.process.pid}/status").read_text()
            cap = int(re.search(r"VmData:\s*(\d+)", status)[1]) * 1024 + (384 << 20)
            resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (cap, cap))
        yield daemon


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
