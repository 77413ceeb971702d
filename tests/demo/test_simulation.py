"""The demo as a visitor meets it, in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.browser import tab
from tests.support.daemon import API_TOKEN
from tests.support.demo import running_demo
from tests.support.labelling import press
from tests.support.services import eventually


def test_a_visitor_sees_every_staged_change_caught(browser, tmp_path):
    (tmp_path / "config.toml").write_text("a real daemon's config")
    (data := tmp_path / "data").mkdir()
    (data / "monitor.db").write_text("a real daemon's database")
    real = {
        "JUDGE_MONITOR_DATA_DIR": str(data),
        "JUDGE_MONITOR_DATABASE_URL": f"sqlite:///{data}/monitor.db",
    }
    with running_demo(tmp_path, **real) as demo, tab(browser, demo.url) as page:
        page.goto(demo.link)
        see_a_sound_a_lenient_and_a_biased_judge(page)
        catch_a_rubric_edit(page)
        see_a_corrected_pass_rate_and_no_shift(demo)
        catch_a_new_product_area(page, demo)
        label_by_keyboard(page, demo)
        catch_a_silent_swap(page, demo)
        assert len(list(data.iterdir())) == 2

    assert demo.process.returncode == 0
    assert [path.read_text() for path in data.iterdir()] == ["a real daemon's database"]
    assert not re.search(f"Traceback|refused|{API_TOKEN}", demo.printed())


def row(page, name):
    return page.locator(".fleet tr", has_text=name)


def see_a_sound_a_lenient_and_a_biased_judge(page):
    expect(row(page, "support-answers").locator(".status")).to_have_text("Trusted")
    expect(row(page, "sql-assistant")).to_contain_text(re.compile("Untrusted.*False-pos", re.S))
    expect(row(page, "reply-ranker")).to_contain_text(re.compile("Untrusted.*Flip rate", re.S))


def catch_a_rubric_edit(page):
    page.goto("/")
    page.get_by_role("button", name="Stage a rubric edit").click()
    expect(row(page, "sql-assistant")).to_contain_text("after a rubric change")
    row(page, "sql-assistant").get_by_role("link").click()
    expect(page.locator(".diff .removed")).to_contain_text("looks reasonable")


def see_a_corrected_pass_rate_and_no_shift(demo):
    def traffic():
        return demo.get("support-answers").get("traffic") or {}

    rate = eventually(lambda: traffic().get("corrected_pass_rate"), timeout=120)
    assert rate["low"] < 0.7 < rate["high"]
    first = traffic()["closed_at"]
    eventually(lambda: traffic()["closed_at"] != first, timeout=120)
    assert traffic()["shift"] is None


def catch_a_new_product_area(page, demo):
    page.goto("/")
    page.get_by_role("button", name="Stage a new product area").click()
    expect(row(page, "support-answers")).to_contain_text("Inconclusive")
    assert eventually(lambda: demo.triggers("support-answers")[:-1]) == ["traffic_shift"]


def label_by_keyboard(page, demo):
    before = demo.get("support-answers")["last_run"]
    page.goto("/judges/support-answers/label")
    shown = page.locator(".choices [name=id]").first

    mistaken, skipped = press(page, "p"), press(page, "s")
    for item in (skipped, mistaken):
        press(page, "u")
        expect(shown).to_have_value(item)
    assert page.locator(".fields dt").all_inner_texts() == ["context", "question", "answer"]
    expect(page.locator(".fields")).to_contain_text("Guided")
    labelled = [press(page, "f") for _ in range(5)]

    labels = demo.get("support-answers/labels")["items"][:5]
    assert [(each["id"], each["label"]) for each in labels] == [(i, "fail") for i in labelled[::-1]]
    page.goto("/judges/support-answers")
    expect(page.locator("#watch")).to_contain_text(f"{before['cases'] + 5} in the last run")
    assert float(page.locator(".big").first.inner_text()) < round(before["kappa"]["value"], 2)


def catch_a_silent_swap(page, demo):
    assert "model_change" not in demo.triggers("support-answers")
    page.goto("/")
    page.get_by_role("button", name="Stage a silent swap").click()
    expect(row(page, "support-answers")).to_contain_text("after a model change")
    assert demo.get("support-answers")["last_run"]["served_model"] == "simulated-large"
    assert demo.triggers("reply-ranker") == ["first_run"]
