"""`monitor.measure` and `judge-monitor measure`, which must agree with each other."""

import enum
import json
import math
import re

import numpy as np
import openpyxl
import pytest
from sklearn.metrics import cohen_kappa_score

import monitor
from tests.runs.test_recorded import add_recorded, calibrated, export

FIGURES = ("kappa", "false_positive_rate", "invalid_rate", "confusion", "status", "reasons")


def command(project, labels, verdicts, *options):
    pairs = zip(labels, verdicts, strict=True)
    project.write_gold([{"human": label, "judge": verdict} for label, verdict in pairs])
    columns = ("--label", "human", "--verdict", "judge")
    return project.run("measure", "support.csv", *columns, *options)


def noisy(classes):
    random = np.random.default_rng(1)
    labels = random.choice(classes, 200)
    return labels, np.where(random.random(200) < 0.3, random.choice(classes, 200), labels)


@pytest.mark.parametrize(
    ("classes", "kind", "weights"),
    [
        ([True, False], "pass_fail", None),
        ([1.0, 0.0], "pass_fail", None),
        ([1, -1], "pass_fail", None),
        (["Correct", "Incorrect"], "pass_fail", None),
        (["good", "ok", "bad"], "category", None),
        (["yes", "no", "unsure"], "category", None),
        (["Billing issue", "None", "skip", "invalid"], "category", None),
        (["A", "B", "tie"], "category", None),
        ([1, 2, 3, 4, 5], "score", "quadratic"),
        ([-1, 0, 1], "score", "quadratic"),
    ],
)
def test_the_kind_is_worked_out_and_kappa_is_scikit_learns(project, classes, kind, weights):
    labels, verdicts = noisy(classes)
    result = monitor.measure(labels, verdicts)
    assert (result.kind, result.cases) == (kind, 200)
    assert result.kappa.value == pytest.approx(cohen_kappa_score(labels, verdicts, weights=weights))
    run = json.loads(command(project, labels, verdicts, "--json").stdout)
    assert {name: run[name] for name in FIGURES} == result.model_dump(include=set(FIGURES))


def test_decimals_give_lins_concordance():
    random = np.random.default_rng(2)
    labels = random.random(300)
    verdicts = np.clip(labels + random.normal(0, 0.2, 300), 0, 1)
    covariance = np.cov(labels, verdicts, bias=True)
    lin = 2 * covariance[0, 1] / (covariance.trace() + (labels.mean() - verdicts.mean()) ** 2)
    assert monitor.measure(labels, verdicts).kappa.value == pytest.approx(lin)


@pytest.mark.parametrize(
    ("labels", "kind"),
    [(["pass", "fail"], "pass_fail"), ([4, 2], "score"), (["4/5", "2/5"], "score")],
)
def test_a_stated_scale_is_read_out_of_texts(labels, kind):
    result = monitor.measure(labels, ["Score: 4", "2/5"], scale=(1, 5), pass_mark=3)
    assert (result.kind, result.kappa.value) == (kind, 1)


@pytest.mark.parametrize(
    ("labels", "replies", "stated"),
    [
        (["yes", "no"], ["It would pass review.\nVerdict: yes", "Verdict: no"], {}),
        (["Correct", "Incorrect"], ['{"verdict": "correct"}', "Incorrect. It is 5."], {}),
        (["no", "yes"], ["Verdict: no", "Verdict: yes"], {"passing": ["no"]}),
        (["yes", "no"], ["No, nothing is wrong.\nVerdict: pass", "Verdict: fail"], {}),
        (["yes", "no"], ['{"verdict": true, "why": "no"}', '{"verdict": false}'], {}),
    ],
)
def test_replies_may_use_the_labels_words(project, labels, replies, stated):
    result = monitor.measure(labels, replies, **stated)
    assert result.confusion == {"pass": {"pass": 1}, "fail": {"fail": 1}}
    options = [f"--passing={word}" for word in stated.get("passing", ())]
    run = json.loads(command(project, labels, replies, "--json", *options).stdout)
    assert run["confusion"] == result.confusion


def test_no_label_sets_a_row_aside_and_no_verdict_is_invalid():
    labels = [None, math.nan, "", "N/A", "unsure", True, False, np.False_, False]
    verdicts = [1, 1, 1, 1, 1, np.int64(1), None, np.nan, "error"]
    result = monitor.measure(labels, verdicts)
    assert (result.set_aside, result.invalid_reasons) == (5, {"no_verdict": 3})
    assert result.confusion == {"pass": {"pass": 1}, "fail": {"invalid": 3}}
    assert (result.status, result.false_positive_rate) == ("untrusted", None)


class Grade(enum.Enum):
    PASS = "pass"
    FAIL = "fail"


