"""How well shifts and gaps are found, beside two common detectors and on several kinds of text.

Needs JUDGE_MONITOR_TEST_DATA. `--vectors` names a `.npy` file with an embedding for each line of
clinc150/queries.jsonl.
"""

import argparse
import csv
import json
import os
import zlib
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.traffic_over_time import close_topics, days_to_find, false_shifts
from monitor.core.summary import PassCounts
from monitor.core.version import Version
from monitor.traffic.stats.pass_rate import corrected_pass_rate
from monitor.traffic.stats.profile import Embedded, text_key
from tests.support.streams import Intents
from tests.support.traffic import Corpus, coverage_of, draw, drawn_from, read_clinc, shift_between

SHARES = (0.1, 0.05, 0)
ALERT = 0.1


def tfidf(reference, window):
    texts = [record["text"] for record in reference + window]
    return TfidfVectorizer().fit_transform(texts), np.arange(len(texts)) >= len(reference)


def auc_rule(reference, window):
    features, recent = tfidf(reference, window)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = cross_val_predict(
        LogisticRegression(), features, recent, cv=folds, method="decision_function"
    )
    return roc_auc_score(recent, scores) > 0.55


def mmd(reference, window):
    """A Gaussian kernel of median width, with 500 permutations, at the 1% level."""
    features, recent = tfidf(reference, window)
    distances = 2 - 2 * (features @ features.T).astype(np.float32).toarray()
    kernel = np.exp(-distances / np.median(distances))
    signs = np.where(recent, 1, -1).astype(np.float32)
    shuffled = np.random.default_rng(0).permuted(np.tile(signs[:, None], 500), axis=0)
    return (((kernel @ shuffled) * shuffled).sum(axis=0) >= signs @ kernel @ signs).mean() < 0.01


def trials(corpus, share, count, **options):
    rng = np.random.default_rng([83, round(share * 100)])
    return (draw(corpus, rng, share, **options) for _ in range(count))


def detection(name, detect, corpus, count, nulls, **options):
    cells = []
    for share, total in zip(SHARES, (count, count, nulls), strict=True):
        drawn = trials(corpus, share, total, **options)
        cells.append(f"{sum(bool(detect(t.reference, t.window)) for t in drawn)}/{total}")
    row(name, *cells)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def llmbar(data):
    return map(json.loads, (data / "llmbar/cases.jsonl").read_text().splitlines())


def other_texts(clinc, data):
    """Each kind's name, corpus and trial options."""
    rng, texts = np.random.default_rng(0), [record["text"] for record in clinc.records]
    prose = " ".join(pair["output_1"] for pair in llmbar(data))

    def rewritten(write):
        return Corpus([write(text) for text in texts], clinc.topics)

    def unspaced(text):
        codes = (zlib.crc32(word.encode()) for word in text.split())
        return "".join(chr(0x4E00 + c % 2500) + chr(0x4E00 + (c >> 16) % 2500) for c in codes)

    def repeated(rows, write=lambda text: {"text": text}, together=True):
        return Corpus(
            [write(texts[r]) for r in rows], clinc.topics[rows], rows if together else None
        )

    def numbered(text):
        return {"text": f"{prose[:1200]} Ticket {rng.integers(10**6)}: {text}. Be brief."}

    def with_prose(text):
        return {"text": text, "answer": prose[(at := rng.integers(len(prose) - 1000)) : at + 1000]}

    five_times = np.repeat(np.arange(len(texts)), 5)
    popularity = 1 / (1 + rng.permutation(len(texts)) % 2250)
    popular = rng.choice(len(texts), 50_000, p=popularity / popularity.sum())
    canned = np.repeat(rng.permutation(len(texts))[:200], 200)
    yield (
        "no spaces: each word as two Han characters",
        rewritten(lambda t: {"text": unspaced(t)}),
        {},
    )
    yield "inside a 1,200-character template", rewritten(numbered), {}
    yield "beside 1,000 characters of unrelated LLMBar text", rewritten(with_prose), {}
    yield "repeats by Zipf's law", repeated(popular, together=False), {}
    yield "every query sent five times", repeated(five_times), {}
    yield "only about 20 canned queries a topic", repeated(canned, together=False), {}
    yield "windows of 500", clinc, {"size": 500}
    yield "windows of 200", clinc, {"size": 200}
    yield "NQ301 by question, with LLMBar as the new topic", *nq301(data)


