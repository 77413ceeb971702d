"""A file is read in the encoding that it was saved in, or its owner is told of the doubt."""

import pytest

HEADER = "question,answer,label\n"
WESTERN = ["£5", "naïve", "¿Qué año?", "São João", "Ærø på", "½ °C"]
OTHERS = [
    ("Привет, как у вас сегодня дела", "cp1251"),
    ("Zażółć gęślą jaźń, proszę", "cp1250"),
    ("返金ポリシーは何ですか", "cp932"),
]


def english(rows):
    return "".join(f"Question {n},Within thirty days,pass\n" for n in range(rows))


def row(question):
    return f'"{question}",,fail\n'


@pytest.mark.parametrize("rows_before", [0, 500])
@pytest.mark.parametrize("text", WESTERN)
def test_one_western_word_is_read_and_the_guess_is_shown(shelf, text, rows_before):
    content = HEADER + english(rows_before) + row(text)
    (cases, _), *_, [caveat] = shelf.read(content.encode("cp1252"))
    assert cases[-1].fields["question"] == text
    assert f'read as windows-1252, which makes line {rows_before + 2} say ""{text}' in caveat


@pytest.mark.parametrize(("text", "encoding"), OTHERS)
def test_a_few_lines_in_another_code_page_are_read_and_the_guess_is_shown(shelf, text, encoding):
    content = HEADER + english(20) + row(text) * 5
    (cases, _), *_, [caveat] = shelf.read(content.encode(encoding))
    assert cases[-1].fields["question"] == text
    assert "line 22" in caveat
    assert text in caveat


@pytest.mark.parametrize(("text", "encoding"), OTHERS)
def test_a_few_such_lines_in_a_long_english_file_need_the_encoding_named(shelf, text, encoding):
    content = (HEADER + english(500) + row(text) * 5).encode(encoding)
    assert "line 502" in shelf.read(content).caveats[0]
    (cases, _), *_, caveats = shelf.read(content, encoding=encoding)
    assert (cases[-1].fields["question"], caveats) == (text, [])


def test_curly_quotes_far_into_a_western_file_are_read(shelf):
    start = row("Größe, señor " + "x" * 300_000)
    assert shelf.rows((HEADER + start + row("It’s €5")).encode("cp1252"))[-1][0] == "It’s €5"


@pytest.mark.parametrize(
    "text",
    [
        "“é” €",
        "+AGE-",
        "~{<:~}",
        "\x1b$B",
        "\ufffd",
        "<meta charset='koi8-r'> é",
        "x" * 300_000 + "é",
    ],
    ids=lambda text: ascii(text[-12:]),
)
def test_utf8_is_never_put_to_a_guess(shelf, text):
    (cases, _), *_, caveats = shelf.read(HEADER + row(text))
    assert (cases[0].fields["question"], caveats) == (text, [])


def test_a_named_encoding_is_for_the_files_that_are_neither_utf8_nor_marked(shelf):
    named = (HEADER + row("Ça")).encode("cp850")
    marked = (HEADER + row("ü")).encode("utf-16")
    (cases, _), *_, caveats = shelf.read(named, HEADER + row("ñ"), marked, encoding="CP850")
    assert [case.fields["question"] for case in cases] == ["Ça", "ñ", "ü"]
    assert caveats == []


@pytest.mark.parametrize(("text", "encoding"), [("€5", "iso8859-15"), ("q", "utf-16-le")])
def test_an_encoding_that_is_never_guessed_can_be_named(shelf, text, encoding):
    content = (HEADER + row(text)).encode(encoding)
    assert shelf.rows(content, encoding=encoding) == [(text, "", "fail")]


WINDOWS = (HEADER + row("é")).encode("cp1252")
REFUSED = {
    '"klingon" is not an encoding': (WINDOWS, "klingon"),
    "not text in ascii": (WINDOWS, "ascii"),
    "not text in utf-8": (WINDOWS, "utf-8"),
    "not text in utf-16le": ((HEADER + row("q")).encode("utf-16")[:-1], None),
    "not text in a known encoding": ((HEADER + row("x" * 300_000)).encode() + b"\x81,a,1\n", None),
    "Line 3 is not UTF-8, unlike": ((HEADER + row("é")).encode() + b"\xe9,a,1\n", None),
    "Line 2 is not UTF-8, unlike": (HEADER.encode("utf-8-sig") + b"\xe9,a,1\n", None),
    "UTF-16 with no byte-order mark": ((HEADER + row("q")).encode("utf-16-le"), None),
    "It is empty": (b"", None),
}


@pytest.mark.parametrize("message", REFUSED)
def test_text_that_would_be_garbled_is_refused_and_nothing_is_logged(shelf, caplog, message):
    content, named = REFUSED[message]
    assert message in shelf.refusal(content, encoding=named)
    assert caplog.records == []
