import numpy as np
import pytest

from monitor.config.judge import Thresholds
from monitor.core.advice.advise import advise
from monitor.core.advice.clues import find_clues
from monitor.core.cases import Case
from monitor.core.comparison import Measured
from monitor.core.version import Version
from tests.support.advice_trials import SCORES, mark_advice, mark_trials, random_scores

FAILS = [1] * 8 + [2] * 4 + [3] * 6 + [4] * 2
PASSES = [3] * 3 + [4] * 7 + [5] * 10


def best_by_search(fails, passes, limit):
    """The best cut by trying each, or infinity if none meets the limit."""
    cuts = [cut for cut in passes if (fails >= cut).sum() <= round(limit * len(fails), 9)]
    return min(cuts, default=np.inf)


def test_the_lowest_mark_within_the_limit_is_suggested_with_its_curve():
    advice = mark_advice(FAILS, PASSES, (1, 5), 3)
    assert advice.sentence.startswith("Set pass_mark = 4, in place of 3,")
    curve = [(each.mark, each.false_passes, each.false_fails) for each in advice.curve.marks]
    assert curve == [(1, 20, 0), (2, 12, 0), (3, 8, 0), (4, 2, 3), (5, 0, 10)]
    assert (advice.false_positive_rate.value, advice.false_negative_rate.value) == (0.1, 0.15)


def test_a_mark_that_is_too_strict_is_lowered_and_a_good_one_left_alone():
    assert mark_advice(FAILS, PASSES, (1, 5), 5).mark == 4
    assert mark_advice(FAILS, PASSES, (1, 5), 4) is None
    assert mark_advice(FAILS, PASSES, (1, 5), 3.5) is None
    assert mark_advice(FAILS, PASSES, (1, 5), 3, max_false_positive_rate=1) is None


def test_it_says_when_the_mark_is_not_enough():
    assert "kappa" not in mark_advice(FAILS, PASSES, (1, 5), 3).sentence
    advice = mark_advice(FAILS, PASSES, (1, 5), 3, max_false_positive_rate=0.05)
    assert advice.mark == 5
    assert "kappa 0.50 is below 0.60" in advice.sentence


@pytest.mark.parametrize("passes", [[5] * 10, [4] * 10])
def test_failing_every_answer_does_not_count_as_meeting_the_limit(passes):
    advice = mark_advice([4] * 8 + [5] * 4, passes, (1, 10), 3)
    assert (advice.mark, advice.false_positive_rate) == (None, None)
    assert advice.sentence.startswith("No pass mark meets the false-positive limit of 0.1")


def test_a_few_cases_give_no_mark():
    assert mark_advice([4] * 9, [5] * 40, (1, 5), 3) is None


def test_the_mark_and_its_rates_are_those_of_a_search_that_holds_out_each_case():
    rng = np.random.default_rng(0)
    suggested = 0
    for _ in range(40):
        scores, limit = random_scores(rng), rng.choice([0.037, 0.1, 0.2])
        fails, passes = scores.fails(rng, rng.integers(10, 60)), scores.passes(rng, 40)
        advice = mark_advice(fails, passes, (0, 1), 0.001, max_false_positive_rate=limit)
        best = best_by_search(fails, passes, limit)
        if advice is None or advice.mark is None:
            assert best == np.inf or (fails >= 0.001).mean() <= limit
            continue
        suggested += 1
        every = np.append(fails, passes)
        assert ((every >= advice.mark) == (every >= best)).all()
        passed = [
            n >= best_by_search(np.delete(fails, i), passes, limit) for i, n in enumerate(fails)
        ]
        failed = [
            n < best_by_search(fails, np.delete(passes, i), limit) for i, n in enumerate(passes)
        ]
        assert advice.false_positive_rate.value == pytest.approx(np.mean(passed))
        assert advice.false_negative_rate.value == pytest.approx(np.mean(failed))
    assert suggested > 20


def test_the_intervals_cover_on_fresh_cases():
    found = mark_trials(SCORES["tenths"], 60, 200, np.random.default_rng(0))
    assert min(found.suggested, found.covers_false_positives, found.covers_false_negatives) >= 0.9


def test_they_cover_where_only_luck_suggests_a_mark():
    found = mark_trials(SCORES["1 to 3, no good mark"], 200, 300, np.random.default_rng(0))
    assert 0 < found.suggested < 0.1
    assert found.covers_false_positives >= 0.8


def test_a_verdict_that_has_lost_its_number_stops_the_curve_but_an_invalid_reply_does_not():
    version = Version(scale=(1, 5), pass_mark=3)
    cases = [Case(str(n), {}, "pass" if n % 2 else "fail") for n in range(40)]
    verdicts = {(case.id, False): "pass" for case in cases}
    numbers = [None] + [5.0 if n % 2 else 3.0 for n in range(1, 40)]

    def advice():
        clues = find_clues(Measured(version, cases, verdicts), None, 0.1, numbers_behind=numbers)
        return advise(clues, version.judge_kind, Thresholds()).pass_mark

    assert advice() is None
    verdicts["0", False] = None
    assert (advice().mark, advice().curve.human_fails) == (5, 19)
