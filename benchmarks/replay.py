"""LLMBar's recorded replies, from JUDGE_MONITOR_TEST_DATA, as judges for a canary to ask."""

import json
import os
from collections import defaultdict
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean

from monitor.canary.stats.signals import ReplySignals
from monitor.core.kinds.pairwise import mirror_label
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from tests.support.canary import OTHER

MARCH, JUNE, GPT4 = "gpt-3.5-turbo-0301", "gpt-3.5-turbo-0613", "gpt-4-0613"
PATTERNS = {"short": r"Output \((a|b)\)", "reasoning": r"Output \((a|b)\) is better"}


def read(name):
    """The rows of one of LLMBar's files."""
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
    """The signals of each recorded reply, or *take*, by question."""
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
def verdicts_by_prompt(model):
    """The model's verdicts under each of seven prompts, with no token counts."""
    ids = [case["id"] for case in read("cases.jsonl")]
    return [
        {
            (case_id, swapped): [ReplySignals(None if letter == "-" else letter)]
            for swapped, letters in ((False, row["as_listed"]), (True, row["swapped"]))
            for case_id, letter in zip(ids, letters, strict=True)
        }
        for row in read("verdicts.jsonl")
        if row["model"] == model
    ]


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
