"""Build the parts, run the loops and the scheduler, and stop cleanly."""

import asyncio
import socket
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from monitor.canary.loop import CanaryLoop
from monitor.config.load import load_config
from monitor.config.settings import Settings
from monitor.config.tokens import keep_api_token, load_tokens
from monitor.core.errors import InputError
from monitor.daemon.hooks import HOOKS
from monitor.notify.loop import notifying
from monitor.reload.reloader import Reloader
from monitor.reload.watch import ReplicaWatch
from monitor.replica.context import Context
from monitor.replica.heartbeat import live_replica
from monitor.replica.loops import Loops
from monitor.runs.retention import prune
from monitor.runs.working import working
from monitor.sources.allowance import expect_edits
from monitor.telemetry.counters import DEAD_LOOPS
from monitor.telemetry.logs import log
from monitor.traffic.loop import tend_traffic
from monitor.triggers import schedule
from monitor.triggers.manual import retry_failed_runs
from monitor.triggers.models import check_models
from monitor.triggers.upgrade import read_old_replies_again
from monitor.web.app import create_app
from monitor.web.pages import DemoControl

_DETECTOR_SECONDS = 1
_FIRST_RELOAD_SECONDS = 10
_FIRST_FETCH_SECONDS = 5
_FETCH_SECONDS = 0.3
_BETWEEN_RELOADS_SECONDS = 0.1
_LOOK_AGAIN_SECONDS = (5, 35)
_THREAD_SWITCH_SECONDS = 0.001
"""Each query gives up the GIL several times, and by default waits 5 ms to get it back."""


class Daemon:
    def __init__(
        self,
        config_path: Path,
        demo_controls: Mapping[str, DemoControl] | None = None,
        on_ready: Callable[[FastAPI], object] = lambda app: None,
    ) -> None:
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        config = load_config(config_path)
        self._socket = _listen(config.settings)
        self._ctx = ctx = Context.open(config)
        ctx.settings = ctx.settings.model_copy(update={"port": self._socket.getsockname()[1]})
        tokens = load_tokens(ctx.settings)
        # The token's file goes too when the whole folder is deleted.
        ctx.db.on_written_back = lambda: keep_api_token(ctx.settings, tokens.api)
        self._app = create_app(ctx, tokens, self, demo_controls or {})
        self._on_ready = on_ready
        self._reloader = Reloader(ctx, config_path, config)
        self._loops = Loops()
        self._reloaded_once = asyncio.Event()
        self._stop = asyncio.Event()
        DEAD_LOOPS.set_function(lambda: len(self.dead_loops()))

    async def serve(self) -> None:
        """Work and answer requests until `stop` is called."""
        ctx, loops = self._ctx, self._loops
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
        async with live_replica(ctx, loops):
            loops.add("poll", self._poll, lambda: ctx.settings.poll_every)
            # Answer with the config's judges from the first request, unless a source is slow.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._reloaded_once.wait(), _FIRST_RELOAD_SECONDS)
            serving = asyncio.create_task(server.serve([self._socket]))
            serving.add_done_callback(lambda _: self.stop())
            await asyncio.to_thread(retry_failed_runs, ctx)
            async with notifying(ctx, loops, self._often), working(ctx, loops, HOOKS):
                self._add_periodic_work()
                log.info("serving", url=ctx.settings.local_url, replica=ctx.replica)
                self._on_ready(self._app)

                await self._stop.wait()
                log.info("stopping")
                server.should_exit = True
                self._reloader.stop()
                await loops.remove("replicas", "poll", "canary", "traffic", "models")
                await serving
        log.info("stopped")

    def stop(self) -> None:
        """Have `serve` finish. Call it on the event loop that runs `serve`."""
        self._stop.set()

    @property
    def stopping(self) -> bool:
        return self._stop.is_set()

    def dead_loops(self) -> list[str]:
        return self._loops.dead()

    def not_ready(self) -> str | None:
        """Why the daemon should get no requests just now, or None if it should."""
        if error := self._loops.storage_errors.get("heartbeat"):
            return str(error)
        if self.stopping:
            return "stopping"
        return None if self._reloaded_once.is_set() else "reading the judges' sources"

    def look_again(self) -> None:
        """Reload now, and twice more, since a webhook comes before git-sync has pulled."""
        poll_now = partial(self._loops.step_now, "poll")
        expect_edits()
        poll_now()
        for seconds in _LOOK_AGAIN_SECONDS:
            self._loops.scheduler.add_job(
                poll_now,
                next_run_time=datetime.now(UTC) + timedelta(seconds=seconds),
                id=f"poll after {seconds} s",
                replace_existing=True,
            )

    async def reload(self, patience: float | None = None) -> list[str]:
        """Read the config and sources again, and return their problems."""
        ctx = self._ctx
        if patience is None:
            expect_edits()
        problems = await self._reloader.reload(patience)
        await asyncio.to_thread(read_old_replies_again, ctx)
        await asyncio.to_thread(schedule.plan_slots, ctx, self._loops.scheduler)
        await asyncio.to_thread(schedule.serve_slots, ctx)  # Those missed while down.
        ctx.wake_worker()
        return problems

    async def _poll(self) -> None:
        is_first = not self._reloaded_once.is_set()
        await self.reload(_FIRST_FETCH_SECONDS if is_first else _FETCH_SECONDS)
        self._reloaded_once.set()
        await asyncio.sleep(_BETWEEN_RELOADS_SECONDS)  # Or a flood of webhooks would leave no gap.

    def _often(self) -> float:
        return min(self._ctx.settings.poll_every, _DETECTOR_SECONDS)

    def _add_periodic_work(self) -> None:
        ctx, loops = self._ctx, self._loops
        watch = ReplicaWatch(ctx, partial(loops.step_now, "poll"))
        loops.add("replicas", watch.step, watch.seconds_between_steps)
        loops.add("canary", CanaryLoop(ctx).step, self._often)
        loops.add("traffic", partial(tend_traffic, ctx), self._often)
        loops.add("models", partial(check_models, ctx), lambda: ctx.settings.poll_every)
        loops.scheduler.add_job(
            lambda: prune(ctx.db, ctx.settings.keep_replies),
            "interval",
            hours=1,
            next_run_time=datetime.now(UTC),
        )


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
