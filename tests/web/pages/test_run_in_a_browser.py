"""What a run's page says is what happened: for pairs, edits, long lists and runs that never end."""

import csv
import itertools
import json
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in, tab
from tests.support.mixed_judges import run_page
from tests.support.project import RUBRIC, Project, sound_judge, sum_in, sums
from tests.support.provider import Answer, Fault, LoopbackProvider
from tests.support.services import eventually

PAIRS = [{"question": f"What is {n} + 1?", "good": n + 1, "bad": n + 2} for n in range(30)]
PAIR_RUBRIC = "{{question}}\nA: {{good}}\nB: {{bad}}\n"
FIRST_WINS = {"answers": ["good", "bad"], "first_wins": True}
POLICY = "Be strict.\n" + "".join(f"Rule {n} is about sums. " for n in range(200))


def always_first(call):
    return "A"


def good_answer(call):
    return "A" if f"A: {sum_in(call) + 1}\n" in call.prompt else "B"


def chat(policy):
    blocks = [{"type": "text", "text": RUBRIC}, {"type": "text", "text": 'Say "why".'}]
    return json.dumps([{"role": "system", "content": policy}, {"role": "user", "content": blocks}])


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """A daemon with no judge yet, its project and provider, and a tab that is signed in."""
    with (
        LoopbackProvider() as provider,
        Project(tmp_path_factory.mktemp("runs"), provider.url) as project,
    ):
        project.save()
        daemon = project.serve()
        with tab(browser, daemon.url) as page:
            sign_in(page)
            yield SimpleNamespace(project=project, provider=provider, daemon=daemon, page=page)


def add(site, name, answer, *arguments, **keys):
    """Adds a judge that replies with `answer`, and returns its first run once that has ended."""
    site.provider.answer = answer
    site.project.add_judge(name, *arguments, **keys)
    site.daemon.reload()
    return site.daemon.settled(name)


def add_pairs(site, name, answer):
    return add(site, name, answer, PAIRS, PAIR_RUBRIC, FIRST_WINS, kind="pairwise")


def edit(site, name, rubric):
    """Edits a judge's rubric, and opens the run that follows."""
    runs = len(site.daemon.runs(name))
    site.project.write(f"{name}.md", rubric)
    site.daemon.reload()
    site.daemon.settled(name, runs + 1)
    site.page.goto(run_page(site.daemon, name))


def text_of(page, selector="main"):
    return " ".join(page.locator(selector).first.inner_text().split())


