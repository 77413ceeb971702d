"""The daemon's CPU time, memory and disk while it takes traffic over HTTP in batches of 500."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from tests.support.project import Project, sound_judge
from tests.support.provider import LoopbackProvider
from tests.support.traffic import records

BATCH = 500


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=5_000_000)
    batches = parser.parse_args().records // BATCH // 5
    rng = np.random.default_rng(0)
    bodies = [json.dumps(records(rng, BATCH)).encode() for _ in range(10)]
    print("| Records | Records a CPU second | Memory, MB | Disk, MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, LoopbackProvider(sound_judge) as provider:
        project = Project(Path(folder), provider.url)
        project.add_judge()
        daemon = project.spawn()
        try:
            daemon.settled()
            for _ in range(5):
                before = daemon.metric("process_cpu_seconds_total")
                for number in range(batches):
                    body = bodies[number % len(bodies)]
                    daemon.http.post(
                        "/api/v1/judges/support/traffic", content=body
                    ).raise_for_status()
                rate = batches * BATCH / (daemon.metric("process_cpu_seconds_total") - before)
                memory = daemon.metric("process_resident_memory_bytes") / 1e6
                disk = sum(file.stat().st_size for file in Path(folder, "data").iterdir()) / 1e6
                sent = daemon.judge()["traffic"]["window_records"]
                print(f"| {sent:,} | {rate:,.0f} | {memory:.0f} | {disk:.1f} |", flush=True)
        finally:
            daemon.kill()


if __name__ == "__main__":
    main()
