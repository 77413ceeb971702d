import numpy as np
import pytest
from scipy.stats import binom

from monitor.core.agreement import rate
from monitor.core.summarise import figures
from tests.support.simulated_judges import JUDGES, PAIRWISE, coverage, measured, pass_fail


@pytest.mark.parametrize("total", [1, 3, 4, 7, 15, 16, 30, 100, 1000])
def test_a_rates_exact_coverage_is_at_least_90_percent_at_every_true_rate(total):
    truths, hits = np.linspace(0.0001, 0.9999, 1000)[:, None], np.arange(total + 1)
    low, high = np.array([(found.low, found.high) for n in hits if (found := rate(n, total))]).T
    held = binom.pmf(hits, total, truths) * ((low <= truths) & (truths <= high))
    assert held.sum(axis=1).min() >= 0.9


@pytest.mark.parametrize(
    ("judge", "size"),
    [
        ("pass/fail, kappa 0.88", 30),
        ("90% passes", 30),
        ("90% passes, near perfect", 300),
        ("pairwise, near perfect", 100),
        ("5 points", 100),
        ("10 points, rare wild misses", 30),
        ("3 categories, one rare", 30),
        ("decimals, rare wild misses", 100),
    ],
)
def test_simulated_coverage(judge, size):
    covered = coverage(JUDGES[judge], [size], trials=200, population=20_000)[size]
    assert "kappa" in covered
    assert min(covered.values()) >= 0.9


def test_intervals_are_no_wider_than_the_textbooks():
    kappa = figures(*pass_fail(pp=450, pf=50, fp=50, ff=450)).kappa
    margin = 1.96 * np.sqrt(0.9 * 0.1 / 1000) / 0.5
    assert (kappa.low, kappa.high) == pytest.approx((0.8 - margin, 0.8 + margin), abs=0.006)
    eight = rate(8, 50)
    assert (eight.low, eight.high) == pytest.approx((0.0834, 0.2851), abs=1e-4)


def test_both_orders_of_a_pair_count_as_one_case():
    pairs = figures(*measured(PAIRWISE, "a" * 200, "aaaab" * 40, "bbbba" * 40)).kappa
    singles = figures(*pass_fail(pp=80, pf=20, fp=20, ff=80)).kappa
    assert pairs.value == singles.value
    assert pairs.high - pairs.low == pytest.approx(singles.high - singles.low, rel=0.1)


def test_uneven_weights_widen_an_interval_and_their_scale_does_not():
    run = pass_fail(pp=80, pf=20, fp=20, ff=80)
    plain, even = figures(*run), figures(*run, [7.0] * 200)
    uneven = figures(*run, [50, *[1] * 9] * 20)
    assert even == plain
    for name in ("kappa", "false_positive_rate"):
        wide, narrow = getattr(uneven, name), getattr(plain, name)
        assert wide.value == pytest.approx(narrow.value)
        assert wide.high - wide.low > 2 * (narrow.high - narrow.low)
