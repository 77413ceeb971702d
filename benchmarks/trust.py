"""How often a judge is `trusted`: by how good it is, its labels, and its recalibrations."""

import sys

import numpy as np
from scipy.stats import binom

from benchmarks.intervals import cpu_time, row, table
from monitor.core.evidence import labels_to_rule_out_rate
from monitor.core.pool import pool
from tests.support.simulated_judges import JUDGES, PAIRWISE, PASS_FAIL, repeated
from tests.support.trust_trials import (
    BY_RATE,
    KAPPA_JUDGES,
    KAPPA_ONLY,
    noise_shapes,
    noisy_run,
    statuses,
    with_kappa,
)

FAILS = (10, 14, 22, 30, 50, 100, 300)
PRESSES = 10


def exact(_):
    table(
        "Exact chance of ruling out 0.20",
        "Rate 0.20, highest from 10 to 300 cases",
        "Rate 0.05, 50",
    )
    highest = max(_chance_of_clearing(cases, 0.2) for cases in range(10, 301))
    row("a false-positive or flip rate", f"{highest:.2%}", f"{_chance_of_clearing(50, 0.05):.1%}")


def _chance_of_clearing(cases, rate):
    errors = range(cases + 1)
    cleared = [n for n in errors if labels_to_rule_out_rate(n / cases, cases, 0.2) == 0]
    return binom.pmf(cleared, cases, rate).sum()


def rates(trials):
    table("Rate 0.20, by human fails or pairs", *map(str, FAILS), "Rate 0.05, 50")
    for name, judge in BY_RATE.items():
        bad = judge(0.2)
        shares = [bad.share_trusted(fails, trials) for fails in FAILS]
        row(name, *_percent([*shares, judge(0.05).share_trusted(50, trials)]))


def kappas(trials):
    table("Kappa 0.40, by human fails or cases", *map(str, FAILS), "Kappa 0.80, 50", "100")
    for name in KAPPA_JUDGES:
        bad, good = with_kappa(name, 0.4), with_kappa(name, 0.8)
        limits = KAPPA_ONLY.model_copy(update={"min_cases": 1})
        shares = [bad.share_trusted(fails, trials // 4, limits) for fails in FAILS]
        shares += [good.share_trusted(fails, trials // 4, limits) for fails in (50, 100)]
        row(name, *_percent(shares))


def advice(trials):
    table("Settled by the labels advised", "Gold sets", "A third of them", "All", "Three times")
    judges = {f"{name}, rate 0.06": BY_RATE[name](0.06) for name in ("pass/fail", "pairwise")}
    judges |= {f"{name}, kappa 0.70": with_kappa(name, 0.7) for name in KAPPA_JUDGES[1:]}
    rng = np.random.default_rng(0)
    for name, judge in judges.items():
        sizes = rng.integers(15, 50, trials // 2)
        found = [judge.settled_by_advice(fails, (1 / 3, 1, 3), rng) for fails in sizes]
        advised = list(filter(None, found))
        row(name, str(len(advised)), *_percent(np.mean(advised, axis=0)))


def presses(trials):
    titles = ("First run", "After ten more", "At any press, if not at first")
    table("Long-run rate, human fails and noise", *titles)
    rng = np.random.default_rng(0)
    judges = [
        (f"0.12, {fails}, {shape}", chances, PASS_FAIL)
        for fails in (25, 50, 100, 300)
        for shape, chances in noise_shapes(fails, 0.12).items()
    ]
    judges.append(("0.12, 50 pairs, every case alike", np.full(50, 0.12), PAIRWISE))
    judges.append(("0.05, 50, every case alike", np.full(50, 0.05), PASS_FAIL))
    for name, chances, version in judges:
        histories = [
            statuses(noisy_run(chances, rng, version) for _ in range(1 + PRESSES))
            for _ in range(trials // 4)
        ]
        trusted = np.array(histories) == "trusted"
        rescued = trusted[~trusted[:, 0]].any(axis=1)
        row(name, *_percent([trusted[:, 0].mean(), trusted[:, -1].mean(), rescued.mean()]))


def changes(trials):
    earlier_runs = (1, 10)
    table("Trusted / untrusted at once, 50 fails", *(f"After {n} before" for n in earlier_runs))
    rng = np.random.default_rng(0)
    for before, after in ((0.3, 0.02), (0.2, 0.02), (0.02, 0.2), (0.05, 0.3)):
        cells = []
        for runs in earlier_runs:
            history = [np.full(50, rate) for rate in [before] * runs + [after]]
            found = [
                statuses(noisy_run(chances, rng) for chances in history)[-1]
                for _ in range(trials // 10)
            ]
            shares = [found.count(status) / len(found) for status in ("trusted", "untrusted")]
            cells.append(" / ".join(_percent(shares)))
        row(f"rate {before:.2f} to {after:.2f}", *cells)


def speed(_):
    table("CPU to pool three runs of 100,000 cases", "Time")
    rng = np.random.default_rng(0)
    for name in ("90% passes", "101 points", "decimals"):
        judge = JUDGES[name].sample(100_000, rng)
        latest, *earlier = (repeated(judge, 0.05, rng) for _ in range(3))
        row(name, cpu_time(pool, latest, [run.verdicts for run in earlier]))


def _percent(shares):
    return [f"{share:.1%}" for share in shares]


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    for part in (exact, rates, kappas, advice, presses, changes, speed):
        part(trials)
