"""Categories, decimals, a number against pass and fail, and sides of several columns."""

import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn.metrics import cohen_kappa_score

from monitor.config.judge import JudgeConfig
from monitor.core.comparison import compare
from monitor.core.confusion import confusion_grid, label_counts
from monitor.core.gold import SKIP, LabelWords, given_verdict_reader
from monitor.core.raters import LabelledRow, merge
from monitor.core.scale import number_text
from monitor.core.sides import unswapped_twins
from monitor.core.summarise import figures, summarise
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from tests.support.simulated_judges import JUDGES, categories, measured, repeated, scored

CUT = Version(columns=("answer",), scale=(0, 1), pass_mark=0.7)
TWO_TURNS = Version(
    kind="pairwise", columns=("a1", "a2", "b1", "b2"), answers=(("a1", "a2"), ("b1", "b2"))
)
NAMES = ["supported", "not supported", "skip", "invalid", "ünï", "7", "x"]
quickly = settings(max_examples=40, deadline=None, derandomize=True)


@quickly
@given(st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from([*NAMES, "?"])), min_size=2))
def test_kappa_of_categories_is_scikit_learns(pairs):
    labels, replies = zip(*pairs, strict=True)
    assume(len(set(labels)) > 1)
    version = categories(NAMES)
    words, reader = LabelWords(version, {}), VerdictReader(version)
    verdicts = [reader.read(f"Verdict: {reply}").verdict for reply in replies]
    summary = summarise(*measured(version, map(words.read, labels), verdicts))
    assert summary.kappa.value == pytest.approx(cohen_kappa_score(labels, replies), abs=1e-9)
    assert summary.invalid_rate.value == pytest.approx(replies.count("?") / len(pairs))


@quickly
@given(
    st.sampled_from([(0, 1), (1, 5), (-2.5, 2.5), (0, 1000)]),
    st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=2),
)
def test_kappa_of_decimals_is_lins_concordance(scale, shares):
    low, high = scale
    x, y = low + np.array(shares).T * (high - low)
    assume(x.std() > 0.01)
    lin = 2 * np.cov(x, y, ddof=0)[0, 1] / (x.var() + y.var() + (x.mean() - y.mean()) ** 2)
    labels, verdicts = ([*map(number_text, side.tolist())] for side in (x, y))
    kappa = figures(*measured(scored(*scale), labels, verdicts)).kappa
    assert kappa.value == pytest.approx(lin, abs=1e-7)


def test_distinct_decimals_take_linear_memory_and_a_small_table():
    rng = np.random.default_rng(0)
    run = JUDGES["decimals"].sample(10_000, rng)
    again = repeated(run, 0.1, rng)
    tracemalloc.start()
    summary = summarise(*run)
    outcome = compare(run, again).change.outcome
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (peak < 100e6, outcome) == (True, "worse")
    assert list(summary.confusion)[:2] == ["0 to <0.1", "0.1 to <0.2"]
    assert sum(sum(row.values()) for row in summary.confusion.values()) == 10_000


def test_whole_scores_are_stored_as_they_are_but_their_invalid_rates_go_by_band():
    labels = [*map(str, range(100))] * 2
    verdicts = [None if int(label) < 4 else label for label in labels]
    summary = summarise(*measured(scored(0, 100), labels, verdicts))
    assert summary.confusion["73"] == {"73": 2}
    assert summary.invalid_by_class["0 to <10"] == 0.4


def test_no_band_holds_both_passes_and_fails():
    version = scored(0, 100, 75)
    labels = [*map(str, range(101))]
    summary = summarise(*measured(version, labels, ["75"] * 101))
    grid = confusion_grid(version.judge_kind, summary.confusion)
    assert summary.confusion == {label: {"75": 1} for label in labels}
    assert grid.verdicts[7:] == [
        "70 to <75",
        "75 to <80",
        "80 to <90",
        "90 to <100",
        "100",
        "invalid",
    ]
    false_passes = [c.judgments for row in grid.rows.values() for c in row if c.is_false_pass]
    assert sum(false_passes) == summary.passes.false_passes == 75
    assert label_counts(version.judge_kind, dict.fromkeys(labels, 1))["70 to <75"] == 5


