"""Group the replies that arrive together into one transaction."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from monitor.core.reply import Reply
from monitor.runs.ask import Question
from monitor.runs.attempt import Attempt
from monitor.store.database import StorageError
from monitor.telemetry.logs import log

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_GATHER_SECONDS = 0.005
_STORAGE_RETRY_SECONDS = 1


class Saver:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._group: list[tuple[Question, Reply]] = []
        self._commit: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()

    async def keep(self, question: Question, reply: Reply) -> None:
        """Return once the reply is committed, so that a crash loses only the calls in flight."""
        self._group.append((question, reply))
        self._commit = self._commit or asyncio.create_task(self._save_group())
        await self._commit

    async def _save_group(self) -> None:
        await asyncio.sleep(_GATHER_SECONDS)
        async with self._one_at_a_time:
            group = self._group
            self._group = []
            self._commit = None
            await retry_while_storage_fails(self._attempt.save, group)


async def retry_while_storage_fails(write: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Run a blocking write in a thread, waiting out a database restart or a full disk."""
    while True:
        try:
            return await asyncio.to_thread(write, *arguments)
        except StorageError as error:
            log.warning("waiting for the database", cause=error.cause, error=str(error))
            await asyncio.sleep(_STORAGE_RETRY_SECONDS)
