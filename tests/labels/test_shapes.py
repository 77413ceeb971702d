"""Each shape of judge: label a row on the page, correct another, export, and commit the export."""

import html
import json
import re

import pytest

from tests.support.project import RUBRIC, Project, sums
from tests.support.provider import LoopbackProvider

CATEGORIES = {name: [name] for name in ("supported", "=partly", "skip")}
SIDES = "{{question}}\nA: {{a1}} {{a2}}\nB: {{b1}} {{b2}}"
CHAT = "{% for turn in chat %}{{ turn.role }}: {{ turn.text }}\n{% endfor %}{{ tries }}"
CRITERIA = {key: {"verdict_field": key, "label": key} for key in ("tone", "facts")}


def chat(n):
    return {"chat": [{"role": "user", "text": f"Line one\nline {n}"}], "tries": n}


def pair(n):
    return {"question": f"Q{n}", **{side: f"{side} {n}" for side in ("a1", "a2", "b1", "b2")}}


def plain(n):
    return {"question": f"Q{n}", "answer": "A"}


# The judge's table, its rubric, a row's fields, the label in the file, and the one that is given.
SHAPES = {
    "category": (
        {"kind": "category", "verdicts": CATEGORIES},
        RUBRIC,
        plain,
        "supported",
        "skip (class)",
    ),
    "decimals": ({"kind": "score", "scale": [0, 1]}, RUBRIC, plain, 0.5, "0.25"),
    "number": ({"scale": [0, 1], "pass_mark": 0.7}, RUBRIC, plain, "pass", "fail"),
    "sides": (
        {"kind": "pairwise", "gold": {"answers": [["a1", "a2"], ["b1", "b2"]]}},
        SIDES,
        pair,
        "a",
        "b",
    ),
    "lists": ({"placeholders": "jinja"}, CHAT, chat, "pass", "fail"),
    "support.tone": ({"criteria": CRITERIA}, RUBRIC, plain, "pass", "fail"),
    "recorded": ({"gold": {"verdict": "judge"}}, RUBRIC, plain, "pass", "fail"),
}
REPLIES = {"category": "supported", "decimals": "0.5", "number": "0.62", "sides": "A"}


def add_judge(project, shape):
    keys, rubric, fields, label, _ = SHAPES[shape]
    name = shape.partition(".")[0]
    rest = {"facts": "pass", "judge": "pass"}
    column = "tone" if "criteria" in keys else "label"
    rows = [
        {"ticket": f"T-{n}", **fields(n), column: label if n < 3 else None, **rest}
        for n in range(5)
    ]
    project.write(f"{name}.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
    gold = {"path": f"{name}.jsonl", "id": "ticket", **keys.get("gold", {})}
    table = project.add_judge(name, sums(1), rubric, **keys | {"gold": gold, "model": name})
    if "verdict" in gold:
        project.config["judges"][name] = {"gold": gold, "fields": ["question", "answer"]}
    project.save()
    return table


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    def answer(call):
        return REPLIES.get(
            call.body["model"],
            '{"tone": "pass", "facts": "pass"}' if call.body["model"] == "support" else "PASS",
        )

    with (
        LoopbackProvider(answer) as provider,
        Project(tmp_path_factory.mktemp("shapes"), provider.url) as project,
    ):
        for shape in SHAPES:
            add_judge(project, shape)
        yield project


@pytest.fixture(scope="module")
def daemon(project):
    return project.serve()


@pytest.mark.parametrize("name", SHAPES)
def test_labels_and_corrections_reach_the_run_and_the_export(project, daemon, name):
    given = SHAPES[name][-1]
    first = daemon.settled(name)
    page = daemon.http.get(f"/judges/{name}/label").raise_for_status().text
    assert re.search(r"<b>T-[34]</b> · \w+.jsonl row [45]", page)
    item = re.search(r'name="id" value="(\w+)"', page)[1]
    assert daemon.http.post(f"/judges/{name}/label", data={"id": item, "label": given}).is_redirect

    case = daemon.get(f"runs/{first['id']}/judgments")["items"][0]["case_id"]
    uncorrected = daemon.http.get(f"/judges/{name}/cases/{case}").raise_for_status()
    assert "Withdraw my label" not in uncorrected.text
    form = {"label": given, "why": "<b>misread</b>"}
    assert daemon.http.post(f"/judges/{name}/cases/{case}", data=form).is_redirect
    run = daemon.settled(name, runs=2)
    assert run["gold_diff"] == {"added": 1, "removed": 0, "relabelled": 1}
    for path in (
        f"/runs/{run['id']}",
        f"/judges/{name}/past-labels",
        f"/judges/{name}/cases/{case}",
    ):
        assert html.escape(form["why"]) in daemon.http.get(path).raise_for_status().text
    assert "1 label corrected" in daemon.http.get(f"/judges/{name}").text

    gold_sets = {each["name"]: each["gold"] for each in daemon.get("judges")["items"]}
    export = daemon.http.get(f"/judges/{name}/gold").raise_for_status()
    assert f'filename="{name}.jsonl"' in export.headers["content-disposition"]
    assert [json.loads(line)["ticket"] for line in export.text.splitlines()] == [
        f"T-{n}" for n in range(5)
    ]
    project.write(f"{name.partition('.')[0]}.jsonl", export.text)
    daemon.reload().raise_for_status()
    assert {each["name"]: each["gold"] for each in daemon.get("judges")["items"]} == gold_sets
    assert not daemon.get(f"judges/{name}/labels")["items"][0]["in_force"]
