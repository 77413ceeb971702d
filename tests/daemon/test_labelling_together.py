"""Two people in Chromium, each on a replica of their own."""

from collections import Counter

from playwright.sync_api import expect

from tests.support.browser import sign_in, tab
from tests.support.labelling import shown_item
from tests.support.project import sums

LABELLED, ROUNDS = 12, 3


def at_once(pages, act):
    """Have both act before either waits for the answer."""
    with pages[0].expect_navigation(), pages[1].expect_navigation():
        for page in pages:
            act(page)


def test_two_people_label_and_correct_at_once_and_nothing_is_lost_or_doubled(
    project, provider, postgres, browser
):
    project.env["JUDGE_MONITOR_DATABASE_URL"] = postgres.new_database()
    rows = [row | {"label": ""} if n >= LABELLED else row for n, row in enumerate(sums(100))]
    project.add_judge(
        rows=[row | {"ticket": f"T-{n}"} for n, row in enumerate(rows)], gold={"id": "ticket"}
    )
    one, other = project.fork(), project.fork()
    first_run = one.settled()

    with tab(browser, one.url) as ada, tab(browser, other.url) as bo:
        people = {"Ada": ada, "Bo": bo}
        for name, page in people.items():
            sign_in(page, "/judges/support/label", name)
        given = []
        for _ in range(ROUNDS):
            given += [(name, shown_item(page), "pass") for name, page in people.items()]
            at_once([ada, bo], lambda page: page.keyboard.press("p"))
            one.settled(runs=2)
        assert len({item for _, item, _ in given}) == 2 * ROUNDS

        # Each corrects a case of their own, and then both the same one.
        for tickets in (("T-1", "T-2"), ("T-4", "T-4")):
            for (name, page), ticket in zip(people.items(), tickets, strict=True):
                page.goto(f"/runs/{first_run['id']}")
                case = page.locator(".case", has=page.get_by_text(ticket, exact=True))
                case.get_by_text("Correct the label").click()
                case.get_by_label("Label", exact=True).select_option("fail")
                case.get_by_label("Why").fill(f"{name} checked")
                given.append((name, case.get_attribute("id").removeprefix("case-"), "fail"))
            at_once(
                [ada, bo], lambda page: page.evaluate("document.activeElement.form.requestSubmit()")
            )
        last_run = other.settled(runs=2)
        ada.reload()
        expect(ada.locator(f"#case-{given[-1][1]}")).to_contain_text("Bo checked")
        bo.goto("/judges/support/past-labels")
        expect(bo.locator(".past-labels li")).to_have_count(len(given))

    stored = one.get("judges/support/labels")["items"]
    assert Counter((each["by"], each["id"], each["label"]) for each in stored) == Counter(given)
    assert all(each["in_force"] for each in stored)
    assert [run["id"] for run in other.runs()] == [last_run["id"], first_run["id"]]
    assert last_run["gold_diff"] == {"added": 2 * ROUNDS, "removed": 0, "relabelled": 3}
    assert last_run["corrections"] == {"labels": 3, "toward_judge": 0, "taken_out": 0}
    assert len(provider.calls) == LABELLED + 2 * ROUNDS
