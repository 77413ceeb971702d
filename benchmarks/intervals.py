"""How often intervals hold the truth, how often noise is called worse, and the time it takes."""

import time
from collections import Counter
from dataclasses import replace

import numpy as np

from monitor.core.comparison import compare
from monitor.core.summarise import summarise
from tests.support.simulated_judges import JUDGES, coverage, repeated

SIZES = (30, 100, 300, 1000)
TRIALS = 500
JUDGMENTS = 100_000
ONE_OF_EACH_KIND = ("90% passes", "pairwise, 25% flips", "5 points", "3 categories")


def table(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def interval_coverage():
    table("Coverage of kappa / of the worst figure", *(f"{size:,} cases" for size in SIZES))
    for name, judge in JUDGES.items():
        found = coverage(judge, SIZES, TRIALS).values()
        row(name, *(f"{held['kappa']:.1%} / {min(held.values()):.1%}" for held in found))


def false_regressions():
    table("The same judge twice, 200 cases, 10% of verdicts redrawn", "worse", "better")
    rng = np.random.default_rng(0)
    for name in (*ONE_OF_EACH_KIND, "decimals"):
        outcomes = Counter()
        for _ in range(TRIALS):
            run = JUDGES[name].sample(200, rng)
            outcomes[compare(repeated(run, 0.1, rng), repeated(run, 0.1, rng)).change.outcome] += 1
        row(name, *(f"{outcomes[outcome] / TRIALS:.1%}" for outcome in ("worse", "better")))


def speed():
    table(f"CPU for {JUDGMENTS:,} judgments", "All figures", "With two slice columns", "Comparison")
    rng = np.random.default_rng(0)
    for name in (*ONE_OF_EACH_KIND, "101 points", "decimals"):
        judge = JUDGES[name]
        run = judge.sample(JUDGMENTS // len(judge.version.orders), rng)
        sliced = [
            replace(case, slices={"topic": str(n % 50), "user": str(n % 5000)})
            for n, case in enumerate(run.cases)
        ]
        row(
            name,
            cpu_time(summarise, *run),
            cpu_time(summarise, *run._replace(cases=sliced)),
            cpu_time(compare, run, repeated(run, 0.1, rng)),
        )


def cpu_time(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return f"{time.process_time() - start:.2f} s"


if __name__ == "__main__":
    speed()
    interval_coverage()
    false_regressions()
