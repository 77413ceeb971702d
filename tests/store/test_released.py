"""A database that an earlier release wrote opens whole, and none of its calls is bought again.

released/record.py makes the recordings and says what they hold. These checks go through the API
and /metrics alone, so they hold whatever a migration does to the tables.
"""

import asyncio
import csv
import io
import sqlite3
import time
import tomllib
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import psycopg
import pytest

from tests.store.released import judges
from tests.store.released.recording import HERE, Recording, read_answer, read_gauges, sqlite_file
from tests.support.provider import LoopbackProvider
from tests.support.services import eventually
from tests.support.traffic import is_about, records

UNFINISHED = ("grader", "interrupted", "growing")
"""The judges whose newest run had failed, or was going when the daemon was killed."""


class HeldProvider(LoopbackProvider):
    """Calls wait while `held`, so that the unfinished runs can be read as they were left."""

    held = True

    async def judge(self, request):
        while self.held:
            await asyncio.sleep(0.01)
        return await super().judge(request)


@pytest.fixture
def provider(monkeypatch):
    with HeldProvider(judges.Model(first_number=50_000)) as loopback:
        for name, value in judges.through(loopback).items():
            monkeypatch.setenv(name, value)
        yield loopback


@pytest.fixture(params=sorted(HERE.glob("[0-9]*")), ids=lambda release: release.name)
def recorded(request, project, database_url):
    """A release's recording, restored into the project."""
    wait_out_the_end_of_the_month()
    database = "postgresql" if database_url else "sqlite"
    recording = Recording.load(request.param, database, project.folder)
    recording.restore(project, database_url)
    project.config = tomllib.loads(recording.files["config.toml"])
    if database_url:
        project.save(database_url=database_url)
    return recording


def wait_out_the_end_of_the_month():
    """This month's spend must not start again half-way through the test."""
    while datetime.now(UTC).month != (datetime.now(UTC) + timedelta(minutes=2)).month:
        time.sleep(1)


def test_a_released_database_opens_whole(recorded, project, provider):
    daemon = project.serve()
    gives_the_recorded_answers(daemon, recorded)
    buys_only_what_the_unfinished_runs_lacked(daemon, recorded, provider)
    reuses_replies_for_one_more_row(daemon, recorded, project, provider)
    finds_a_shift_from_the_recorded_traffic(daemon, recorded)
    raises_the_alarm_without_learning_again(daemon, recorded, project, provider)


def test_a_regression_outlasts_the_upgrade(recorded, project, database_url):
    connect = psycopg.connect if database_url else sqlite3.connect
    with closing(connect(database_url or sqlite_file(project))) as database:
        database.execute("UPDATE run SET regressed = true WHERE previous_id IS NOT NULL")
        database.commit()
    daemon = project.serve()
    [cause] = daemon.judge("shop")["causes"]
    assert cause["before"]["kappa"] == daemon.get(f"runs/{cause['baseline_id']}")["kappa"]
    assert daemon.metric("judge_regressed", judge="shop") == 1


def gives_the_recorded_answers(daemon, recorded):
    """But for the failed run being under way again: starting the daemon ends its wait."""
    failed = newest_run(recorded, "grader")
    assert failed["state"] == "failed"
    eventually(lambda: daemon.get(f"runs/{failed['id']}")["state"] == "running")
    for run in (failed, recorded.api[f"runs/{failed['id']}"]):
        run.update(state="running", finished_at=None)
    recorded.gauges["judge_run_active"]["judge=grader"] = 1

    for path, answer in recorded.api.items():
        given = read_answer(daemon.http, f"/api/v1/{path}")
        if path.endswith("/gold"):  # That release exported the cases, and this one every row.
            assert labelled_rows(given, like=answer) == labelled_rows(answer, like=answer), path
        else:
            assert without_new_fields(given, answer) == answer, path
    gauges = read_gauges(daemon.http)
    for name, series in recorded.gauges.items():
        assert gauges.get(name) == series, name


