"""However a table was saved, it gives the same cases or a message that names the cause."""

import csv
import gzip
import io
import json
from random import Random

import pytest

from monitor.config.gold import GoldConfig
from monitor.core.errors import InputError
from monitor.core.version import Version
from monitor.sources.gold import gold_columns, load_gold
from monitor.sources.tables.table import MAX_BYTES, MAX_ROWS
from tests.support.files import FileServer

HEADER = ("question", "answer", "label")
ROWS = [
    ("Zip code?", "007", "pass"),
    ("Café; prices, in €?", 'It’s "1.50"\nor so', "fail"),
    ("Größe, señor", "NA", "pass"),
    ("  So?", "true", "fail"),
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in HEADER}


def delimited(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def lines(records=RECORDS, between="\n", **options):
    return between.join(json.dumps(record, ensure_ascii=False, **options) for record in records)


CSV = delimited()
SAVED = {
    "clean": CSV,
    "byte-order mark": CSV.encode("utf-8-sig"),
    "UTF-16 from Excel": delimited(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "UTF-16 unmarked": CSV.encode("utf-16-le"),
    "UTF-32": CSV.encode("utf-32"),
    "Windows-1252": CSV.encode("cp1252"),
    "all line ends CRLF": CSV.replace("\n", "\r\n"),
    "all line ends CR": CSV.replace("\n", "\r"),
    "blank line after each": delimited(lineterminator="\r\r\n"),
    "semicolons": delimited(delimiter=";"),
    "bars": delimited(delimiter="|"),
    "declared delimiter": "sep=;\n" + delimited(delimiter=";"),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "spaced": delimited(delimiter="|", quoting=csv.QUOTE_ALL).replace("|", ", "),
    "titles": "Labels, March\nExported by,Ann,today\n,,\n" + CSV,
    "title with semicolons": "Labels, as of March, final\n\n" + delimited(delimiter=";"),
    "comment": delimited([HEADER, *ROWS[:2], ["# second batch"], *ROWS[2:]]),
    "blank rows": delimited([HEADER, (), *ROWS[:2], ("", " ", ""), *ROWS[2:], ()]),
    "joined": delimited([HEADER, *ROWS[:2]]) + "\ufeff" + delimited([HEADER, *ROWS[2:]], quoting=1),
    "joined in another order": delimited(
        [HEADER, *ROWS[:2], *(row[::-1] for row in (HEADER, *ROWS[2:]))]
    ),
    "untidy header": delimited([(" Question", "ANSWER ", "Label\u00a0"), *ROWS]),
    "untidy labels": delimited(
        [HEADER, *((*r[:2], w) for r, w in zip(ROWS, (" Yes", "0.0", "1,0", "FAIL."), strict=True))]
    ),
    "index column": delimited([("", *HEADER), *((n, *row) for n, row in enumerate(ROWS))]),
    "trailing delimiter": delimited([HEADER, *((*row, "") for row in ROWS)]),
    "unused column twice": delimited([(*HEADER, "x", "x"), *((*row, 1, 2) for row in ROWS)]),
    "JSON Lines": lines(),
    "JSON Lines, untidy": "\ufeff# labels\r\n" + lines(between=",\r\n\r\n"),
    "JSON Lines in UTF-16": lines().encode("utf-16"),
    "indented objects": lines(indent=2),
    "JSON": json.dumps(RECORDS, indent=1),
    "JSON in a fence": f"```json\n{json.dumps(RECORDS)}\n```",
    "JSON wrapped": json.dumps({"authors": [{"name": "A"}] * 9, "set": {"examples": RECORDS}}),
    "JSON by id": json.dumps({f"case-{n}": record for n, record in enumerate(RECORDS)}),
    "JSON of columns": json.dumps(COLUMNS),
    "pandas default": json.dumps({name: dict(enumerate(COLUMNS[name])) for name in HEADER}),
    "pandas split": json.dumps({"columns": HEADER, "index": [0, 1, 2, 3], "data": ROWS}),
    "JSON Lines of rows": lines([HEADER, *ROWS]),
    "JSON rows": json.dumps([HEADER, *ROWS]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_resaved_table_gives_the_same_cases(shelf, form):
    assert shelf.rows(SAVED[form]) == ROWS
    assert len(shelf.load(SAVED[form]).notes.set_aside) == (form == "comment")


@pytest.mark.parametrize("form", [form for form in SAVED if form != "titles"])
def test_the_header_is_found_without_knowing_the_columns(shelf, form):
    config = GoldConfig(path=shelf.save(SAVED[form]), label="unknown")
    found = [name.lower() for name in gold_columns(config)]
    assert found[:3] == (["name"] if form == "JSON wrapped" else list(HEADER))


def test_line_ends_in_cells_stay_when_the_file_mixes_them(shelf):
    assert shelf.rows('question,answer,label\n"a\r\nb","c\rd",pass\n') == [
        ("a\r\nb", "c\rd", "pass")
    ]


def test_a_tsv_without_quoting_keeps_its_quotes(shelf):
    text = 'question\tanswer\tlabel\n"Hi\tx\tpass\nBye"\t"y"\tfail\n'
    assert shelf.rows(text) == [('"Hi', "x", "pass"), ('Bye"', '"y"', "fail")]


def test_a_very_long_cell_and_odd_characters_come_through(shelf):
    long, odd = "line, with words\n" * 100_000, "a\0b\u2028c\x1b[0m\x85"
    assert shelf.rows(delimited([HEADER, (long, odd, "1")])) == [(long, odd, "pass")]
    assert (
        shelf.rows(lines([{"question": n, "answer": odd, "label": 1} for n in "12"]))[1][1] == odd
    )


def test_json_values_reach_the_judge_as_written(shelf):
    text = (
        '{"question": 1.50, "answer": true, "label": 1.0}\n'
        '{"question": 12345678901234567890123, "answer": null, "label": false}\n'
        '{"question": "\\ud800", "answer": {"é": [1e3, "x", null]}, "label": "1"}\n'
    )
    assert shelf.rows(text) == [
        ("1.50", "true", "pass"),
        ("12345678901234567890123", "", "fail"),
        ("\ufffd", '{"é": [1e3, "x", null]}', "pass"),
    ]


def test_columns_may_be_nested_in_objects_lists_and_json_cells(shelf):
    record = {"In": {"a.b": "x"}, "turns": [{"text": "q"}, {"text": "r"}], "human": {"ok": "no"}}
    cells = delimited([record, map(json.dumps, record.values())])
    columns = ("in.a.b", "turns.0.text", "turns[-1].text", "turns.text")
    for content in (json.dumps(record), cells):
        (case,) = shelf.load(content, columns=columns, label="human.ok").cases
        assert case.fields == dict(zip(columns, ("x", "q", "r", '["q", "r"]'), strict=True))


def test_a_url_needs_no_name():
    with FileServer() as server:
        server.files["/export"] = lines().encode()
        gold = load_gold(GoldConfig(path=f"{server.url}/export?id=1"), Version(columns=HEADER[:2]))
    assert [case.label for case in gold.cases] == COLUMNS["label"]


GOOD = '{"question": "q", "answer": "a", "label": 1}\n'
REFUSED = {
    "gold.csv: It is empty": " \n",
    "No row makes a labelled case": "question,answer,label\nq,a,skip",
    'Its only row, "[broken", names none of the columns': "[broken",
    "row 3: It has 4 cells": "label,question,answer\n1,q,a\n1,Well, well,a\n",
    "row 2: It has 5 cells": "label,question,answer,note\n1,Well, well,a,\n1,q,a,\n",
    "row 3: It may be the rest of the short row": "question,answer,label\nDear Sir\nWhy?,a,1\n",
    "A quote in row 3 (line 4) is not closed": 'question,answer,label\n"a\nb",c,1\n"d,e,1\nf,g,0\n',
    '"answer" is there twice': "question,answer,answer,label\nq,a,b,1\n",
    'could be "Answer" or "ANSWER"': "question,Answer,ANSWER,label\nq,a,b,1\n",
    '"answer", which the rubric names. Did you mean "answr"': "question,answr,label\nq,a,1",
    'row 2: It has no "answer"': GOOD + '{"question": "r", "label": 0}',
    '"label" is there twice': GOOD.replace("}", ', "label": 0}'),
    "row 2: It is not JSON at column 17": GOOD + '{"question": "q",\n' + GOOD,
    "row 2: It is not an object": f"[{GOOD}, 7]",
    "It ends before its list does": f"[{GOOD},",
    "cases under each of train, test": f'{{"train": [{GOOD}], "test": [{GOOD}]}}',
    "a web page": "<!DOCTYPE html><html>Sign in</html>",
    "compressed": gzip.compress(CSV.encode()),
    "a Git LFS pointer": "version https://git-lfs.github.com/spec/v1\n",
    "not an xlsx file": b"PK\x03\x04 and no more",
    "nested more than 64 deep": GOOD.replace('"a"', "[" * 70 + "]" * 70),
    "Flatten it": GOOD.replace('"a"', "[" * 100_000),
    "limit of 16,384 columns": "x," * 20_000,
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_is_named(shelf, message):
    assert message in shelf.refusal(REFUSED[message])


def test_size_limits(shelf):
    for line in ("q,a,1\n", "{}\n"):
        assert "limit of 1,048,576 rows" in shelf.refusal(line * (MAX_ROWS + 1))
    # A broken first item shows that the refusal comes before any parsing.
    for document in ("[{!}%s]", '{"rows": [{!}%s]}'):
        assert "limit of 1,048,576 rows" in shelf.refusal(document % (",{}" * MAX_ROWS))
    assert "line is over the limit of 16 MB" in shelf.refusal("," * (17 << 20))
    with (huge := shelf.folder / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 256 MB"):
        load_gold(GoldConfig(path=str(huge)), Version(columns=("question",)))


def test_brackets_and_line_breaks_in_text_are_not_rows(shelf):
    row = ('\\"' + "{}\n" * (MAX_ROWS + 1), "a", "pass")
    for content in (json.dumps([dict(zip(HEADER, row, strict=True))]), delimited([HEADER, row])):
        assert shelf.rows(content) == [row]


def test_rows_with_nothing_to_judge_are_set_aside_whatever_their_label(shelf):
    cases, notes = shelf.load("question,answer,label\nq,,FALSE\n,,FALSE\n,,31\n")
    assert [case.fields for case in cases] == [{"question": "q", "answer": ""}]
    assert [each.reason for each in notes.set_aside] == ["nothing for the judge to see"]
    assert shelf.rows("answer,label\n,FALSE\n", columns=("answer",)) == [("", "fail")]


def test_problems_come_together_and_are_capped(shelf):
    first = "question,answer,label\nq,a,meh\nr,a,pass\ns,a,meh\nt,a,a,1\n"
    lines = shelf.refusal(first, "question,label\nq,so-so\n", "").splitlines()
    assert [line.split(". ")[0] for line in lines] == [
        'gold.csv row 2, row 4: In column "label": Unknown label "meh"',
        'gold.csv row 5: It has 4 cells and the header has 3; the last are "a | a | 1"',
        'gold1.csv row 2: In column "label": Unknown label "so-so"',
        'gold1.csv: There is no column "answer", which the rubric names',
        "gold2.csv: It is empty",
    ]
    many = shelf.refusal(delimited([HEADER, *(("q", "a", f"w{n}") for n in range(80))]))
    assert many.splitlines()[50:] == ["30 more problems are not listed."]


PIECES = [*(bytes([byte]) for byte in b'",;\t\r\n{}[]:\\\0\xff\xe9 1'), b'"label"', b"\\ud800"]


def assert_loads_or_is_refused(shelf, content, **keys):
    try:
        said = [case.label for case in shelf.load(content, **keys).cases]
    except InputError as error:
        said = error.problems
    assert all(text in ("pass", "fail") or "gold.csv" in text for text in said), content


def test_a_damaged_file_loads_or_is_refused(shelf):
    rng = Random(0)
    for saved in [*SAVED.values()] * 16:
        content = bytearray(saved.encode() if isinstance(saved, str) else saved)
        for _ in range(rng.choice([1, 1, 2, 4, 8])):
            start = rng.randint(0, len(content))
            length = rng.choice([0, 1, rng.randint(2, 40)])
            content[start : start + length] = rng.choice(PIECES)
        assert_loads_or_is_refused(shelf, bytes(content))


NAMES = [*HEADER, "columns", "data", "0", "", "Label", "label.x", "judge_monitor"]
SCALARS = [None, True, 0, 1, 1.5, "pass", "", "[1]", "\ud800", "escaped"]


def any_json(rng, depth):
    """A list or object of names and values that mean something to the reader."""
    values = [
        any_json(rng, depth - 1) if depth and rng.random() < 0.6 else rng.choice(SCALARS)
        for _ in range(rng.randint(0, 4))
    ]
    if rng.random() < 0.4:
        return values
    return dict(zip(rng.sample(NAMES, len(values)), values, strict=True))


def test_json_of_any_shape_loads_or_is_refused(shelf):
    rng = Random(0)
    for _ in range(600):
        document = any_json(rng, depth=rng.randint(0, 4))
        assert_loads_or_is_refused(shelf, json.dumps(document), columns=("answer",))
