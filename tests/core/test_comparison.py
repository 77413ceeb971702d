import json
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binomtest

from monitor.core.cases import Case
from monitor.core.comparison import Measured, compare
from monitor.core.kinds.pairwise import mirror_label
from monitor.core.summarise import figures
from monitor.core.verdict import VerdictReader
from tests.support.simulated_judges import (
    JUDGES,
    PAIRWISE,
    PASS_FAIL,
    WITH_TIES,
    measured,
    pass_fail_twice,
    repeated,
    scored,
)


def outcome(**counts):
    return compare(*pass_fail_twice(**counts)).change.outcome


def with_fields(run, fields):
    """The same verdicts, on cases with other columns and so other ids."""
    cases = [replace(c, id=f"x{c.id}", fields=fields(n, c.fields)) for n, c in enumerate(run.cases)]
    verdicts = {(f"x{case}", swapped): said for (case, swapped), said in run.verdicts.items()}
    return run._replace(cases=cases, verdicts=verdicts)


def test_what_changed():
    before, after = pass_fail_twice(ffp=12, pfp=2, pip=1, fpi=1, ppp=47, fff=37)
    change, was = compare(before, after)
    assert (change.shared_cases, change.changed, change.fixed, change.broken) == (100, 16, 3, 12)
    assert Counter(was.values()) == {"fail": 14, "invalid": 1, "pass": 1}
    assert change.outcome == "worse"
    for name, difference in change.differences.items():
        then, now = getattr(figures(*before), name), getattr(figures(*after), name)
        assert difference.value == pytest.approx(now.value - then.value)
    assert change.differences["false_positive_rate"].low > 0
    assert "flip_rate" not in change.differences


def test_no_change():
    change, was = compare(*pass_fail_twice(ppp=50, fff=45, fpp=5))
    assert (change.outcome, change.p_value, was) == ("no_clear_difference", 1, {})
    assert change.differences["kappa"].low < 0 < change.differences["kappa"].high


@pytest.mark.parametrize(("broken", "fixed"), [(5, 0), (6, 0), (12, 4), (30, 15)])
def test_errors_of_one_sort_get_mcnemars_exact_test(broken, fixed):
    change, _ = compare(*pass_fail_twice(ffp=broken, fpf=fixed, ppp=100, fff=60))
    exact = binomtest(broken, broken + fixed).pvalue
    assert change.p_value == pytest.approx(exact, abs=0.008)
    assert change.outcome == ("worse" if exact <= 0.05 else "no_clear_difference")


def test_more_false_passes_are_worse_though_accuracy_is_level():
    assert outcome(ffp=10, pfp=10, ppp=90, fff=90) == "worse"
    assert outcome(fpf=10, ppf=10, ppp=90, fff=90) == "better"


def test_more_false_passes_are_not_bought_by_a_modest_gain_in_kappa():
    assert outcome(ffp=12, pfp=30, ppp=70, fff=88) == "worse"


def test_failing_everything_is_worse_and_mending_that_is_better():
    assert outcome(fpf=10, fff=190, ppf=200) == "worse"
    assert outcome(ffp=10, fff=190, pfp=200) == "better"
    assert outcome(fip=10, fif=190, pip=200) == "better"


def test_false_passes_that_turn_invalid_are_no_improvement():
    assert outcome(fpi=20, fff=80, ppp=100) == "worse"


def test_labels_of_one_class_are_compared_by_their_errors():
    assert outcome(ppf=15, ppp=35) == "worse"
    assert outcome(pfp=15, ppp=35) == "better"


def test_more_flips_are_worse_though_kappa_is_level():
    before = measured(PAIRWISE, "a" * 100, "b" * 10 + "a" * 90, "a" * 10 + "b" * 90)
    after = measured(PAIRWISE, "a" * 100, "a" * 100, "a" * 20 + "b" * 80)
    change, _ = compare(before, after)
    assert (change.differences["kappa"].value, change.outcome) == (0, "worse")


def test_a_pair_that_breaks_in_both_orders_is_one_piece_of_evidence():
    before = measured(PAIRWISE, "a" * 50, "a" * 50, "b" * 50)
    after = measured(PAIRWISE, "a" * 50, "b" * 4 + "a" * 46, "a" * 4 + "b" * 46)
    change, _ = compare(before, after)
    assert (change.changed, change.outcome) == (8, "no_clear_difference")


def test_scores_that_drift_from_their_labels():
    labels = [str(n % 80) for n in range(400)]
    drifted = [str(int(label) + 15) for label in labels]
    before, after = (measured(scored(0, 100), labels, said) for said in (labels, drifted))
    assert compare(before, after).change.outcome == "worse"
    assert compare(after, before).change.outcome == "better"


def test_repeat_noise_is_rarely_called_worse():
    rng, outcomes = np.random.default_rng(0), Counter()
    for name in ["90% passes", "pairwise, 25% flips", "5 points"] * 50:
        run = JUDGES[name].sample(150, rng)
        outcomes[compare(repeated(run, 0.2, rng), repeated(run, 0.2, rng)).change.outcome] += 1
    assert binomtest(outcomes["worse"], 150, 0.025, alternative="greater").pvalue > 0.05


