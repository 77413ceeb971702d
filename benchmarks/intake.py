"""The daemon's CPU time, memory and disk while it takes traffic over HTTP in batches of 500.

With --burst, its peak memory when sixteen posts near the limits arrive at once.
With --long, what it takes to analyse windows of long texts. That needs JUDGE_MONITOR_TEST_DATA.
"""

import argparse
import gzip
import json
import os
import re
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.traffic import llmbar
from tests.support.project import Project
from tests.support.provider import LoopbackProvider
from tests.support.services import eventually
from tests.support.traffic import read_clinc, records

BATCH = 500
LONG_WINDOW = 2000
SIDES = ("input", "output")
TRAFFIC = "/api/v1/judges/support/traffic"


@contextmanager
def serving(gold=None, **traffic):
    """A daemon in a process of its own, and its data folder."""
    with tempfile.TemporaryDirectory() as folder, LoopbackProvider(lambda _: "PASS") as provider:
        project = Project(Path(folder), provider.url)
        otel = {"input": "question", "output": "answer"}
        project.add_judge(rows=gold, traffic={"otel": otel, **traffic})
        daemon = project.spawn()
        try:
            daemon.settled()
            yield daemon, Path(folder, "data")
        finally:
            daemon.kill()


def peak_megabytes(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def steady(batches):
    rng = np.random.default_rng(0)
    bodies = [json.dumps(records(rng, BATCH)).encode() for _ in range(10)]
    print("| Records | Records a CPU second | Memory, MB | Disk, MB |\n|---|---|---|---|")
    with serving() as (daemon, data):
        for _ in range(5):
            before = daemon.metric("process_cpu_seconds_total")
            for number in range(batches):
                daemon.http.post(TRAFFIC, content=bodies[number % len(bodies)]).raise_for_status()
            rate = batches * BATCH / (daemon.metric("process_cpu_seconds_total") - before)
            memory = daemon.metric("process_resident_memory_bytes") / 1e6
            disk = sum(file.stat().st_size for file in data.iterdir()) / 1e6
            sent = daemon.judge()["traffic"]["window_records"]
            print(f"| {sent:,} | {rate:,.0f} | {memory:.0f} | {disk:.1f} |", flush=True)


def burst(name, path, content, headers):
    """`content` gives the body afresh for each post, since a chunked one is used up."""

    def post(_):
        return daemon.http.post(path, content=content(), headers=headers).status_code

    with serving() as (daemon, _), ThreadPoolExecutor(16) as pool:
        answers = dict(sorted(Counter(pool.map(post, range(16))).items()))
        print(f"| {name} | {peak_megabytes(daemon):.0f} | {answers} |", flush=True)


def bursts():
    extras = {f"k{number}": number for number in range(10)}
    body = json.dumps([{"question": f"q{n}", "answer": "a"} | extras for n in range(100_000)])
    body = body.encode()
    zipped = gzip.compress(body)
    attributes = [{"key": f"{side}.value", "value": {"stringValue": "x"}} for side in SIDES]
    spans = [{"attributes": attributes}] * 100_000
    export = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()
    print("| Sixteen at once | Peak memory, MB | Answers |\n|---|---|---|")
    burst("records", TRAFFIC, lambda: body, {})
    burst("gzipped", TRAFFIC, lambda: zipped, {"Content-Encoding": "gzip"})
    burst("chunked", TRAFFIC, lambda: iter([body]), {})
    burst("spans in JSON", "/v1/traces", lambda: export, {"Content-Type": "application/json"})


def long_windows(data, batch):
    """Windows of two 4,000-character fields: calm ones until memory is full, then a new topic."""
    rng = np.random.default_rng(0)
    usual = " ".join(f"{pair['input']} {pair['output_1']}" for pair in llmbar(data))
    new = " ".join(record["text"] for record in rng.permutation(read_clinc(data).records))

    def text(source):
        return " ".join(source[at : at + 499] for at in rng.integers(len(source) - 500, size=8))

    def record(source):
        return {"question": text(source), "answer": text(source)}

    def analyse(share):
        """Send one window, and wait for its findings and for any run that they queue."""
        closed = len(daemon.events("window closed"))
        window = [record(new if rng.random() < share else usual) for _ in range(LONG_WINDOW)]
        for start in range(0, LONG_WINDOW, batch):
            daemon.http.post(TRAFFIC, json=window[start : start + batch]).raise_for_status()
        eventually(lambda: daemon.events("window closed")[closed:], timeout=600)
        daemon.settled()

    gold = [record(usual) | {"label": label} for label in ("pass", "fail") * 50]
    print("| Window | Uncovered | CPU seconds | Peak memory so far, MB |\n|---|---|---|---|")
    with serving(gold, window="1s", min_records=LONG_WINDOW) as (daemon, _):
        print(f"| none yet | | | {peak_megabytes(daemon):.0f} |", flush=True)
        for number, share in enumerate((0, 0, 0, 0, 0.3, 0.3, 0.3, 0), 1):
            before = daemon.metric("process_cpu_seconds_total")
            analyse(share)
            seconds = daemon.metric("process_cpu_seconds_total") - before
            uncovered = daemon.judge()["traffic"]["uncovered"]
            figures = f"{uncovered:.2f} | {seconds:.1f} | {peak_megabytes(daemon):.0f}"
            print(f"| {number}: {share:.0%} new | {figures} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=5_000_000)
    parser.add_argument("--burst", action="store_true")
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--batch", type=int, default=BATCH, help="records a post, with --long")
    options = parser.parse_args()
    if options.burst:
        bursts()
    elif options.long:
        long_windows(Path(os.environ["JUDGE_MONITOR_TEST_DATA"]), options.batch)
    else:
        steady(options.records // BATCH // 5)


if __name__ == "__main__":
    main()
