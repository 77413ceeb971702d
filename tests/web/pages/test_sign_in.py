from datetime import timedelta

import pytest

from monitor.web.pages import sign_in_link
from monitor.web.pages.sign_in import FAILURES_A_MINUTE
from monitor.web.pages.users import COOKIE
from tests.support.daemon import API_TOKEN, INGEST_TOKEN
from tests.support.pages import replica, signed_in, submit

sqlite_only = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


def later(db, **delta):
    moment = db.now() + timedelta(**delta)
    db.now = lambda: moment


def admitted(client, cookie):
    return client.get("/", headers={"Cookie": f"{COOKIE}={cookie}"}).status_code == 200


@sqlite_only
def test_every_page_needs_credentials(db):
    client = replica(db)
    judge = "/judges/support"
    for headers in ({}, {"Authorization": f"Bearer {INGEST_TOKEN}"}, {"Cookie": f"{COOKIE}=a.b"}):
        for method, paths in {
            "GET": [
                "/",
                judge,
                f"{judge}/label",
                f"{judge}/gold",
                "/runs/1/judgments.csv",
                "/runs/1",
            ],
            "POST": [f"{judge}/recalibrate", f"{judge}/label", "/demo/swap"],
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
    cookie = client.cookies[COOKIE]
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
    assert client.post("/sign-out").status_code == 403
    assert submit(client, "/sign-out", form_key="another").status_code == 403
    assert submit(client, "/sign-out", padding="x" * 20_000).status_code == 413
    assert submit(client, "/sign-out").status_code == 303
