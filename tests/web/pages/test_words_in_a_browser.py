"""What a newcomer reads first on the overview and a judge's page, in Chromium."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.support.browser import sign_in, tab
from tests.support.mixed_judges import run_page
from tests.support.project import sound_judge, sum_in, sums
from tests.support.prometheus import firing_names
from tests.support.services import eventually
from tests.support.traffic import RUBRIC, judge_by_answer, labelled, records

JARGON = re.compile("kappa|flip rate|false-positive|invalid rate|interval|uncovered|min_", re.I)


def row(page, name):
    return page.locator(".fleet tr", has=page.get_by_role("link", name=name, exact=True))


def test_each_row_says_what_is_wrong_and_leads_to_the_rest(browser, mixed):
    with tab(browser, mixed.daemon.url) as page:
        sign_in(page)
        expect(row(page, "support")).to_contain_text(
            "It passes 50% of the answers that people failed, and the limit is 10%."
        )
        expect(row(page, "pairs")).to_contain_text("changes its mind on 25% of the pairs")
        expect(row(page, "sound")).to_contain_text("Within its limits: it passes 0% of")
        assert not JARGON.search(" ".join(page.locator(".lead").all_inner_texts()))

        row(page, "support").get_by_role("link", name="1 more problem").click()
        expect(page.locator("#others")).to_contain_text("10 of its last 60 verdicts differ")
        page.get_by_role("link", name="Read what it got wrong").click()
        expect(page.locator(".case").first).to_contain_text("False pass")


def test_a_figure_has_one_name_and_one_unit_on_every_page(browser, mixed):
    with tab(browser, mixed.daemon.url) as page:
        sign_in(page)
        expect(row(page, "support").locator("[data-name='False passes']")).to_have_text(
            "50% > max 10%"
        )
        for path in ("/judges/support", run_page(mixed.daemon, "support")):
            page.goto(path)
            tile = page.locator(":has(> h2)", has_text="false-positive rate")
            expect(tile).to_contain_text(re.compile(r"False passes false-positive rate\s+50% >"))
            titles = page.locator("h2, h3, th, dt").filter(visible=True).all_inner_texts()
            assert "Agreement kappa" in titles
            assert not [title for title in titles if JARGON.match(title)]


def test_a_table_has_no_column_for_a_figure_that_no_row_has(browser, project, provider):
    provider.answer = lambda call: "3"
    project.add_judge(rows=[row | {"label": 3} for row in sums(6)], kind="score", scale=[1, 5])
    daemon = project.serve()
    daemon.settled()
    with tab(browser, daemon.url) as page:
        sign_in(page)
        for path in ("/", "/judges/support"):
            page.goto(path)
            titles = set(page.locator("thead th").all_inner_texts())
            assert titles & {"Agreement", "False passes", "Flips"} == {"Agreement"}


def test_a_silent_swap_stays_on_show_until_it_is_accepted(browser, project, provider):
    provider.answer = sound_judge
    project.add_judge(rows=sums(144))
    daemon = project.serve()
    daemon.settled()
    provider.answer = lambda call: "PASS" if sum_in(call) < 90 else sound_judge(call)
    assert daemon.recalibrate()["model_changed"]
    assert not daemon.recalibrate()["regressed"]

    cause = re.compile(r"Regressed\s+The provider changed the model unannounced.*was 0%; now.* 62%")
    with tab(browser, daemon.url) as page:
        sign_in(page)
        expect(row(page, "support")).to_contain_text(cause)
        page.goto("/judges/support")
        expect(page.locator(".cause")).to_contain_text(cause)
        assert "JudgeRegressed" in firing_names(daemon.http.get("/metrics").text)

        page.get_by_role("button", name="Accept this change").click()
        expect(page.locator(".cause")).to_have_count(0)
    assert (daemon.metric("judge_regressed"), daemon.judge()["status"]) == (0, "untrusted")


def test_a_figure_just_past_its_threshold_does_not_read_as_equal(browser, project, provider):
    provider.answer = lambda call: "PASS" if sum_in(call) < 15 else sound_judge(call)
    project.add_judge(rows=sums(144))  # It passes 5 of 48 human fails.
    daemon = project.serve()
    daemon.settled()
    with tab(browser, daemon.url) as page:
        sign_in(page)
        for path in ("/", "/judges/support"):
            page.goto(path)
            expect(page.locator("main")).to_contain_text("10.4% > max 10%")
            expect(page.locator(".lead")).to_contain_text(re.compile("10.4% .* limit is 10%"))
    assert "0.104 > 0.1" in project.run("status", "--url", daemon.url).stdout


def test_a_lacking_topic_outlasts_a_later_shift_and_a_worse_status(browser, project, provider):
    rng = np.random.default_rng(0)

    def send_window(batch):
        before = (daemon.judge()["traffic"] or {}).get("closed_at")
        daemon.http.post("/api/v1/judges/support/traffic", json=batch).raise_for_status()
        eventually(lambda: daemon.judge()["traffic"]["closed_at"] != before, timeout=200)
        return daemon.judge()["traffic"]

    def with_gardens():
        return records(rng, 200) + records(rng, 100, ["garden"])

    provider.answer = judge_by_answer
    project.add_judge(rows=labelled(records(rng, 60)), rubric=RUBRIC, traffic={"window": "1ms"})
    daemon = project.serve()
    daemon.settled()
    send_window(records(rng, 300))
    first = send_window(with_gardens())
    daemon.settled(runs=2)
    provider.answer = lambda call: "PASS"
    later = send_window([each | {"answer": each["answer"] * 9} for each in with_gardens()])
    assert later["shifted_at"] > first["shifted_at"]
    assert daemon.settled(runs=3)["status"] == "untrusted"

    share, term = f"{later['uncovered']:.0%}", later["uncovered_topics"][0]["terms"][0]
    with tab(browser, daemon.url) as page:
        sign_in(page)
        expect(row(page, "support")).to_contain_text(re.compile(f"gold set lacks.*{term}.*{share}"))
        page.goto("/judges/support")
        page.get_by_role("link", name="See examples").click()
        expect(page.locator("#topics blockquote").first).to_be_visible()
        assert " | " not in page.locator("#traffic").inner_text()
        expect(page.locator("#traffic")).to_contain_text(f"{share} of it is unlike any case")
    assert "JudgeGoldSetNotCovering" in firing_names(daemon.http.get("/metrics").text)
