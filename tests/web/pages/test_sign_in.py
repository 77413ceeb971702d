from contextlib import closing
from datetime import timedelta

import pytest

from monitor.config.settings import Settings
from monitor.store.database import Database
from monitor.web.pages import sign_in_link
from monitor.web.pages.sessions import cookie_name
from monitor.web.pages.sign_in import FAILURES_A_MINUTE
from tests.support.daemon import API_TOKEN, INGEST_TOKEN
from tests.support.pages import replica, signed_in, submit

sqlite_only = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


def later(db, **delta):
    moment = db.now() + timedelta(**delta)
    db.now = lambda: moment


def admitted(client, cookie):
    headers = {"Cookie": f"{cookie_name(client.app)}={cookie}"}
    return client.get("/", headers=headers).status_code == 200


@sqlite_only
def test_every_page_needs_credentials(db):
    client = replica(db)
    judge = "/judges/support"
    forged = {"Cookie": f"{cookie_name(client.app)}=a.b"}
    for headers in ({}, {"Authorization": f"Bearer {INGEST_TOKEN}"}, forged):
        for method, paths in {
            "GET": [
                "/",
                judge,
                f"{judge}/label",
                f"{judge}/gold",
                "/runs/1/judgments.csv",
                "/runs/1",
            ],
            "POST": [f"{judge}/recalibrate", f"{judge}/label", "/runs/1/cancel", "/demo/swap"],
        }.items():
            for path in paths:
                response = client.request(method, path, headers=headers)
                assert response.headers["location"].startswith("/sign-in"), path


@sqlite_only
def test_signing_in_returns_to_local_paths_only(db):
    client = replica(db)
    form = client.get(client.get("/runs/3?show=flip").headers["location"])
    assert 'name="next" value="/runs/3?show=flip"' in form.text
    for onward, expected in {
        "/runs/3?show=flip": "/runs/3?show=flip",
        "//elsewhere.invalid": "/",
        "/\\elsewhere.invalid": "/",
        "/\t/elsewhere.invalid": "/",
        "https://elsewhere.invalid": "/",
    }.items():
        response = client.post("/sign-in", data={"token": API_TOKEN, "next": onward})
        assert response.headers["location"] == expected


def test_a_session_holds_on_every_replica_until_it_signs_out(db):
    client, other = signed_in(db), replica(db)
    cookie = client.cookies[cookie_name(other.app)]
    assert admitted(other, cookie)
    assert not admitted(replica(db, token="a-rotated-token"), cookie)
    assert client.get("/api/v1/judges").status_code == 401
    submit(client, "/sign-out")
    assert not admitted(other, cookie)


@sqlite_only
def test_a_session_expires(db):
    client = signed_in(db)
    later(db, days=6)
    assert client.get("/").status_code == 200
    later(db, days=2)
    assert client.get("/").status_code == 303


@sqlite_only
def test_behind_a_proxy_the_cookie_is_secure_and_links_have_its_prefix(db):
    client = replica(db, public_url="https://tools.invalid/judges")
    response = client.post("/sign-in", data={"token": API_TOKEN})
    cookie = response.headers["set-cookie"]
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/judges"} <= set(cookie.split("; "))
    assert API_TOKEN not in cookie
    assert response.headers["location"] == "/judges/"
    assert 'href="/judges/static/pages.css"' in client.get("/sign-in").text


def test_a_link_signs_in_once_and_not_late(db):
    first, second = replica(db), replica(db)
    link, unused = sign_in_link(first.app), sign_in_link(first.app)
    assert not admitted(second, link.partition("code=")[2])
    assert first.get(link).status_code == 303
    assert first.get("/").status_code == 200
    assert second.get(link).status_code == 401
    later(db, minutes=16)
    assert second.get(unused).status_code == 401


@sqlite_only
def test_wrong_tokens_are_throttled(db):
    client = replica(db)
    for _ in range(FAILURES_A_MINUTE):
        assert client.post("/sign-in", data={"token": INGEST_TOKEN}).status_code == 401
    refused = client.post("/sign-in", data={"token": API_TOKEN})
    assert (refused.status_code, "retry-after" in refused.headers) == (429, True)


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
@sqlite_only
def test_a_form_from_another_site_is_refused(db, headers):
    client = signed_in(db)
    client.headers.update(headers)
    assert submit(client, "/sign-out").status_code == 403
    assert client.post("/sign-in", data={"token": API_TOKEN}).status_code == 403


@sqlite_only
def test_a_form_needs_the_key_of_its_session(db):
    client = signed_in(db)
    cancel = "/runs/1/cancel"
    assert client.post(cancel).status_code == 403
    assert submit(client, cancel, form_key="another").status_code == 403
    assert submit(client, cancel, padding="x" * 20_000).status_code == 413
    assert submit(client, cancel).status_code == 404


@sqlite_only
def test_two_daemons_on_one_host_keep_their_own_sessions(db, tmp_path):
    first = signed_in(db)
    with closing(Database.open(Settings(data_dir=tmp_path / "other"))) as other_db:
        for other in (replica(other_db), replica(db, token="another-token")):
            other.cookies = first.cookies.jar
            assert other.get("/").status_code == 303
            other.post("/sign-in", data={"token": other.app.state.tokens.api})
            assert [each.get("/").status_code for each in (first, other)] == [200, 200]
            other.post("/sign-out")
            assert [each.get("/").status_code for each in (first, other)] == [200, 303]
