"""Group the replies that arrive together into one transaction."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from monitor.core.reply import Reply
from monitor.runs.ask import Question
from monitor.runs.job import Job
from monitor.store.database import StorageError
from monitor.telemetry.logs import log

T = TypeVar("T")

_GATHER_SECONDS = 0.005
_STORAGE_RETRY_SECONDS = 1


class Saver:
    """`keep` returns once its reply is committed, so a crash loses only the calls in flight."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._group: list[tuple[Question, Reply]] = []
        self._commit: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()

    async def keep(self, question: Question, reply: Reply) -> None:
        self._group.append((question, reply))
        self._commit = self._commit or asyncio.create_task(self._save_group())
        await self._commit

    async def _save_group(self) -> None:
        await asyncio.sleep(_GATHER_SECONDS)
        async with self._turn:
            group, self._group, self._commit = self._group, [], None
            await patiently(lambda: self._job.save(group))


async def patiently(write: Callable[[], T]) -> T:
    """Wait out a database restart or a full disk. Nothing is bought meanwhile, and nothing lost."""
    while True:
        try:
            return await asyncio.to_thread(write)
        except StorageError as error:
            log.warning("waiting for the database", cause=error.cause, error=str(error))
            await asyncio.sleep(_STORAGE_RETRY_SECONDS)
