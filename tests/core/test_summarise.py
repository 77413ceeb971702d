import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from monitor.core.kinds.pairwise import mirror_label
from monitor.core.scorecard import kappa_of_pairs
from monitor.core.summarise import MAX_SLICES_PER_COLUMN, figures, summarise
from monitor.core.summary import PassCounts
from tests.support.simulated_judges import (
    EVERY_FIGURE,
    JUDGES,
    PAIRWISE,
    PASS_FAIL,
    WITH_TIES,
    measured,
    pass_fail,
    scored,
)

quick = settings(max_examples=150, derandomize=True, deadline=None)


@st.composite
def runs(draw):
    version = draw(st.sampled_from([PASS_FAIL, PAIRWISE, WITH_TIES, scored(1, 5), scored(-3, 8)]))
    label, verdict = st.sampled_from(version.classes), st.sampled_from([*version.classes, None])
    rows = st.tuples(label, *[verdict] * len(version.orders))
    return measured(version, *zip(*draw(st.lists(rows, min_size=1, max_size=25)), strict=True))


def scikit_learn_kappa(version, cases, verdicts, weights=None):
    kind = version.judge_kind
    labels = [
        kind.presented_label(case.label, swapped) for swapped in version.orders for case in cases
    ]
    said = [verdicts[case.id, swapped] for swapped in version.orders for case in cases]
    weights = weights and weights * len(version.orders)
    if len(set(labels)) == 1:
        return None
    if not version.scale:
        return cohen_kappa_score(labels, [v or "invalid" for v in said], sample_weight=weights)
    labels = list(map(int, labels))
    said = [
        int(verdict) if verdict else max(version.scale, key=lambda end: abs(end - label))
        for label, verdict in zip(labels, said, strict=True)
    ]
    scale = list(map(int, version.classes))
    return cohen_kappa_score(labels, said, labels=scale, weights="quadratic", sample_weight=weights)


@quick
@given(runs())
def test_kappa_is_scikit_learns_and_every_interval_holds_its_estimate(run):
    summary = summarise(*run)
    assert (summary.kappa and summary.kappa.value) == pytest.approx(scikit_learn_kappa(*run))
    for figure in filter(None, (getattr(summary, name) for name in EVERY_FIGURE)):
        assert -2 <= figure.low <= figure.value <= figure.high <= 2
        assert figure.low < figure.high


@quick
@given(runs(), st.randoms(use_true_random=True))
def test_weighted_cases_match_scikit_learns_sample_weights(run, rng):
    weights = [rng.uniform(0.01, 20) for _ in run.cases]
    kappa = figures(*run, weights).kappa
    assert (kappa and kappa.value) == pytest.approx(scikit_learn_kappa(*run, weights), abs=1e-9)


def test_two_raters_on_a_scale_with_unused_points():
    first, second = [1, 2, 9, 10, 10, 2], [2, 2, 10, 9, 1, 1]
    expected = cohen_kappa_score(first, second, labels=range(1, 11), weights="quadratic")
    found = kappa_of_pairs(scored(1, 10).judge_kind, [*map(str, first)], [*map(str, second)])
    assert found.value == pytest.approx(expected)
    kind = PAIRWISE.judge_kind
    assert kappa_of_pairs(kind, "abaababb", "ababbaba").value == 0.5
    assert kappa_of_pairs(kind, "aaa", "aaa") is None


def test_a_hand_worked_table():
    summary = summarise(*pass_fail(pp=3, pf=1, fp=1, ff=3))
    assert summary.kappa.value == 0.5
    assert summary.false_positive_rate.value == summary.false_negative_rate.value == 0.25
    assert summary.flip_rate is summary.first_slot_share is None


def test_an_invalid_reply_is_neither_a_pass_nor_a_fail():
    summary = summarise(*pass_fail(pp=4, fp=1, ff=1, fi=2))
    assert summary.false_positive_rate.value == 0.5
    assert summary.invalid_rate.value == 0.25
    assert summary.invalid_by_class == {"pass": 0, "fail": 0.5}
    assert summary.confusion == {"pass": {"pass": 4}, "fail": {"pass": 1, "fail": 1, "invalid": 2}}


def test_no_cases_give_no_figures():
    assert summarise(PASS_FAIL, [], {}).kappa is None
    assert figures(*pass_fail(pp=1, ff=1), [0, 0]).cases == 0


