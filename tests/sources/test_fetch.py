import asyncio
import gzip
import json
import os
import time
import tracemalloc
from base64 import b64encode

import pytest

from monitor.config.secrets import redact
from monitor.config.values import Source
from monitor.core.errors import InputError
from monitor.sources import download
from monitor.sources.fetch import read_bytes, stamp
from tests.support.files import FileServer

TOKEN = "pk-lf-public:sk-lf-very-secret"
GITHUB = "/api/v3/repos/acme/app/contents/rubric.md"
GITLAB = "/gitlab/api/v4/projects/acme%2Fapp/repository/files/judges%2Frubric.md/raw"
LANGFUSE = "/api/public/v2/prompts/support"
LIMIT = 1000


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("RUBRIC_TOKEN", TOKEN)
    with FileServer() as server:
        yield server


def served(server, content, path="/rubric.md", **settings):
    server.files[path] = content
    return Source(url=f"{server.url}{path}?sig=signed-link", token_env="RUBRIC_TOKEN", **settings)


def test_a_swapped_symlink_is_followed(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "rubric.md").write_text(name)
        os.utime(tmp_path / name / "rubric.md", (0, 0))
    (tmp_path / "..data").symlink_to("old")
    (tmp_path / "rubric.md").symlink_to("..data/rubric.md")
    source = Source(path=tmp_path / "rubric.md")
    before = stamp(source)
    assert (read_bytes(source, LIMIT), stamp(source)) == (b"old", before)
    (tmp_path / "next").symlink_to("new")
    (tmp_path / "next").replace(tmp_path / "..data")
    assert stamp(source) != before
    assert read_bytes(source, LIMIT) == b"new"


def test_a_rewrite_of_the_same_size_and_mtime_changes_the_stamp(tmp_path):
    path, stamps = tmp_path / "gold.csv", set()
    for text in ("pass", "fail"):
        time.sleep(0.02)  # File times tick coarsely.
        path.write_text(text)
        os.utime(path, (0, 0))
        stamps.add(stamp(Source(path=path)))
    assert len(stamps) == 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "Is a directory"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.write_bytes(b"x" * (LIMIT + 1)), "over the limit"),
    ],
)
def test_an_unusable_file_is_explained(tmp_path, make, message):
    make(tmp_path / "file")
    with pytest.raises(InputError, match=message):
        read_bytes(Source(path=tmp_path / "file"), LIMIT)


def test_a_field_keeps_numbers_as_written(tmp_path):
    path = tmp_path / "export.json"
    path.write_text('{"data": {"rows": [{"price": 1.50}]}}')
    assert read_bytes(Source(path=path, field="data.rows"), LIMIT) == b'[{"price": 1.50}]'
    with pytest.raises(InputError, match='Did you mean "data"'):
        read_bytes(Source(path=path, field="date"), LIMIT)


@pytest.mark.parametrize("content", [b'{"a": "hal', b"\xff", b'{"a":' * 50_000], ids=len)
def test_a_field_needs_json(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match="must be JSON"):
        read_bytes(Source(path=tmp_path / "file", field="a"), 1 << 20)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/rubric.md", {"Authorization": f"Bearer {TOKEN}"}),
        (GITHUB, {"Authorization": f"Bearer {TOKEN}", "Accept": "application/vnd.github.raw+json"}),
        (GITLAB, {"PRIVATE-TOKEN": TOKEN, "Authorization": None}),
        (LANGFUSE, {"Authorization": f"Basic {b64encode(TOKEN.encode()).decode()}"}),
    ],
)
def test_each_host_gets_its_headers_and_a_redirect_gets_no_token(server, path, expected):
    with FileServer() as other:
        other.files["/file"] = b'{"prompt": "text"}'
        server.files["/moved"] = lambda h: h.answer(302, headers={"Location": f"{other.url}/file"})
        source = served(server, lambda h: h.answer(301, headers={"Location": "/moved"}), path)
        assert read_bytes(source, LIMIT) == (b"text" if path == LANGFUSE else other.files["/file"])
    assert [{name: sent[name] for name in expected} for sent in server.requests] == [expected] * 2
    assert not {"authorization", "private-token"} & set(map(str.lower, other.requests[0]))
    assert redact(str(server.requests[0])).count("[secret]") == 1


