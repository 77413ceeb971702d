"""A bad judge is seldom `trusted` and a good one mostly is. benchmarks/trust.py goes further."""

import numpy as np
import pytest
from scipy.stats import binom

from monitor.core.evidence import labels_to_rule_out_kappa, labels_to_rule_out_rate
from monitor.core.summarise import summarise
from tests.support.simulated_judges import PAIRWISE, measured
from tests.support.trust_trials import BY_RATE, KAPPA_ONLY, with_kappa


@pytest.mark.parametrize("bad", [0.05, 0.1, 0.2, 0.6])
def test_the_test_of_a_rate_is_the_exact_one_at_every_size(bad):
    for cases in range(10, 301):
        hits = np.arange(cases * bad + 1)
        cleared = [labels_to_rule_out_rate(each / cases, cases, bad) == 0 for each in hits]
        assert cleared == list(binom.cdf(hits, cases, bad) <= 0.05), cases


def test_a_mean_of_runs_is_held_between_the_whole_counts_around_it():
    needed = [labels_to_rule_out_rate(hits / 24, 24, 0.2) for hits in (1, 1.1, 1.5, 2)]
    assert needed[0] == needed[1] == 0 < needed[2] < needed[3]


@pytest.mark.parametrize("bad", [0.4, 0.8, 0.9])
def test_kappa_keeps_its_level_when_errors_are_few_and_strike_both_orders(bad):
    """The number of wrong pairs is binomial, so the chance of clearing them is known exactly."""
    error = (1 - bad) / 2
    for expected in (2.8, 2.95, 4.6, 6.2):
        pairs = int(expected / error)
        most_wrong = int(binom.ppf(0.05, pairs, error))  # The first count that must not clear.
        first, second = ("b" * most_wrong).ljust(pairs, "a"), ("a" * most_wrong).ljust(pairs, "b")
        kappa = summarise(*measured(PAIRWISE, "a" * pairs, first, second)).kappa
        assert labels_to_rule_out_kappa(kappa, pairs, bad) != 0, pairs


@pytest.mark.parametrize("name", ["pass/fail, 1% invalid", "score with a pass mark", "pairwise"])
def test_twice_the_limit_is_seldom_trusted_and_half_of_it_mostly_is(name):
    bad = BY_RATE[name](0.2)
    assert np.mean([bad.share_trusted(fails, 30) for fails in (10, 20, 35, 80)]) <= 0.05
    assert BY_RATE[name](0.05).share_trusted(50, 60) >= 0.85


@pytest.mark.parametrize(
    "name", ["score", "score, mostly high, blind spots", "3 categories", "decimals"]
)
def test_a_kappa_well_under_its_limit_is_seldom_trusted(name):
    assert with_kappa(name, 0.4).share_trusted(30, 80, KAPPA_ONLY) <= 0.05


@pytest.mark.parametrize("judge", [BY_RATE["pass/fail"](0.06), with_kappa("pairwise", 0.7)])
def test_the_labels_advised_are_about_what_it_takes(judge):
    rng = np.random.default_rng(0)
    found = [judge.settled_by_advice(n, (1 / 3, 1, 3), rng) for n in rng.integers(15, 40, 120)]
    too_few, advised, plenty = np.mean(list(filter(None, found)), axis=0)
    assert too_few < advised < plenty
    assert 0.5 <= advised <= 0.9
