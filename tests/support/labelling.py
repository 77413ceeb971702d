"""A judge with items in its label queue, and a person at the labelling page."""

from playwright.sync_api import expect

from monitor.core.cases import case_id
from monitor.labels.draws import Draws
from monitor.labels.history import labels_in_force
from monitor.labels.offering import refresh
from monitor.labels.queue import Offer, QueueItem
from monitor.labels.stats.audit import Audit
from monitor.store.judges import lock_judge


def queue(db, records, name="support"):
    """Put these records in the queue, in place of what it held, and return their ids."""
    offers = [Offer(QueueItem(case_id(record), record), db.now()) for record in records]
    with db.write() as session:
        draws = Draws(session, lock_judge(session, name), db.now())
        draw = draws.begin("audit")  # The one purpose whose items are all offered at once.
        draw.audit = Audit()
        draws.extend(draw, offers)
        refresh(draws)
    return [offer.item.id for offer in offers]


def in_force(db, name="support"):
    with db.read() as session:
        return labels_in_force(session, name)


def shown_item(page):
    """The id of the case on the page, once it can be labelled."""
    expect(page.get_by_role("button", name="Skip")).to_be_enabled()
    return page.locator(".choices [name=id]").first.get_attribute("value")


def press(page, key):
    """Answer the case on the page with a key, and return its id."""
    item = shown_item(page)
    with page.expect_navigation():
        page.keyboard.press(key)
    return item
