"""The rules of a race, on verdicts made by hand."""

import numpy as np
import pytest

from monitor.compare.stats.merit import Yardstick
from monitor.compare.stats.order import race_order
from monitor.compare.stats.rounds import FIRST_ROUND, Criterion, Entry, Rounds
from monitor.config.judge import Thresholds
from monitor.core.kinds.pass_fail import PassFail
from monitor.core.scorecard import Scorecard

CARD = Scorecard(PassFail())
YARDSTICK = Yardstick(CARD, Thresholds())
CASES = 400


def judge(false_passes=(), false_fails=(), cases=CASES):
    """Even cases are fails. The judge errs on the fails and the passes with these numbers."""
    labels = ["pass" if number % 2 else "fail" for number in range(cases)]
    verdicts = list(labels)
    for number in false_passes:
        verdicts[2 * number] = "pass"
    for number in false_fails:
        verdicts[2 * number + 1] = "fail"
    return np.column_stack([CARD.book.codes(labels), CARD.book.codes(verdicts)])


def race(*judges, costs=None):
    """How many cases each was asked, and the number of the best."""
    cases = len(judges[0])
    rounds = Rounds([Criterion(YARDSTICK, np.arange(cases))], cases)
    entries = {n: Entry(0, [], costs and costs[n]) for n in range(len(judges))}
    while wanted := rounds.next_round(entries):
        for n, asked in wanted.items():
            entries[n] = entries[n]._replace(asked=asked, codes=[judges[n][:asked]])
    best = max(entries, key=lambda n: rounds.rank(entries[n]))
    return [entry.asked for entry in entries.values()], best


def test_merit_by_hand():
    assert YARDSTICK.merit(judge(false_fails=range(40))) == pytest.approx(0.8)
    assert YARDSTICK.merit(judge(false_passes=range(40))) == pytest.approx(0.8 * 0.8)
    assert YARDSTICK.merit(judge(false_fails=range(200))) == pytest.approx(0)


def test_labels_of_one_class_rank_by_plain_agreement():
    assert YARDSTICK.merit(judge(false_fails=range(50))[1::2]) == pytest.approx(0.75)


def test_one_early_error_stops_nobody():
    asked, best = race(judge(false_passes=[0]), judge(false_fails=range(20, 200, 10)))
    assert (asked[0], best) == (CASES, 0)


def test_a_hopeless_candidate_costs_one_round():
    assert race(judge(false_passes=range(200)), judge()) == ([FIRST_ROUND, CASES], 1)


def test_equals_both_finish():
    assert race(judge(), judge())[0] == [CASES, CASES]


def test_one_that_cannot_win_finishes_only_if_it_is_cheaper():
    judges = judge(false_fails=range(0, 200, 25)), judge(false_fails=range(5, 200, 13))
    assert race(*judges, costs=[1, 1])[0][1] < CASES
    assert race(*judges, costs=[1, 0.5]) == ([CASES, CASES], 0)


def test_a_judge_within_the_limits_beats_one_with_more_merit_that_is_not():
    lenient, strict = judge(false_passes=range(176, 200)), judge(false_fails=range(0, 200, 4))
    assert YARDSTICK.merit(lenient) > YARDSTICK.merit(strict)
    assert race(lenient, strict) == ([CASES, CASES], 1)


def test_a_gold_set_smaller_than_a_round():
    assert race(judge([0], cases=4), judge(cases=4)) == ([4, 4], 1)


def test_the_order_follows_the_seed_and_not_the_file():
    classes = {f"{n:03}": "fail" if n < 10 else "pass" for n in range(100)}
    order = race_order(classes, "seed")
    assert order == race_order(dict(reversed(classes.items())), "seed") != race_order(classes, "x")
    assert sorted(order) == list(classes)
    assert [classes[each] for each in order[:31]].count("fail") in (3, 4)
