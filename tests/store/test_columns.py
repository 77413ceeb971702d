"""A judge's stored config, as a later release may have left it before a rollback."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.services import eventually

LATER_RELEASES = {
    "a new key": {"notify_by_pigeon": True},
    "a new key in a table": {"thresholds": {"min_luck": 0.5}},
    "a new value": {"placeholders": "cuneiform"},
}


def write_as_later_release(project, added):
    with closing(sqlite3.connect(project.folder / "data/monitor.db")) as database, database:
        [stored] = database.execute("SELECT config FROM judge WHERE name = 'support'").fetchone()
        database.execute(
            "UPDATE judge SET config = ?, revision = revision + 1 WHERE name = 'support'",
            [json.dumps(json.loads(stored) | added)],
        )


@pytest.mark.parametrize("added", LATER_RELEASES.values(), ids=LATER_RELEASES)
def test_it_harms_no_judge_and_heals(project, provider, added):
    project.add_judge()
    project.add_judge("other")
    project.save(poll_every="100ms")
    assert project.run("calibrate").returncode == 0
    write_as_later_release(project, added)
    assert project.run("calibrate", "other").returncode == 0

    daemon = project.serve()
    assert daemon.judge()["status"] == "trusted"
    write_as_later_release(project, added)
    assert daemon.metric("judge_kappa", judge="other") == 1
    eventually(lambda: daemon.judge()["status"] == "trusted")
    assert daemon.events("a background step crashed") == []
    assert len(provider.calls) == 3 * 60
