"""Loops: the steps that APScheduler repeats, and whether they still get through."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from monitor.store.database import StorageError
from monitor.telemetry.logs import log

CRASHES_UNTIL_DEAD = 3
_AFTER_ERROR_SECONDS = 1

# It warns of each turn that a slow step misses, which is expected here.
_scheduler_log = logging.getLogger("monitor.scheduler")
_scheduler_log.setLevel(logging.ERROR)


class Loops:
    """The process's scheduler, and the health of the loops on it."""

    def __init__(self) -> None:
        self.scheduler = _Scheduler(
            logger=_scheduler_log, timezone=UTC, job_defaults={"misfire_grace_time": None}
        )
        self._loops: dict[str, _Loop] = {}

    def add(
        self, name: str, step: Callable[[], Awaitable[object]], seconds: Callable[[], float]
    ) -> None:
        """Run the step now, then every so many seconds, and never twice at once."""
        loop = self._loops[name] = _Loop(name, step, seconds, on_error=self.scheduler.wakeup)
        self.scheduler.add_job(
            loop.run_step,
            _Every(loop.seconds_between_steps),
            id=name,
            next_run_time=datetime.now(UTC),
            max_instances=2,  # One running and one waiting, so that `step_now` is never lost.
        )

    def step_now(self, name: str) -> None:
        """Run a loop's step as soon as the one under way has ended. Safe in any thread."""
        with suppress(JobLookupError):
            self.scheduler.modify_job(name, next_run_time=datetime.now(UTC))

    async def remove(self, *names: str) -> None:
        """End these loops, cancelling their steps."""
        for name in names:
            self.scheduler.remove_job(name)
        await asyncio.gather(*(self._loops.pop(name).end() for name in names))

    def dead(self) -> list[str]:
        """The loops that keep crashing. A database outage is no crash: a restart would not help."""
        return [name for name, loop in self._loops.items() if loop.crashes >= CRASHES_UNTIL_DEAD]

    @property
    def storage_errors(self) -> dict[str, StorageError]:
        """The error of each loop that the database is failing."""
        loops = self._loops.items()
        return {name: loop.storage_error for name, loop in loops if loop.storage_error}


class _Loop:
    """One step, and how it has fared since it last got through."""

    def __init__(
        self,
        name: str,
        step: Callable[[], Awaitable[object]],
        seconds: Callable[[], float],
        on_error: Callable[[], None],
    ) -> None:
        self._name = name
        self._step = step
        self._seconds = seconds
        self._on_error = on_error
        self._one_at_a_time = asyncio.Lock()
        self._current: asyncio.Task[None] | None = None
        self._ended = False
        self.crashes = 0
        self.storage_error: StorageError | None = None

    def seconds_between_steps(self) -> float:
        return _AFTER_ERROR_SECONDS if self.crashes or self.storage_error else self._seconds()

    async def run_step(self) -> None:
        async with self._one_at_a_time:
            if not self._ended:
                # In a task of its own, since the scheduler logs a cancelled job as an error.
                self._current = asyncio.create_task(self._try_step())
                await asyncio.wait([self._current])

    async def end(self) -> None:
        self._ended = True
        if self._current:
            self._current.cancel()
        async with self._one_at_a_time:  # Wait for the steps that have begun.
            return

    async def _try_step(self) -> None:
        try:
            await self._step()
        except StorageError as error:
            if self.storage_error is None:
                log.error("database failed", loop=self._name, cause=error.cause, error=str(error))
            self.storage_error = error
            self._on_error()
        except Exception:
            log.exception("a background step crashed", loop=self._name)
            self.crashes += 1
            self._on_error()
        else:
            self.crashes = 0
            self.storage_error = None


class _Every(BaseTrigger):  # type: ignore[misc]
    """An interval that is read afresh each time, since a reload can change it."""

    def __init__(self, seconds: Callable[[], float]) -> None:
        self._seconds = seconds

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + timedelta(seconds=max(self._seconds(), 0.001))


class _Scheduler(AsyncIOScheduler):  # type: ignore[misc]
    def wakeup(self) -> None:
        """Bring forward any step that is more than its interval away, then run what is due.

        APScheduler plans by the wall clock, so a jump back would stall every loop for as long.
        """
        for job in self.get_jobs():
            if isinstance(job.trigger, _Every):
                latest = job.trigger.get_next_fire_time(None, datetime.now(UTC))
                if job.next_run_time > latest:
                    with suppress(JobLookupError):
                        job.modify(next_run_time=latest)
        super().wakeup()
