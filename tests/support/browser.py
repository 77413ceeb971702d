"""Real Chromium, in which any console error or request to another host fails the test."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.daemon import API_TOKEN
from tests.support.services import needs

PATIENCE_MS = 120_000


@contextmanager
def chromium():
    program = needs("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def tab(browser, url, **options):
    problems = []
    with browser.new_context(base_url=url, **options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(url) or problems.append(sent.url))
        yield page
    assert problems == []


def sign_in(page, path="/", name=""):
    page.goto(path)
    page.get_by_label("Your name").fill(name)
    page.locator("input[type=password]").fill(API_TOKEN)
    page.keyboard.press("Enter")
    page.wait_for_url(path)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched
