import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from sqlmodel import select

from monitor.canary.loop import CanaryLoop
from monitor.config.load import load_config
from monitor.daemon.hooks import HOOKS
from monitor.reload.reloader import Reloader
from monitor.replica.context import Context
from monitor.runs.claim import claim_next
from monitor.runs.execute import Executor
from monitor.store import replicas
from monitor.store.tables import Run
from monitor.triggers.manual import request_with_siblings
from monitor.triggers.models import check_models


def request_run(ctx, name, evidence, *, over_cap=False):
    """Ask for a run as a person does, and return the run of the judge that is named."""
    return request_with_siblings(ctx, name, evidence, over_cap=over_cap)[0]


class Bench:
    """The daemon's steps, taken one at a time on a clock that moves only when told to."""

    def __init__(self, project, provider, runner):
        self.project, self.provider, self.runner = project, provider, runner
        self.now = datetime(2027, 1, 5, tzinfo=UTC)
        self.replicas = []
        self._canary_loops = {}

    def start(self, **judge):
        """Configure the judge, and complete its first run."""
        self.project.add_judge(**{"canary_every": "1h"} | judge)
        self.open()
        return self.work()

    def open(self):
        """Read the project as it is configured."""
        self.ctx = self.join()
        self._reloader = Reloader(self.ctx, self.project.path, load_config(self.project.path))
        self.reload()

    def join(self):
        ctx = Context.open(load_config(self.project.path))
        ctx.db.now = lambda: self.now
        self.replicas.append(ctx)
        self._canary_loops[ctx.replica] = CanaryLoop(ctx)
        return ctx

    def reload(self):
        self.project.save()
        assert self.runner.run(self._reloader.reload(patience=120)) == []

    def work(self, name="support"):
        """Take the queued run to its end."""
        self.now += timedelta(seconds=1)
        claim = claim_next(self.ctx, name, set())
        provider = self.ctx.providers.get(self.ctx.standings.one(name).judge.provider)
        self.runner.run(Executor(self.ctx, HOOKS).execute(provider, claim))
        return self.runs(name)[-1]

    def recalibrate(self):
        request_run(self.ctx, "support", "asked for")
        return self.work()

    def tick(self, times=1, **later):
        """How many calls the replicas made between them."""
        before = len(self.provider.calls)
        for _ in range(times):
            self._all(lambda ctx: self._canary_loops[ctx.replica].step(), timedelta(**later))
        return len(self.provider.calls) - before

    def check_models(self, **later):
        self._all(check_models, timedelta(**later))

    def until_alarm(self):
        for _ in range(60):
            self.tick(hours=1)
            if self.judge.model_doubted_at:
                return self.runs()[-1]
        pytest.fail("no alarm")

    @property
    def judge(self):
        return self.ctx.standings.one("support").judge

    def runs(self, name="support"):
        with self.ctx.db.read() as session:
            return session.exec(select(Run).where(Run.judge == name).order_by(Run.id)).all()

    def _all(self, step, later):
        async def one(ctx):
            await step(ctx)
            await asyncio.gather(*ctx.tasks.running.values())

        async def together():
            await asyncio.gather(*map(one, self.replicas))

        self.now += later
        for ctx in self.replicas:
            replicas.beat(ctx.db, ctx.replica)
        self.runner.run(together())


@pytest.fixture
def bench(project, provider):
    with asyncio.Runner() as runner:
        made = Bench(project, provider, runner)
        yield made
        for ctx in made.replicas:
            runner.run(ctx.providers.aclose())
            ctx.db.close()
