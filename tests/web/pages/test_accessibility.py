"""Every page, at each width, in both colour schemes, with larger text and with keys alone."""

import pytest

from tests.support.accessibility import axe_faults, layout_faults, set_text_size
from tests.support.browser import sign_in, tab
from tests.support.mixed_judges import run_page
from tests.support.project import RUBRIC, sums

PHONE, TABLET, DESKTOP = 360, 900, 1280


@pytest.fixture(scope="module")
def paths(mixed):
    """An address of each page, and more where a kind of judge changes the page."""
    project, daemon = mixed.project, mixed.daemon
    project.add_judge("new", [row | {"label": ""} for row in sums(6)], renamed_from="")
    project.write("marked-up.md", RUBRIC + "Be fair.")
    del project.config["judges"]["leaving"]
    project.save()
    daemon.reload()
    daemon.settled("new")
    daemon.settled("marked-up", runs=2)
    support = run_page(daemon, "support")
    case = daemon.get(f"{support[1:]}/judgments")["items"][0]["case_id"]
    return [
        "/",
        *(f"/judges/{name}" for name in ("marked-up", "new", "unreadable", "leaving")),
        *(f"{run_page(daemon, name)}?show=flip" for name in ("pairs", "scores")),
        run_page(daemon, "marked-up"),
        "/judges/new/label",
        "/judges/support/past-labels",
        f"/judges/support/cases/{case}",
        "/runbooks",
        "/mending",
        "/no-such-page",
    ]


@pytest.fixture
def page(browser, mixed):
    """Unlike a `tab`, it lets a page answer with an error's status."""
    with browser.new_context(base_url=mixed.daemon.url) as context:
        yield context.new_page()


def each_page(page, paths):
    """Visit the sign-in and then each path, with details open and like cases left out."""
    page.goto("/sign-in")
    yield "/sign-in"
    sign_in(page)
    page.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")  # No updates.
    for path in paths:
        page.goto(path)
        page.locator(".case ~ .case").evaluate_all("all => all.forEach(each => each.remove())")
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        yield path


def resize(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def faults_on(page):
    """What is wrong with the page that is shown, each with the condition that shows it."""
    for text_size in (32, 16):
        set_text_size(page, text_size)
        for width in (DESKTOP, TABLET, PHONE):
            resize(page, width)
            yield from (f"{width} px, text {text_size}: {fault}" for fault in layout_faults(page))
        assert (
            page.evaluate("getComputedStyle(document.body).fontSize") == f"{text_size * 7 // 8}px"
        )
    page.emulate_media(color_scheme="light")
    yield from axe_faults(page)
    page.emulate_media(color_scheme="dark")
    yield from (f"dark: {fault}" for fault in axe_faults(page, only="color-contrast"))


def test_no_page_breaks_a_rule_of_axe_or_spills_or_overlaps(page, paths):
    faults = [f"{path}: {fault}" for path in each_page(page, paths) for fault in faults_on(page)]
    assert not faults, "\n".join(faults)


def test_a_pair_is_side_by_side_on_a_tablet(browser, mixed):
    with tab(browser, mixed.daemon.url) as page:
        sign_in(page, run_page(mixed.daemon, "pairs"))
        for width in (768, TABLET, 1024):
            resize(page, width)
            first, second = page.locator(".case").first.locator(".side").all()
            assert first.bounding_box()["y"] == second.bounding_box()["y"]


def test_a_judges_sentence_has_room_at_every_width(browser, mixed):
    with tab(browser, mixed.daemon.url) as page:
        sign_in(page)
        for width in (PHONE, TABLET, 960, 1024, 1130, DESKTOP):
            resize(page, width)
            assert page.locator(".fleet .lead").first.bounding_box()["width"] >= 300, width


def test_keys_alone_lead_from_the_overview_to_a_false_pass(browser, mixed):
    def tab_to_and_follow(text):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").strip().startswith(text):
                break
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        with page.expect_navigation():
            page.keyboard.press("Enter")

    with tab(browser, mixed.daemon.url) as page:
        sign_in(page)
        tab_to_and_follow("support")
        tab_to_and_follow("False passes")
        assert "False pass" in page.locator(".case").first.inner_text()
