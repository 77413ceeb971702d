"""The demo as a visitor meets it, in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.accessibility import axe_faults
from tests.support.browser import tab
from tests.support.daemon import API_TOKEN
from tests.support.demo import running_demo
from tests.support.labelling import press
from tests.support.services import eventually

JUDGES = ("support-answers", "sql-assistant", "reply-ranker")


def test_a_visitor_is_taken_through_the_whole_story(browser, tmp_path):
    (tmp_path / "config.toml").write_text("a real daemon's config")
    (data := tmp_path / "data").mkdir()
    (data / "monitor.db").write_text("a real daemon's database")
    real = {
        "JUDGE_MONITOR_DATA_DIR": str(data),
        "JUDGE_MONITOR_DATABASE_URL": f"sqlite:///{data}/monitor.db",
    }
    with running_demo(tmp_path, **real) as demo, tab(browser, demo.url) as page:
        page.goto(demo.link)
        meet_a_sound_a_lenient_and_a_biased_judge(page, demo)
        catch_a_silent_swap(page, demo)
        read_the_false_passes(page)
        catch_a_new_product_area(page, demo)
        label_the_gap(page, demo)
        audit_production(page, demo)
        choose_a_better_judge(page)
        adopt_the_winner(page, demo)
        catch_a_rubric_edit_without_the_tour(page)
        assert len(list(data.iterdir())) == 2

    assert demo.process.returncode == 0
    assert [path.read_text() for path in data.iterdir()] == ["a real daemon's database"]
    assert not re.search(f"Traceback|refused|held up|{API_TOKEN}", demo.printed())


def row(page, name):
    return page.locator(".fleet tr", has_text=name)


def click(page, button):
    page.locator("#tour").get_by_role("button", name=button).click()


def finish_step(page, button=None):
    """Returns the step's calls and labels, once the tour says that it is done."""
    if button:
        click(page, button)
    expect(page.locator("#tour")).to_contain_text("What you should see now")
    cost = page.locator("#tour-cost").inner_text()
    return tuple(map(int, re.search(r"(\d+) calls?, \$\d\.\d\d, (\d+) label", cost).groups()))


def meet_a_sound_a_lenient_and_a_biased_judge(page, demo):
    calls, _ = finish_step(page)
    assert calls == sum(judge["last_run"]["calls"] for judge in map(demo.get, JUDGES))
    expect(row(page, "support-answers").locator(".status")).to_have_text("Trusted")
    expect(row(page, "sql-assistant")).to_contain_text(re.compile("Untrusted.*passes 41%", re.S))
    expect(row(page, "reply-ranker")).to_contain_text(re.compile("Untrusted.*its mind", re.S))
    rate = eventually(lambda: demo.get("support-answers")["traffic"]["corrected_pass_rate"], 120)
    assert rate["low"] < 0.7 < rate["high"]
    assert demo.triggers("support-answers") == ["first_run"]
    for _ in range(2):  # As a double click would.
        demo.http.post("/demo/tour/next", data={"step": "meet"})
    expect(page.locator("#tour")).to_contain_text("Step 2 of 8")


def catch_a_silent_swap(page, demo):
    assert finish_step(page, "Swap the model") == (144, 0)
    expect(row(page, "support-answers")).to_contain_text("changed the model unannounced")
    assert demo.get("support-answers")["last_run"]["served_model"] == "simulated-large"
    assert demo.triggers("reply-ranker") == ["first_run"]
    click(page, "Next step")


def read_the_false_passes(page):
    assert finish_step(page, "Open the false passes") == (0, 0)
    expect(page.locator(".case").first).to_contain_text("Looks helpful.")
    click(page, "Next step")


def catch_a_new_product_area(page, demo):
    finish_step(page, "Start selling guided trips")
    expect(row(page, "support-answers").locator(".status")).to_have_text("Inconclusive")
    assert demo.triggers("support-answers")[0] == "traffic_shift"
    click(page, "Next step")


def label_the_gap(page, demo):
    page.get_by_role("link", name="Label a few yourself").click()
    expect(page.locator(".fields")).to_contain_text("Guided")
    page.set_viewport_size({"width": 360, "height": 700})
    for _ in range(3):  # Without reading, so some are wrong.
        press(page, "f")
    expect(page.locator(".fields dd").first).to_be_in_viewport()
    page.set_viewport_size({"width": 1280, "height": 720})
    _, labels = finish_step(page, "simulated labeller")
    given = [label["by"] for label in demo.get("support-answers/labels?limit=200")["items"]]
    assert (len(given), given.count("the simulated labeller")) == (labels, labels - 3)
    assert demo.get("support-answers")["status"] == "untrusted"
    click(page, "Next step")


def audit_production(page, demo):
    finish_step(page, "simulated labeller")
    assert demo.get("support-answers")["production"]["labels"] >= 40
    expect(page.locator("#audit")).to_contain_text("Passes that people reject")
    click(page, "Next step")


def choose_a_better_judge(page):
    finish_step(page, "Compare the candidates")
    expect(page.locator("#tour pre")).to_contain_text("judge-monitor compare support-answers")
    best, _, weak, configured = page.locator("#candidates tbody tr").all_inner_texts()
    assert re.search(r"simulated-next.*Trusted.*Better.*\$", best, re.S)
    assert "stopped at" in weak
    assert re.search("simulated-large.*Untrusted", configured, re.S)
    assert axe_faults(page) == []
    click(page, "Next step")


def adopt_the_winner(page, demo):
    finish_step(page, "Adopt it")
    judge = demo.get("support-answers")
    assert (judge["status"], judge["last_run"]["served_model"]) == ("trusted", "simulated-next")
    expect(page.locator("#bill tbody tr")).to_have_count(8)
    expect(page.locator("#audit")).to_contain_text("This version of the judge has had no audit")


def catch_a_rubric_edit_without_the_tour(page):
    click(page, "Hide the tour")
    expect(page.locator("#tour")).to_have_text("Show the tour")
    page.goto("/")
    page.get_by_role("button", name="Stage a rubric edit").click()
    expect(row(page, "sql-assistant")).to_contain_text("after a rubric change")
    page.get_by_role("link", name="sql-assistant").first.click()
    expect(page.locator(".diff .removed").first).to_contain_text("looks reasonable")
