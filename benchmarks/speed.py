"""The command line, the API and /metrics from outside, on small and large inputs. Linux only.

python -m benchmarks.speed [start] [run] [cpu] [scale] [many]
"""

import asyncio
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from sqlmodel import insert, select

from monitor.config.load import load_config
from monitor.demo.server import SimulatedProvider
from monitor.store.database import Database
from monitor.store.tables import Run
from tests.support.daemon import COMMAND
from tests.support.project import RUBRIC, Project, sound_judge, sums
from tests.support.services import eventually

PADDING = " Please show how the sum follows from the question, step by step." * 9


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def cases(count):
    return [row | {"question": row["question"] + PADDING} for row in sums(count)]


def provide(judge, latency, pipe):
    with SimulatedProvider(judge, latency) as provider:
        pipe.send(provider.url)
        pipe.recv()


@contextmanager
def project_with_provider(latency, judge=sound_judge):
    """The provider has a process of its own, so that its work is not counted as ours."""
    ours, theirs = multiprocessing.Pipe()
    provider = multiprocessing.Process(target=provide, args=(judge, latency, theirs), daemon=True)
    provider.start()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), ours.recv())
        try:
            yield project
        finally:
            project.close()
            ours.send("stop")


def timed(project, *arguments):
    """GNU time starts the command afresh: a forked child would count this process's memory."""
    report = project.folder / "time"
    command = ["/usr/bin/time", "-o", report, "-f", "%e %U %S %M", *COMMAND, *arguments]
    subprocess.run(command, cwd=project.folder, stdout=subprocess.DEVNULL, check=True)
    wall, user, system, kilobytes = map(float, report.read_text().split())
    return Usage(wall, user + system, kilobytes / 1024)


def calibrated(count, latency):
    with project_with_provider(latency) as project:
        project.add_judge(rows=cases(count))
        return timed(project, "calibrate", "--json")


def seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def start():
    with project_with_provider(0) as project:
        project.add_judge(rows=cases(100))
        for name, argument in (("`--help`", "--help"), ("`check`, 100 cases", "check")):
            yield name, f"{median(timed(project, argument).wall for _ in range(5)):.2f} s"


def run():
    whole = median(calibrated(1000, 0.2).wall for _ in range(3))
    yield "1,000 cases, 200 ms replies: the whole `calibrate` process", f"{whole:.2f} s"
    with project_with_provider(0.2) as project:
        project.add_judge(rows=cases(1000))
        daemon = project.spawn()
        daemon.settled()
        took = median(seconds(daemon.recalibrate) for _ in range(5))
    yield "the same through the daemon", f"{took:.2f} s, {took / 3.2:.2f} times the floor"


async def bare_calls(url, count, aiohttp):
    """CPU seconds for the SDK alone, 64 calls at a time."""
    import anthropic

    transport = {"http_client": anthropic.DefaultAioHttpClient()} if aiohttp else {}
    prompts = (RUBRIC.replace("{{question}}", row["question"]) for row in cases(count))

    async def caller(client):
        for prompt in prompts:
            messages = [{"role": "user", "content": prompt}]
            await client.messages.create(model="m", max_tokens=4096, messages=messages)

    async with anthropic.AsyncAnthropic(base_url=url, api_key="none", **transport) as client:
        began = resource.getrusage(resource.RUSAGE_SELF)
        await asyncio.gather(*(caller(client) for _ in range(64)))
        return sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - sum(began[:2])


def cpu():
    ours = (calibrated(6000, 0.2).cpu - calibrated(1000, 0.2).cpu) / 5000
    yield "CPU per call, with reading, storage and figures", f"{ours * 1000:.2f} ms"
    with project_with_provider(0.2) as project:
        url = project.config["providers"]["anthropic"]["base_url"]
        for name, aiohttp in (("a bare SDK call", False), ("the same on aiohttp", True)):
            bare = asyncio.run(bare_calls(url, 5000, aiohttp)) / 5000
            yield name, f"{bare * 1000:.2f} ms; ours is {ours / bare:.2f} times that"


def scale():
    for count in (10_000, 100_000):
        used = calibrated(count, 0)
        each = f"{used.wall / count * 1000:.2f} ms a case"
        yield f"{count:,} cases, instant replies", f"{each}, {used.megabytes:.0f} MB"


def add_two_years(project):
    db = Database.open(load_config(project.path).settings)
    with db.write() as session:
        columns = Run.model_fields.keys() - {"id"}
        runs = [{key: getattr(run, key) for key in columns} for run in session.exec(select(Run))]
        for week in range(1, 104):
            then = db.now() - timedelta(weeks=week)
            times = dict.fromkeys(("queued_at", "started_at", "finished_at", "checked_at"), then)
            session.connection().execute(insert(Run), [row | times for row in runs])
    db.close()


def process_usage(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * resource.getpagesize() / 2**20


def many():
    with project_with_provider(0.02) as project:
        project.add_judge("large", rows=cases(20_000))
        small = project.add_judge(rows=cases(30))
        del small["canary_every"]  # So that all share their model's canary.
        project.config["judges"] |= {f"judge-{number}": small for number in range(498)}
        project.save()
        daemon = project.spawn()

        def ready():
            judges = daemon.get("judges")["items"]
            phases = [(judge["canary"] or {}).get("phase") for judge in judges]
            return phases.count("watching") == 499 and all(j["last_run"] for j in judges)

        first_day = seconds(lambda: eventually(ready, timeout=900, every=5))
        yield "500 new judges, until all have a run and their canary watches", f"{first_day:.0f} s"
        add_two_years(project)
        before, _ = process_usage(daemon.process.pid)
        time.sleep(120)
        after, megabytes = process_usage(daemon.process.pid)
        yield "idle, 500 judges", f"{(after - before) / 120:.1%} of a core, {megabytes:.0f} MB"

        run = daemon.http.post("/api/v1/judges/large/recalibrate").json()
        took = {"/metrics": [], "/healthz": [], "/api/v1/judges/large": [], "/": []}
        while daemon.get(f"runs/{run['id']}")["state"] != "complete":
            for path in (*took, *["/healthz"] * 10):
                took[path].append(seconds(lambda p=path: daemon.http.get(p).raise_for_status()))
                time.sleep(0.02)
        for path, times in took.items():
            cuts = quantiles(times, n=100, method="inclusive")
            spread = ", ".join(f"p{p} {cuts[p - 1] * 1000:.0f} ms" for p in (50, 95, 99))
            yield f"`{path}`, 500 judges and two years of runs, during a run", spread


if __name__ == "__main__":
    print("| Work | Measured |\n|---|---|")
    for part in (start, run, cpu, scale, many):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            for work, measured in part():
                print(f"| {work} | {measured} |", flush=True)
