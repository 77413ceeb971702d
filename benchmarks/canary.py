"""How soon the canary notices a swapped model, and how often it is wrong, beside a daily re-run.

Replays LLMBar's recorded replies from JUDGE_MONITOR_TEST_DATA through the product's detector.
"""

import argparse
import json
import math
import os
from collections import defaultdict
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean

from monitor.canary.stats.confirm import alarm_stands, difference
from monitor.canary.stats.signals import ReplySignals
from monitor.core.kinds.pairwise import mirror_label
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from tests.support.canary import (
    ODD_JUDGES,
    OTHER,
    MadeUp,
    calls_to_alarm,
    full_run,
    lognormal,
    set_up,
    step,
)

MARCH, JUNE, GPT4 = "gpt-3.5-turbo-0301", "gpt-3.5-turbo-0613", "gpt-4-0613"
PAIRS = [(MARCH, JUNE), (JUNE, MARCH), (GPT4, JUNE), (JUNE, GPT4), (GPT4, MARCH), (MARCH, GPT4)]
SETS = [("short", "all"), ("reasoning", "all"), ("short", "Natural")]
PATTERNS = {"short": r"Output \((a|b)\)", "reasoning": r"Output \((a|b)\) is better"}
NOISE = [(0, 0), (0.1, 0.3), (1, 0.03), (0.2, 0.4), (1, 0.08), (0.3, 0.5), (1, 0.15)]
"""The share of cases that are noisy, and the chance that a reply to one of them is flipped."""
HOURS_A_YEAR = 8760
GIVE_UP = 838
KAPPA_DROP = 0.10


def read(name):
    path = Path(os.environ["JUDGE_MONITOR_TEST_DATA"], "llmbar", name)
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@cache
def labels_of(subset):
    return {
        (case["id"], swapped): mirror_label(label) if swapped else label
        for case in read("cases.jsonl")
        if subset in ("all", case["subset"])
        for label in ["ab"[int(case["label"]) - 1]]
        for swapped in (False, True)
    }


