"""Background loops that outlive a bad step, and say so when they cannot go on."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from monitor.store.database import StorageError
from monitor.telemetry.logs import log

CRASHES_UNTIL_DEAD = 3
_AFTER_ERROR_SECONDS = 1


async def wait_at_most(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)


class Loops:
    """Timed by the monotonic clock, so a jump of the wall clock cannot stall them."""

    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._crashes: Counter[str] = Counter()
        self.storage_errors: dict[str, StorageError] = {}
        """For each loop whose last step met one."""

    def start(self, name: str, step: Callable[[], Awaitable[object]], pause: float = 0) -> None:
        self._tasks[name] = asyncio.create_task(self._repeat(name, step, pause))

    def dead(self) -> list[str]:
        """A database outage kills no loop, since a restart would not mend it."""
        return [
            name
            for name, task in self._tasks.items()
            if task.done() or self._crashes[name] >= CRASHES_UNTIL_DEAD
        ]

    async def stop(self, *names: str) -> None:
        """Stop the named loops, or all."""
        tasks = [
            self._tasks.pop(name) for name in names or list(self._tasks) if name in self._tasks
        ]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _repeat(self, name: str, step: Callable[[], Awaitable[object]], pause: float) -> None:
        while True:
            try:
                await step()
            except StorageError as error:
                if name not in self.storage_errors:
                    log.error("database failed", loop=name, cause=error.cause, error=str(error))
                self.storage_errors[name] = error
            except Exception:
                log.exception("a background step crashed", loop=name)
                self._crashes[name] += 1
            else:
                self.storage_errors.pop(name, None)
                self._crashes.pop(name, None)
                await asyncio.sleep(pause)
                continue
            await asyncio.sleep(_AFTER_ERROR_SECONDS)
