from dataclasses import replace

import pytest

from monitor.core.kinds.pass_fail import PassFail
from monitor.core.summarise import summarise
from tests.support.simulated_judges import PAIRWISE, PASS_FAIL, measured, scored


def bias(version, labels, *orders, lengths=(9, 9, 1, 1)):
    """Four cases, 25 times over. The first column has these lengths, and any other has 5."""
    _, cases, verdicts = measured(version, labels * 25, *(order * 25 for order in orders))
    texts = dict.fromkeys(version.columns, "x" * 5)
    cases = [
        replace(case, fields=texts | {version.columns[0]: "x" * length})
        for case, length in zip(cases, lengths * 25, strict=True)
    ]
    found = summarise(version, cases, verdicts).length_bias
    return found and found.value


def test_pass_fail():
    even, long = ["pass", "fail", "pass", "fail"], ["pass", "pass", "fail", "fail"]
    assert bias(PASS_FAIL, even, long) == 1
    assert bias(PASS_FAIL, even, long[::-1]) == -1
    assert bias(PASS_FAIL, long, long) == 0
    assert bias(PASS_FAIL, even, ["pass"] * 4) == 0


def test_scores_count_as_a_share_of_the_scale():
    assert bias(scored(1, 5), "2424", "3524") == 0.25


def test_pairwise():
    assert bias(PAIRWISE, "abab", "aabb", "bbaa") == 0.5
    assert bias(PAIRWISE, "aabb", "aabb", "bbaa") == 0
    assert bias(PAIRWISE, "abab", "aaaa", "aaaa") == 0


def test_most_answers_at_the_longest_length_still_make_two_halves():
    assert bias(scored(1, 5), "3333", "5553", lengths=(9, 9, 9, 1)) == 0.5


def test_answers_of_one_length_show_nothing():
    assert bias(scored(1, 5), "1234", "5555", lengths=(5, 5, 5, 5)) is None
    assert bias(PAIRWISE, "abab", "aaaa", "bbbb", lengths=(5, 5, 5, 5)) is None


@pytest.mark.parametrize(
    ("columns", "answer"),
    [
        (("question", "answer", "context"), "answer"),
        (("Model Output", "expected_output"), "Model Output"),
        (("question", "candidate", "reference answer"), "candidate"),
        (("frage", "antwort", "ref"), "antwort"),
        (("text", "response_id"), "text"),
    ],
)
def test_which_column_is_the_answer(columns, answer):
    assert PassFail().graded_columns(columns) == (answer,)


@pytest.mark.parametrize("columns", [("reference",), ("question", "context"), ("traceId",)])
def test_a_judge_that_sees_no_answer_has_no_length_bias(columns):
    assert PassFail().graded_columns(columns) == ()
