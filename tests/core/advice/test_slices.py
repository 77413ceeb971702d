import numpy as np
import pytest
from scipy.stats import hypergeom

from monitor.core.advice.slices import _chances_of_errors, weak_slices
from tests.support.advice_trials import named_slices, sliced_run


def test_a_weak_slice_is_named_with_the_figures_of_its_held_out_cases():
    rng = np.random.default_rng(0)
    run = sliced_run(rng, 600, [5, 30], lambda values, _: np.where(values == 1, 0.5, 0.1))
    [named] = weak_slices(run)
    assert (named.column, named.value) == ("c0", "1")
    assert named.error_rate_elsewhere.high < named.error_rate.low < 0.5 < named.error_rate.high
    in_slice = sum(case.slices["c0"] == "1" for case in run.cases)
    assert 0.2 < named.held_out_cases / in_slice < 0.45
    assert weak_slices(run._replace(cases=run.cases[::-1])) == [named]


@pytest.mark.parametrize(
    "error_rate", [lambda *_: 0.3, lambda _, should_pass: np.where(should_pass, 0.02, 0.6)]
)
def test_neither_chance_nor_a_harder_label_names_a_slice(error_rate):
    found = named_slices(np.random.default_rng(0), 300, [2, 20], error_rate, trials=120)
    assert sum(map(bool, found)) <= 6


def test_a_slight_difference_is_not_named_however_certain():
    rng = np.random.default_rng(0)
    run = sliced_run(rng, 20_000, [2], lambda values, _: np.where(values, 0.46, 0.4))
    assert weak_slices(run) == []


@pytest.mark.parametrize("counts", [(50, 7, 12), (9, 9, 4), (9, 0, 4), (60_000, 20_000, 30_000)])
def test_the_chances_are_hypergeometric(counts):
    fewest, chances = _chances_of_errors(*counts)
    some = np.arange(0, len(chances), 1 + len(chances) // 20)
    assert chances[some] == pytest.approx(hypergeom.pmf(fewest + some, *counts))
    assert chances.sum() == pytest.approx(1)
