import asyncio
from datetime import datetime, timedelta

from monitor.replica.loops import Loops
from monitor.store.database import StorageError

HOUR = 3600


def on_a_scheduler(scenario):
    """Run the scenario, which fails if it has to wait for long."""

    async def run():
        loops = Loops()
        loops.scheduler.start()
        try:
            return await asyncio.wait_for(scenario(loops), 30)
        finally:
            loops.scheduler.shutdown()

    return asyncio.run(run())


def test_a_loop_that_keeps_crashing_is_dead_but_one_without_a_database_is_not(monkeypatch):
    monkeypatch.setattr("monitor.replica.loops._AFTER_ERROR_SECONDS", 0.01)

    async def fail(error):
        raise error

    async def scenario(loops):
        loops.add("waiting", lambda: fail(StorageError(OSError("refused"))), lambda: HOUR)
        loops.add("buggy", lambda: fail(KeyError()), lambda: HOUR)
        while not loops.dead():
            await asyncio.sleep(0.1)
        return loops.dead(), list(loops.storage_errors)

    assert on_a_scheduler(scenario) == (["buggy"], ["waiting"])


def test_steps_asked_for_during_a_step_make_one_more_after_it():
    async def scenario(loops):
        begun, may_end = asyncio.Queue(), asyncio.Event()

        async def step():
            begun.put_nowait(may_end.is_set())
            await may_end.wait()

        loops.add("slow", step, lambda: HOUR)
        first = await begun.get()
        for _ in range(5):
            loops.step_now("slow")
            await asyncio.sleep(0.01)
        may_end.set()
        second = await begun.get()
        await loops.remove("slow")
        return first, second, begun.qsize()

    assert on_a_scheduler(scenario) == (False, True, 0)


def test_a_clock_that_jumps_back_stalls_no_loop(monkeypatch):
    class AnHourAgo(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) - timedelta(hours=1)

    async def scenario(loops):
        steps = asyncio.Queue()
        loops.add("heartbeat", lambda: steps.put("step"), lambda: 0.01)
        await steps.get()
        for module in ("apscheduler.schedulers.base", "monitor.replica.loops"):
            monkeypatch.setattr(f"{module}.datetime", AnHourAgo)
        return [await steps.get() for _ in range(5)]

    assert on_a_scheduler(scenario) == ["step"] * 5