@pytest.mark.parametrize(
    ("labels", "verdicts", "stated", "false_passes"),
    [
        ([1, 0, 0], np.array([0.7, 0.7, 0.69], np.float32), {"pass_mark": 0.7}, 1),
        ([5, 3, 1], ["pass", "pass", "fail"], {"pass_mark": 4}, 1),
        ([5, 3, 1], [4, 4, 2], {"pass_mark": 4}, 1),
        ([0, 1, 1], [False, False, True], {"passing": [0]}, 1),
        (["all", "part", "none"], ["all", "all", "part"], {"passing": "ALL"}, 1),
        (["**Pass**", "fail.", "FAIL"], ["pass", "pass", "fail"], {}, 1),
        (["pass", "fail", "so-so"], [1, 1, 0], {"kind": "pass_fail", "passing": ["pass"]}, 1),
        ([1, 0, 0], ["correct", "correct", "wrong"], {}, 1),
        ((Grade.PASS, Grade.FAIL, Grade.FAIL), iter(["Verdict: pass"] * 3), {}, 2),
    ],
)
def test_what_passes_can_be_stated(labels, verdicts, stated, false_passes):
    result = monitor.measure(labels, verdicts, **stated)
    assert result.false_positive_rate.value == false_passes / 2
    assert result.false_negative_rate.value == 0


@pytest.mark.parametrize(
    ("labels", "verdicts", "stated", "message"),
    [
        ([1, 0], [0.9, 0.2], {}, "Set pass_mark to the lowest verdict that passes"),
        ([1, 3, 5], [10, 55, 90], {}, "numbers from 1 to 5, .* from 10 to 90. Put them on one"),
        ([1, 3, 5], ["pass"] * 3, {}, "Set pass_mark to the lowest label that passes"),
        (["cat", "dog"], ["chat", "chien"], {}, "Write both in the same words"),
        (["pass", "fail", "psas"], ["pass", "fail", "fail"], {}, "Correct the labels that are"),
        ([1, 0, 11], [1, 0, 0], {}, "Correct the labels that are"),
        ([1, 3, 5] * 4 + [36], [1, 3, 4] * 4 + [32], {}, "Delete it if it is a total"),
        ([1, 3, 5] * 4 + [99] * 2, [5, 1, 3] * 4 + [99] * 2, {}, "The label 99 stands apart"),
        ([3, 4, 5] * 4 + [-1] * 2, [5, 3, 4] * 4 + [-1] * 2, {}, "The label -1 stands apart"),
        ([1, 0], [0.9, 0.2], {"pass_mark": 70}, "Set pass_mark on their scale, not to 70"),
        ([1, 0], ["Score: 4", "2/5"], {"pass_mark": 3}, "No verdict can be read.* set scale"),
        ([1, 0], ["90%", "20%"], {"pass_mark": 50}, 'No verdict can be read, such as "90%"'),
        ([1, 0], ["T-1", "T-2"], {}, "No verdict can be read.* the judge's column"),
        (["4/5", "2/5", "5/5"], ["4/5"] * 3, {}, "Set scale if the labels are scores"),
        (["90%", "20%", "50%"], ["90%"] * 3, {}, "Set scale if the labels are scores"),
        ([1, 0], [1], {}, "2 labels and 1 verdicts"),
        ([], [], {}, "No row has a label"),
        ("yes", "yes", {}, "labels must be a list or one column"),
        (np.ones((2, 2)), [1, 0], {}, "labels must be a list or one column"),
        ([1, 0], [1, 0], {"kind": "binary"}, 'unknown judge kind "binary"'),
        ([1, 0], [1, 0], {"thresholds": {"min_kapa": 1}}, r'Did you mean "min_kappa"\?$'),
        ([1, 9], [1, 2], {"scale": (1, 5)}, 'Unknown label "9"'),
    ],
)
def test_what_is_open_or_wrong_is_named(labels, verdicts, stated, message):
    with pytest.raises(monitor.MonitorError, match=message):
        monitor.measure(labels, verdicts, **stated)


def test_the_command_gives_the_run_of_calibrate_and_leaves_nothing(project):
    rows = export(false_passes=12)
    columns = [row["human"] for row in rows], [row["judge"] for row in rows]
    result = command(project, *columns, "--json")
    assert [each.name for each in project.folder.iterdir()] == ["support.csv"]
    measured = json.loads(result.stdout)
    add_recorded(project, rows)
    run = calibrated(project)
    assert measured.keys() == run.keys()
    same = (*FIGURES, "version", "gold", "cases", "calls")
    assert [measured[name] for name in same] == [run[name] for name in same]
    assert "read as pass/fail\n" in re.sub(" +\n", "\n", command(project, *columns).stdout)
    assert "where a pass is 0" in command(project, [0, 1], [0, 1], "--passing", 0).stdout


@pytest.mark.parametrize("row", [["#DIV/0!", 1], [1, "#DIV/0!"]])
def test_the_command_names_the_row_of_a_spreadsheet_error(project, row):
    workbook = openpyxl.Workbook()
    for each in (["human", "judge"], [1, 1], [0, 0], row):
        workbook.active.append(each)
    workbook.save(project.folder / "export.xlsx")
    result = project.run("measure", "export.xlsx", "--label", "human", "--verdict", "judge")
    assert re.search("export.xlsx row 4: .*#DIV/0!", result.stderr), result.stderr


def test_the_command_names_its_own_options(project):
    result = command(project, [1, 0], [0.9, 0.2])
    assert (result.returncode, "Set --pass-mark" in result.stderr) == (2, True)
    assert "passing from 0.5" in command(project, [1, 0], [0.9, 0.2], "--pass-mark", 0.5).stdout
    result = project.run("measure", "support.csv", "--label", "humn", "--verdict", "judge")
    assert 'no column "humn". Did you mean "human"?' in result.stderr
