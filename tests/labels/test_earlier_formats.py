"""Labels that were stored when an item's newest replaced all the others."""

from contextlib import closing

import sqlalchemy as sa
from alembic import command
from sqlmodel import select

from monitor.config.settings import Settings
from monitor.labels.history import in_force
from monitor.store.database import Database
from monitor.store.labels import Label
from monitor.store.migrate import alembic_config

STORED = [
    ("overwritten", "Ada", "pass"),
    ("overwritten", "Bo", "pass"),
    ("overwritten", "Cy", "fail"),
    ("skipped", "Ada", "pass"),
    ("skipped", "Bo", "skip"),
    ("withdrawn", "Ada", "pass"),
    ("withdrawn", "Bo", None),
    ("alone", "Ada", "pass"),
]


def store_in_format_3(connection):
    command.upgrade(alembic_config(connection), "0003")
    connection.exec_driver_sql("""
        INSERT INTO judge
            (name, revision, active, created_at, last_slot_at, scheduled_since, kappas)
        VALUES ('support', 0, true, '2027-01-01', '2027-01-01', '2027-01-01', '[]')
    """)
    add = sa.text("""
        INSERT INTO label (judge, item, "by", label, at)
        VALUES ('support', :item, :by, :label, '2027-01-01 00:00:00')
    """)
    for item, by, label in STORED:
        connection.execute(add, {"item": item, "by": by, "label": label})


def test_each_item_keeps_the_result_that_it_had(database_url, tmp_path, monkeypatch):
    settings = Settings(data_dir=tmp_path, database_url=database_url)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("monitor.store.database.migrate", store_in_format_3)
        Database.open(settings).close()
    with closing(Database.open(settings)) as db, db.read() as session:
        counted = session.exec(select(Label.item, Label.label).where(in_force("support"))).all()
    assert sorted(counted) == [("alone", "pass"), ("overwritten", "fail"), ("skipped", "skip")]