def test_a_pairs_answer_goes_by_its_column_everywhere(site):
    run, page = add_pairs(site, "sided", always_first), site.page
    page.goto("/judges/sided")
    said = "People picked good. With bad shown as A, the judge picked bad."
    assert said in text_of(page, ".examples a")

    page.goto(f"/runs/{run['id']}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert all(int(row["case.good"]) + 1 == int(row["case.bad"]) for row in rows)
    columns = ("swapped", "label", "verdict", "shown_first", "people_picked", "judge_picked")
    assert {tuple(row[name] for name in columns) for row in rows} == {
        ("False", "a", "a", "good", "good", "good"),
        ("True", "a", "b", "bad", "good", "bad"),
    }
    judgments = site.daemon.get(f"runs/{run['id']}/judgments")["items"]
    assert {(each["swapped"], each["picked"]) for each in judgments} == {
        (False, "good"),
        (True, "bad"),
    }


def test_a_pair_with_one_reply_does_not_agree_yet(site):
    calls = itertools.count()

    def answer_only_one(call):
        is_second = "Halfway." in call.prompt and next(calls)  # Other judges' canaries call too.
        return Answer(good_answer(call), delay=120 if is_second else 0)

    site.provider.answer = answer_only_one
    rubric = f"Halfway. {PAIR_RUBRIC}"
    site.project.add_judge("halfway", PAIRS[:1], rubric, FIRST_WINS, kind="pairwise")
    site.daemon.reload()
    [run] = eventually(lambda: [run for run in site.daemon.runs("halfway") if run["judged"]])
    site.page.goto(f"/runs/{run['id']}")
    header, tabs = text_of(site.page, ".case header"), text_of(site.page, "#cases nav")
    site.page.get_by_role("button", name="Cancel").click()
    assert header.startswith("One order so far People picked good ")
    assert tabs == "All 1 Disagreements 0 Invalid 0"


def test_changed_pairs_are_counted_as_the_list_counts_them(site):
    add_pairs(site, "recounted", good_answer)

    def worse(call):
        """Wrong in both orders on four pairs, and in one order on five."""
        if sum_in(call) < 4:
            return "B" if good_answer(call) == "A" else "A"
        return "A" if sum_in(call) < 9 else good_answer(call)

    site.provider.answer = worse
    edit(site, "recounted", f"Pick one. {PAIR_RUBRIC}")
    said = text_of(site.page)
    assert "Changed 9" in said
    assert "on 9 of the 30 cases that both runs have. Counting both orders, that is 13 v" in said


def test_a_rubric_that_moves_to_another_column_is_compared_or_says_why_not(site):
    rows = [row | {"again": f"So: {row['question']}", "short": row["answer"]} for row in sums(30)]
    rows[1]["short"] = rows[2]["short"]  # Through this column two rows are one case.
    add(site, "moved", sound_judge, rows, "{{question}}")
    site.provider.answer = lambda call: "PASS"
    edit(site, "moved", "{{again}}")
    assert "Changed 10" in text_of(site.page, "#cases")

    edit(site, "moved", "{{short}}")
    assert "it is not known which verdicts changed" in text_of(site.page)
    assert "Changed" not in text_of(site.page, "#cases")


def test_a_chat_rubric_reads_as_text_with_its_changed_word_marked(site):
    add(site, "chatty", sound_judge, sums(6), chat(POLICY))
    edit(site, "chatty", chat(POLICY.replace("Rule 120 is about sums", "Rule 120 is about cats")))
    page = site.page
    diff = text_of(page, ".diff")
    assert len(diff) < len(POLICY) / 4
    assert "\\n" not in diff
    assert page.locator(".diff :is(del, ins)").all_inner_texts() == ["sums", "cats"]

    page.get_by_text("Exact prompt").first.click()
    _, question, why = page.locator("details[open] pre").all_inner_texts()
    assert question.startswith("Is this answer right?\n\nQuestion: What is")
    assert why == 'Say "why".'


def test_a_view_with_no_tab_of_its_own_has_every_page(site):
    run = add(site, "contrary", lambda call: "FAIL" if sum_in(call) % 3 else "PASS", sums(30))
    site.page.goto(f"/runs/{run['id']}?show=disagreement")
    site.page.keyboard.press("j")
    expect(site.page.locator(".case")).to_have_count(5)


def test_a_large_table_is_folded_and_a_question_has_no_length_bias(site):
    rows = [{"question": f"What is {n} + 1?", "label": n} for n in range(60)]
    keys = {"kind": "score", "scale": [0, 100]}
    run = add(site, "wide", lambda call: str(sum_in(call) * 5 // 3), rows, "{{question}}", **keys)
    site.page.goto(f"/runs/{run['id']}")
    expect(site.page.locator(".confusion")).to_be_hidden()
    assert run["length_bias"] is None
    assert "Length bias" not in text_of(site.page)
    site.page.get_by_text("The whole table").click()
    expect(site.page.locator(".confusion tbody tr")).to_have_count(6)


def test_a_superseded_run_says_why_and_leads_on(site):
    released, page = threading.Event(), site.page
    site.provider.answer = lambda call: released.wait(120) and "PASS"
    site.project.add_judge("hasty", sums(6))
    site.daemon.reload()
    [first] = eventually(lambda: [run for run in site.daemon.runs("hasty") if run["started_at"]])
    page.goto(f"/runs/{first['id']}")
    site.project.write("hasty.md", f"{RUBRIC} Be brief.")
    site.daemon.reload()
    expect(page.locator("main")).to_contain_text("because the judge was edited before it finished")
    released.set()
    second = site.daemon.settled("hasty", runs=2)
    page.locator(".notice").get_by_role("link", name=f"Run {second['id']}").click()
    expect(page.locator("h1")).to_have_text(f"Run {second['id']}")


def test_a_failed_runs_page_follows_its_retry_or_its_successor(site, monkeypatch):
    page = site.page
    monkeypatch.setattr("monitor.runs.execute._LATER", timedelta(seconds=1))
    failed = add(site, "refused", lambda call: Fault(401), sums(6))
    page.goto(f"/runs/{failed['id']}")
    expect(page.locator("main")).to_contain_text("will be tried again")
    site.provider.answer = sound_judge
    expect(page.get_by_label("Figures")).to_be_visible()
    assert "tried again" not in text_of(page)

    monkeypatch.undo()
    site.provider.answer = lambda call: Fault(401)
    failed = site.daemon.recalibrate("refused")
    site.provider.answer = sound_judge
    successor = site.daemon.recalibrate("refused")
    page.goto(f"/runs/{failed['id']}")
    assert f"Run {successor['id']} took its place" in text_of(page, ".notice.failed")


def test_a_trusted_run_says_so_and_folds_its_doubts(site):
    run = add(site, "barely", sound_judge)
    assert (run["status"], bool(run["reasons"])) == ("trusted", True)
    site.page.goto(f"/runs/{run['id']}")
    assert "Within its limits" in text_of(site.page, ".heading")
    assert "past its limit" not in text_of(site.page, ".heading")


def test_the_cases_come_before_a_long_list_of_edits(site):
    add(site, "grown", sound_judge)
    site.project.write_gold(sums(90), "grown")
    edit(site, "grown", RUBRIC)
    cases, edits = (site.page.locator(part).bounding_box() for part in ("#cases", "#gold-edit"))
    assert cases["y"] < edits["y"]
    site.page.get_by_role("link", name="30 added").click()
    expect(site.page.locator("#gold-edit h2")).to_be_in_viewport()
