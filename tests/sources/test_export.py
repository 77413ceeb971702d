import csv
import io
import json
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.config.gold import GoldConfig
from monitor.core.cases import Case, case_id
from monitor.core.errors import InputError
from monitor.core.version import Version
from monitor.sources.export import GoldExport, cases_as_file
from monitor.sources.gold import load_gold
from monitor.sources.marks import MARK, spreadsheet_cell

_AWKWARD = ["=1+1", "'", "-", "@", "\t", "\r", "\n", "\r\n", '"', ", ", ";", " ", "é", "\0", "[1]"]
TEXT = st.lists(st.sampled_from([*_AWKWARD, "x", "1", "_x0041_<", "\ufeff"]), max_size=3).map(
    "".join
)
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
ROWS = [
    {"id": 7, "question": "Far?", "answer": "=A mile", "label": 1, "tone": "no", "cost": -1.5},
    {"id": 8, "question": "Hot?", "answer": "Sí,\nvery", "label": 0, "tone": "yes", "cost": None},
    {"id": 9, "question": "Odd?", "answer": "Yes", "label": "skip", "tone": "yes", "cost": 2},
    {"id": 3, "question": "New?", "answer": "No", "label": None, "tone": "no", "cost": 3},
]


def queued(label="fail", **fields):
    fields = fields or {"question": "-Late?", "answer": "=At 9;\r\n_x000D_"}
    return Case(case_id(fields), fields, label, from_queue=True)


def export(config, version, cases=(), format=None, **others):
    return GoldExport("ours", config, version, others).file(cases, format)


def delimited(rows, delimiter=",", end="\n"):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().replace("\n", end)


def json_lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def workbook(rows):
    book = openpyxl.Workbook()
    book.active.append(["Ask Ann before you edit this."])
    sheet = book.create_sheet("Cases")
    for cells in [["Round 2"], list(rows[0]), *(list(row.values()) for row in rows)]:
        sheet.append(cells)
    for cell in sheet["C"]:
        cell.data_type = "s"
    for styled_but_empty in ("G3", "J4", "B7", "A20"):
        sheet[styled_but_empty].number_format = "0.00"
    book.save(content := io.BytesIO())
    return content.getvalue()


