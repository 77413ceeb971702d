"""Reading judges and runs, from one daemon with a judge of every kind and condition."""

import csv
import io
import re
import socket
import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import sign_in, tab
from tests.support.project import RUBRIC, Project, sum_in, sums
from tests.support.provider import LoopbackProvider

MARKUP = '</pre></title>"><img src=x onerror=alert(1)><script>alert(2)</script>'
FORMULA = '=HYPERLINK("x")'
FALSE_PASSES = range(0, 60, 6)


def answer(call):
    number = sum_in(call)
    if call.body["model"] == "always-first":
        return "A" if number < 10 or f"A: {number + 1}\n" in call.prompt else "B"
    if call.body["model"] == "scorer":
        return "No idea" if number == 1 else "5" if number % 3 or number == 0 else "1"
    if call.body["model"] == "marked-up":
        return f"{FORMULA} {MARKUP}\nVerdict: pass"
    return "PASS" if number % 3 or number in FALSE_PASSES else "FAIL"


@pytest.fixture(scope="module")
def provider():
    with LoopbackProvider(answer) as loopback:
        yield loopback


@pytest.fixture(scope="module")
def project(tmp_path_factory, provider):
    made = Project(tmp_path_factory.mktemp("review"), provider.url)
    made.add_judge("support", alert_labels={"team": "care"})
    made.add_judge("sound", [row for n, row in enumerate(sums(90)) if n not in FALSE_PASSES])
    made.add_judge(
        "pairs",
        [{"question": f"What is {n} + 1?", "good": n + 1, "bad": n + 2} for n in range(40)],
        "{{question}}\nA: {{good}}\nB: {{bad}}\n",
        {"answers": ["good", "bad"], "first_wins": True},
        kind="pairwise",
        model="always-first",
    )
    scores = [row | {"label": 5 if row["label"] == "pass" else 1} for row in sums()]
    made.add_judge("scores", scores, kind="score", scale=[1, 5], pass_mark=4, model="scorer")
    made.add_judge(
        "marked-up",
        [row | {"answer": FORMULA + MARKUP, "topic": MARKUP} for row in sums(6)],
        RUBRIC + MARKUP,
        {"slices": ["topic"]},
        model="marked-up",
        alert_labels={"team": MARKUP},
    )
    made.add_judge("leaving", sums(6))
    made.add_judge("unreadable", rubric="{{no such column}}")
    yield made
    made.close()


@pytest.fixture(scope="module")
def daemon(project):
    served = project.serve()
    for name in project.config["judges"].keys() - {"unreadable"}:
        served.settled(name)
    return served


@pytest.fixture
def page(browser, daemon):
    with tab(browser, daemon.url) as opened:
        sign_in(opened)
        yield opened


def run_page(daemon, name):
    return f"/runs/{daemon.judge(name)['last_run']['id']}"


def listed(daemon, **query):
    overview = daemon.http.get("/", params=query).text
    return re.findall(r'<th scope="row"><a href="/judges/([^"]+)"', overview)


def test_a_false_pass_is_two_clicks_from_the_overview(page, provider):
    page.get_by_role("link", name="support", exact=True).click()
    expect(page.locator("#standing")).to_contain_text("False-positive rate 0.50 is above 0.10")
    page.get_by_role("link", name="False passes 10").click()

    expect(page.locator(".case")).to_have_count(len(FALSE_PASSES))
    case = page.locator(".case").first
    expect(case).to_contain_text(re.compile(r"False pass\s+Human fail.*Judge\s+pass\s+PASS", re.S))
    case.get_by_text("Exact prompt").click()
    assert case.locator("details pre").inner_text() in {call.prompt for call in provider.calls}


def test_recalibrating_shows_progress_and_then_the_new_figures(page, provider, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(provider, "answer", lambda call: released.wait(120) and "PASS")
    page.goto("/judges/sound")
    expect(page.locator("#standing .status")).to_have_text("Trusted")
    page.get_by_role("button", name="Recalibrate").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("max", "80")
    page.evaluate("window.neverReloaded = true")
    released.set()

    expect(page.locator("#standing")).to_contain_text("False-positive rate 1.00 is above")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert page.evaluate("window.neverReloaded")
    page.get_by_role("link", name="Changed 20").click()
    expect(page.get_by_text("was fail")).to_have_count(20)


def test_a_flip_shows_once_with_both_orders(page, daemon):
    page.goto(run_page(daemon, "pairs"))
    page.get_by_role("link", name="Flips 10").click()
    expect(page.locator(".case")).to_have_count(10)
    orders = page.locator(".case").first.locator(".stack > p")
    expect(orders).to_contain_text(
        ["With good as A, judge A (good)", "With bad as A, judge A (bad)"]
    )


def test_markup_stays_text_everywhere(page, daemon, project):
    project.write("marked-up.md", f"{RUBRIC}\nEdited {MARKUP}")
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


def test_no_page_is_wider_than_a_phone(page, daemon):
    page.set_viewport_size({"width": 360, "height": 700})
    runs = [run_page(daemon, name) for name in ("pairs", "scores", "marked-up")]
    for path in ("/", "/judges/marked-up", "/judges/unreadable", "/judges/pairs/label", *runs):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_pages_work_without_javascript(browser, daemon):
    with tab(browser, daemon.url, java_script_enabled=False) as page:
        sign_in(page, "/judges/scores", name="Ada")
        page.get_by_role("button", name="Recalibrate").click()
        assert daemon.settled("scores", runs=2)["triggers"][0]["evidence"] == "requested by Ada"
        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("input[type=password]")).to_be_visible()


