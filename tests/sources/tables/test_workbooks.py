import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.core.errors import InputError

HEADER = ["question", "answer", "label"]
TABLE = [HEADER, ["q", "a", "pass"]]


def workbook(edit=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(out := io.BytesIO())
    return out.getvalue()


def repacked(content, changes):
    """`changes` maps the name of a part to a function from its bytes to new ones."""
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        parts = {name: old.read(name) for name in old.namelist()}
        for name in parts | changes:
            new.writestr(name, changes.get(name, bytes)(parts.get(name, b"")))
    return out.getvalue()


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        ("007", "General", "007"),
        (" a\n b ", "@", " a\n b "),
        (4, "General", "4"),
        (0.1 + 0.2, "General", "0.3"),
        (123456789012, "General", "123456789012"),
        (7, "000", "007"),
        (1.5, "0.00", "1.50"),
        (0.155, "0.0%", "15.5%"),
        (-1200, '"$"#,##0.00', "-$1,200.00"),
        (True, "0.00", "TRUE"),
        (datetime.date(2024, 1, 2), "yyyy-mm-dd", "2024-01-02"),
        ("=1+1 & <b>", "General", "=1+1 & <b>"),
    ],
)
def test_a_cell_reads_as_it_is_shown(shelf, value, code, shown):
    def style(book):
        book["data"]["B2"].number_format = code

    content = workbook(style, data=[HEADER, ["q", value, 1]])
    assert shelf.rows(content) == [("q", shown, "pass")]


def test_titles_margins_and_merged_cells(shelf):
    rows = [["Labels"], [], [None, *HEADER], [None, "q", "a", True], [None, None, "b", False]]

    def merge(book):
        book["data"].merge_cells("A1:D1")
        book["data"].merge_cells("B4:B5")

    assert shelf.rows(workbook(merge, data=rows)) == [("q", "a", "pass"), ("q", "b", "fail")]


def test_the_sheet_with_the_columns_is_read(shelf):
    notes, other = [["How to", "label"]] * 9, [HEADER, ["r", "b", "fail"]]
    assert shelf.rows(workbook(notes=notes, data=TABLE)) == [("q", "a", "pass")]
    both = workbook(May=TABLE, June=other)
    assert 'sheet = "May"' in shelf.refusal(both)
    assert shelf.rows(both, sheet="june") == [("r", "b", "fail")]
    assert 'Did you mean "June"' in shelf.refusal(both, sheet="Jun")


def test_an_error_cell_matters_only_where_it_is_used(shelf):
    content = workbook(data=[[*HEADER, "ratio"], ["q", "a", 1, "#DIV/0!"]])
    assert shelf.rows(content) == [("q", "a", "pass")]
    assert "row 2: A cell holds the spreadsheet error #DIV/0!" in shelf.refusal(
        content, columns=("ratio",)
    )


def test_a_small_file_that_would_fill_memory_is_refused(shelf):
    def stray(book):
        book["data"]["XFD1000000"] = "x"

    assert "limit of 8,000,000 cells" in shelf.refusal(workbook(stray, data=TABLE))

    row = b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>'
    rows = b"<sheetData>%b</sheetData>" % b"".join(row % (n, n) for n in range(1, 300))
    repeated = {
        "xl/sharedStrings.xml": lambda _: b"<sst><si><t>%b</t></si></sst>" % (b"x" * 2**20),
        "xl/worksheets/sheet1.xml": lambda _: b"<worksheet>%b</worksheet>" % rows,
    }
    assert "unpacks to over the limit" in shelf.refusal(repacked(workbook(data=TABLE), repeated))

    content = bytearray(workbook(data=TABLE))
    declared_size = content.rindex(b"PK\x01\x02") + 24
    content[declared_size : declared_size + 4] = (1 << 30).to_bytes(4, "little")
    assert "unpacks to over the limit" in shelf.refusal(bytes(content))


SOUND = workbook(data=[*TABLE, [1.5, "=1", 0]])
PARTS = ["workbook.xml", "styles.xml", "_rels/workbook.xml.rels", *["worksheets/sheet1.xml"] * 3]


@settings(max_examples=200)
@given(
    st.sampled_from(PARTS),
    st.integers(0, 1200),
    st.integers(0, 30),
    st.sampled_from([b"", b"<", b'"', b"9", b"0", b"\xff", b"ZZ", b"-1"]),
)
def test_a_damaged_workbook_loads_or_is_refused(shelf, part, start, length, piece):
    edit = {f"xl/{part}": lambda xml: xml[:start] + piece + xml[start + length :]}
    try:
        said = [case.label for case in shelf.load(repacked(SOUND, edit)).cases]
    except InputError as error:
        said = error.problems
    assert all(text in ("pass", "fail") or "gold.csv" in text for text in said)
