"""Work that outlasts the step that started it, so that a slow provider delays nobody else."""

import asyncio
from collections.abc import Awaitable, Callable

from monitor.store.database import StorageError
from monitor.telemetry.logs import log


class Tasks:
    """The background tasks under way, at most one of each name."""

    def __init__(self) -> None:
        self.running: dict[str, asyncio.Task[None]] = {}

    def start(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        """Start the work, unless a task of this name is under way. Its errors are logged."""
        if name not in self.running:
            self.running[name] = asyncio.create_task(self._run(name, work), name=name)

    async def cancel_all(self) -> None:
        tasks = list(self.running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except Exception as error:
            unexpected = not isinstance(error, StorageError)
            log.error("step failed", step=name, error=str(error), exc_info=unexpected)
        finally:
            del self.running[name]
