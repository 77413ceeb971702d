"""Have a release fill a SQLite and a PostgreSQL database, and save them with what it answered.

    python -m tests.store.released.record PATH_TO_ITS/judge-monitor 0001

The last argument names the folder to write, after the release's newest migration. Record each
release that has a new one, and leave the older folders as they are: the test opens them all.
"""

import os
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import numpy as np

from tests.store.released import judges
from tests.store.released.judges import pair_row, score_row, sum_row
from tests.store.released.recording import (
    HERE,
    Recording,
    read_answer,
    read_gauges,
    sqlite_file,
    yearly,
)
from tests.support.daemon import API_TOKEN
from tests.support.project import Project, sum_in
from tests.support.provider import Fault, LoopbackProvider
from tests.support.services import Postgres, eventually, free_port
from tests.support.traffic import label_of, labelled, records

FILTERS = (
    "all",
    "false_pass",
    "false_fail",
    "disagreement",
    "flip",
    "invalid",
    "critical",
    "changed",
)
CASES = 36
ANSWERED = 30
"""In a run that is cut short, the cases from this one on get no reply."""


class Release:
    """The release's daemon on a project, driven through its files and its API."""

    def __init__(self, executable, project, provider, database_url):
        self.executable, self.project, self.provider = executable, project, provider
        self.model = provider.answer
        port = free_port()
        # Nothing is inherited: a PYTHONPATH would put this checkout in the release's place.
        self.env = {
            **project.env,
            **judges.through(provider),
            "JUDGE_MONITOR_PORT": str(port),
            "JUDGE_MONITOR_DATABASE_URL": database_url or "",
            "JUDGE_MONITOR_SECRETS_DIR": os.devnull,
        }
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {API_TOKEN}"},
            timeout=60,
            trust_env=False,
        )

    @contextmanager
    def serving(self, **env):
        """The daemon is killed when the block ends."""
        command = [self.executable, "serve", "--config", self.project.path]
        log = self.project.folder / "daemon.log"
        with log.open("w") as file:
            process = subprocess.Popen(command, env=self.env | env, stdout=file, stderr=file)
        try:
            eventually(lambda: '"serving"' in log.read_text())
            yield
        except Exception:
            print(log.read_text())
            raise
        finally:
            process.kill()
            process.wait()

    def get(self, path):
        return read_answer(self.http, f"/api/v1/{path}")

    def post(self, path, body=None):
        self.http.post(f"/api/v1/{path}", json=body).raise_for_status()

    def reload(self):
        self.project.save()
        self.http.post("/-/reload").raise_for_status()

    def newest(self, name, **expected):
        """Wait until the judge's newest run has these values."""
        eventually(lambda: expected.items() <= self.get(f"judges/{name}/runs")["items"][0].items())

    def add(self, name, rows, rubric=judges.RUBRIC, **keys):
        self.project.add_judge(name, rows, rubric, **keys)
        self.reload()
        self.newest(name, state="complete")

    def edit_gold(self, name, rows, calls):
        self.project.write_gold(rows, name)
        self.reload()
        self.newest(name, state="complete", calls=calls)

    def edit_rubric(self, name, rubric):
        self.project.write(f"{name}.md", rubric)
        self.reload()

    def cut_short(self, fault):
        self.provider.answer = lambda call: self.model(call) if sum_in(call) < ANSWERED else fault

    def mend(self):
        self.provider.answer = self.model


def rows_of(row, count=CASES):
    return [row(n) for n in range(count)]


def edit_support(release):
    """A rubric edit, then the start of a chain of runs that reuse its replies."""
    rows = [*rows_of(sum_row), sum_row(99) | {"label": ""}]
    gold = {"critical": "incident", "slices": ["topic"]}
    release.add("support", rows, gold=gold, canary_every="1h", alert_labels={"team": "help"})
    release.edit_rubric("support", judges.RUBRIC + judges.STRICT)
    release.newest("support", state="complete", calls=CASES)
    rows.insert(0, sum_row(100))
    release.edit_gold("support", rows, calls=1)
    rows[5]["label"] = "fail"
    release.edit_gold("support", rows, calls=0)
    return rows


def continue_support(release, rows):
    """A case leaves the gold set and comes back, which gives it a second reply."""
    removed = rows.pop(20)
    release.edit_gold("support", rows, calls=0)
    release.edit_gold("support", [*rows, removed], calls=1)
    eventually(lambda: (release.get("judges/support")["canary"] or {}).get("phase") == "watching")


def rank(release):
    """A pairwise judge whose model changes, and whose gold set then grows at the top."""
    rows, gold = rows_of(pair_row), {"answers": ["first", "second"]}
    keys = {"kind": "pairwise", "provider": "openai", "model": "local", "gold": gold}
    release.provider.served_model = "local-old"
    release.add("ranker", rows, judges.PAIR_RUBRIC, **keys)
    release.provider.served_model = None
    release.post("judges/ranker/recalibrate")
    release.newest("ranker", state="complete", model_changed=True)
    release.edit_gold("ranker", [pair_row(100), *rows], calls=2)


