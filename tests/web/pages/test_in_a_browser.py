"""The pages in Chromium: clicks, scripts, layout and downloads."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in, tab
from tests.support.mixed_judges import FALSE_PASSES, MARKUP, run_page
from tests.support.project import RUBRIC


@pytest.fixture(scope="module")
def signed_in_tab(browser, mixed):
    with tab(browser, mixed.daemon.url) as opened:
        sign_in(opened)
        yield opened


@pytest.fixture
def page(signed_in_tab):
    """The file's one tab, back at its full size and on the overview."""
    signed_in_tab.set_viewport_size({"width": 1280, "height": 720})
    signed_in_tab.goto("/")
    return signed_in_tab


def test_a_false_pass_is_two_clicks_from_the_overview(page, mixed):
    page.get_by_role("link", name="support", exact=True).click()
    expect(page.locator("#standing")).to_contain_text(
        "passes 50% of the answers that people failed"
    )
    page.get_by_role("link", name="False passes 10").click()

    expect(page.locator(".case")).to_have_count(len(FALSE_PASSES))
    case = page.locator(".case").first
    expect(case).to_contain_text(
        re.compile(r"False pass\s+People said fail.*said pass\s+PASS", re.S)
    )
    case.get_by_text("Exact prompt").click()
    assert case.locator("details pre").inner_text() in {
        call.prompt for call in mixed.provider.calls
    }


def test_recalibrating_shows_progress_and_then_the_new_figures(page, mixed, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(mixed.provider, "answer", lambda call: released.wait(120) and "PASS")
    page.goto("/judges/sound")
    expect(page.locator("#standing .status")).to_have_text("Trusted")
    page.get_by_role("button", name="Recalibrate").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("max", "80")
    page.evaluate("window.neverReloaded = true")
    released.set()

    expect(page.locator("#standing")).to_contain_text("passes 100% of the answers")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert page.evaluate("window.neverReloaded")
    page.get_by_role("link", name="Changed 20").click()
    expect(page.get_by_text("was fail")).to_have_count(20)


def test_a_flip_shows_once_with_both_orders(page, mixed):
    page.goto(run_page(mixed.daemon, "pairs"))
    page.get_by_role("link", name="Flips 10").click()
    expect(page.locator(".case")).to_have_count(10)
    orders = page.locator(".case").first.locator(".stack > p")
    expect(orders).to_contain_text(
        ["With good shown as A, the judge picked good", "With bad shown as A, the judge picked bad"]
    )


def test_markup_stays_text_everywhere(page, mixed):
    daemon = mixed.daemon
    mixed.project.write("marked-up.md", f"{RUBRIC}\nEdited {MARKUP}")
    daemon.reload()
    daemon.settled("marked-up", runs=2)
    for path, places in {
        "/": ["option", ".fleet"],
        "/judges/marked-up": [".diff .added", ".diff .removed", ".examples"],
        run_page(daemon, "marked-up"): ["tbody th", ".fields", ".stack > pre", "details pre"],
    }.items():
        policy = page.goto(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert page.locator("main img, main script").count() == 0
        for place in places:
            assert MARKUP in "".join(page.locator(place).all_text_contents()), place


def test_pages_work_without_javascript(browser, mixed):
    with tab(browser, mixed.daemon.url, java_script_enabled=False) as page:
        sign_in(page, "/judges/scores", name="Ada")
        page.get_by_role("button", name="Recalibrate").click()
        assert (
            mixed.daemon.settled("scores", runs=2)["triggers"][0]["evidence"] == "requested by Ada"
        )
        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("input[type=password]")).to_be_visible()


def test_a_downloaded_gold_set_reads_back_as_the_same_cases(page, mixed):
    daemon = mixed.daemon
    project = mixed.project
    page.goto("/judges/marked-up")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    copy = f"copy-of-{started.value.suggested_filename}"
    started.value.save_as(project.folder / copy)
    original = project.config["judges"]["marked-up"]
    project.config["judges"]["copy"] = original | {"gold": original["gold"] | {"path": copy}}
    project.save()
    daemon.reload()
    assert daemon.judge("copy")["gold"] == daemon.judge("marked-up")["gold"]