@pytest.mark.parametrize(("verdict", "missed"), [("4", 0), ("5", 0), ("3.9", 1), (None, 1)])
def test_a_critical_mean_need_not_be_hit_exactly(verdict, missed):
    run = measured(scored(1, 5), ["4.5"], [verdict], critical=True)
    assert summarise(*run).critical_missed == missed


def test_one_stray_invalid_reply_does_not_condemn_one_class_of_many():
    labels = [*"abcde"] * 10
    verdicts = [None if n == 0 or label == "e" else label for n, label in enumerate(labels)]
    assert summarise(*measured(categories("abcde"), labels, verdicts)).invalid_by_class == {"e": 1}


@pytest.mark.parametrize(
    "names",
    [
        ("supported", "partly supported", "unsupported", "not supported"),
        ("A+", "A", "A-", "C++", "C#", "C"),
        ("yes, but", "yes", "no", "N/A", "none"),
        ("bug: crash", "bug", "a or b", "billing/refund", "billing"),
        ("👍", "👎", "支持", "不支持"),
        ("<5", "5-10", ">10", "10", "1.5"),
    ],
)
@pytest.mark.parametrize(
    "form",
    ["{}", "Why.\nVerdict: {}", "Why.\n**Category:** {}.", '{{"verdict": "{}"}}', "Why.\n{}"],
)
def test_a_category_of_any_spelling_is_read(names, form):
    reader = VerdictReader(categories(names))
    assert tuple(reader.read(form.format(name)).verdict for name in names) == names


@pytest.mark.parametrize(
    "reply",
    ["Verdict: not supported", "mostly supported", "Verdict: supported, but only in part", "A+"],
)
def test_a_category_that_is_denied_or_hedged_is_not_read(reply):
    version = categories(["supported", "unsupported", "A"], passing=("supported",))
    assert VerdictReader(version).read(reply).verdict is None


def test_a_class_called_skip_is_no_skip():
    version = categories(["skip", "keep"])
    words = LabelWords(version, {"(skip)": ["unsure"]})
    assert words.read("Skip") in version.classes
    assert words.read("unsure") == words.read(words.write(SKIP)) == SKIP
    assert words.write(words.read("skip")) == "skip"


@pytest.mark.parametrize(
    ("reply", "stop", "verdict", "number"),
    [
        ("0.7", "complete", "pass", 0.7),
        ("Why.\nScore: .69", "complete", "fail", 0.69),
        ('{"verdict": 1e-05}', "complete", "fail", 0.00001),
        ("Score: 0.9/1.0\nConfidence: 0.2", "complete", "pass", 0.9),
        ("Score: 1.2", "complete", None, None),
        ("Score: 1%", "complete", None, None),
        ("Score: 0.6-0.8", "complete", None, None),
        ("Score: 1\nActually, 0.5.", "complete", None, None),
        ("Score: 0", "truncated", None, None),
        ("Score: 0.", "truncated", None, None),
        ("Score: 0.6", "truncated", None, None),
        ("0", "truncated", "fail", 0),
    ],
)
def test_a_number_is_cut_at_the_pass_mark_and_can_be_read_back(reply, stop, verdict, number):
    reader = VerdictReader(CUT)
    read = reader.read_with_number(reply, stop)
    assert (read.verdict, read.number) == (
        verdict,
        number,
    )


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [("Score: 4\nThe right total is 2.5.", "4"), ("Score: 4\nI would make it 3.5.", None)],
)
def test_a_decimal_in_passing_does_not_spoil_a_whole_score(reply, verdict):
    assert VerdictReader(scored(1, 5)).read(reply).verdict == verdict


def test_a_given_number_is_never_taken_for_a_label_word():
    read = given_verdict_reader(Version(scale=(1, 5), pass_mark=3.5), {})
    assert [*map(read, [1, "3.5", 0, True, "fail", "skip"])] == [
        *("fail", "pass", None, "pass", "fail", None)
    ]