def watch_traffic(release):
    """A shift, labels from the queue, and a window that stays open."""
    rng = np.random.default_rng(0)

    def traffic():
        return release.get("judges/shop")["traffic"] or {}

    def window(new):
        before = traffic().get("closed_at")
        release.post("judges/shop/traffic", records(rng, 200 - new) + records(rng, new, ["garden"]))
        eventually(lambda: traffic()["closed_at"] != before)

    release.add("shop", labelled(records(rng, 60)), traffic={"window": "1ms", "max_uncovered": 0.5})
    window(new=0)
    window(new=70)
    eventually(lambda: traffic()["shift"] and traffic()["to_label"])
    release.newest("shop", state="complete")

    skipped, *items = release.get("judges/shop/label-queue?limit=13")["items"]
    labels = [{"id": item["id"], "label": label_of(item["fields"])} for item in items]
    mistake = labels[0] | {"label": "fail" if labels[0]["label"] == "pass" else "pass"}
    skip = {"id": skipped["id"], "label": "skip"}
    release.post("judges/shop/labels?by=ann", [skip, mistake, *labels[1:]])
    release.newest("shop", state="complete", calls=len(labels))
    release.post("judges/shop/labels?by=bob", [labels[0], labels[1] | {"label": None}])
    release.newest("shop", state="complete", calls=0)
    release.post("judges/shop/traffic", records(rng, 50))
    eventually(lambda: traffic()["corrected_pass_rate"])


def remove_a_judge(release):
    release.add("removed", rows_of(sum_row))
    del release.project.config["judges"]["removed"]
    release.reload()


def defer_a_run(release):
    release.add("capped", rows_of(sum_row), max_runs_per_day=1)
    release.edit_rubric("capped", judges.RUBRIC + judges.STRICT)
    eventually(lambda: release.get("judges/capped")["notices"])


def supersede_and_fail(release):
    """A score judge: a run that an edit overtakes, and one that fails and waits for its retry."""
    keys = {"kind": "score", "scale": [1, 5], "pass_mark": 4}
    release.add("grader", rows_of(score_row), judges.SCORE_RUBRIC, **keys)
    release.cut_short(Fault(hang=True))
    release.post("judges/grader/recalibrate")
    release.newest("grader", state="running", judged=ANSWERED)
    eventually(lambda: sum_in(release.provider.calls[-1]) >= ANSWERED)
    release.mend()
    release.edit_rubric("grader", judges.SCORE_RUBRIC + judges.STRICT)
    release.newest("grader", state="complete")
    release.cut_short(Fault(402))
    release.post("judges/grader/recalibrate")
    release.newest("grader", state="failed")
    release.mend()


def leave_runs_going(release):
    """One that asks every case, and one that has reused some replies and bought others."""
    release.add("interrupted", rows_of(sum_row))
    release.add("growing", rows_of(sum_row, ANSWERED - 4))
    release.cut_short(Fault(hang=True))
    release.post("judges/interrupted/recalibrate")
    release.project.write_gold(rows_of(sum_row), "growing")
    release.reload()
    for name in ("interrupted", "growing"):
        release.newest(name, state="running", judged=ANSWERED)


def paths(release):
    """Every GET whose answer is kept."""
    yield "judges"
    for name in release.project.config["judges"]:
        yield f"judges/{name}"
        for part in ("gold-notes", "labels", "label-queue", "gold"):
            yield f"judges/{name}/{part}"
    for name in (*release.project.config["judges"], "removed"):
        yield f"judges/{name}/runs"
        for run in release.get(f"judges/{name}/runs")["items"]:
            yield f"runs/{run['id']}"
            yield f"runs/{run['id']}/version"
            for only in FILTERS:
                yield f"runs/{run['id']}/judgments?only={only}&limit=1000"


def dump_sqlite(project):
    with closing(sqlite3.connect(sqlite_file(project))) as connection:
        return "\n".join(connection.iterdump())


def dump_postgresql(postgres, url):
    command = [postgres.bin / "pg_dump", "--inserts", "--no-owner", url]
    dump = subprocess.check_output(command, env={"PGTZ": "UTC"}, text=True)
    # Comments, psql's own commands, and settings that another server version may not know.
    return re.sub(r"^(--|\\|SET ).*\n", "", dump, flags=re.MULTILINE)


def record(executable, project, provider, slot, postgres):
    """On SQLite if `postgres` is None."""
    database_url = postgres and postgres.new_database()
    release = Release(executable, project, provider, database_url)
    provider.models["claude-sonnet-5"] = "claude-sonnet-5"
    project.save(public_url="http://monitor.invalid", defaults={"schedule": yearly(slot)})

    with release.serving():
        rows = edit_support(release)
    # Pruning comes at the start, and spares only the judge's last run.
    with release.serving(JUDGE_MONITOR_KEEP_REPLIES="1ms"):
        eventually(lambda: release.get("runs/2/judgments")["items"][0]["reply"] is None)
    with release.serving():
        continue_support(release, rows)
        watch_traffic(release)
        rank(release)
        remove_a_judge(release)
        defer_a_run(release)
        supersede_and_fail(release)
        leave_runs_going(release)
        api = {path: release.get(path) for path in paths(release)}
        gauges = read_gauges(release.http)

    dump = dump_postgresql(postgres, database_url) if postgres else dump_sqlite(project)
    dump = dump.replace(f"'{socket.gethostname()}'", "'recorder'")
    kept = [path for path in project.folder.iterdir() if path.suffix in (".toml", ".md", ".csv")]
    return Recording({path.name: path.read_text() for path in kept}, dump, api, gauges)


def main(executable, name):
    slot = datetime.now(UTC).replace(second=0, microsecond=0) + timedelta(days=180)
    with Postgres() as server:
        for database, postgres in (("sqlite", None), ("postgresql", server)):
            with (
                tempfile.TemporaryDirectory() as folder,
                LoopbackProvider(judges.Model(first_number=0)) as provider,
            ):
                project = Project(Path(folder), judges.PROVIDER_URL)
                recording = record(executable, project, provider, slot, postgres)
                recording.save(HERE / name, database, folder, slot)


if __name__ == "__main__":
    main(*sys.argv[1:])