def buys_only_what_the_unfinished_runs_lacked(daemon, recorded, provider):
    provider.held = False
    lacked = 0
    for name in UNFINISHED:
        before, after = newest_run(recorded, name), daemon.settled(name)
        missing = before["cases"] - before["judged"]
        assert 0 < missing < before["cases"]
        assert (after["id"], after["state"]) == (before["id"], "complete")
        assert after["calls"] == before["calls"] + missing
        assert recorded_replies(recorded, before).items() <= replies(daemon, after).items()
        lacked += missing
    assert len(provider.calls) == lacked
    for judge in recorded.api["judges"]["items"]:
        name = judge["name"]
        assert daemon.runs(name)[0]["id"] == newest_run(recorded, name)["id"]


def reuses_replies_for_one_more_row(daemon, recorded, project, provider):
    """The row costs one call, or one in each order for the pairwise judge."""
    for name, row, calls in (("support", judges.sum_row, 1), ("ranker", judges.pair_row, 2)):
        provider.calls.clear()
        rows = csv.DictReader(recorded.files[f"{name}.csv"].splitlines())
        project.write_gold([*rows, row(200)], name)
        daemon.reload().raise_for_status()
        before, after = newest_run(recorded, name), daemon.settled(name)
        assert (after["previous_id"], after["cases"]) == (before["id"], before["cases"] + 1)
        assert (after["calls"], len(provider.calls)) == (calls, calls)
        assert recorded_replies(recorded, before).items() <= replies(daemon, after).items()


def finds_a_shift_from_the_recorded_traffic(daemon, recorded):
    """The records only just fill the open window, and only the stored reference makes them new."""
    missing = 200 - recorded.api["judges/shop"]["traffic"]["window_records"]
    batch = records(np.random.default_rng(1), missing, ["music"])
    daemon.http.post("/api/v1/judges/shop/traffic", json=batch).raise_for_status()
    run = daemon.settled("shop", runs=count_runs(recorded, "shop") + 1)
    (trigger,) = run["triggers"]
    assert (trigger["kind"], run["state"]) == ("traffic_shift", "complete")
    assert is_about("music", trigger["evidence"].replace(",", ""))


def raises_the_alarm_without_learning_again(daemon, recorded, project, provider):
    learned = recorded.api["judges/support"]["canary"]
    assert (learned["phase"], daemon.judge()["canary"]["calls"]) == ("watching", learned["calls"])
    runs = len(daemon.runs())

    provider.answer = lambda call: "Verdict: PASS"  # Another model, under the same name.
    project.config["judges"]["support"]["canary_every"] = "20ms"
    project.save()
    daemon.reload().raise_for_status()
    run = daemon.settled(runs=runs + 1)
    (trigger,) = run["triggers"]
    assert (trigger["kind"], run["model_changed"]) == ("model_change", True)
    # A canary that had to learn again would say that the change came before its setup.
    assert "canary replies changed" in trigger["evidence"]


def without_new_fields(given, recorded):
    """`given`, less the fields that releases have added since `recorded`."""
    if isinstance(given, dict) and isinstance(recorded, dict):
        shared = given.keys() & recorded.keys()
        return {key: without_new_fields(given[key], recorded[key]) for key in shared}
    if isinstance(given, list) and isinstance(recorded, list) and len(given) == len(recorded):
        return list(map(without_new_fields, given, recorded))
    return given


def labelled_rows(export, like):
    """An export's distinct labelled rows, in the columns of another, and whether each is queued."""
    columns = set(read_csv(like).fieldnames) - {"label", "judge_monitor"}
    return {
        (row["label"].lower(), "queued" in row["judge_monitor"], *map(row.get, sorted(columns)))
        for row in read_csv(export)
        if row["label"]
    }


def read_csv(text):
    return csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))


def newest_run(recorded, judge):
    return recorded.api[f"judges/{judge}/runs"]["items"][0]


def count_runs(recorded, judge):
    return len(recorded.api[f"judges/{judge}/runs"]["items"])


def recorded_replies(recorded, run):
    return by_question(recorded.api[f"runs/{run['id']}/judgments?only=all&limit=1000"])


def replies(daemon, run):
    return by_question(daemon.get(f"runs/{run['id']}/judgments", limit=1000))


def by_question(judgments):
    kept = (
        "reply",
        "verdict",
        "invalid",
        "served_model",
        "fingerprint",
        "output_tokens",
        "latency",
    )
    return {
        (judgment["case_id"], judgment["swapped"]): [judgment[field] for field in kept]
        for judgment in judgments["items"]
    }
