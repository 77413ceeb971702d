import re

from benchmarks.synthetic import add_judges
from monitor.web.pages import overview
from tests.support.pages import signed_in


def listed(daemon, **query):
    page = daemon.http.get("/", params=query).text
    return re.findall(r'<th scope="row"><a href="/judges/([^"]+)"', page)


def test_the_overview_is_worst_first_and_filters(mixed):
    daemon = mixed.daemon
    order = listed(daemon)
    assert order.index("support") < order.index("pairs") < order.index("unreadable")
    assert listed(daemon, team="care") == ["support"]
    assert listed(daemon, status="unverified") == ["unreadable"]
    assert listed(daemon, q="PAIR") == ["pairs"]
    assert "No judge matches" in daemon.http.get("/?q=nothing").text


def test_older_runs_and_further_judges_are_a_link_away(db, monkeypatch):
    monkeypatch.setattr(overview, "_JUDGES_PER_PAGE", 2)
    names, client = add_judges(db, judges=3, weeks=40), signed_in(db)
    newest = client.get(f"/judges/{names[1]}").text
    older = client.get(f"/judges/{names[1]}?" + re.search(r"before=\d+", newest)[0]).text
    assert len(set(re.findall(r'tight"><a href="/runs/(\d+)', newest + older))) == 40
    first, second = client.get("/").text, client.get("/?offset=2").text
    assert 'href="?offset=2"' in first
    assert [text.count('scope="row"') for text in (first, second)] == [2, 1]
    assert all(f'href="/judges/{name}"' in first for name in names)
