"""How soon the canary notices a swapped model, and how often it is wrong, beside a daily re-run.

Replays LLMBar's recorded replies from JUDGE_MONITOR_TEST_DATA through the product's detector.
"""

import argparse
import math
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from benchmarks.replay import (
    GPT4,
    JUNE,
    MARCH,
    Replay,
    kappa,
    steady_verdicts_with_recorded_lengths,
    takes_of,
    verdicts_by_prompt,
)
from monitor.canary.stats.confirm import alarm_stands, difference
from monitor.canary.stats.detector import Canary
from monitor.canary.stats.findings import change_during_runs, explain_alarm
from monitor.config.canary import default_calls_an_hour
from tests.support.canary import (
    ODD_JUDGES,
    MadeUp,
    calls_to_alarm,
    full_run,
    lognormal,
    set_up,
    step,
)

PAIRS = [(MARCH, JUNE), (JUNE, MARCH), (GPT4, JUNE), (JUNE, GPT4), (GPT4, MARCH), (MARCH, GPT4)]
SETS = [("short", "all"), ("reasoning", "all"), ("short", "Natural")]
NOISE = [(0, 0), (0.1, 0.3), (1, 0.03), (0.2, 0.4), (1, 0.08), (0.3, 0.5), (1, 0.15)]
"""The share of cases that are noisy, and the chance that a reply to one of them is flipped."""
LOW_NOISE, HIGH_NOISE = [(0.1, 0.3), (1, 0.03)], [(0.3, 0.4), (1, 0.12)]
HOURS_A_YEAR = 8760
HOURS_A_MONTH = 720
GIVE_UP = 838
KAPPA_DROP = 0.10


class Judge(NamedTuple):
    labels: dict
    old: Callable
    new: Callable


class Swap(NamedTuple):
    calls: float
    hours: float
    confirmed: bool
    """By the run of at least one judge."""
    before: dict
    after: dict


def runs_of(judges, model):
    return {name: full_run(each.labels, getattr(each, model)) for name, each in judges.items()}


def models_of(judges, model):
    return {name: getattr(each, model) for name, each in judges.items()}


def confirmed(canary, before, after):
    """Whether any judge's run confirms the alarm."""
    explain_alarm(canary)
    for name, panel in canary.panels.items():
        pairs = [(before[name][key], answer.signals) for key, answer in after[name].items()]
        moved = difference(pairs, panel.probes, doubted=True)
        if moved or alarm_stands(panel.suspects, after[name]):
            return True
    return False


def swap(judges, give_up=GIVE_UP):
    """Swap the model straight after the canary has learned it."""
    before, after = runs_of(judges, "old"), runs_of(judges, "new")
    canary = set_up(before, models_of(judges, "old"))
    calls, scheduled = calls_to_alarm(canary, models_of(judges, "new"), give_up)
    hours = scheduled / default_calls_an_hour(len(judges))
    return Swap(calls, hours, canary.alarmed and confirmed(canary, before, after), before, after)


def swap_cells(results, unit="calls"):
    taken = sorted(getattr(result, unit) for result in results)
    caught = sum(map(math.isfinite, taken))
    quantiles = (taken[int(len(taken) * share)] for share in (0.5, 0.9))
    return [
        *(f"{round(count, 1):g}" if math.isfinite(count) else "missed" for count in quantiles),
        f"{caught / len(taken):.0%}",
        f"{sum(result.confirmed for result in results) / max(caught, 1):.0%}",
    ]


def name_of(pair):
    return " to ".join(model.replace("-turbo", "") for model in pair)


def noise_cells(share, flip):
    return f"{share * flip:.0%}", f"{share:.0%}"


def swaps(trials):
    head("Swap", "Replies", "Cases", "Median calls", *SWAP_COLUMNS, *DAILY_COLUMNS)
    for pair in PAIRS:
        for style, subset in SETS:
            results = []
            for seed in range(trials):
                replay = Replay(subset, seed, 0.1 if style == "short" else 0, 0.3)
                old, new = (replay.judge(takes_of(model, style)) for model in pair)
                results.append(swap({"judge": Judge(replay.labels, old, new)}))
            drops = [kappa(each.before["judge"]) - kappa(each.after["judge"]) for each in results]
            daily = len(replay.labels), f"{fmean(drop >= KAPPA_DROP for drop in drops):.0%}"
            row(name_of(pair), style, subset, *swap_cells(results), *daily)


def fleet(size, pair, noise, seed):
    """Judges on the Natural 100 that take the recorded prompts in turn, with verdicts only."""
    judges = {}
    for number in range(size):
        replay = Replay("Natural", seed * size + number, *noise)
        old, new = (replay.judge(verdicts_by_prompt(model)[(seed + number) % 7]) for model in pair)
        judges[f"judge-{number}"] = Judge(replay.labels, old, new)
    return judges


