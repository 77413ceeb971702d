"""kill -9, at any moment."""

import threading
import time
from contextlib import suppress
from random import Random

import httpx

from monitor.config.load import load_config
from monitor.store.database import Database
from tests.support.labelling import queue
from tests.support.project import sound_judge, sum_in, sums
from tests.support.services import eventually

KILLS = 12
LATEST_KILL_SECONDS = 0.6
FIGURES = ("cases", "kappa", "false_positive_rate", "false_negative_rate", "invalid_rate")


def fallible_judge(call):
    return {0: "PASS", 1: "FAIL", 2: "Hard to say."}.get(sum_in(call) % 23) or sound_judge(call)


def test_a_restart_finishes_the_same_run_and_repeats_only_calls_in_flight(project, provider):
    project.add_judge(rows=sums(500))
    daemon = project.fork()
    first = daemon.settled()
    provider.calls, provider.latency = [], 0.2
    run = daemon.http.post("/api/v1/judges/support/recalibrate").json()
    eventually(lambda: len(provider.calls) >= 200, every=0.005)
    daemon.kill()
    assert len(provider.calls) < 500

    answering = threading.Event()
    provider.answer = lambda call: answering.wait(60) and sound_judge(call)
    provider.latency = 0
    daemon = project.serve()
    assert daemon.metric("judge_kappa") == 1
    assert daemon.judge()["last_run"] == first
    answering.set()
    resumed = daemon.settled()
    assert (resumed["id"], resumed["state"], resumed["judged"]) == (run["id"], "complete", 500)
    assert len(provider.calls) <= 500 + 64


def fill_label_queue(project, rows):
    """Returns each item's id and its right label."""
    db = Database.open(load_config(project.path).settings)
    items = queue(db, [{key: row[key] for key in ("question", "answer")} for row in rows])
    db.close()
    return {item: row["label"] for item, row in zip(items, rows, strict=True)}


def kill_delays():
    """Seconds from a run's first call to each kill: one in every equal slice of the time."""
    rng = Random(7)
    width = LATEST_KILL_SECONDS / KILLS
    return [(number + rng.random()) * width for number in rng.sample(range(KILLS), KILLS)]


def test_seeded_kills_lose_nothing_that_was_acknowledged(project, provider):
    provider.answer = fallible_judge
    project.config["providers"]["anthropic"]["max_concurrency"] = 8
    project.add_judge(rows=sums(300))
    assert project.run("calibrate").returncode == 0
    to_label = fill_label_queue(project, sums(KILLS * 5, start=300))
    labelled, requested, saved = set(), set(), {}
    provider.latency = 0.02

    def check(daemon):
        assert labelled <= {
            item["id"] for item in daemon.get("judges/support/labels", limit=1000)["items"]
        }
        runs = {run["id"]: run for run in daemon.get("judges/support/runs", limit=1000)["items"]}
        assert all("manual" in str(runs[run]["triggers"]) for run in requested)
        assert all(runs[run]["judged"] >= count for run, count in saved.items())
        saved.update({run["id"]: run["judged"] for run in runs.values()})

    def give_label(daemon, item):
        body = [{"id": item, "label": to_label[item]}]
        daemon.http.post("/api/v1/judges/support/labels", json=body).raise_for_status()
        labelled.add(item)

    for delay in kill_delays():
        daemon = project.fork()
        check(daemon)
        calls = len(provider.calls)
        requested.add(daemon.http.post("/api/v1/judges/support/recalibrate").json()["id"])
        eventually(lambda calls=calls: len(provider.calls) > calls, every=0.01)
        killer = threading.Timer(delay, daemon.kill)
        killer.start()
        with suppress(httpx.TransportError):
            for item in sorted(to_label.keys() - labelled)[:5]:
                give_label(daemon, item)
                time.sleep(0.05)
                check(daemon)
        killer.join()

    daemon = project.serve()
    check(daemon)
    for item in to_label.keys() - labelled:
        give_label(daemon, item)
    disturbed = daemon.settled()
    runs = daemon.get("judges/support/runs", limit=1000)["items"]
    assert {run["state"] for run in runs} == {"complete"}
    assert len(provider.calls) <= sum(run["calls"] for run in runs) + KILLS * 8

    project.add_judge("undisturbed", rows=sums(300 + len(to_label)))
    daemon.reload()
    undisturbed = daemon.settled("undisturbed")
    assert [disturbed[name] for name in FIGURES] == [undisturbed[name] for name in FIGURES]