@pytest.mark.parametrize(
    ("version", "reply", "verdict"),
    [
        (Version(), "true", "pass"),
        (Version(verdict_field="ok"), '{"ok": 0}', "fail"),
        (scored(0, 1), "true", None),
        (TWO_TURNS, "1", None),
    ],
)
def test_a_function_may_return_a_boolean_where_that_is_plain(version, reply, verdict):
    of_function = version.model_copy(update={"function": "graders:grade"})
    assert VerdictReader(of_function).read(reply).verdict == verdict


def row(fields, *labels):
    return LabelledRow("gold.csv", "row", fields, tuple(zip("xyz", labels, strict=False)))


def test_a_score_is_its_raters_mean():
    rows = [row({"answer": "p"}, "4", "5"), row({"answer": "q"}, "0.1", SKIP, "0.2")]
    cases, notes = merge(rows, scored(0, 5))
    assert ([case.label for case in cases], notes.set_aside) == (["4.5", "0.15"], [])
    assert not notes.disputed
    _, notes = merge(rows, scored(0, 5, pass_mark=5))
    assert [each.reason for each in notes.disputed] == ["1 for 4, 1 for 5: kept as 4.5"]


def test_whole_sides_trade_places_and_only_a_whole_mirror_is_the_same_case():
    kind = TWO_TURNS.judge_kind
    fields = dict(zip(TWO_TURNS.columns, "pqrs", strict=True))
    mirror = kind.mirror_fields(fields)
    assert "".join(mirror.values()) == "rspq"
    half_swapped = fields | {"a1": "r", "b1": "p"}
    cases, _ = merge([row(fields, "a"), row(mirror, "b"), row(half_swapped, "b")], TWO_TURNS)
    assert [case.label for case in cases] == ["a", "b"]


@pytest.mark.parametrize(
    ("answers", "others", "refused"),
    [
        ("a1 b1", "a2 b2", True),
        ("answerA answerB", "sourcesA sourcesB", True),
        ("chosen rejected", "chosen_turn_2 rejected_turn_2", True),
        ("response_1 response_2", "followup_response_1 followup_response_2", True),
        ("answer_1 answer_2", "question_1 question_2 ref_answer_1 ref_answer_2", False),
        ("answer_a answer_b", "option_a option_b option_c", False),
    ],
)
def test_a_half_swapped_side_is_seen_by_its_names(answers, others, refused):
    assert bool(unswapped_twins(tuple(answers.split()), others.split())) is refused


def test_a_version_is_named_alike_however_its_numbers_and_sides_are_written():
    assert scored(1.0, 5.0, 4.0).hash == scored(1, 5, 4).hash
    assert Version(answers=[["a"], ["b"]]).hash == Version(answers=["a", "b"]).hash


TWO = {"kind": "category", "verdicts": {"x": "x", "y": "y"}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "category"}, "needs 2 to 200 classes"),
        (TWO | {"passing": "z"}, 'passing has "z", but takes only: x, y'),
        (TWO | {"passing": ["x", "y"]}, "nothing could fail"),
        (TWO | {"verdicts": {"x": "x", "X": "y"}}, "differ only in case"),
        (TWO | {"verdicts": {"x": "a_b", "y": "a b"}}, "could not tell"),
        (TWO | {"gold": {"values": {"z": "z"}}}, 'has "z", but takes only: x, y, skip'),
        ({"passing": "pass"}, 'passing needs kind = "category"'),
        ({"scale": [0, 1]}, "needs both scale and pass_mark"),
        ({"scale": [0, 1], "pass_mark": 7}, "pass_mark must be on the scale"),
        ({"kind": "score", "scale": [5, 1]}, "the lowest number and then the highest"),
        ({"kind": "score", "scale": [0, float("nan")]}, "scale"),
        ({"kind": "pairwise", "gold": {"answers": [["a", "b"], ["c"]]}}, "have 2 and 1 columns"),
        ({"kind": "pairwise", "gold": {"answers": [["a", "b"], ["c", "a"]]}}, "named twice"),
    ],
)
def test_a_mistaken_shape_is_named(keys, message):
    with pytest.raises(ValidationError, match=re.escape(message)):
        JudgeConfig.model_validate(keys)
