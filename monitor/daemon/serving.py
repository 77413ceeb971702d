"""Build the parts, run the loops and the scheduler, and stop cleanly."""

import asyncio
import math
import socket
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path

import uvicorn
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from fastapi import FastAPI

from monitor import process
from monitor.canary import loop as canary
from monitor.config.load import load_config
from monitor.config.settings import Settings
from monitor.config.tokens import load_tokens
from monitor.core.errors import InputError
from monitor.reload.reloader import Reloader
from monitor.replica.context import Context
from monitor.replica.loops import Loops, wait_at_most
from monitor.runs.worker import working
from monitor.store.retention import prune
from monitor.telemetry.counters import DEAD_LOOPS
from monitor.telemetry.logs import log
from monitor.traffic import loop as traffic
from monitor.triggers import models, schedule
from monitor.triggers.manual import retry_failed_runs
from monitor.web.app import create_app
from monitor.web.pages import Stage

_TICK_SECONDS = 1
_FIRST_READING_SECONDS = 10
_FIRST_FETCH_SECONDS = 5
_FETCH_SECONDS = 0.3
_BETWEEN_RELOADS_SECONDS = 0.1
_LOOK_AGAIN_SECONDS = (5, 35)


class Daemon:
    def __init__(
        self,
        config_path: Path,
        stages: Mapping[str, Stage] | None = None,
        on_ready: Callable[[FastAPI], object] = lambda app: None,
    ) -> None:
        process.tune()
        config = load_config(config_path)
        self._socket = _listen(config.settings)
        self._ctx = ctx = Context.open(config)
        ctx.settings = ctx.settings.model_copy(update={"port": self._socket.getsockname()[1]})
        self._app = create_app(ctx, load_tokens(ctx.settings), self, stages or {})
        self._on_ready = on_ready
        self._reloader = Reloader(ctx, config_path, config)
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._later_looks: list[asyncio.TimerHandle] = []
        self._loops = Loops()
        DEAD_LOOPS.set_function(lambda: len(self.dead_loops()))
        self._look, self._read_once, self._stop = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def serve(self) -> None:
        """Work and answer requests until `stop` is called."""
        ctx = self._ctx
        server = _Server(
            uvicorn.Config(
                self._app,
                lifespan="off",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_graceful_shutdown=5,
            )
        )
        async with working(ctx, self._loops) as start_work:
            self._scheduler.start()
            self._scheduler.add_job(self._prune, "interval", hours=1, next_run_time=ctx.db.now())
            self._loops.start("poll", self._poll, _BETWEEN_RELOADS_SECONDS)
            # Answer with the config's judges from the first request, unless a source is slow.
            await wait_at_most(self._read_once, _FIRST_READING_SECONDS)
            serving = asyncio.create_task(server.serve([self._socket]))
            serving.add_done_callback(lambda _: self._stop.set())
            await asyncio.to_thread(retry_failed_runs, ctx)
            start_work()
            self._repeat("canary", canary.tick, at_most=_TICK_SECONDS)
            self._repeat("traffic", traffic.close_windows, at_most=_TICK_SECONDS)
            self._repeat("models", models.check_models)
            log.info("serving", url=ctx.settings.local_url, replica=ctx.replica)
            self._on_ready(self._app)

            await self._stop.wait()
            log.info("stopping")
            server.should_exit = True
            self._scheduler.shutdown(wait=False)
            await self._loops.stop("poll", "canary", "traffic", "models")
            await serving
        log.info("stopped")

    def stop(self) -> None:
        """Have `serve` finish. Call it on the event loop that runs `serve`."""
        self._stop.set()

    @property
    def stopping(self) -> bool:
        return self._stop.is_set()

    def dead_loops(self) -> list[str]:
        scheduling = self._scheduler.running or self.stopping
        return self._loops.dead() + ([] if scheduling else ["scheduler"])

    def not_ready(self) -> str | None:
        if error := self._loops.storage_errors.get("heartbeat"):
            return str(error)
        if self.stopping:
            return "stopping"
        return None if self._read_once.is_set() else "reading the judges' sources"

    def look_again(self) -> None:
        """Reload now, and twice more, since a webhook comes before git-sync has pulled."""
        for timer in self._later_looks:
            timer.cancel()
        later = asyncio.get_running_loop().call_later
        self._later_looks = [later(seconds, self._look.set) for seconds in _LOOK_AGAIN_SECONDS]
        self._look.set()

    async def reload(self, patience: float | None = None) -> list[str]:
        problems = await self._reloader.reload(patience)
        await asyncio.to_thread(schedule.keep_jobs, self._ctx, self._scheduler)
        await asyncio.to_thread(schedule.serve_slots, self._ctx)  # Those missed while down.
        self._ctx.wake_worker()
        return problems

    async def _poll(self) -> None:
        self._look.clear()
        await self.reload(_FETCH_SECONDS if self._read_once.is_set() else _FIRST_FETCH_SECONDS)
        self._read_once.set()
        await asyncio.to_thread(process.release_memory)
        await wait_at_most(self._look, self._ctx.settings.poll_every - _BETWEEN_RELOADS_SECONDS)

    def _repeat(
        self, name: str, step: Callable[[Context], Awaitable[None]], at_most: float = math.inf
    ) -> None:
        """Every `poll_every`, or every `at_most` seconds if that is sooner."""

        async def step_and_pause() -> None:
            await step(self._ctx)
            await asyncio.sleep(min(self._ctx.settings.poll_every, at_most))

        self._loops.start(name, step_and_pause)

    def _prune(self) -> None:
        prune(self._ctx.db, self._ctx.settings.keep_replies)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The command that started the daemon handles them.


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Set another port in the config, or with JUDGE_MONITOR_PORT."
        ) from None
