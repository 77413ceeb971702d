"""What a release left behind and what it answered, saved so that it can be opened on any date."""

import json
import lzma
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
from prometheus_client.parser import text_string_to_metric_families

HERE = Path(__file__).parent
FOLDER = "/srv/judge-monitor"
"""Stands for the project's folder in what is saved."""
AGE = timedelta(minutes=10)
"""Of a recording when it is opened: its daemon counts as dead, and no canary call is due yet."""

_MINUTE = re.compile(r"\d{4}-\d\d-\d\d([ T])\d\d:\d\d")


@dataclass
class Recording:
    files: dict[str, str]
    """The project's, by name."""
    dump: str
    """SQL that builds the database."""
    api: dict
    """The answer to each GET, by its path."""
    gauges: dict
    """As `read_gauges` gives them."""

    @classmethod
    def load(cls, release, database, folder):
        """The recording as if it had been made in `folder`, `AGE` ago.

        Every time in it moves by the same whole minutes, and so does the one slot a year of
        its schedule. Its spend moves to this month.
        """
        dump = lzma.decompress((release / f"{database}.sql.xz").read_bytes()).decode()
        answers = lzma.decompress((release / f"{database}.json.xz").read_bytes()).decode()
        clock, now = json.loads(answers)["clock"], datetime.now(UTC)
        recorded_at = datetime.fromisoformat(clock["recorded_at"])
        slot = datetime.fromisoformat(clock["slot"])
        shift = timedelta(minutes=(now - AGE - recorded_at) // timedelta(minutes=1))

        def shifted(time):
            return (datetime.fromisoformat(time[0]) + shift).isoformat(time[1], "minutes")

        def moved(text):
            return (
                _MINUTE.sub(shifted, text)
                .replace(yearly(slot), yearly(slot + shift))
                .replace(f"'{recorded_at:%Y-%m}'", f"'{now:%Y-%m}'")
                .replace(FOLDER, str(folder))
            )

        files = {path.name: moved(path.read_text()) for path in (release / "project").iterdir()}
        answered = json.loads(moved(answers))
        return cls(files, moved(dump), answered["api"], answered["gauges"])

    def save(self, release, database, folder, slot):
        """`folder` is where it was made, and `slot` is the next one of its schedule."""
        clock = {"recorded_at": datetime.now(UTC).isoformat(), "slot": slot.isoformat()}
        answers = json.dumps({"clock": clock, "api": self.api, "gauges": self.gauges}, indent=1)
        (release / "project").mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (release / "project" / name).write_text(text)
        for suffix, text in (("sql", self.dump), ("json", answers)):
            neutral = text.replace(str(folder), FOLDER)
            (release / f"{database}.{suffix}.xz").write_bytes(lzma.compress(neutral.encode()))

    def restore(self, project, database_url):
        """Write the files and the database. Without a URL, that is the project's SQLite file."""
        for name, text in self.files.items():
            project.write(name, text)
        if database_url:
            with psycopg.connect(database_url) as connection:
                connection.execute(self.dump)
        else:
            sqlite_file(project).parent.mkdir()
            with closing(sqlite3.connect(sqlite_file(project))) as connection:
                connection.executescript(self.dump)


def sqlite_file(project):
    return project.folder / "data" / "monitor.db"


def yearly(slot):
    """The cron schedule that has this slot, and no other within a year."""
    return f"{slot.minute} {slot.hour} {slot.day} {slot.month} *"


def read_answer(http, path):
    """The JSON of a route, or the text of a download."""
    response = http.get(path).raise_for_status()
    is_json = response.headers["content-type"] == "application/json"
    return response.json() if is_json else response.text


def read_gauges(http):
    """The judges' values on /metrics, by gauge and then by labels. Times are given as text."""
    gauges = {}
    for family in text_string_to_metric_families(read_answer(http, "/metrics")):
        for sample in family.samples:
            if family.type != "gauge" or "judge" not in sample.labels:
                continue
            value = sample.value
            if sample.name.endswith("_timestamp_seconds"):
                value = datetime.fromtimestamp(value, UTC).isoformat()
            labels = ",".join(f"{name}={text}" for name, text in sorted(sample.labels.items()))
            gauges.setdefault(sample.name, {})[labels] = value
    return gauges