def test_a_judge_that_always_answers_a():
    summary = summarise(*measured(PAIRWISE, "aaab" * 10, "a" * 40, "a" * 40))
    assert (summary.kappa.value, summary.flip_rate.value) == (0, 1)
    assert summary.first_slot_share.value == 1
    assert summary.false_positive_rate is summary.passes is None


def test_a_perfect_judge_on_a_file_whose_better_answer_comes_first():
    summary = summarise(*measured(PAIRWISE, "a" * 40, "a" * 40, "b" * 40))
    assert (summary.kappa.value, summary.flip_rate.value) == (1, 0)
    assert summary.first_slot_share is None


def test_a_tie_in_one_order_is_a_flip_and_an_invalid_pair_is_not():
    first, second = ["tie", "a", "b", "b", None], ["tie", "tie", "tie", "b", "a"]
    summary = summarise(*measured(WITH_TIES, "aaaaa", first, second))
    assert summary.flip_rate.value == 3 / 4
    assert summary.first_slot_share.value == pytest.approx(1 / 3)
    assert summary.invalid_rate.value == 1 / 10


def test_pairwise_figures_ignore_which_answer_is_listed_first():
    version, cases, verdicts = JUDGES["pairwise with ties"].sample(200, np.random.default_rng(0))
    mirrored = [
        replace(
            case,
            fields=version.judge_kind.mirror_fields(case.fields),
            label=mirror_label(case.label),
        )
        for case in cases
    ]
    crossed = {(case, not swapped): verdict for (case, swapped), verdict in verdicts.items()}
    one, other = summarise(version, cases, verdicts), summarise(version, mirrored, crossed)
    for name in ("kappa", "flip_rate", "first_slot_share", "length_bias"):
        assert getattr(one, name).value == pytest.approx(getattr(other, name).value)


@pytest.mark.parametrize("judge", ["90% passes", "pairwise with ties", "101 points"])
def test_the_order_of_the_cases_changes_nothing(judge):
    version, cases, verdicts = JUDGES[judge].sample(500, np.random.default_rng(0))
    cases = [replace(case, slices={"topic": str(n % 3)}) for n, case in enumerate(cases)]
    shuffled = random.Random(0).sample(cases, len(cases))
    assert summarise(version, shuffled, verdicts) == summarise(version, cases, verdicts)


def test_a_pass_mark_turns_scores_into_passes_and_fails():
    run = measured(scored(1, 5, 4), "335544", ["4", "1", "4", "3", "5", None], critical=True)
    summary = summarise(*run)
    assert summary.passes == PassCounts(true_passes=2, false_fails=1, false_passes=1, true_fails=1)
    assert summary.invalid_by_class == {"fail": 0, "pass": 0.25}
    assert (summary.critical_cases, summary.critical_missed) == (6, 3)
    unmarked = summarise(scored(1, 5), run.cases, run.verdicts)
    assert (unmarked.false_positive_rate, unmarked.critical_missed) == (None, 6)


def test_a_critical_pair_must_be_right_in_both_orders():
    run = measured(PAIRWISE, "aaa", "aaa", ["b", "a", None], critical=True)
    assert summarise(*run).critical_missed == 2


def test_cases_picked_for_being_hard_are_not_a_sample():
    version, cases, verdicts = pass_fail(fp=3, ff=2)
    cases[:2] = replace(cases[0], critical=True), replace(cases[1], from_queue=True)
    summary = summarise(version, cases, verdicts)
    assert summary.sampled_passes == PassCounts(false_passes=1, true_fails=2)
    assert summary.newly_labelled.cases == 1


def test_a_column_with_thousands_of_values_keeps_its_largest_slices():
    version, cases, verdicts = pass_fail(fp=20, ff=1000, pp=1000)
    cases = [
        replace(case, slices={"user": "regular" if n < 20 else str(n)})
        for n, case in enumerate(cases)
    ]
    summary = summarise(version, cases, verdicts)
    assert len(summary.slices) == MAX_SLICES_PER_COLUMN
    assert summary.slices_left_out == {"user": 2001 - MAX_SLICES_PER_COLUMN}
    largest = summary.slices[0]
    assert (largest.value, largest.cases, largest.false_positive_rate.value) == ("regular", 20, 1)


def test_figures_need_neither_scipy_nor_scikit_learn():
    script = "import sys, monitor.core.summarise, monitor.core.comparison; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not {"scipy", "sklearn"} & set(loaded)
