"""One daemon for a whole test file, with a judge of every kind and condition."""

from types import SimpleNamespace

import pytest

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


def add_judges(project):
    project.add_judge("support", alert_labels={"team": "care"})
    project.add_judge("sound", [row for n, row in enumerate(sums(90)) if n not in FALSE_PASSES])
    project.add_judge(
        "pairs",
        [{"question": f"What is {n} + 1?", "good": n + 1, "bad": n + 2} for n in range(40)],
        "{{question}}\nA: {{good}}\nB: {{bad}}\n",
        {"answers": ["good", "bad"], "first_wins": True},
        kind="pairwise",
        model="always-first",
    )
    scores = [row | {"label": 5 if row["label"] == "pass" else 1} for row in sums()]
    project.add_judge("scores", scores, kind="score", scale=[1, 5], pass_mark=4, model="scorer")
    project.add_judge(
        "marked-up",
        [row | {"answer": FORMULA + MARKUP, "topic": MARKUP} for row in sums(6)],
        RUBRIC + MARKUP,
        {"slices": ["topic"]},
        model="marked-up",
        alert_labels={"team": MARKUP},
    )
    project.add_judge("leaving", sums(6))
    project.add_judge("unreadable", rubric="{{no such column}}")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """The project, its provider, and its daemon once every judge that can be read is measured."""
    with (
        LoopbackProvider(answer) as provider,
        Project(tmp_path_factory.mktemp("mixed"), provider.url) as project,
    ):
        add_judges(project)
        daemon = project.serve()
        for name in project.config["judges"].keys() - {"unreadable"}:
            daemon.settled(name)
        yield SimpleNamespace(project=project, provider=provider, daemon=daemon)


def run_page(daemon, name):
    return f"/runs/{daemon.judge(name)['last_run']['id']}"
