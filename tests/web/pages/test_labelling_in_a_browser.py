"""People at the labelling page in Chromium, on judges whose gold files have no labels yet."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in, tab
from tests.support.daemon import API_TOKEN
from tests.support.labelling import press, shown_item
from tests.support.project import Project, sound_judge, sums
from tests.support.provider import LoopbackProvider


def unlabelled(count):
    return [row | {"label": ""} for row in sums(count)]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    def answer(call):
        return "80" if call.body["model"] == "scorer" else sound_judge(call)

    with (
        LoopbackProvider(answer) as provider,
        Project(tmp_path_factory.mktemp("labelling"), provider.url) as project,
    ):
        project.add_judge("support", unlabelled(100))
        project.add_judge("few", unlabelled(2))
        project.add_judge("scores", unlabelled(30), kind="score", scale=[0, 100], model="scorer")
        project.add_judge("long", [row | {"answer": "A line.\n" * 200} for row in unlabelled(3)])
        daemon = project.serve()
        for name in project.config["judges"]:
            daemon.settled(name)
        yield daemon


@pytest.fixture
def person(browser, served, request):
    """A tab, and the labels in force of someone who is named after the test."""
    name = request.node.name[:60]

    def labels(judge="support"):
        given = served.get(f"judges/{judge}/labels")["items"]
        return {e["id"]: e["label"] for e in given if e["by"] == name and e["in_force"]}

    with tab(browser, served.url) as page:
        yield SimpleNamespace(
            page=page,
            labels=labels,
            open=lambda judge="support": sign_in(page, f"/judges/{judge}/label", name),
        )


def test_a_doubled_key_labels_one_case_and_the_page_says_which(person):
    page = person.page
    person.open()
    question = page.locator(".fields dd").first.inner_text()
    # With the page's timers stopped, the second key is within 350 ms on any machine.
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    first = press(page, "f")
    page.clock.run_for(300)
    page.keyboard.press("f")
    page.clock.run_for(100)
    assert shown_item(page) != first
    expect(page.get_by_role("status")).to_contain_text("You saved fail")
    expect(page.get_by_role("status")).to_contain_text(question)
    second = press(page, "p")
    assert person.labels() == {first: "fail", second: "pass"}


def test_undo_takes_back_the_last_label_after_going_back_or_leaving(person):
    page = person.page
    person.open()
    a, b, c = (press(page, "p") for _ in range(3))
    page.go_back()
    press(page, "u")
    assert (shown_item(page), person.labels()) == (c, {a: "pass", b: "pass"})
    expect(page.get_by_role("status")).to_contain_text("You took back pass")

    page.goto("/")
    page.goto("/judges/support/label")
    press(page, "u")
    press(page, "u")
    assert person.labels() == {}
    assert [press(page, "f") for _ in range(3)] == [a, b, c]


def test_skipped_cases_can_be_seen_again_and_the_judge_asks_for_no_empty_queue(person):
    page = person.page
    person.open("few")
    skipped = {press(page, "s") for _ in range(2)}
    expect(page.locator("#advice")).to_contain_text("No cases are left")
    expect(page.locator("#no-case")).to_contain_text("add rows to the gold file")
    page.goto("/judges/few")
    expect(page.locator("#labels")).to_contain_text("add rows to the gold file")
    assert "label the" not in page.locator("#standing").inner_text().lower()

    page.goto("/judges/few/label")
    page.get_by_role("button", name="Look at them again").click()
    assert {press(page, "p") for _ in range(2)} == skipped


def test_keys_and_decimals_work_where_a_score_is_typed(person):
    page = person.page
    person.open("scores")
    expect(page.get_by_label("Score")).to_be_focused()
    skipped = press(page, "s")
    assert person.labels("scores") == {skipped: "skip"}
    press(page, "u")
    expect(page.get_by_label("Score")).to_be_focused()
    page.keyboard.type("85.0")
    assert press(page, "Enter") == skipped
    assert person.labels("scores") == {skipped: "85"}


def test_a_label_survives_the_end_of_a_sign_in(person):
    page = person.page
    person.open()
    page.route("**/advice", lambda route: None)  # Or the page would find out by itself.
    page.context.clear_cookies()
    item = press(page, "f")
    expect(page.get_by_role("alert")).to_contain_text("not saved yet")
    page.locator("input[type=password]").fill(API_TOKEN)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Save it").click()
    expect(page.get_by_role("status")).to_contain_text("You saved fail")
    assert person.labels() == {item: "fail"}


def test_a_long_answer_is_on_the_page_whole_with_the_buttons_in_reach(person):
    page = person.page
    page.set_viewport_size({"width": 360, "height": 700})
    person.open("long")
    answer = page.locator(".fields dd").last
    assert answer.evaluate("box => box.scrollHeight === box.clientHeight")
    assert answer.bounding_box()["height"] > 2000
    expect(page.get_by_role("button", name="Pass")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
