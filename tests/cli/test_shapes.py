"""Each shape of judge, from its files to its report, its page and a comparison."""

import json
import re

import pytest

from monitor.config.judge import JudgeConfig
from monitor.core.version import Version
from monitor.sources.gold import load_gold
from tests.support.project import sum_in

CLASSES = ["supported", "not supported", "invalid", "<b>skip</b>"]
TWO_TURNS = "What is {{n}} + 1?\nA: {{a1}} {{a2}}\nB: {{b1}} {{b2}}"


def rows(**cells):
    """Each of `cells` is a function of the row's number."""
    return [
        {"question": f"What is {n} + 1?", "answer": "?"} | {key: of(n) for key, of in cells.items()}
        for n in range(80)
    ]


def add_shapes(project, provider):
    project.add_judge(
        "category",
        rows(label=lambda n: CLASSES[n % 4]),
        kind="category",
        verdicts={name: [name] for name in CLASSES},
        passing=["supported"],
        model="claude-category",
    )
    project.add_judge(
        "cut",
        rows(label=lambda n: "pass" if n > 40 else "fail"),
        scale=[0, 1],
        pass_mark=0.5,
        model="claude-cut",
    )
    project.add_judge(
        "mean",
        rows(ann=lambda n: n, bo=lambda n: n + 5),
        gold={"label": ["ann", "bo"]},
        kind="score",
        scale=[0, 100],
        pass_mark=50,
        model="claude-mean",
    )
    turns = {"a1": "good {}", "a2": "better {}", "b1": "bad {}", "b2": "worse {}"}
    project.add_judge(
        "turns",
        rows(n=str, label=lambda n: "a", **{key: text.format for key, text in turns.items()}),
        rubric=TWO_TURNS,
        gold={"answers": [["a1", "a2"], ["b1", "b2"]]},
        kind="pairwise",
        model="claude-turns",
    )

    def answer(call):
        n = sum_in(call)
        whole_side = re.search(r"([AB]): good \d+ better", call.prompt)
        return {
            "claude-category": f"Verdict: {CLASSES[n % 4]}",
            "claude-cut": f"Score: {n / 80}",
            "claude-mean": f"Score: {n + 2.25}",
            "claude-turns": whole_side and whole_side[1],
            "claude-lenient": "Score: 99.5",
        }[call.body["model"]]

    provider.answer = answer


def test_every_shape_is_trusted_reported_and_shown(project, provider):
    add_shapes(project, provider)
    assert '"17" -> 17' not in project.run("check").stdout
    report = project.run("calibrate")
    assert report.returncode == 0, report.stdout + report.stderr
    assert "pass (0.5): Score: 0.5" in report.stdout
    assert "70 to <80" in report.stdout
    assert "(class)" in report.stdout

    daemon = project.serve()
    runs = {name: daemon.runs(name)[0] for name in project.config["judges"]}
    assert runs["category"]["kappa"]["value"] == runs["turns"]["kappa"]["value"] == 1
    assert runs["cut"]["confusion"] == {"pass": {"pass": 39}, "fail": {"pass": 1, "fail": 40}}
    assert daemon.metric("judge_false_positive_ratio", judge="category") == 0
    pages = {name: daemon.http.get(f"/runs/{run['id']}").text for name, run in runs.items()}
    assert "&lt;b&gt;skip&lt;/b&gt;" in pages["category"]
    assert "<b>skip" not in pages["category"]
    assert "70 to &lt;80" in pages["mean"]
    assert "(0.5, and it passes from" in pages["cut"]
    assert "a1 + a2" in pages["turns"]


def test_decimals_can_be_compared(project, provider):
    add_shapes(project, provider)
    result = project.run("compare", "mean", "--model", "claude-lenient", "--json")
    assert json.loads(result.stdout)["outcome"] == "worse"


def test_a_half_swapped_side_is_refused(project):
    cells = dict.fromkeys(["n", "a1", "a2", "b1", "b2"], str)
    gold = {"answers": ["a1", "b1"]}
    project.add_judge("turns", rows(label=lambda n: "a", **cells), TWO_TURNS, gold, kind="pairwise")
    refusal = project.run("check")
    assert refusal.returncode == 2
    assert '[["a1", "a2"], ["b1", "b2"]]' in refusal.stderr


def words(*names):
    return {"kind": "category", "verdicts": {name: [name] for name in names}}


NQ301 = ("nq301/cases.csv", ["question", "candidate"], ["rater_1", "rater_2", "rater_3"])
PANDALM = ("*/pandalm/*.json", ["idx"], ["annotator1", "annotator2", "annotator3"])
CUT = {"scale": [0, 1], "pass_mark": 0.5}
ZERO_TO_ONE = {"kind": "score", "scale": [0, 1]}


@pytest.mark.parametrize(
    ("file", "shown", "label", "keys", "values", "cases_and_labels"),
    [
        (*NQ301, CUT, {}, (1489, 2)),
        (*NQ301, words("Yes", "No"), {}, (1489, 2)),
        (*NQ301, ZERO_TO_ONE, {"1": "Yes", "0": "No"}, (1489, 4)),
        (*PANDALM, words("0", "1", "2"), {}, (999, 3)),
        (*PANDALM, ZERO_TO_ONE, {"1": "1", "0": "2", "0.5": "0"}, (999, 7)),
        (
            "*/factcheck-gpt/*.jsonl",
            ["claim"],
            "label",
            words("true", "false", "not_enough_evidence"),
            {},
            (661, 3),
        ),
        ("*/evalsbench/*.csv", ["response"], "target", CUT, {}, (24, 2)),
        ("*/evidently*/*.csv", ["Generated review"], "Expert label", CUT, {}, (50, 2)),
        (
            "*/tulu-human-eval/*.xlsx",
            ["prompt", "completion_a", "completion_b"],
            "preference",
            {"kind": "score", "scale": [-2, 2]},
            {"2": "a-is-better", "1": "a-is-slightly-better", "0": "tie"}
            | {"-1": "b-is-slightly-better", "-2": "b-is-better"},
            (1063, 12),
        ),
    ],
)
def test_public_files_load_as_each_shape_that_fits(
    data, file, shown, label, keys, values, cases_and_labels
):
    path = next(data.glob(file))
    table = keys | {"gold": {"path": path.name, "label": label, "values": values}}
    judge = JudgeConfig.model_validate(table, context={"folder": path.parent})
    version = Version(**keys, columns=shown)
    cases, notes = load_gold(judge.gold, version)
    assert (len(cases), len({case.label for case in cases})) == cases_and_labels
    assert not notes.set_aside