def fleet_swaps(trials):
    head("Swap", "Judges", "Repeat noise", "On cases", "Median hours", *SWAP_COLUMNS)
    settings = [(PAIRS[0], size, noise) for size in (1, 6) for noise in LOW_NOISE + HIGH_NOISE]
    settings += [(pair, size, HIGH_NOISE[1]) for pair in PAIRS[1:4] for size in (1, 6)]
    for pair, size, noise in settings:
        month = int(HOURS_A_MONTH * default_calls_an_hour(size))
        results = [swap(fleet(size, pair, noise, seed), month) for seed in range(trials)]
        row(name_of(pair), size, *noise_cells(*noise), *swap_cells(results, "hours"))


def made_up_swaps(trials):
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
        "10 more input tokens": (
            {},
            turned(1, lambda s: s._replace(input_tokens=s.input_tokens + 10)),
        ),
    }
    head("Made-up change", "Median calls", *SWAP_COLUMNS)
    for name, (habits, change) in changes.items():
        judges = [MadeUp(seed, **habits) for seed in range(trials)]
        results = [swap({"judge": Judge(each.labels, each, change(each))}) for each in judges]
        row(name, *swap_cells(results))


def quiet_year(judges):
    """False alarms, those that a run confirms, and the share of extra calls, in a first year."""
    before, models = runs_of(judges, "old"), models_of(judges, "old")
    calls_an_hour = default_calls_an_hour(len(judges))
    canary = set_up(before, models)
    alarms = int(bool(change_during_runs(canary, len(judges))))
    upheld = extra = scheduled = 0
    while scheduled < HOURS_A_YEAR * calls_an_hour:
        if canary.alarmed:
            alarms += 1
            upheld += confirmed(canary, before, runs_of(judges, "old"))
            for panel in canary.panels.values():
                panel.unlearn({suspect.question for suspect in panel.suspects})
            canary = Canary(canary.families, calls_an_hour)
        if step(canary, models):
            scheduled += 1
        else:
            extra += 1
    return alarms, upheld, extra / scheduled


def quiet_cells(years):
    alarms, upheld, extra = map(sum, zip(*years, strict=True))
    count = len(years)
    return count, alarms, f"{alarms / count:.3f}", upheld, f"{extra / count:.1%}"


def no_change(years):
    head("Repeat noise", "On cases", *QUIET_COLUMNS, "Daily re-run: false alarms a year")
    for noise in NOISE:
        results, drops = [], []
        for seed in range(years):
            replay = Replay("Natural", seed, *noise)
            judge = replay.judge(steady_verdicts_with_recorded_lengths(PAIRS[seed % 6][0]))
            results.append(quiet_year({"judge": Judge(replay.labels, judge, judge)}))
            first, *days = (kappa(full_run(replay.labels, judge)) for _ in range(31))
            drops += [first - day >= KAPPA_DROP for day in days]
        row(*noise_cells(*noise), *quiet_cells(results), f"{365 * fmean(drops):.1f}")


def quiet_fleets(years):
    head("Judges", "Repeat noise", "On cases", *QUIET_COLUMNS)
    for size, noises in ((2, HIGH_NOISE), (6, LOW_NOISE[:1] + HIGH_NOISE), (24, HIGH_NOISE[:1])):
        for noise in noises:
            seeds = range(max(int(years / default_calls_an_hour(size)), 1))
            results = [quiet_year(fleet(size, (MARCH, MARCH), noise, seed)) for seed in seeds]
            row(size, *noise_cells(*noise), *quiet_cells(results))


def odd_judges(years):
    head("Judge", *QUIET_COLUMNS)
    for name, habits in ODD_JUDGES.items():
        judges = (MadeUp(seed, **habits) for seed in range(years))
        results = [quiet_year({"judge": Judge(each.labels, each, each)}) for each in judges]
        row(name, *quiet_cells(results))


SWAP_COLUMNS = ("90th percentile", "Caught", "Of those, confirmed")
DAILY_COLUMNS = ("Daily re-run: calls a day", "Caught")
QUIET_COLUMNS = ("Years", "False alarms", "A year", "Confirmed", "Extra calls")
TABLES = {
    "fleet-swaps": (fleet_swaps, 200),
    "swaps": (swaps, 200),
    "made-up-swaps": (made_up_swaps, 200),
    "no-change": (no_change, 30),
    "quiet-fleets": (quiet_fleets, 30),
    "odd-judges": (odd_judges, 6),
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
    parser.add_argument("--trials", type=int, help="swaps or years for each row")
    options = parser.parse_args()
    for name, (table, trials) in TABLES.items():
        if options.table in (None, name):
            table(options.trials or trials)
