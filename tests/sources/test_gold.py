"""Label words, raters, and how rows become cases."""

import json

import pytest

from monitor.core.cases import case_id
from monitor.core.errors import InputError
from monitor.core.gold import field_text, label_reader
from monitor.core.version import Version

PAIR = {"columns": ("x", "y"), "answers": ("x", "y")}
TIES = {"verdicts": {"a": ("A",), "b": ("B",), "tie": ("tie",)}}


def remarks(listed):
    return [(remark.where, remark.reason) for remark in listed]


def test_given_words_replace_the_usual_ones_of_their_class():
    read = label_reader(Version(), {"pass": ["0"], "fail": ["1"], "skip": ["Not sure"]})
    assert [read(word) for word in (0, 1.0, " not  SURE", "pass")] == [
        "pass",
        "fail",
        "skip",
        "pass",
    ]
    with pytest.raises(InputError, match='Unknown label "yes"'):
        read("yes")
    assert label_reader(Version(), {"skip": ["?"]})(True) == "pass"


def test_a_tie_is_skipped_unless_the_judge_can_say_it():
    assert label_reader(Version(kind="pairwise"), {"tie": ["0"]})(0) == "skip"
    assert label_reader(Version(kind="pairwise", **TIES), {"tie": ["0"]})(0) == "tie"


def test_scores_are_numbers_on_the_scale():
    read = label_reader(Version(kind="score", scale=(1, 5)), {"5": ["great"]})
    assert [read(word) for word in (4.0, "3/5", "Great", 3.5)] == ["4", "3", "5", "3.5"]
    for word in (0, 6, ".5", "-1", "3/10", ""):
        with pytest.raises(InputError, match="number from 1 to 5"):
            read(word)


def test_a_missing_field_is_not_an_empty_one():
    record = {"a": {"b": None, "c": [2.5, True]}}
    found = [field_text(record, column) for column in ("a.b", "A.c", "a.c.1", "a.d", "a.c.2")]
    assert found == ["", "[2.5, true]", "true", None, None]


def test_repeated_rows_are_one_case_and_the_majority_wins(shelf):
    cases, notes = shelf.load(
        "question,answer,label,incident,topic\n"
        "1,a,pass,,\n1,a,fail,INC-7, tax \n1,a,pass,no,law\n"
        "2,a,pass,,\n2,a,fail,yes,\n"
        "3,a,,,\n4,a,unsure,,\n"
        "5,a,,,\n5,a,unsure,,\n5,a,fail,0,\n",
        values={"skip": "unsure"},
        critical="incident",
        slices="topic",
    )
    assert [(c.fields["question"], c.label, c.critical, c.slices) for c in cases] == [
        ("1", "pass", True, {"topic": "tax"}),
        ("5", "fail", False, {}),
    ]
    assert remarks(notes.set_aside) == [
        ("gold.csv row 5, row 6", "split vote (1 for pass, 1 for fail), though marked critical"),
        ("gold.csv row 7", "no label"),
        ("gold.csv row 8", "labelled as skip"),
    ]
    assert [remark.reason for remark in notes.disputed] == [
        "2 for pass, 1 for fail: kept as pass",
        "1 for pass, 1 for fail: set aside",
    ]
    assert notes.words == {"pass": "pass", "fail": "fail", "unsure": "skip"}


def test_an_unclear_critical_mark_is_refused(shelf):
    content = "question,answer,label,incident\nq,a,1,low\n"
    assert 'row 2: Cannot tell whether "low"' in shelf.refusal(content, critical="incident")


def test_a_mirrored_pair_keeps_its_first_order(shelf):
    cases, notes = shelf.load("x,y,label\nq,p,A\np,q,A\np,q,1\nr,s,tie\n", **PAIR)
    assert [(c.id, c.label) for c in cases] == [(case_id({"x": "q", "y": "p"}), "b")]
    assert remarks(notes.set_aside) == [
        ("gold.csv row 5", "a tie, which the judge has no word for")
    ]
    assert shelf.rows("x,y,label\nr,s,tie\n", judge=TIES, **PAIR) == [("r", "s", "tie")]


def test_first_wins_needs_no_label(shelf):
    cases, notes = shelf.load("x,y,note\np,q,\nr,s,\ns,r,\n,,end\n", first_wins=True, **PAIR)
    assert [(case.fields, case.label) for case in cases] == [({"x": "p", "y": "q"}, "a")]
    assert [remark.reason.split()[0] for remark in notes.set_aside] == ["split", "nothing"]