def nq301(data):
    with (data / "nq301/cases.csv").open(newline="") as file:
        old = [(row["question"], row["candidate"]) for row in csv.DictReader(file)]
    new = [(pair["input"], pair["output_1"]) for pair in llmbar(data)]
    records = [{"question": question, "answer": answer} for question, answer in old + new]
    families = np.unique([record["question"] for record in records], return_inverse=True)[1]
    topics = np.arange(len(records)) >= len(old)
    return Corpus(records, topics, families), {"size": 400, "topics": [False, True]}


def spread(values):
    return "{:.2f} ({:.2f} to {:.2f})".format(*np.nanquantile(values, [0.5, 0, 1]))


def coverage(name, corpus, count, embedded=None, history=True, **options):
    def read(trial, window, labelled=()):
        found = coverage_of(window, [trial.reference][:history], trial.gold, labelled, embedded)
        # An unknown share is neither an alert nor a quiet reading, and NaN compares as neither.
        return found._replace(uncovered=np.nan) if found.uncovered is None else found

    gaps, purity, again, after = [], [], [], []
    for trial in trials(corpus, 0.3, count, **options):
        found = read(trial, trial.window)
        gaps.append(found.uncovered)
        if found.in_gap.any():
            purity.append(np.mean(np.flatnonzero(found.in_gap) < trial.new))
        again.append(read(trial, trial.again).uncovered > ALERT)
        labelled = drawn_from(trial.window, found, 30)
        after.append(
            np.max([read(trial, w, labelled).uncovered for w in (trial.window, trial.again)])
        )
    quiet = [read(trial, trial.window).uncovered for trial in trials(corpus, 0, count, **options)]
    cleared, none = sum(each <= ALERT for each in after), sum(each <= 0.03 for each in quiet)
    counts = (f"{hits}/{count}" for hits in (sum(again), cleared, none))
    row(name, spread(gaps), spread(purity) if purity else "", *counts)


def small_gold(corpus, gold, count):
    """With no earlier traffic: how often coverage is unknown, a gap, or within the limit."""
    cells = []
    for share in (0, 0.3, 0.5, 1):
        drawn = trials(corpus, share, count, gold=gold)
        readings = [coverage_of(trial.window, [], trial.gold).uncovered for trial in drawn]
        unknown = readings.count(None)
        gaps = sum(each > ALERT for each in readings if each is not None)
        cells.append(f"{unknown} / {gaps} / {count - unknown - gaps}")
    row(str(gold), *cells)


