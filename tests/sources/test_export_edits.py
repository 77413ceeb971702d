"""Labels that an export puts on the rows that a gold file already has."""

import json
from dataclasses import replace

import pytest

from monitor.sources.export import GoldExport
from monitor.sources.gold import read_gold_files
from tests.sources.test_export import FORMATS, delimited, json_lines, queued


def read(config, version, *contents):
    config = config.model_copy(update={"path": config.path[: len(contents)]})
    return read_gold_files(config, version, dict(zip(config.path, contents, strict=True))).gold


def describe(shelf, *sources, **keys):
    config, version = shelf.describe(*sources, **keys)
    return config.of_judge("ours"), version


@pytest.mark.parametrize("asked", [None, "jsonl"])
@pytest.mark.parametrize("name", FORMATS)
def test_a_correction_and_a_first_label_are_written_in_their_cells(shelf, name, asked):
    export = GoldExport("ours", *describe(shelf, FORMATS[name]), {})
    far, hot = export.cases
    new = queued(question="New?", answer="No")
    file = export.file([new], asked, {far.id: "fail"})
    assert file.extension == (asked or name.partition(",")[0])
    # Read as by any other program, which knows nothing of the marks.
    gold = shelf.load(file.content)
    assert gold.cases == [replace(far, label="fail"), hot, new]
    assert len(gold.notes.set_aside) == 1


@pytest.mark.parametrize(
    ("rows", "keys"),
    [
        ([{"ann": 1, "bo": 1}], {"label": ["ann", "bo"]}),
        ([{"label": [1, 1, 0]}], {}),
        ([{"label": 1}, {"label": 1}, {"label": 1}], {}),
        ([{"label": 1, "who": "Ann"}, {"label": 1, "who": "Bo"}], {"rater": "who"}),
        ([{"human": {"ok": 1}}], {"label": "human.ok"}),
    ],
    ids=["rater columns", "a list", "repeated rows", "rater rows", "nested"],
)
def test_a_correction_overrules_the_raters_in_place_of_its_source_or_beside_it(shelf, rows, keys):
    source = json_lines([{"question": "q", "answer": "a", **row} for row in rows])
    export = GoldExport("ours", *describe(shelf, source, **keys), {})
    (case,) = export.cases
    content = export.file([], corrected={case.id: "fail"}).content
    if len(rows) < 3:
        written = [json.loads(line) for line in content.splitlines()]
        assert all(row.items() <= each.items() for row, each in zip(rows, written, strict=True))

    both = describe(shelf, source, content, **keys)
    assert read(*both, content).cases == [replace(case, label="fail")]
    assert read(*both, source.encode(), content).cases == [replace(case, label="fail")]
    again = GoldExport("ours", *both, {}).file([], corrected={case.id: "pass"}).content
    assert read(*both, again).cases == [case]


def test_a_judge_on_the_same_labels_does_not_gain_the_correction(shelf):
    config, version = describe(shelf, "question,answer,label\nq,a,pass\n")
    twin = config.of_judge("twin")
    export = GoldExport("ours", config, version, {"twin": twin})
    content = export.file([], corrected={export.cases[0].id: "fail"}).content
    assert [read(each, version, content).cases[0].label for each in (config, twin)] == [
        "fail",
        "pass",
    ]


def test_a_log_gains_a_label_column(shelf):
    rows = [{"question": f"q{n}", "answer": "a", "trace": n} for n in range(3)]
    export = GoldExport("ours", *describe(shelf, delimited(rows)), {})
    content = export.file([queued(question="q1", answer="a")]).content
    assert [line.split(",")[:4] for line in content.decode().splitlines()] == [
        ["question", "answer", "trace", "label"],
        ["q0", "a", "0", ""],
        ["q1", "a", "1", "fail"],
        ["q2", "a", "2", ""],
    ]
