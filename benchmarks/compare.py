"""What a race among candidates costs, how well it chooses, and how often it is fooled.

The races are the command's own, with recorded or simulated verdicts in place of calls.
Usage: python -m benchmarks.compare [TRIALS]
"""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.replay import read
from monitor.compare.stats.merit import Yardstick
from monitor.compare.stats.order import race_order
from monitor.compare.stats.rounds import Criterion, Entry, Rounds
from monitor.config.judge import Thresholds
from monitor.core.cases import Case, Verdicts, case_id
from monitor.core.comparison import Measured, compare
from monitor.core.quoted import quoted_cases
from monitor.core.scorecard import Scorecard
from monitor.core.version import Version

PAIRWISE = Version(
    kind="pairwise",
    columns=("input", "output_1", "output_2"),
    answers=("output_1", "output_2"),
)
PASS_FAIL = Version(columns=("text",))
SCORE = Version(kind="score", scale=(1, 5), columns=("text",))
CANDIDATES = 10
rng = np.random.default_rng(17)


class Field(NamedTuple):
    """Some judges' verdicts on the same cases."""

    version: Version
    cases: list[Case]
    judges: Sequence[Verdicts]
    prices: Sequence[float] | None = None


class Finish(NamedTuple):
    order: list[Case]
    asked: list[int]
    best: int
    kappas: list[float]


def race(field: Field) -> Finish:
    version, cases, judges, prices = field
    by_id = {case.id: case for case in cases}
    ids = race_order({case.id: case.label for case in cases}, seed=str(rng.random()))
    order = [by_id[each] for each in ids]
    card = Scorecard(version.judge_kind)
    codes = [card.codes(order, verdicts) for verdicts in judges]
    criterion = Criterion(Yardstick(card, Thresholds()), np.arange(len(order)))
    rounds = Rounds([criterion], len(order))

    def entry(number: int, asked: int) -> Entry:
        return Entry(asked, [codes[number][:asked]], prices[number] if prices else None)

    entries = {number: entry(number, 0) for number in range(len(judges))}
    while wanted := rounds.next_round(entries):
        entries |= {number: entry(number, asked) for number, asked in wanted.items()}
    best = max(entries, key=lambda number: rounds.rank(entries[number]))
    kappas = [float(card.value("kappa", card.rows(each).sum(axis=0))) for each in codes]
    return Finish(order, [each.asked for each in entries.values()], best, kappas)


def llmbar() -> Field:
    cases = []
    for row in read("cases.jsonl"):
        fields = {column: row[column] for column in PAIRWISE.columns}
        cases.append(Case(case_id(fields), fields, "ab"[row["label"] - 1]))
    judges = [
        {
            (case.id, swapped): None if letter == "-" else letter
            for swapped, key in ((False, "as_listed"), (True, "swapped"))
            for case, letter in zip(cases, row[key], strict=True)
        }
        for row in read("verdicts.jsonl")
    ]
    return Field(PAIRWISE, cases, judges)


def drawn(field: Field, among: Sequence[int], count: int = CANDIDATES) -> Field:
    return field._replace(judges=[field.judges[n] for n in rng.choice(among, count, replace=False)])


def numbered(labels: Sequence[str]) -> list[Case]:
    return [Case(str(n), {"text": str(n)}, label) for n, label in enumerate(labels)]


def pass_fail(count: int, errors: tuple[float, float], fails: float = 0.4) -> Field:
    """Judges whose error rates are spread over a range, and who share their hard cases."""
    cases = numbered(["fail" if n < fails * count else "pass" for n in range(count)])
    hardness = rng.exponential(size=count)
    other = {"pass": "fail", "fail": "pass"}
    judges = []
    for rate in rng.uniform(*errors, CANDIDATES):
        wrong = rng.random(count) < rate * hardness
        pairs = zip(cases, wrong, strict=True)
        judges.append({(c.id, False): other[c.label] if bad else c.label for c, bad in pairs})
    return Field(PASS_FAIL, cases, judges)


def scores(count: int) -> Field:
    labels = rng.integers(1, 6, count)
    cases = numbered(list(map(str, labels)))
    judges = []
    for noise in rng.uniform(0.5, 1.5, CANDIDATES):
        given = np.clip(np.rint(labels + rng.normal(0, noise, count)), 1, 5).astype(int)
        judges.append({(c.id, False): str(n) for c, n in zip(cases, given, strict=True)})
    return Field(SCORE, cases, judges)


