"""A replica inside the test's process, moved one step at a time by a clock that the test sets."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from sqlmodel import select

from monitor.config.load import load_config
from monitor.core.cases import case_id
from monitor.daemon.hooks import HOOKS
from monitor.labels.intake import give_labels
from monitor.providers.configured import Providers
from monitor.reload.sync import SourceSync
from monitor.replica.context import Context
from monitor.runs.claim import claim_next
from monitor.runs.execute import Executor
from monitor.runs.lifecycle import lease_name
from monitor.store import replicas
from monitor.store.tables import Run
from tests.support.labelling import queue


class Clock:
    def __init__(self):
        self.time = datetime(2027, 1, 10, tzinfo=UTC)

    def __call__(self):
        return self.time

    def advance(self, **amount):
        self.time += timedelta(**amount)


class Replica:
    def __init__(self, path, db):
        self.path, self.db = path, db
        self.ctx = Context(load_config(path).settings, db, Providers({}))
        self._sources = SourceSync(self.ctx)

    def sync(self):
        replicas.beat(self.db, self.ctx.replica)
        config = load_config(self.path)
        self.ctx.settings = config.settings
        return self._sources.sync(config)

    def claim(self, name="support", held=False):
        """With `held`, this replica is still working on whatever it has claimed before."""
        own = {lease_name(run_id) for run_id in range(1, 100)} if held else set()
        return claim_next(self.ctx, name, own)

    def execute(self, claim):
        run = claim.run

        async def with_a_provider():
            providers = Providers(load_config(self.path).providers)
            await Executor(self.ctx, HOOKS).execute(providers.get("anthropic"), claim)
            await providers.aclose()

        asyncio.run(with_a_provider())
        with self.db.read() as session:
            return session.get_one(Run, run.id)

    def work(self, name="support"):
        """Read the sources, let edits settle, and take the next run to its end, if there is one."""
        self.sync()
        self.db.now.advance(seconds=1)
        claim = self.claim(name)
        return claim and self.execute(claim)

    def runs(self, name="support"):
        with self.db.read() as session:
            return session.exec(select(Run).where(Run.judge == name).order_by(Run.id)).all()

    def label(self, rows, name="support"):
        """Put these gold rows in the label queue, and give each its label."""
        texts = [{key: row[key] for key in row if key != "label"} for row in rows]
        queue(self.db, texts, name)
        labels = [(case_id(text), row["label"]) for text, row in zip(texts, rows, strict=True)]
        give_labels(self.ctx, name, labels, "a test")

    def trust(self, name="support"):
        return self.ctx.standings.one(name).trust(self.db.now())


@pytest.fixture
def clock(db):
    db.now = Clock()
    return db.now


@pytest.fixture
def replica(project, db, clock):
    """With one sound judge, which has not been read yet."""
    project.add_judge()
    return Replica(project.path, db)


@pytest.fixture
def configure(project):
    def edit(**keys):
        project.config["judges"]["support"].update(keys)
        project.save()

    return edit