def test_a_langfuse_chat_prompt_comes_as_its_list(server):
    chat = [{"role": "user", "content": "{{q}}"}]
    source = served(server, json.dumps({"version": 3, "prompt": chat}).encode(), LANGFUSE)
    assert json.loads(read_bytes(source, LIMIT)) == chat


def test_a_stamp_and_its_read_download_once(server):
    source = served(server, b"one")
    first = stamp(source)
    assert (read_bytes(source, LIMIT), stamp(source)) == (b"one", first)
    served(server, b"two")
    assert read_bytes(source, LIMIT) == read_bytes(source, LIMIT) == b"two"
    assert stamp(source) != first
    assert server.statuses == [200, 304, 200, 304, 304]


def test_a_large_body_is_not_kept_but_can_be_read_again(server):
    source = served(server, content := b"x" * (2 << 20))
    stamp(source)
    assert read_bytes(source, 4 << 20) == read_bytes(source, 4 << 20) == content
    stamp(source)
    assert server.statuses == [200, 200, 304]


def test_a_server_without_etags_is_stamped_by_content(server):
    stamps = [stamp(served(server, lambda h, b=b: h.answer(200, b))) for b in (b"1", b"1", b"2")]
    assert stamps[0] == stamps[1] != stamps[2]


def test_a_download_works_under_a_running_loop(server):
    async def read():
        return read_bytes(served(server, zipped(gzip.compress(b"text"))), LIMIT)

    assert asyncio.run(read()) == b"text"


def zipped(body):
    return lambda handler: handler.answer(200, body, {"Content-Encoding": "gzip"})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "HTTP 404.*token_env"),
        (lambda h: h.answer(401, TOKEN.encode()), "HTTP 401"),
        (lambda h: h.answer(304), "HTTP 304"),
        (b"\n<!DOCTYPE html>\n<title>Sign in</title>", "web page"),
        (lambda h: h.answer(200, b"<form>", {"Content-Type": "text/html"}), "web page"),
        (b"x" * (LIMIT + 1), "over the limit"),
        (lambda h: h.answer(200, b"half", {"Content-Length": 99}), "request failed"),
        (zipped(gzip.compress(b"text")[:-6]), "gzip"),
        (zipped(b"plain text"), "request failed"),
        (lambda h: h.answer(302, headers={"Location": h.path}), "redirects more than"),
        (lambda h: h.answer(302, headers={"Location": "file:rubric.md"}), "request failed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_fetch_names_its_cause_and_no_secret(server, answer, message):
    with pytest.raises(InputError, match=message) as failure:
        read_bytes(served(server, answer), LIMIT)
    assert "secret" not in str(failure.value)
    assert "signed-link" not in str(failure.value)


@pytest.mark.parametrize(
    ("token", "message"), [("", "not set"), ("two\nlines", "one line"), ("sk-lf", "both keys")]
)
def test_an_unusable_token_is_never_sent(server, monkeypatch, token, message):
    monkeypatch.setenv("RUBRIC_TOKEN", token)
    with pytest.raises(InputError, match=message):
        read_bytes(served(server, b"{}", LANGFUSE), LIMIT)
    assert not server.requests


def test_a_gzip_bomb_is_never_inflated(server):
    source = served(server, zipped(gzip.compress(bytes(40 << 20))))
    read_bytes(served(server, b"imports are not counted", "/warm"), LIMIT)
    tracemalloc.start()
    with pytest.raises(InputError, match="over the limit"):
        read_bytes(source, LIMIT)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 << 20


def test_a_server_that_drips_its_headers_meets_the_deadline(server, monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.02)

    monkeypatch.setattr(download, "DEADLINE", 0.3)
    with pytest.raises(InputError, match="no complete answer"):
        read_bytes(served(server, drip), LIMIT)
