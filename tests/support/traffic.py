"""Traffic for tests and benchmarks: made-up topics, and trials drawn from any labelled texts."""

import json
from typing import NamedTuple

import numpy as np

from monitor.traffic.stats.coverage import measure_coverage
from monitor.traffic.stats.memory import Remembered, after_shift, with_window
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.shift import find_shift

TOPICS = {
    "billing": "invoice refund charge receipt discount payment coupon overdraft currency tax",
    "shipping": "parcel courier tracking delivery customs warehouse pallet postcode freight van",
    "account": "password username profile avatar login privacy nickname settings email lockout",
    "garden": "tulip compost seedling greenhouse pruning mulch orchid trowel hedge watering",
    "music": "guitar chord violin melody drummer tempo piano lyrics concert trumpet",
}
RUBRIC = "Question: {{question}}\nAnswer: {{answer}}\nSay PASS or FAIL."
USUAL = ("billing", "shipping", "account")
_FILLER = ("please", "help", "about", "with", "today", "again", "where", "which", "need", "think")


def questions(rng, count, topics=USUAL):
    """Each has four words of one topic and three of none."""

    def question():
        words = rng.choice(TOPICS[rng.choice(topics)].split(), 4, replace=False)
        return " ".join(rng.permutation([*words, *rng.choice(_FILLER, 3, replace=False)]))

    return [question() for _ in range(count)]


def records(rng, count, topics=USUAL):
    """A third of the answers are wrong, and production's judge says so."""
    right = rng.random(count) < 2 / 3
    return [
        {
            "question": text,
            "answer": "right" if ok else "wrong",
            "verdict": "PASS" if ok else "FAIL",
        }
        for text, ok in zip(questions(rng, count, topics), right, strict=True)
    ]


def label_of(fields):
    return "pass" if fields["answer"] == "right" else "fail"


def labelled(rows):
    return [{"question": r["question"], "answer": r["answer"], "label": label_of(r)} for r in rows]


def judge_by_answer(call):
    return "PASS" if "Answer: right" in call.prompt else "FAIL"


def is_about(topic, text):
    return not set(TOPICS[topic].split()).isdisjoint(text.split())


class Corpus(NamedTuple):
    records: list
    topics: np.ndarray
    families: np.ndarray | None = None
    """Records with the same number arrive together, like the turns of a conversation."""


class Trial(NamedTuple):
    reference: list
    window: list
    gold: list
    new: int
    """The first this many of the window are from the new topic."""
    again: list
    """Another window of the same mix."""


def read_clinc(data):
    rows = map(json.loads, (data / "clinc150/queries.jsonl").read_text().splitlines())
    texts, domains = zip(*((row["text"], row["domain"]) for row in rows), strict=True)
    return Corpus([{"text": text} for text in texts], np.array(domains))


def draw(corpus, rng, share, size=1000, gold=100, topics=None):
    """Reference and gold from five topics, and a window with a share from a sixth."""
    *old, other = topics or rng.permutation(np.unique(corpus.topics))[:6]

    def stream(wanted):
        rows = rng.permutation(np.flatnonzero(np.isin(corpus.topics, wanted)))
        if corpus.families is not None:
            turn = rng.permutation(corpus.families.max() + 1)
            rows = rows[np.argsort(turn[corpus.families[rows]], kind="stable")]
        return [corpus.records[row] for row in rows]

    familiar, fresh, new = stream(old), stream([other]), round(size * share)
    reference, window, again = (familiar[gold + n * size :][:size] for n in range(3))
    return Trial(
        reference, fresh[:new] + window[new:], familiar[:gold], new, fresh[new:][:new] + again[new:]
    )


def profile(records, verdicts=(), embedded=None):
    return Profile.of(records, list(records[0]), verdicts, embedded)


def shift_of(reference, window):
    """Between two profiles."""
    return find_shift([Remembered(0, reference), Remembered(1, window)])


def shift_between(reference, window, embedded=None):
    return shift_of(profile(reference, (), embedded), profile(window, (), embedded))


def coverage_of(window, earlier, gold, labelled=(), embedded=None):
    """As if each of the samples had opened an era."""
    profiles = [profile(records, (), embedded) for records in (*earlier, window)]
    return measure_coverage(
        [Remembered(key, each, opens_era=True) for key, each in enumerate(profiles)],
        profile([*gold, *labelled], (), embedded),
        [False] * len(gold) + [True] * len(labelled),
    )


def drawn_from(window, coverage, count=50):
    """A random sample of the gap, or of the whole window if coverage is unknown."""
    wanted = np.flatnonzero(coverage.in_gap | (coverage.uncovered is None))
    return [window[at] for at in np.random.default_rng(0).permutation(wanted)[:count]]


class Watch:
    """Takes windows one after another as the daemon does, with no database."""

    def __init__(self):
        self.memory = []
        self.windows = 0

    def add(self, window, test=True):
        """The shift that this profile shows, if any."""
        self.memory = with_window(self.memory, self.windows, window)
        self.windows += 1
        shift = find_shift(self.memory) if test else None
        if shift:
            self.memory = after_shift(self.memory, shift.began_in)
        return shift
