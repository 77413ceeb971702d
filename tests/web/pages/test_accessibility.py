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
    """Visit the sign-in and then each path, with all details open."""
    page.goto("/sign-in")
    yield "/sign-in"
    sign_in(page)
    for path in paths:
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        yield path


def resize(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def test_axe_finds_nothing(page, paths):
    faults = []
    for path in each_page(page, paths):
        for width, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
            page.emulate_media(color_scheme=scheme)
            resize(page, width)
            faults += [f"{path}, {scheme}: {fault}" for fault in axe_faults(page)]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("text_size", [16, 32])
def test_nothing_spills_or_overlaps(page, paths, text_size):
    set_text_size(page, text_size)
    faults = []
    for path in each_page(page, paths):
        assert (
            page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)") > text_size * 0.8
        )
        for width in (PHONE, TABLET, DESKTOP):
            resize(page, width)
            faults += [f"{path} at {width}: {fault}" for fault in layout_faults(page)[:3]]
    assert not faults, "\n".join(faults)


def test_a_pair_is_side_by_side_on_a_tablet(browser, mixed):
    with tab(browser, mixed.daemon.url) as page:
        sign_in(page, run_page(mixed.daemon, "pairs"))
        for width in (768, TABLET, 1024):
            resize(page, width)
            first, second = page.locator(".case").first.locator(".side").all()
            assert first.bounding_box()["y"] == second.bounding_box()["y"]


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
