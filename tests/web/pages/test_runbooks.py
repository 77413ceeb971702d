from bs4 import BeautifulSoup

from tests.support.prometheus import alert_rules


def article(mixed, name):
    return BeautifulSoup(mixed.daemon.anonymous.get(f"/{name}").text, "html.parser").article


def test_every_alert_has_its_runbook(mixed):
    anchors = {heading["id"] for heading in article(mixed, "runbooks").select("h3")}
    assert anchors == {rule["alert"].lower() for rule in alert_rules()}


def test_the_runbooks_lead_to_mending_and_no_link_is_dead(mixed):
    pages = {name: article(mixed, name) for name in ("runbooks", "mending")}
    assert pages["runbooks"].select('a[href="mending#when-the-model-is-retiring"]')
    for name, page in pages.items():
        assert not page.select("[style]")
        for link in page.select("a"):
            target, _, anchor = link["href"].partition("#")
            assert pages[target or name].find(id=anchor) if anchor else target in pages
