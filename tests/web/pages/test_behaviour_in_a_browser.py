"""How the pages behave in Chromium: repeated clicks, live updates, and signing in and out."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in, tab
from tests.support.daemon import API_TOKEN
from tests.support.mixed_judges import answer, run_page
from tests.support.project import sums


@pytest.fixture
def page(browser, mixed):
    with tab(browser, mixed.daemon.url) as opened:
        yield opened


@pytest.fixture
def slow_replies(mixed, monkeypatch):
    """The provider answers one call for each that the test releases, and all once it ends."""
    mixed.project.config["providers"]["anthropic"]["max_concurrency"] = 1
    mixed.project.save()
    mixed.daemon.reload()
    permits = threading.Semaphore(0)

    def when_permitted(call):
        permits.acquire(timeout=120)
        return "I thought about it.\n" * 60 + answer(call)

    monkeypatch.setattr(mixed.provider, "answer", when_permitted)
    yield permits
    permits.release(1000)


def update(page):
    """Have the page bring itself up to date now, as when its tab is looked at again."""
    with page.expect_response(page.url.partition("#")[0]):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_a_second_click_or_a_resent_form_pays_for_no_run(browser, mixed, slow_replies):
    with tab(browser, mixed.daemon.url, java_script_enabled=False) as page:
        sign_in(page, "/judges/leaving")
        button = page.get_by_role("button", name="Recalibrate")
        with page.expect_request("**/recalibrate") as sent:
            button.click()
        while not page.get_by_role("progressbar").count():
            page.reload()
        button.click()
        slow_replies.release(1000)
        mixed.daemon.settled("leaving", runs=2)
        page.request.post(sent.value.url, form=sent.value.post_data_json)
    assert len(mixed.daemon.runs("leaving")) == 2


def test_a_run_stays_readable_as_it_goes_and_is_cancelled_by_keys(page, mixed, slow_replies):
    slow_replies.release(2)
    run = mixed.daemon.http.post("/api/v1/judges/sound/recalibrate").json()
    sign_in(page, f"/runs/{run['id']}", name="Ada")
    expect(page.locator(".case")).to_have_count(2)
    case = page.locator(f"#{page.locator('.case').last.get_attribute('id')}")
    case.get_by_text("Exact prompt").click()
    reply = case.locator("pre", has_text="I thought about it")
    reply.select_text()
    reply.evaluate("reply => reply.scrollTop = 200")

    slow_replies.release(10)
    expect(page.locator(".case")).to_have_count(12)
    expect(case.locator("details[open]")).to_have_count(1)
    assert reply.evaluate("reply => reply.scrollTop") == 200
    assert "I thought about it" in page.evaluate("getSelection().toString()")

    page.get_by_role("button", name="Cancel").press("Enter")
    expect(page.locator("main")).to_contain_text("Ada cancelled it")
    assert mixed.daemon.get(f"runs/{run['id']}")["state"] == "cancelled"


def test_focus_stays_on_its_judge_while_the_list_and_its_pager_change(page, mixed, monkeypatch):
    monkeypatch.setattr("monitor.web.pages.overview._JUDGES_PER_PAGE", 7)
    sign_in(page)
    link = page.locator(".fleet").get_by_role("link", name="unreadable", exact=True)
    link.focus()
    mixed.project.add_judge("a-first", sums(6), rubric="{{no such column}}")
    mixed.daemon.reload()
    update(page)
    expect(page.get_by_role("navigation", name="Pages")).to_contain_text("1 to 7 of 8")
    expect(link).to_be_focused()


def test_a_new_search_replaces_the_old_one(page):
    sign_in(page, "/?q=pairs")
    page.keyboard.type("/sound")
    expect(page.get_by_role("searchbox")).to_have_value("sound")


def test_signing_in_keeps_the_name_and_the_case(browser, mixed):
    run = run_page(mixed.daemon, "support")
    case = mixed.daemon.get(f"{run[1:]}/judgments")["items"][5]["case_id"]
    with browser.new_context(base_url=mixed.daemon.url, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{run}#case-{case}")
        page.get_by_label("Your name").fill("Ada")
        page.get_by_label("API token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_be_visible()
        expect(page.get_by_label("Your name")).to_have_value("Ada")
        page.get_by_label("API token").fill(API_TOKEN)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{run}*")
        assert page.url.endswith(f"#case-{case}")


def test_an_older_tab_can_sign_out_and_exports_no_sign_in_page(browser, mixed):
    run = run_page(mixed.daemon, "support")
    with tab(browser, mixed.daemon.url, java_script_enabled=False) as page:
        sign_in(page, run)
        older = page.context.new_page()
        older.goto("/")
        page.context.clear_cookies()
        sign_in(page, run)
        older.get_by_role("button", name="Sign out").click()
        assert older.url.endswith("/sign-in")

        page.get_by_role("link", name="Export CSV").click()
        assert "/sign-in" in page.url
        page.get_by_label("API token").fill(API_TOKEN)
        page.keyboard.press("Enter")
        page.wait_for_url(run)
        with page.expect_download() as started:
            page.get_by_role("link", name="Export CSV").click()
        assert started.value.suggested_filename.endswith(".csv")