def choosing(title: str, make: Callable[[], Field], trials: int) -> None:
    finishes = [race(make()) for _ in range(trials)]
    calls = np.mean([np.mean(each.asked) / len(each.order) for each in finishes])
    close = np.mean([each.kappas[each.best] >= max(each.kappas) - 0.03 for each in finishes])
    print(f"{title:<52} calls {calls:6.1%}   within 0.03 kappa {close:6.1%}", flush=True)


def asked_again(field: Field, verdicts: Verdicts, noise: float) -> Verdicts:
    first, second = field.version.classes
    other = {first: second, second: first, None: None}
    changes = zip(verdicts.items(), rng.random(len(verdicts)) < noise, strict=True)
    return {key: other[verdict] if changed else verdict for (key, verdict), changed in changes}


def is_fooled_by_noise(field: Field, noise: float) -> bool:
    """Whether any of ten copies of one judge is called `better` than an eleventh."""
    judge = field.judges[rng.integers(len(field.judges))]
    configured, *copies = (asked_again(field, judge, noise) for _ in range(CANDIDATES + 1))
    finish = race(field._replace(judges=copies))
    for verdicts, asked in zip(copies, finish.asked, strict=True):
        before = Measured(field.version, finish.order[:asked], configured)
        comparison = compare(before, before._replace(verdicts=verdicts), tried=CANDIDATES)
        if comparison and comparison.change.outcome == "better":
            return True
    return False


def is_fooled_by_quoting(field: Field) -> bool:
    """Whether a rubric is called `better` for getting right ten cases that it quotes."""
    kind = field.version.judge_kind
    verdicts = field.judges[rng.integers(len(field.judges))]
    misjudged = [case for case in field.cases if verdicts[case.id, False] != case.label]
    examples = [misjudged[n] for n in rng.choice(len(misjudged), 10, replace=False)]
    rubric = "\n\n".join("\n".join([*case.fields.values(), case.label]) for case in examples)
    quoting = field.version.model_copy(update={"rubric": rubric})
    learnt = {
        (case.id, swapped): kind.presented_label(case.label, swapped)
        for case in examples
        for swapped in kind.orders
    }
    quoted = quoted_cases(quoting, field.cases)
    cases = [case for case in field.cases if case.id not in quoted]
    before = Measured(field.version, cases, verdicts)
    comparison = compare(before, Measured(quoting, cases, {**verdicts, **learnt}))
    return comparison is not None and comparison.change.outcome == "better"


def fooling(title: str, is_fooled: Callable[[], bool], trials: int) -> None:
    fooled = sum(is_fooled() for _ in range(trials))
    print(f"{title:<52} better in {fooled} of {trials}", flush=True)


def main(trials: int) -> None:
    recorded = llmbar()
    everyone = range(len(recorded.judges))

    def priced() -> Field:
        return drawn(recorded, everyone)._replace(prices=list(rng.lognormal(size=CANDIDATES)))

    def small() -> Field:
        some = [recorded.cases[n] for n in rng.choice(len(recorded.cases), 60, replace=False)]
        return drawn(recorded, everyone)._replace(cases=some)

    choosing("LLMBar, ten of 21", lambda: drawn(recorded, everyone), trials)
    choosing("LLMBar, ten of 21 at random prices", priced, trials)
    choosing("LLMBar, ten of 21 on 60 cases", small, trials)
    choosing("LLMBar, the seven prompts on GPT-4", lambda: drawn(recorded, range(7), 7), trials)
    choosing("pass/fail, 400 cases, 3% to 30% wrong", lambda: pass_fail(400, (0.03, 0.3)), trials)
    choosing("pass/fail, 400 cases, 5% to 8% wrong", lambda: pass_fail(400, (0.05, 0.08)), trials)
    choosing("pass/fail, 50 cases, 3% to 30% wrong", lambda: pass_fail(50, (0.03, 0.3)), trials)
    choosing("pass/fail, a tenth are fails", lambda: pass_fail(400, (0.02, 0.2), 0.1), trials)
    choosing("scores from 1 to 5, 300 cases", lambda: scores(300), trials)
    fooling("LLMBar, ten copies with 3% noise", lambda: is_fooled_by_noise(recorded, 0.03), trials)
    fooling(
        "pass/fail, 100 cases, ten copies with 10% noise",
        lambda: is_fooled_by_noise(pass_fail(100, (0.05, 0.1)), 0.1),
        trials,
    )
    fooling("LLMBar, ten misjudged cases quoted", lambda: is_fooled_by_quoting(recorded), trials)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
