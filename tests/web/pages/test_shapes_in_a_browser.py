"""The pages tell the truth of judges that are not one text rubric with one verdict."""

import json

from playwright.sync_api import expect

from tests.support.browser import sign_in, tab
from tests.support.criteria import add_criteria
from tests.support.project import RUBRIC, sound_judge, sums


def test_a_labeller_reads_all_that_the_judge_is_told_as_text(browser, project, provider):
    provider.answer = sound_judge
    project.write("policy.md", "Only exact sums pass.")
    messages = json.dumps([{"role": "user", "content": RUBRIC}])
    project.add_judge(rows=[row | {"label": ""} for row in sums(6)], rubric=messages)
    project.config["judges"]["support"]["system"] = "policy.md"
    project.save()
    daemon = project.serve()
    daemon.settled()
    with tab(browser, daemon.url) as page:
        sign_in(page, "/judges/support/label")
        expect(page.get_by_role("button", name="Skip")).to_be_visible()
        told = page.locator("details pre").all_text_contents()
        assert told == ["Only exact sums pass.", f"[user]\n{RUBRIC}"]


def test_a_recorded_case_is_known_by_its_text_and_not_its_last_columns(browser, project):
    rows = [
        row
        | {"answer": f"It is {row['answer']}, I think.", "judge": "pass", "day": 4, "lang": "en"}
        for row in sums(6)
    ]
    project.write_gold(rows)
    project.save(judges={"support": {"gold": {"path": "support.csv", "verdict": "judge"}}})
    daemon = project.serve()
    daemon.settled()
    with tab(browser, daemon.url) as page:
        sign_in(page, "/judges/support")
        worst = page.locator(".examples a").first.inner_text()
        assert "question What is 0 + 1?" in worst
        assert "answer It is 2, I think." in worst


def test_a_criterion_asks_for_traffic_at_the_address_that_feeds_them_all(
    browser, project, provider
):
    add_criteria(project, provider)
    daemon = project.serve()
    daemon.settled("support.tone")
    with tab(browser, daemon.url) as page:
        sign_in(page, "/judges/support.tone")
        assert "POST /api/v1/judges/support/traffic" in page.locator("#traffic").inner_text()
