from dataclasses import replace

import numpy as np
import pytest

from monitor.config.judge import Thresholds
from monitor.core.pool import pool
from monitor.core.scorecard import FIGURES
from monitor.core.summarise import summarise
from monitor.core.trust import assess
from tests.support.simulated_judges import JUDGES, PAIRWISE, PASS_FAIL, measured, scored
from tests.support.trust_trials import noise_shapes, noisy_run, statuses


def run(false_passes=(), invalid=(), fails=50):
    """The human fails are numbered from 0, and as many passes follow."""
    verdicts = ["fail"] * fails + ["pass"] * fails
    for numbers, verdict in ((false_passes, "pass"), (invalid, None)):
        for number in numbers:
            verdicts[number] = verdict
    return measured(PASS_FAIL, ["fail"] * fails + ["pass"] * fails, verdicts)


def pooled(*runs):
    """The runs are given oldest first."""
    *earlier, latest = runs
    return pool(latest, [each.verdicts for each in reversed(earlier)])


def trust(*runs):
    return assess(summarise(*runs[-1]), runs[-1].version, Thresholds(), pooled=pooled(*runs))


@pytest.mark.parametrize("name", ["90% passes", "pairwise, 25% flips", "5 points"])
def test_the_same_verdicts_again_add_no_evidence(name):
    once = JUDGES[name].sample(80, np.random.default_rng(0))
    alone, together = summarise(*once), pooled(*[once] * 7)
    for field in ("cases", "passes", "invalid_by_class", *FIGURES):
        assert getattr(together, field) == getattr(alone, field), field
    assert {spread.noise for spread in together.spreads.values()} == {0}


def test_repeats_do_not_make_up_for_labels():
    status, reasons = trust(*[run(fails=10)] * 10)
    assert status == "inconclusive"
    assert "on 10 human fails (pooled over 10 runs) does not rule out 0.20" in reasons[1]


def test_a_lucky_run_is_outweighed():
    assert trust(run(range(7)), run(range(4, 11)), run(range(4))) == (
        "untrusted",
        ["false-positive rate 0.12 is above 0.10 (pooled over 3 runs)"],
    )


def test_a_lucky_run_that_takes_the_mean_under_the_limit_settles_nothing():
    assert trust(run(range(6)), run(range(5, 8))) == (
        "inconclusive",
        [
            "false-positive rate 0.12 is above 0.10 in one run, and 0.09 (pooled over 2 runs) is "
            "within noise of that threshold: more runs or more labels would settle it"
        ],
    )


def test_an_unlucky_run_is_outweighed_too():
    earlier = [run(range(start, start + 3)) for start in range(5)]
    status, [outweighed, close_call] = trust(*earlier, run(range(1, 7)))
    assert (status, outweighed) == (
        "trusted",
        "false-positive rate 0.12 is above 0.10 in the last run, but is 0.07 (pooled over 6 runs)",
    )
    assert "0.10 lies inside its interval" in close_call


def test_a_case_that_joined_later_counts_as_much_as_any():
    first, second = run(), run([0, 1])
    del first.verdicts["0", False]
    assert pooled(first, second).false_positive_rate.value == (1 + 0.5) / 50


def test_a_critical_case_missed_in_any_run_stays_missed():
    latest = run()
    latest.cases[0] = replace(latest.cases[0], critical=True)
    assert trust(run([0]), run(), latest) == (
        "untrusted",
        ["missed 1 of 1 critical case in at least one of 3 pooled runs"],
    )


def test_invalid_replies_are_pooled_by_class():
    assert trust(run(invalid=range(4)), run(invalid=range(3, 5))).reasons == [
        'invalid rate 0.06 is above 0.05 on cases labelled "fail" (pooled over 2 runs)'
    ]


def test_newly_labelled_cases_are_pooled():
    latest = run([0], fails=200)
    latest.cases[:6] = [replace(case, from_queue=True) for case in latest.cases[:6]]
    assert trust(run(range(5), fails=200), latest).reasons == [
        "false-positive rate 0.50 is above 0.10 on the 6 newly labelled cases (pooled over 2 runs)"
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (run(), run(range(6))),
        (run(), run(invalid=range(50, 58))),
        (
            measured(scored(1, 5), *["12345" * 9] * 2),
            measured(scored(1, 5), "12345" * 9, "22345" * 9),
        ),
        (
            measured(PAIRWISE, *["a" * 40] * 2, "b" * 40),
            measured(PAIRWISE, *["a" * 40] * 2, "bbba" * 10),
        ),
    ],
)
@pytest.mark.parametrize("runs", [1, 10])
def test_a_run_that_clearly_differs_stands_alone(before, after, runs):
    assert pooled(*[before] * runs, after) is None
    assert pooled(*[after] * runs, before) is None
    assert pool(after, [before.verdicts] * runs, fresh=False).runs == runs + 1


def test_the_noise_is_the_standard_error_of_the_pooled_figure():
    rng = np.random.default_rng(0)
    pools = [pooled(*[noisy_run(np.full(100, 0.2), rng) for _ in range(3)]) for _ in range(40)]
    for name, expected in (("false_positive_rate", 0.0231), ("kappa", 0.0231)):
        noises = [each.spreads[name].noise for each in pools if each]
        assert np.mean(noises) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("shape", ["every case alike", "half of the errors fixed"])
def test_ten_recalibrations_seldom_leave_a_judge_past_its_limit_trusted(shape):
    rng, chances = np.random.default_rng(0), noise_shapes(50, 0.12)[shape]
    histories = [statuses(noisy_run(chances, rng) for _ in range(11)) for _ in range(25)]
    trusted = np.array(histories) == "trusted"
    assert trusted[:, -1].mean() <= 0.1 < trusted[:, 0].mean()
    assert trusted[~trusted[:, 0]].any(axis=1).mean() <= 0.15
