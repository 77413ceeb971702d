import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.config.judge import GoldConfig
from monitor.core.cases import Case, case_id
from monitor.core.version import Version
from monitor.sources.export import gold_file, spreadsheet_cell
from monitor.sources.gold import load_gold
from tests.support.project import sums

_AWKWARD = ["=1+1", "'", "-", "@", "\t", "\r", "\n", "\r\n", '"', ", ", ";", " ", "é", "\0", "[1]"]
TEXT = st.lists(st.sampled_from([*_AWKWARD, "x", "\ufeff"]), max_size=3).map("".join)
COLUMNS = ("in.question", "=x", "y")
TIES = {"verdicts": {"a": ("A",), "b": ("B",), "tie": ("tie",)}}
SETUPS = {
    "own words": {"values": {"pass": ["fail", "+1"], "fail": ["-1"]}, "encoding": "cp1252"},
    "rater columns": {"label": ["human.ann", "human.bo"]},
    "rater rows": {"rater": "who"},
    "pairs": {"answers": COLUMNS[1:], "values": {"a": "0", "b": "1"}, "judge": TIES},
    "first wins": {"answers": COLUMNS[1:], "first_wins": True, "judge": TIES},
    "scores": {"judge": {"kind": "score", "scale": (-2, 2)}},
}


@pytest.mark.parametrize("setup", SETUPS)
@settings(max_examples=40)
@given(data=st.data(), format=st.sampled_from(["csv", "jsonl"]))
def test_an_export_reads_back_as_the_same_cases(shelf, setup, data, format):
    keys = SETUPS[setup] | {"columns": COLUMNS, "critical": "incident", "slices": "topic"}
    config, version = shelf.describe("", **keys)
    texts = st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=5, unique_by=lambda t: t[0])
    cases = [
        Case(
            case_id(fields),
            fields,
            data.draw(st.sampled_from(version.classes)),
            data.draw(st.booleans()),
            data.draw(st.sampled_from([{}, {"topic": "=tax"}])),
            data.draw(st.booleans()),
        )
        for fields in (dict(zip(COLUMNS, row, strict=True)) for row in data.draw(texts))
    ]
    content = gold_file(cases, config, version, format).content
    assert shelf.load(content, **keys).cases == cases
    assert shelf.load(content, content, **keys).cases == cases


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_beside_its_source_changes_nothing(shelf, format):
    source = "question,answer,label\n=q,'=a,1\n=q,'=a,0\n=q,'=a,1\nr,b,0\nr,b,0\ns,c,1\ns,c,0\n"
    before = shelf.load(source)
    assert before.cases[0].fields == {"question": "=q", "answer": "'=a"}
    content = gold_file(before.cases, *shelf.describe(source), format).content
    after = shelf.load(source, content)
    assert after.cases == before.cases
    assert after.notes.human_ceiling == before.notes.human_ceiling


def test_formulas_stay_text_in_csv_and_json_is_left_alone(shelf):
    source = "question,answer,label\n=1+1,@é,pass\n"
    arguments = shelf.load(source).cases, *shelf.describe(source)
    text = gold_file(*arguments).content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text)))[1][:3] == ["'=1+1", "'@é", "pass"]
    assert json.loads(gold_file(*arguments, "jsonl").content)["question"] == "=1+1"
    cells = [spreadsheet_cell(text) for text in (" =1", "\tx", "-2", "a=b", "'tis", "")]
    assert cells == ["' =1", "'\tx", "'-2", "a=b", "'tis", ""]


@pytest.mark.parametrize(
    ("path", "suffix"),
    [
        ("gold.CSV", ".csv"),
        ("https://example.com/export?format=csv&gid=0", ".csv"),
        ("csv/gold.xlsx", ".jsonl"),
    ],
)
def test_the_default_format_follows_the_first_file(path, suffix):
    assert gold_file([], GoldConfig(path=[path, "more.csv"]), Version()).suffix == suffix


def test_the_daemon_exports_a_file_that_can_replace_the_original(project):
    rows = [*sums(), {"question": "=What is 61 + 1?", "answer": "62\r\n", "label": "pass"}]
    project.add_judge(rows=rows)
    config, version = (
        GoldConfig(path=str(project.folder / "support.csv")),
        Version(columns=("question", "answer")),
    )
    before = load_gold(config, version).cases
    daemon = project.serve()
    (project.folder / "support.csv").write_bytes(
        daemon.http.get("/api/v1/judges/support/gold").content
    )
    assert load_gold(config, version).cases == before