def over_time(intents, count):
    table("Trial", "New topics", "Found in time", "Median days")
    for size, share, days, total in ((200, 0.1, 7, count // 4), (1000, 0.03, 14, count // 10)):
        for topics in (3, 15):
            found = days_to_find(intents, size, share, topics, days, total)
            name = f"{size:,} a day, {share:.0%} new, within {days} days"
            row(name, str(topics), f"{np.isfinite(found).sum()}/{total}", f"{np.median(found):g}")


def calm(intents, count):
    table("Trial", "Shifts in each, after the first two weeks")
    for size in (200, 1000):
        shifts = false_shifts(intents, size, 56, count // 25, cycle=True)
        row(f"{size:,} a day, weekly cycle and wobble, 8 weeks", ", ".join(map(str, shifts)))
    for size in (200, 1000):
        shifts = false_shifts(intents, size, 73, count // 20, cycle=False)
        row(f"{size:,} a day, steady, a fifth of a year", ", ".join(map(str, shifts)))


def close(intents, count):
    table("Window of 1,000", "Gold cases", "Uncovered", "As it should be", "At most 0.1")
    for name, gold, readings, (low, high) in close_topics(intents, count):
        right = sum(low <= each <= high for each in readings)
        quiet = sum(each <= ALERT for each in readings)
        row(name, f"{gold:,}", spread(readings), f"{right}/{count}", f"{quiet}/{count}")


def pass_rate_coverage(gold, records, count=1000):
    """The truth, the judge's two error rates and the gold set's balance vary between trials."""
    rng, covered = np.random.default_rng(gold + records), []
    for _ in range(count):
        truth, recall, leak, balance = rng.uniform([0.3, 0.75, 0.01, 0.4], [0.98, 0.99, 0.25, 0.8])
        passes = rng.binomial(gold, balance)
        hit, missed = rng.binomial([passes, gold - passes], [recall, leak])
        seen = rng.binomial(records, truth * recall + (1 - truth) * leak)
        counts = PassCounts(
            true_passes=hit,
            false_fails=passes - hit,
            false_passes=missed,
            true_fails=gold - passes - missed,
        )
        if figure := corrected_pass_rate(Version(), {"pass": seen, "fail": records - seen}, counts):
            covered.append(figure.low <= truth <= figure.high)
    row(str(gold), f"{records:,}", f"{np.mean(covered):.1%}", f"{len(covered)}/{count}")


def main():
    parts = ("shift", "texts", "over-time", "calm", "close", "coverage", "small-gold")
    parts += ("pass-rate",)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--vectors", type=Path)
    options = parser.parse_args()
    data, count = Path(os.environ["JUDGE_MONITOR_TEST_DATA"]), options.trials
    clinc, embedded, few = read_clinc(data), None, max(count // 5, 1)
    half = max(count // 2, 1)
    if options.vectors:
        keys = (text_key(record["text"]) for record in clinc.records)
        embedded = Embedded("vectors", dict(zip(keys, np.load(options.vectors), strict=True)))

    if "shift" in options.only:
        table("Detector", "10% new", "5% new", "No shift")
        detection("default", shift_between, clinc, count, 3 * count)
        if embedded:
            detection("embeddings", lambda r, w: shift_between(r, w, embedded), clinc, half, half)
        detection("classifier with AUC above 0.55", auc_rule, clinc, half, half)
        detection("MMD", mmd, clinc, half, half)
    if "texts" in options.only:
        table("Text", "10% new", "5% new", "No shift")
        for name, corpus, sizes in other_texts(clinc, data):
            detection(name, shift_between, corpus, few, 2 * few, **sizes)
    for name, measure in (("over-time", over_time), ("calm", calm)):
        if name in options.only:
            measure(Intents(data), count)
    if "close" in options.only:
        close(Intents(data), half)
    if "coverage" in options.only:
        table("Trial", "Uncovered", "Gap on topic", "Alert stays", "Labels clear it", "No gap")
        coverage("100 gold cases", clinc, half)
        if embedded:
            coverage("with embeddings", clinc, few, embedded)
        coverage("30 gold cases", clinc, few, gold=30)
        coverage("1,500 gold cases", clinc, few, gold=1500)
        coverage("100 gold cases, new from the first window", clinc, half, history=False)
    if "small-gold" in options.only:
        table("Gold cases", "No gap", "30% uncovered", "50% uncovered", "All uncovered")
        for gold in (1, 3, 10, 30, 50, 100):
            small_gold(clinc, gold, few)
    if "pass-rate" in options.only:
        table("Gold cases", "Records", "Interval holds the truth", "Defined")
        for gold, records in ((30, 200), (100, 200), (100, 100_000), (1000, 1000)):
            pass_rate_coverage(gold, records)


if __name__ == "__main__":
    main()
