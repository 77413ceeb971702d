"""What the label queue and the audit get from their labels, with NQ301's judge as production."""

import argparse
import csv
import json
import os
import re
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from benchmarks.intervals import row, table
from monitor.core.summary import PassCounts
from monitor.labels.stats.production import audit_figures, difference_from_production
from monitor.traffic.stats.pass_rate import corrected_pass_rate
from tests.support.label_trials import (
    KIND,
    LIMITS,
    audited,
    from_no_labels,
    in_a_new_area,
    kappa_of,
    population,
    trusted_gold,
)
from tests.support.simulated_judges import PASS_FAIL

SOUND = 0.05
WINDOW = 2000
_OTHER = {"pass": "fail", "fail": "pass"}


def read_nq301(data):
    """The human pass rate, and GPT-4's false-positive and false-negative rates."""
    lines = (data / "nq301/replies/gpt-4.jsonl").read_text().splitlines()
    replies = {each["id"]: each["reply"] for each in map(json.loads, lines)}
    counts = Counter()
    with (data / "nq301/cases.csv").open(newline="") as file:
        for case in csv.DictReader(file):
            if verdict := re.match(r"(Yes|No)\b", replies[case["id"]]):
                counts[case["human"].lower() == "yes", verdict[1] == "Yes"] += 1
    passes = counts[True, True] + counts[True, False]
    fails = counts.total() - passes
    return passes / counts.total(), counts[False, True] / fails, counts[True, False] / passes


def mixes(nq301):
    """NQ301 as it is, and resampled so that the humans pass 90%."""
    _, *errors = nq301
    return {"as it is": nq301, "90% passes": (0.9, *errors)}


def sound_mixes(nq301):
    """Pass rates, with a false-negative rate that gives a sound judge the same kappa in both."""
    pass_rate, _, false_fails = nq301
    kappa = kappa_of(population(pass_rate, SOUND, false_fails))
    fewer = brentq(lambda rate: kappa_of(population(0.9, SOUND, rate)) - kappa, 0, 0.5)
    return {"as it is": (pass_rate, false_fails), "90% passes": (0.9, fewer)}


def error(nq301, trials, rng):
    sizes = (50, 100, 200)
    table("Labels for the same error, against Rogan-Gladen", *(f"{n} labels" for n in sizes))
    for name, rates in mixes(nq301).items():
        shares, cells = population(*rates), []
        for size in sizes:
            ours = [audit_figures(KIND, *audited(shares, size, rng)) for _ in range(trials)]
            squared = _squared_error([each.pass_rate for each in ours], rates[0])
            needed = _gold_for_the_same_error(shares, squared, size, trials, rng)
            cells.append(f"1/{needed / size:.1f} (error {squared**0.5:.3f})")
        row(name, *cells)


def _gold_for_the_same_error(shares, squared, size, trials, rng):
    """The size of a random gold set that gives this squared error, read between tried sizes."""
    sizes = size * np.array([16, 8, 5, 3, 2, 1.5])
    errors = [_rogan_gladen_error(shares, int(each), trials, rng) for each in sizes]
    return np.exp(np.interp(np.log(squared), np.log(errors), np.log(sizes)))


def _rogan_gladen_error(shares, size, trials, rng):
    figures = []
    for _ in range(trials):
        gold = dict(zip(PassCounts.model_fields, rng.multinomial(size, shares), strict=True))
        passed = rng.binomial(WINDOW, shares[0] + shares[2])
        verdicts = {"pass": passed, "fail": WINDOW - passed}
        figures.append(corrected_pass_rate(PASS_FAIL, verdicts, PassCounts(**gold)))
    return _squared_error(figures, shares[0] + shares[1])


def _squared_error(figures, truth):
    return np.mean([(figure.value - truth) ** 2 for figure in figures if figure])


def coverage(nq301, trials, rng):
    """The audit reads nothing from the gold set, so one unlike traffic is only other rates."""
    sizes = (30, 50, 100, 300)
    table("Coverage: pass rate / wrong passes / false positives", *(f"{n} labels" for n in sizes))
    for name, rates in mixes(nq301).items():
        for setting, shares, skipped in (
            (name, population(*rates), 0),
            (f"{name}, 30% skipped", population(*rates), 0.3),
            (f"{name}, half of bad answers passed", population(rates[0], 0.5, rates[2]), 0),
            (f"{name}, sound", population(rates[0], SOUND, rates[2]), 0),
        ):
            row(setting, *(_covered(shares, size, skipped, trials, rng) for size in sizes))


