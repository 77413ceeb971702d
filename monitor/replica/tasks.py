"""Work that outlasts the step that started it, so that a slow provider delays nobody else."""

import asyncio
from collections.abc import Awaitable, Callable

from monitor.replica.context import Context
from monitor.store.database import StorageError
from monitor.telemetry.logs import log


def begin(ctx: Context, name: str, work: Callable[[], Awaitable[None]]) -> None:
    """Does nothing while a chore of that name is under way."""

    async def chore() -> None:
        try:
            await work()
        except Exception as error:
            unexpected = not isinstance(error, StorageError)
            log.error("step failed", step=name, error=str(error), exc_info=unexpected)
        finally:
            del ctx.chores[name]

    if name not in ctx.chores:
        ctx.chores[name] = asyncio.create_task(chore(), name=name)