def by_column(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


FORMATS = {
    "csv": delimited(ROWS),
    "csv, European": ("sep=;\r\nRound 2\r\n\r\n" + delimited(ROWS, ";", "\r\n")).encode("utf-16"),
    "csv, joined": delimited(ROWS[:2]) + delimited([dict(reversed(r.items())) for r in ROWS[2:]]),
    "tsv": delimited(ROWS, "\t"),
    "jsonl": "# Round 2\n" + json_lines(ROWS),
    "jsonl, with a header": json_lines([list(ROWS[0]), *(list(row.values()) for row in ROWS)]),
    "jsonl, indented": "".join(json.dumps(row, indent=1) for row in ROWS),
    "json": json.dumps(ROWS),
    "json, wrapped": json.dumps({"note": "Round 2", "set": {"cases": ROWS}}),
    "json, by id": json.dumps({f"Round 2, case {row['id']}": row for row in ROWS}),
    "json, lists": json.dumps(by_column(ROWS)),
    "json, columns": json.dumps({k: dict(enumerate(v, 2)) for k, v in by_column(ROWS).items()}),
    "json, split": json.dumps(
        {"columns": list(ROWS[0]), "index": [1, 2, 3, 4], "data": [list(r.values()) for r in ROWS]}
    ),
    "xlsx": workbook(ROWS),
}


@pytest.mark.parametrize("asked", [None, "csv", "jsonl"])
@pytest.mark.parametrize("name", FORMATS)
def test_an_export_keeps_every_row_and_column_and_adds_the_queue(shelf, name, asked):
    source = FORMATS[name]
    everything = {"columns": ("id", "question", "answer", "label", "cost"), "label": "tone"}
    ours, theirs = shelf.load(source).cases, shelf.load(source, **everything).cases
    file = export(*shelf.describe(source), [queued()], asked)
    assert file.extension == (asked or name.partition(",")[0])
    assert shelf.load(file.content).cases == [*ours, queued()]
    assert shelf.load(file.content, **everything).cases == theirs
    if not asked and "Round 2" in str(source).replace("\\x00", "") and name != "xlsx":
        assert b"Round 2" in file.content
    if name != "xlsx":
        once_more = export(*shelf.describe(file.content), format=asked).content
        assert export(*shelf.describe(once_more), format=asked).content == once_more


def test_json_keeps_its_types_and_new_rows_take_its_shape(shelf):
    old = '{"Meta": {"n": 1.50, "tags": [null]}, "in": {"text": "=a"}, "ok": false'
    source = f'{old}}}\n{{"in": {{"text": "b"}}, "ok": true}}\n'
    config, version = shelf.describe(source, columns=("in.text",), label="OK")
    first, _, added = export(config, version, [queued(**{"in.text": "c"})]).content.splitlines()
    assert first.decode() == f'{old}, "{MARK}": "from:gold.csv"}}'
    assert json.loads(added) == {"in": {"text": "c"}, "ok": False, MARK: "exported queued"}


def test_a_workbook_keeps_its_other_sheets_and_types(shelf):
    content = export(*shelf.describe(FORMATS["xlsx"]), [queued()]).content
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert book.worksheets[0]["A1"].value == "Ask Ann before you edit this."
    rows = list(book["Cases"].values)
    assert [row[:6] for row in rows[2:6]] == [tuple(row.values()) for row in ROWS]
    assert book["Cases"]["C7"].data_type == "s"


def test_the_document_around_a_field_is_kept(shelf):
    path = shelf.save(json.dumps({"train": ROWS[:2], "test": ROWS[:1]}), "splits.json")
    config = GoldConfig(path=[{"path": path, "field": "test"}])
    version = Version(columns=("question", "answer"))
    document = json.loads(export(config, version, [queued()]).content)
    assert (document["train"], len(document["test"])) == (ROWS[:2], 2)


def test_a_case_is_added_to_columns_that_are_inside_a_cell(shelf):
    chat = json.dumps([{"text": "Hi"}, {"text": "Bye"}])
    notes = json.dumps([{"result": [{"from_name": "ok", "value": {"choices": ["Yes"]}}]}])
    keys = {
        "columns": ("chat.0.text", "chat.-1.text"),
        "label": "notes.result[from_name=ok].value.choices",
    }
    source = delimited([{"chat": chat, "notes": notes}])
    case = queued(**dict(zip(keys["columns"], "ab", strict=True)))
    content = export(*shelf.describe(source, **keys), [case]).content
    assert shelf.rows(content, **keys) == [("Hi", "Bye", "pass"), ("a", "b", "fail")]


def test_a_queue_label_decides_a_case_that_the_file_sets_aside(shelf):
    source = "question,answer,label,topic\nq,a,1,tax\nq,a,0,tax\nr,b,1,law\ns,c,,law\n"
    cases = [queued(question="q", answer="a"), queued(question="s", answer="c")]
    content = export(*shelf.describe(source, slices="topic"), cases).content
    new, _, filled_in = shelf.load(content, slices="topic").cases
    assert (new, filled_in) == (cases[0], replace(cases[1], slices={"topic": "law"}))


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_keeps_the_votes_in_place_of_its_source_or_beside_it(shelf, format):
    source = "question,answer,label\n=q,'=a,1\n=q,'=a,0\n=q,'=a,1\nr,b,0\nr,b,0\ns,c,1\ns,c,0\n"
    before = shelf.load(source)
    assert before.cases[0].fields == {"question": "=q", "answer": "'=a"}
    content = export(*shelf.describe(source), format=format).content
    for after in (shelf.load(content), shelf.load(source, content)):
        assert after.cases == before.cases
        assert after.notes.human_ceiling == before.notes.human_ceiling


@pytest.mark.parametrize("second", [delimited, json_lines, workbook])
def test_several_files_become_one_that_can_replace_the_first_or_all(shelf, second):
    first = 'Question,answer,label\nHot?,"Sí,\nvery",1\nWet?,No,1\n'
    before = shelf.load(first, second(ROWS)).cases
    config, version = shelf.describe(first, second(ROWS))
    neighbour = GoldConfig(path=config.path[0]).of_judge("theirs")
    theirs = load_gold(neighbour, version).cases
    content = export(config, version, [queued()], theirs=neighbour).content
    for files in ([content], [content, second(ROWS)]):
        assert shelf.load(*files).cases == [*before, queued()]
    assert load_gold(neighbour, version).cases == theirs
    again = export(config, version, theirs=neighbour).content
    assert again.count(b"Far?") == 1


def test_an_export_is_readable_under_the_encoding_of_the_file_before(shelf):
    keys = {"encoding": "utf-16-le"}
    source = "question,answer,label\nq,a,pass\n".encode("utf-16-le")
    assert shelf.rows(export(*shelf.describe(source, **keys)).content, **keys) == [
        ("q", "a", "pass")
    ]


def test_a_format_that_would_change_the_cases_is_refused(shelf):
    rows = [{"in": {"text": "a"}, "label": 1}, {"in.text": "b", "label": 0}]
    with pytest.raises(InputError, match="format=jsonl"):
        export(*shelf.describe(json_lines(rows), columns=("in.text",)), format="csv")


@pytest.mark.parametrize("setup", SETUPS)
@settings(max_examples=25)
@given(data=st.data(), format=st.sampled_from(["csv", "jsonl"]))
def test_any_cases_read_back_as_they_were(shelf, setup, data, format):
    keys = SETUPS[setup] | {"columns": COLUMNS, "critical": "incident", "slices": "topic"}
    config, version = shelf.describe("", **keys)
    texts = st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=2, max_size=5, unique_by=lambda t: t[0])
    *cases, last = [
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
    content = cases_as_file(cases, config, version, format).content
    assert shelf.load(content, **keys).cases == cases
    assert shelf.load(content, content, **keys).cases == cases
    added = queued(last.label, **last.fields)
    content = export(*shelf.describe(content, **keys), [added]).content
    assert shelf.load(content, **keys).cases == [*cases, added]


@settings(max_examples=25)
@given(TEXT)
def test_any_text_can_be_added_to_a_workbook(shelf, text):
    added = queued(question="q", answer=text)
    content = export(*shelf.describe(FORMATS["xlsx"]), [added]).content
    assert shelf.load(content).cases[-1] == added


def test_formulas_stay_text_in_csv_and_numbers_stay_numbers(shelf):
    source = "question,answer,label,note,cost\n=1+1,@é,pass,+x,-2\n"
    text = export(*shelf.describe(source)).content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text)))[1][:5] == ["'=1+1", "'@é", "pass", "'+x", "-2"]
    assert json.loads(export(*shelf.describe(text), format="jsonl").content)["question"] == "=1+1"
    cells = [spreadsheet_cell(text) for text in (" =1", "\tx", "-2", "a=b", "'tis", "")]
    assert cells == ["' =1", "'\tx", "'-2", "a=b", "'tis", ""]