def _covered(shares, size, skipped, trials, rng):
    true_passes, false_fails, false_passes, true_fails = shares
    truths = (
        true_passes + false_fails,
        false_passes / (true_passes + false_passes),
        false_passes / (false_passes + true_fails),
    )
    offered = round(size / (1 - skipped))
    audits = (audited(shares, offered, rng, skipped=skipped) for _ in range(trials))
    found = [audit_figures(KIND, *each) for each in audits]
    held = [
        np.mean([each[at].low <= truth <= each[at].high for each in found if each[at]])
        for at, truth in enumerate(truths)
    ]
    return " / ".join(f"{share:.1%}" for share in held)


def areas(nq301, trials, rng):
    table("A new area: trusted, median labels", "A run each round", "A run every 3 labels")
    for name, (pass_rate, false_fails) in sound_mixes(nq301).items():
        usual = population(pass_rate, SOUND, false_fails)
        golds = [trusted_gold(usual, round(60 / (1 - pass_rate)), rng) for _ in range(20)]
        for false_passes in (0.5, 0.2, SOUND):
            new = population(pass_rate, false_passes, false_fails)
            cells = []
            for per_run in (None, 3):
                endings = [
                    in_a_new_area(golds[n % len(golds)], usual, new, rng, per_run=per_run)
                    for n in range(trials // 2 if per_run else trials)
                ]
                cells.append(_trusted_and_labels(endings))
            row(f"{name}, false-positive rate {false_passes:.2f}", *cells)


def start(nq301, trials, rng):
    table(
        "From no labels: trusted, median labels, bias", "A run each round", "A run every 3 labels"
    )
    for name, (pass_rate, false_fails) in sound_mixes(nq301).items():
        judges = {"NQ301's own": (pass_rate, *nq301[1:])}
        for false_passes in (SOUND, 0.2, 0.35):
            judges[f"false-positive rate {false_passes:.2f}"] = (
                pass_rate,
                false_passes,
                false_fails,
            )
        judges["kappa 0.40"] = _with_a_clearly_bad_kappa(pass_rate)
        for judge, rates in judges.items():
            cells = []
            for per_run in (None, 3):
                shares = population(*rates)
                endings = [
                    from_no_labels(shares, rng, per_run=per_run)
                    for _ in range(trials // 2 if per_run else trials)
                ]
                cells.append(f"{_trusted_and_labels(endings)}, {_biases(endings, rates)}")
            row(f"{name}, {judge}", *cells)


def _with_a_clearly_bad_kappa(pass_rate):
    bad = LIMITS.min_kappa - 0.2
    false_fails = brentq(lambda rate: kappa_of(population(pass_rate, 0.02, rate)) - bad, 0, 0.9)
    return pass_rate, 0.02, false_fails


def _trusted_and_labels(endings):
    trusted = np.mean([each.status == "trusted" for each in endings])
    return f"{trusted:.1%}, {np.median([each.labels for each in endings]):.0f}"


def _biases(endings, rates):
    truths = {
        "false_positive_rate": rates[1],
        "false_negative_rate": rates[2],
        "kappa": kappa_of(population(*rates)),
    }
    biases = []
    for name, truth in truths.items():
        figures = filter(None, (getattr(each.summary, name) for each in endings))
        biases.append(np.mean([figure.value for figure in figures]) - truth)
    return " / ".join(f"{bias:+.3f}" for bias in biases)


def differs(nq301, trials, rng):
    table("JudgeDiffersFromProduction", "At 50 records", "After any label up to 50")
    for name, rates in mixes(nq301).items():
        for setting, differing, canary in (
            ("another judge on 20%", 0.2, 0.03),
            ("3% noise", 0.03, 0.03),
            ("3% noise, no canary", 0.03, 0),
            ("12% noise", 0.12, 0.12),
        ):
            alerts = [_alerts(population(*rates), differing, canary, rng) for _ in range(trials)]
            at_the_end, ever = np.mean([(each[-1], any(each)) for each in alerts], axis=0)
            row(f"{name}, {setting}", f"{at_the_end:.1%}", f"{ever:.1%}")


def _alerts(shares, differing, canary, rng):
    """Whether the alert fires after each label of one audit."""
    audit, _ = audited(shares, 50, rng, records=200)
    alerts = []
    for item, (record, *_) in audit.records.items():
        audit.monitored[item] = [
            _OTHER[record.verdict] if rng.random() < differing else record.verdict
        ]
        alerts.append(difference_from_production(KIND, audit, canary)[1])
    return alerts


TABLES = {each.__name__: each for each in (error, coverage, areas, start, differs)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TABLES, nargs="+", default=TABLES)
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()
    recorded = read_nq301(Path(os.environ["JUDGE_MONITOR_TEST_DATA"]))
    for chosen in arguments.only:
        TABLES[chosen](recorded, arguments.trials, np.random.default_rng(301))