VOTES = list(zip("10110100", "10100101", strict=True))
BY_COLUMN = "".join(f"{n},a,{ann},{bo},{ann}\n" for n, (ann, bo) in enumerate(VOTES))
BY_ROW = "".join(
    f"{n},a,{ann},ann\n{n},a,{bo},bo\n{n},a,{ann},cy\n" for n, (ann, bo) in enumerate(VOTES)
)
BY_LIST = [{"question": n, "answer": "a", "label": [a, b, a]} for n, (a, b) in enumerate(VOTES)]
BY_TOOL = [row | {"label": [{"choices": [vote]} for vote in row["label"]]} for row in BY_LIST]
BY_FILE = [
    "question,answer,label\n" + "".join(f"{n},a,{votes[rater]}\n" for n, votes in enumerate(VOTES))
    for rater in (0, 1, 0)
]


@pytest.mark.parametrize(
    ("files", "keys", "first_pair"),
    [
        ([f"question,answer,ann,bo,cy\n{BY_COLUMN}"], {"label": ["ann", "bo", "cy"]}, "ann/bo"),
        ([f"question,answer,label,who\n{BY_ROW}"], {"rater": "who"}, "ann/bo"),
        ([f"question,answer,label,who\n{BY_ROW}"], {}, "gold.csv label 1/gold.csv label 2"),
        ([json.dumps(BY_LIST)], {}, "label[0]/label[1]"),
        ([json.dumps(BY_TOOL)], {"label": "label.choices"}, "label.choices[0]/label.choices[1]"),
        (BY_FILE, {}, "gold.csv label 1/gold1.csv label 1"),
    ],
)
def test_raters_however_they_are_laid_out(shelf, files, keys, first_pair):
    cases, notes = shelf.load(*files, **keys)
    assert "".join(str(int(case.label == "pass")) for case in cases) == "10110100"
    assert [(pair.rows, pair.kappa) for pair in notes.human_ceiling] == [(8, 0.5), (8, 1), (8, 0.5)]
    assert "/".join(notes.human_ceiling[0].raters) == first_pair
    assert len(notes.disputed) == 2


def test_one_file_of_several_may_have_a_column_but_one_must(shelf):
    plain, marked = "question,answer,label\nq,a,1\n", "question,answer,label,incident\nr,a,0,x\n"
    cases, _ = shelf.load(plain, marked, "question,answer,label\n", critical="incident")
    assert [case.critical for case in cases] == [False, True]
    assert 'no column "incident", which gold.critical' in shelf.refusal(plain, critical="incident")
    assert 'no column "bo", which gold.label' in shelf.refusal(plain, label=["label", "bo"])


def test_pandalm_raters_agree_as_published(shelf, data):
    _, notes = shelf.load(
        (data / "gold-files/pandalm/testset-v1.json").read_bytes(),
        columns=("instruction", "input", "response1", "response2"),
        answers=("response1", "response2"),
        label=["annotator1", "annotator2", "annotator3"],
        values={"tie": 0},
    )
    found = [(pair.rows, round(pair.kappa, 2)) for pair in notes.human_ceiling]
    assert found == [(999, 0.85), (999, 0.88), (999, 0.86)]


@pytest.mark.parametrize(
    "rows",
    [
        "Is it late?,It is nine.,pass\nIs it far?,A mile.,fail\nIs it hot?,Very.,pass\n",
        "17\tThe cat sat.\t4\n18\tThe dog ran off.\t2\n",
    ],
)
def test_a_file_with_no_header_is_told_so(shelf, rows):
    assert shelf.refusal(rows).startswith("gold.csv: It has no header row: row 1, ")


def test_a_header_that_is_also_a_label_word_is_a_header(shelf):
    rows = "reply,correct\nIt is nine o'clock.,correct\nIt is a mile away.,wrong\n"
    assert 'There is no column "question"' in shelf.refusal(rows)


@pytest.mark.parametrize(
    ("code", "fix"), [("answer | upper", "no filter"), ("turns['text']", "write {{turns.text}}")]
)
def test_template_code_that_names_no_column_is_explained(shelf, code, fix):
    assert fix in shelf.refusal("answer,label\na,pass\n", columns=(code,))