def test_the_overview_is_worst_first_and_filters(daemon):
    order = listed(daemon)
    assert order.index("support") < order.index("pairs") < order.index("unreadable")
    assert listed(daemon, team="care") == ["support"]
    assert listed(daemon, status="unverified") == ["unreadable"]
    assert listed(daemon, q="PAIR") == ["pairs"]
    assert "No judge matches" in daemon.http.get("/?q=nothing").text


@pytest.mark.parametrize(("name", "cases"), [("support", 60), ("pairs", 40)])
def test_paging_shows_every_case_once_with_the_wrong_ones_first(daemon, name, cases):
    path = run_page(daemon, name)
    text = "".join(daemon.http.get(f"{path}?offset={offset}").text for offset in (0, 25, 50))
    ids = re.findall(r'id="case-(\w+)"', text)
    assert len(ids) == len(set(ids)) == cases
    outcomes = re.findall(r">(False pass|Disagrees|Agrees)</span>", text)
    assert [outcome == "Agrees" for outcome in outcomes] == [False] * 10 + [True] * (cases - 10)


def test_a_score_judge_has_false_passes_and_invalid_replies(daemon):
    path = run_page(daemon, "scores")
    assert "What is 0 + 1" in daemon.http.get(f"{path}?show=false_pass").text
    invalid = daemon.http.get(f"{path}?show=invalid").text
    assert "invalid: no verdict" in invalid
    assert invalid.count('class="card case"') == 1


def test_an_export_keeps_formulas_as_text(daemon):
    export = daemon.http.get(f"{run_page(daemon, 'marked-up')}/judgments.csv?show=false_pass")
    rows = list(csv.DictReader(io.StringIO(export.content.decode("utf-8-sig"))))
    assert [(row["outcome"], row["label"]) for row in rows] == [("false_pass", "fail")] * 2
    assert rows[0]["case.answer"] == f"'{FORMULA}{MARKUP}"
    assert rows[0]["reply"].startswith(f"'{FORMULA}")


def test_a_downloaded_gold_set_reads_back_as_the_same_cases(page, daemon, project):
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


def test_an_unreadable_judge_says_what_to_fix(daemon):
    text = daemon.http.get("/judges/unreadable").raise_for_status().text
    assert "no such column" in text
    assert "Recalibrate" not in text
    assert daemon.http.post("/judges/unreadable/recalibrate").status_code == 422


def test_a_removed_judge_keeps_its_runs(daemon, project):
    run = run_page(daemon, "leaving")
    del project.config["judges"]["leaving"]
    project.save()
    daemon.reload()
    gone = daemon.http.get("/judges/leaving")
    assert (gone.status_code, f'href="{run}"' in gone.text) == (410, True)
    assert "What is 0 + 1" in daemon.http.get(run).text
    assert daemon.http.post("/judges/leaving/recalibrate").status_code == 404


@pytest.mark.parametrize(
    "path",
    ["/judges/nobody", "/judges/%00", "/runs/999999", f"/runs/{10**30}", "/runs/1?offset=-1"],
)
def test_a_wrong_address_gets_a_page(daemon, path):
    response = daemon.http.get(path)
    assert (response.status_code, "Go to the overview" in response.text) == (404, True)


def test_a_mistyped_address_is_a_page_only_for_a_browser(daemon):
    html = {"Accept": "text/html,*/*"}
    page = daemon.anonymous.get("/judge/support", headers=html)
    assert (page.status_code, "Go to the overview" in page.text) == (404, True)
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert daemon.http.get("/judge/support").json() == {"detail": "Not Found"}
    assert "999999" in daemon.http.get("/api/v1/runs/999999", headers=html).json()["detail"]


def test_pages_are_not_in_the_api_specification(daemon):
    paths = daemon.http.get("/openapi.json").json()["paths"]
    assert not [path for path in paths if path.startswith(("/judges", "/runs", "/sign", "/demo"))]


def test_status_prints_the_overview(daemon, project):
    done = project.run("status", "--url", daemon.url)
    assert done.returncode == 0, done.stderr
    assert re.search(r"support +untrusted +0\.57 < 0\.6 +0\.50 > 0\.1", done.stdout)
    assert done.stdout.index("support") < done.stdout.index("unreadable")
    assert done.stdout.count("\nunreadable: ") == 1


def test_status_names_a_refused_token(daemon, project, monkeypatch):
    monkeypatch.setitem(project.env, "JUDGE_MONITOR_API_TOKEN", "not-the-token")
    done = project.run("status", "--url", daemon.url)
    assert (done.returncode, "refused the token" in done.stderr) == (2, True)


def test_status_tells_a_missing_token_from_a_missing_daemon(daemon, project, monkeypatch):
    monkeypatch.delitem(project.env, "JUDGE_MONITOR_API_TOKEN")
    assert "No token found" in project.run("status", "--url", daemon.url).stderr
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = project.run("status", "--url", f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert (done.returncode, "No daemon answers" in done.stderr) == (2, True)
