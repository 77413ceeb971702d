"""Whether advice holds on fresh cases, how often it is given, and what it costs to work out."""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.intervals import ONE_OF_EACH_KIND, cpu_time, row, table
from monitor.core.advice.clues import find_clues
from monitor.core.advice.second_look import LabelHistory
from monitor.core.summarise import figures
from tests.support.advice_trials import (
    SCORES,
    mark_trials,
    named_slices,
    random_scores,
    sliced_run,
)
from tests.support.simulated_judges import JUDGES

TRIALS = 500
MARK_SIZES = (30, 60, 200, 1000)
SLICE_SIZES = (50, 200, 1000)
LAYOUTS = {"2 slices": [2], "5": [5], "30": [30], "235 in 6 columns": [5, 10, 20, 50, 50, 100]}
RANDOM_ERRORS = {
    "0.05": lambda *_: 0.05,
    "0.30": lambda *_: 0.3,
    "0.40 on fails, 0.05 on passes": lambda _, should_pass: np.where(should_pass, 0.05, 0.4),
}


def marks(trials):
    heading = "Mark suggested; coverage of its false-positive / false-negative rate"
    table(heading, *(f"{size:,} cases" for size in MARK_SIZES))
    rng = np.random.default_rng(0)
    for name, scores in SCORES.items():
        row(name, *(_cell([mark_trials(scores, size, trials, rng)]) for size in MARK_SIZES))
    row("100 random shapes, marks and limits", *(_random(size, trials, rng) for size in MARK_SIZES))


def _random(size, trials, rng):
    results = []
    for _ in range(100):
        settings = {"limit": rng.choice([0.02, 0.05, 0.1, 0.2]), "start": rng.uniform(0.1, 0.9)}
        results.append(mark_trials(random_scores(rng), size, trials // 25, rng, **settings))
    return _cell(results)


def _cell(results):
    shares = np.array([each.suggested for each in results])
    if not shares.any():
        return "0%"
    _, positives, negatives, _ = np.average(np.nan_to_num(results), axis=0, weights=shares)
    return f"{shares.mean():.0%}; {positives:.0%} / {negatives:.0%}"


def false_slices(trials):
    table("Errors at random: a slice is named", *(f"{size:,} cases" for size in SLICE_SIZES))
    rng = np.random.default_rng(0)
    for errors, error_rate in RANDOM_ERRORS.items():
        for layout, columns in LAYOUTS.items():
            found = (named_slices(rng, size, columns, error_rate, trials) for size in SLICE_SIZES)
            row(f"{errors}; {layout}", *(f"{np.mean([*map(bool, each)]):.1%}" for each in found))


def true_slices(trials):
    sizes = (50, 100, 200, 400, 1000)
    heading = "A fifth of the cases errs more than the rest's 0.10: named; its rate covered"
    table(heading, *(f"{size:,} cases" for size in sizes))
    rng = np.random.default_rng(0)
    for rate in (0.25, 0.4, 0.6):
        for layout in ("5", "235 in 6 columns"):
            cells = (_power(rng, size, LAYOUTS[layout], rate, trials // 4) for size in sizes)
            row(f"{rate:.2f}; {layout}", *cells)


def _power(rng, size, columns, rate, trials):
    def error_rate(values, _):
        return np.where(values == 1, rate, 0.1)

    found = named_slices(rng, size, columns, error_rate, trials)
    named = [each for trial in found for each in trial if (each.column, each.value) == ("c0", "1")]
    if not named:
        return "0%"
    covered = np.mean([each.error_rate.low <= rate <= each.error_rate.high for each in named])
    return f"{len(named) / trials:.0%}; {covered:.0%}"


def speed(_):
    table("CPU for the clues, with two slice columns", "10,000 cases", "100,000 cases")
    rng = np.random.default_rng(0)
    for name in (*ONE_OF_EACH_KIND, "decimals"):
        row(name, *(_time(JUDGES[name].sample(size, rng), rng) for size in (10_000, 100_000)))


def _time(run, rng):
    sliced = sliced_run(rng, len(run.cases), [3, 5000], lambda *_: 0).cases
    cases = [replace(a, slices=b.slices) for a, b in zip(run.cases, sliced, strict=True)]
    history = LabelHistory({case.id: "2 to 1" for case in cases[::10]})
    run, kappa = run._replace(cases=cases), figures(*run).kappa
    return cpu_time(lambda: find_clues(run, kappa, 0.1, history=history))


if __name__ == "__main__":
    parts = {each.__name__: each for each in (marks, false_slices, true_slices, speed)}
    for name in sys.argv[1:] or parts:
        parts[name](TRIALS)