@cache
def takes_of(model, style):
    words = {"a": ("a",), "b": ("b",)}
    reader = VerdictReader(
        Version(kind="pairwise", verdicts=words, verdict_pattern=PATTERNS[style])
    )
    takes = defaultdict(list)
    for row in read(f"replies/{model}.{style}.jsonl"):
        signals = ReplySignals(reader.read(row["reply"]).verdict, len(row["reply"]) // 4 + 1)
        takes[row["id"], row["swapped"]].append(signals)
    return takes


@cache
def steady_verdicts_with_recorded_lengths(model):
    short = takes_of(model, "short")
    return {
        question: [take._replace(verdict=short[question][0].verdict) for take in takes]
        for question, takes in takes_of(model, "reasoning").items()
    }


class Replay:
    """Recorded cases under new ids, so that each seed gets another panel and other noisy cases."""

    def __init__(self, subset, seed, noisy_share, flip):
        self.random, self.flip = Random(seed), flip
        self.recorded = {
            (f"{seed}/{question[0]}", question[1]): question for question in labels_of(subset)
        }
        self.labels = {
            question: labels_of(subset)[known] for question, known in self.recorded.items()
        }
        cases = sorted({case for case, _ in self.labels})
        self.noisy = set(self.random.sample(cases, round(noisy_share * len(cases))))

    def judge(self, takes):
        def answer(question):
            signals = self.random.choice(takes[self.recorded[question]])
            if question[0] in self.noisy and self.random.random() < self.flip:
                return signals._replace(verdict=OTHER.get(signals.verdict))
            return signals

        return answer


def kappa(answers):
    pairs = [(label, signals.verdict) for label, signals in answers.values()]
    # Both orders count, so half the labels are "a" and half "b".
    chance = fmean(verdict is not None for _, verdict in pairs) / 2
    return (fmean(label == verdict for label, verdict in pairs) - chance) / (1 - chance)


def confirmed(canary, before, after):
    pairs = [(before[question], after[question].signals) for question in before]
    return bool(difference(pairs, canary)) or alarm_stands(canary, after)


def swap(labels, old, new, seed, hours):
    """Calls until the alarm, whether the run confirms it, and the drop in kappa."""
    before, after = full_run(labels, old), full_run(labels, new)
    canary = set_up(before, old, seed)
    for _ in range(hours):
        step(canary, old)
    canary = canary.without_evidence(canary.probes) if canary.alarmed else canary
    calls = calls_to_alarm(canary, new, GIVE_UP)
    return calls, canary.alarmed and confirmed(canary, before, after), before, after


def swap_cells(results):
    calls = sorted(result[0] for result in results)
    caught = sum(map(math.isfinite, calls))
    quantiles = (calls[int(len(calls) * share)] for share in (0.5, 0.9))
    return [
        *(count if math.isfinite(count) else "missed" for count in quantiles),
        f"{caught / len(calls):.0%}",
        f"{sum(result[1] for result in results) / max(caught, 1):.0%}",
    ]


def swaps(trials, hours):
    head("Swap", "Replies", "Cases", *SWAP_COLUMNS, "Daily re-run: calls a day", "Caught")
    for pair in PAIRS:
        for style, subset in SETS:
            results = []
            for seed in range(trials):
                replay = Replay(subset, seed, 0.1 if style == "short" else 0, 0.3)
                old, new = (replay.judge(takes_of(model, style)) for model in pair)
                results.append(swap(replay.labels, old, new, seed, hours))
            drops = fmean(kappa(a) - kappa(b) >= KAPPA_DROP for _, _, a, b in results)
            name = " to ".join(model.replace("-turbo", "") for model in pair)
            row(name, style, subset, *swap_cells(results), len(replay.labels), f"{drops:.0%}")


def made_up_swaps(trials, hours):
    def turned(share, change):
        def new_model(judge):
            hit = {question for question in judge.labels if judge.random.random() < share}
            return lambda question: change(judge(question)) if question in hit else judge(question)

        return new_model

    lenient = turned(0.3, lambda s: s._replace(verdict="pass"))
    changes = {
        "passes 30% of its fails; 3% noise": ({}, lenient),
        "the same; 15% noise on every case": ({"noisy_share": 1, "flip": 0.15}, lenient),
        "the same; 10 cases": ({"cases": 10}, lenient),
        "20% of cases turn invalid": ({}, turned(0.2, lambda s: s._replace(verdict=None))),
        "half the scores rise a point; 18% noise": (
            ODD_JUDGES["scores that wobble by a point"],
            turned(0.5, lambda s: s._replace(verdict=str(min(int(s.verdict) + 1, 5)))),
        ),
        "thinks twice as long; lengths vary by a factor of 1.6": (
            {"output": lognormal(0.5)},
            turned(1, lambda s: s._replace(output_tokens=2 * s.output_tokens)),
        ),
        "10 more input tokens": ({}, turned(1, lambda s: s._replace(input_tokens=s[2] + 10))),
    }
    head("Made-up change", *SWAP_COLUMNS)
    for name, (habits, change) in changes.items():
        judges = [MadeUp(seed, **habits) for seed in range(trials)]
        results = [swap(j.labels, j, change(j), seed, hours) for seed, j in enumerate(judges)]
        row(name, *swap_cells(results))


def quiet_year(labels, judge, seed):
    """False alarms, those that a run confirms, and extra calls, for a new judge's first year."""
    before = full_run(labels, judge)
    canary = set_up(before, judge, seed)
    alarms = upheld = extra = hours = 0
    while hours < HOURS_A_YEAR:
        if canary.alarmed:
            alarms += 1
            upheld += confirmed(canary, before, full_run(labels, judge))
            canary = canary.without_evidence(canary.probes)
        scheduled = step(canary, judge).scheduled
        hours, extra = hours + scheduled, extra + (not scheduled)
    return alarms, upheld, extra


def quiet_cells(years):
    alarms, upheld, extra = map(sum, zip(*years, strict=True))
    count = len(years)
    return count, alarms, f"{alarms / count:.3f}", upheld, f"{extra / count / HOURS_A_YEAR:.1%}"


def no_change(years, _hours):
    head("Repeat noise", "On cases", *QUIET_COLUMNS, "Daily re-run: false alarms a year")
    for share, flip in NOISE:
        results, drops = [], []
        for seed in range(years):
            replay = Replay("Natural", seed, share, flip)
            judge = replay.judge(steady_verdicts_with_recorded_lengths(PAIRS[seed % 6][0]))
            results.append(quiet_year(replay.labels, judge, seed))
            first, *days = (kappa(full_run(replay.labels, judge)) for _ in range(31))
            drops += [first - day >= KAPPA_DROP for day in days]
        row(
            f"{share * flip:.0%}",
            f"{share:.0%}",
            *quiet_cells(results),
            f"{365 * fmean(drops):.1f}",
        )


def odd_judges(years, _hours):
    head("Judge", *QUIET_COLUMNS)
    for name, habits in ODD_JUDGES.items():
        judges = (MadeUp(seed, **habits) for seed in range(years))
        row(name, *quiet_cells([quiet_year(j.labels, j, seed) for seed, j in enumerate(judges)]))


SWAP_COLUMNS = ("Median calls", "90th percentile", "Caught", "Of those, confirmed")
QUIET_COLUMNS = ("Judge-years", "False alarms", "A year", "Confirmed", "Extra calls")
TABLES = {
    "swaps": (swaps, 200),
    "made-up-swaps": (made_up_swaps, 200),
    "no-change": (no_change, 200),
    "odd-judges": (odd_judges, 30),
}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", choices=TABLES, help="one table instead of all")
    parser.add_argument("--trials", type=int, help="swaps or judge-years for each row")
    parser.add_argument("--hours", type=int, default=0, help="calls between set-up and the swap")
    options = parser.parse_args()
    for name, (table, trials) in TABLES.items():
        if options.table in (None, name):
            table(options.trials or trials, options.hours)
