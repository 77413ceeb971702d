"""Whether a judge ends with the figures of the model in service, when that changes during a run.

Replays LLMBar's recorded replies from JUDGE_MONITOR_TEST_DATA through the product's checks.
"""

import argparse
from datetime import UTC, datetime
from itertools import count

from benchmarks.canary import NOISE, head, row
from benchmarks.replay import JUNE, MARCH, Replay, kappa, takes_of
from monitor.canary.stats.confirm import difference
from monitor.canary.stats.detector import Canary
from monitor.canary.stats.findings import change_before_setup, change_during_runs
from monitor.runs.mixing import ChangedMidRunError, check_steady, in_asking_order
from monitor.store.tables import Run
from tests.support.canary import full_run, learning_calls, new_canary, set_up, step

MOST_CALLS = 200
TOLERANCE = 0.01
"""How far the other model's replies may move kappa and go unnoticed."""


def verdicts_only(judge):
    return lambda question: judge(question)._replace(output_tokens=None)


def verdicts_of(answers):
    return {question: answer.signals.verdict for question, answer in answers.items()}


def trial(seed, noise, first_model, serving_model, earlier_model):
    """Whether the run was asked again, and how far the first model moves its kappa."""
    replay = Replay("all", seed, *noise)
    first, serving = (
        verdicts_only(replay.judge(takes_of(model, "short")))
        for model in (first_model, serving_model)
    )
    run = Run(started_at=datetime.fromtimestamp(seed, UTC))
    labels = {key: replay.labels[key] for key in in_asking_order(run, replay.labels)}
    early = dict(list(labels.items())[: replay.random.randrange(1, len(labels) + 1)])
    mixed = full_run(labels, serving) | full_run(early, first)

    def recorded(model):
        return lambda question: takes_of(model, "short")[replay.recorded[question]][0]

    clean = full_run(labels, recorded(serving_model))
    error = abs(kappa(clean | full_run(early, recorded(first_model))) - kappa(clean))

    if earlier_model:
        earlier = full_run(labels, verdicts_only(replay.judge(takes_of(earlier_model, "short"))))
        try:
            check_steady(run, verdicts_of(mixed), verdicts_of(earlier))
        except ChangedMidRunError:
            return True, error
        if not difference([(earlier[key], mixed[key].signals) for key in labels], []):
            if earlier_model != serving_model:  # The canary goes on, and knows the other model.
                return True, error
            learned = set_up({"judge": earlier}, {"judge": serving})
            learned.panels["judge"].recheck(mixed, families=1)
            return alarms_in_time(Canary(learned.families), serving), error
    return alarms_in_time(new_canary({"judge": mixed}), serving), error


def alarms_in_time(canary, judge):
    panel = canary.panels["judge"]
    sets_up = bool(panel.setup_left)
    calls = 0
    while panel.learning:
        for call in learning_calls(canary):
            step(canary, {"judge": judge}, call)
            calls += 1
        if canary.alarmed or change_during_runs(canary, families=1):
            return calls <= MOST_CALLS
    return sets_up and calls <= MOST_CALLS and bool(change_before_setup([panel]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    trials = parser.parse_args().trials
    seeds = count()
    situations = {
        "the first run": lambda first, serving: None,
        "a change": lambda first, serving: first,
        "a change back": lambda first, serving: serving,
    }
    noises = NOISE[:4]
    head("During", *(f"{share * flip:.0%} noise on {share:.0%}" for share, flip in noises))
    for name, earlier in situations.items():
        cells = []
        for noise in noises:
            results = [
                trial(next(seeds), noise, *models, earlier(*models))
                for models in [(MARCH, JUNE), (JUNE, MARCH)] * (trials // 2)
            ]
            asked_again = sum(again for again, _ in results) / len(results)
            right = sum(again or error <= TOLERANCE for again, error in results) / len(results)
            cells.append(f"{right:.1%} ({asked_again:.1%})")
        row(name, *cells)
    for name, earlier in (("no change, first run", None), ("no change, later run", JUNE)):
        needless = [
            sum(trial(next(seeds), noise, JUNE, JUNE, earlier)[0] for _ in range(trials))
            for noise in noises
        ]
        row(name, *(f"({each / trials:.1%})" for each in needless))


if __name__ == "__main__":
    main()
