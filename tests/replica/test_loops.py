import asyncio

from monitor.replica.loops import Loops
from monitor.store.database import StorageError


def test_a_loop_that_keeps_crashing_is_dead_but_one_without_a_database_is_not():
    async def watch():
        async def fail(error):
            raise error

        loops = Loops()
        loops.start("buggy", lambda: fail(KeyError()))
        loops.start("waiting", lambda: fail(StorageError(OSError("refused"))))
        while not loops.dead():
            await asyncio.sleep(0.1)
        return loops.dead()

    assert asyncio.run(watch()) == ["buggy"]
