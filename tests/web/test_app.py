"""Addresses that lead nowhere, and what the specification leaves out."""

import pytest


@pytest.mark.parametrize(
    "path",
    ["/judges/nobody", "/judges/%00", "/runs/999999", f"/runs/{10**30}", "/runs/1?offset=-1"],
)
def test_a_wrong_address_gets_a_page(mixed, path):
    response = mixed.daemon.http.get(path)
    assert (response.status_code, "Go to the overview" in response.text) == (404, True)


def test_a_mistyped_address_is_a_page_only_for_a_browser(mixed):
    daemon = mixed.daemon
    html = {"Accept": "text/html,*/*"}
    page = daemon.anonymous.get("/judge/support", headers=html)
    assert (page.status_code, "Go to the overview" in page.text) == (404, True)
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert daemon.http.get("/judge/support").json() == {"detail": "Not Found"}
    assert "999999" in daemon.http.get("/api/v1/runs/999999", headers=html).json()["detail"]


def test_pages_are_not_in_the_api_specification(mixed):
    paths = mixed.daemon.http.get("/openapi.json").json()["paths"]
    assert not [path for path in paths if path.startswith(("/judges", "/runs", "/sign", "/demo"))]