def test_corrected_labels_count_for_both_sides():
    before = measured(PASS_FAIL, ["pass"] * 40, ["pass"] * 40)
    after = measured(PASS_FAIL, ["fail", "pass"] * 20, ["fail", "pass"] * 20)
    change, _ = compare(before, after)
    assert (change.outcome, change.fixed) == ("better", 20)


def test_cases_outlive_a_column_that_is_added_or_dropped():
    before, after = pass_fail_twice(ffp=10, fff=20, ppp=30)
    wider = with_fields(after, lambda n, fields: fields | {"context": str(n)})
    change, was = compare(before, wider)
    assert (change.shared_cases, change.outcome) == (60, "worse")
    assert set(was) == {(f"x{n}", False) for n in range(10)}
    assert compare(wider, before).change.outcome == "better"


def test_the_same_rows_are_compared_through_another_column():
    before, after = pass_fail_twice(ffp=10, fff=20, ppp=30)
    change, _ = compare(before, with_fields(after, lambda n, _: {"other": str(n)}))
    assert (change.shared_cases, change.changed) == (60, 10)


def test_cases_that_the_shared_columns_cannot_tell_apart_are_left_out():
    before, after = pass_fail_twice(ffp=10, fff=20, ppp=30)
    split = with_fields(after, lambda n, _: {"answer": f"text {max(n, 9)}", "context": str(n)})
    change, was = compare(before, split)
    assert (change.shared_cases, was) == (50, {})


def test_a_pair_listed_the_other_way_round_is_the_same_case():
    before = JUDGES["pairwise, 25% flips"].sample(60, np.random.default_rng(0))
    cases = [
        replace(
            case,
            fields=PAIRWISE.judge_kind.mirror_fields(case.fields),
            label=mirror_label(case.label),
        )
        for case in before.cases
    ]
    verdicts = {(case, not swapped): said for (case, swapped), said in before.verdicts.items()}
    change, _ = compare(before, before._replace(cases=cases, verdicts=verdicts))
    assert (change.shared_cases, change.changed) == (60, 0)


def test_a_judge_that_loses_its_word_for_a_tie():
    before = measured(WITH_TIES, "a" * 20, ["tie"] * 20, ["tie"] * 20)
    change, was = compare(before, measured(PAIRWISE, "a" * 20, "a" * 20, "b" * 20))
    assert (change.outcome, set(was.values())) == ("better", {"tie"})


def test_across_scales_only_passing_and_failing_are_compared():
    before = measured(scored(1, 5, 4), "25" * 20, "25" * 20)
    after = measured(scored(1, 10, 7), "39" * 20, "89" * 10 + "49" * 10)
    change, was = compare(before, after)
    assert (change.outcome, change.changed, set(was.values())) == ("worse", 10, {"2"})
    binary = measured(PASS_FAIL, ["fail", "pass"] * 20, ["fail", "pass"] * 20)
    assert compare(before, binary).change.changed == 0


def test_nothing_in_common():
    run = measured(scored(1, 5), "25", "25")
    assert compare(run, measured(scored(1, 10), "25", "25")) is None
    assert compare(run, measured(PAIRWISE, "ab", "ab", "ba")) is None
    other = with_fields(run, lambda n, _: {"other": str(n)})
    assert compare(run, other._replace(cases=other.cases[::-1])) is None
    assert compare(run, with_fields(run, lambda n, _: {"answer": f"new {n}"})) is None


def test_a_recorded_model_update_is_worse_and_recorded_repeats_are_not(data):
    def lines(name):
        with (data / "llmbar" / name).open(encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    rules = {"verdicts": {"a": ("a",), "b": ("b",)}}
    cases = [
        Case(row["id"], {"id": row["id"]}, "-ab"[row["label"]]) for row in lines("cases.jsonl")
    ]

    def take(recording, pattern, number=1):
        reader = VerdictReader(PAIRWISE.model_copy(update=rules | {"verdict_pattern": pattern}))
        verdicts = {
            (line["id"], line["swapped"]): reader.read(line["reply"]).verdict
            for line in lines(f"replies/gpt-3.5-turbo-{recording}.jsonl")
            if line["take"] == number
        }
        return Measured(PAIRWISE, [c for c in cases if (c.id, False) in verdicts], verdicts)

    update, _ = compare(*(take(f"{date}.short", r"Output \((a|b)\)") for date in ("0301", "0613")))
    assert (update.outcome, update.changed) == ("worse", 140)
    assert update.differences["kappa"].value == pytest.approx(-0.2005 + 0.0382, abs=1e-4)
    for date in ("0301", "0613"):
        takes = [take(f"{date}.reasoning", r"Output \((a|b)\) is better", n) for n in (1, 2, 3)]
        for before, after in combinations(takes, 2):
            repeat, _ = compare(before, after)
            assert repeat.changed > 0
            assert repeat.outcome == "no_clear_difference"
