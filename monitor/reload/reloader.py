"""The one reload behind the timer, the signal, the endpoint and the webhook."""

import asyncio
from pathlib import Path

from monitor.config.load import Config, load_config
from monitor.config.secrets import redact
from monitor.core.errors import InputError
from monitor.notify.destinations import notify_problems
from monitor.reload.served import note_served
from monitor.reload.sync import SourceSync
from monitor.replica.context import Context
from monitor.telemetry import counters
from monitor.telemetry.logs import log
from monitor.triggers.manual import retry_failed_runs

_FIXED_AT_START = ("host", "port", "data_dir", "database_url")


class Reloader:
    def __init__(self, ctx: Context, path: Path, config: Config) -> None:
        self._ctx = ctx
        self._path = path
        self._config = config
        self._sources = SourceSync(ctx)
        self._file_problems: list[str] = []
        self._one_at_a_time = asyncio.Lock()

    async def reload(self, patience: float | None) -> list[str]:
        """Read everything again and list the problems. What is broken keeps its last good state.

        Slow judges get `patience` seconds. With None they get all that they need, and other
        reloads go on meanwhile.
        """
        if patience is None:
            # They began earlier, so they may miss an edit, and their failures are not this one's.
            await asyncio.gather(*await self._slow_readings(), return_exceptions=True)
        async with self._one_at_a_time:
            problems = await self._read_all(patience or 0)
        if patience is None:
            await asyncio.gather(*await self._slow_readings())
        broken = self._sources.problems(self._config.names)
        counters.CONFIG_OK.set(not (problems or self._config.broken_judges))
        counters.RELOADS.labels("rejected" if problems or broken else "ok").inc()
        return list(dict.fromkeys([*problems, *broken.values()]))

    def stop(self) -> None:
        """Give up the waits that would hold up a shutdown."""
        self._sources.stop()

    async def _slow_readings(self) -> list[asyncio.Future[None]]:
        """The readings in the background, shielded so that they outlive a request that ends."""
        async with self._one_at_a_time:
            readings = self._sources.slow_readings()
        return [asyncio.shield(asyncio.wrap_future(reading)) for reading in readings]

    async def _read_all(self, patience: float) -> list[str]:
        """Read the config and then the judges. Returns the problems of the config's files."""
        config_problem = None
        try:
            await self._adopt(await asyncio.to_thread(load_config, self._path))
            unsendable = await asyncio.to_thread(notify_problems, self._config)
            problems = [*self._config.broken_files, *unsendable]
        except InputError as error:
            problems = list(error.problems)
            config_problem = redact(str(error))
        if problems and problems != self._file_problems:
            log.error("config rejected; its last good state stays", problems=problems)
        self._file_problems = problems
        await asyncio.to_thread(note_served, self._ctx, self._path)
        await asyncio.to_thread(
            self._sources.sync, self._config, patience=patience, config_problem=config_problem
        )
        return problems

    async def _adopt(self, config: Config) -> None:
        """Put the settings and providers of a config that could be read in force."""
        ctx, before = self._ctx, self._config
        if config.broken_files:  # They may hide providers, which then stay as they were.
            named = config.providers.keys() - config.implicit_providers
            config.providers |= {n: p for n, p in before.providers.items() if n not in named}
            config.implicit_providers &= before.implicit_providers
        fixed = {key: getattr(ctx.settings, key) for key in _FIXED_AT_START}
        for key in fixed:
            if getattr(config.settings, key) != getattr(before.settings, key):
                log.warning("this setting takes effect after a restart", setting=key)
        ctx.settings = config.settings.model_copy(update=fixed)
        self._config = config
        ctx.judges = config.judges
        ctx.providers.update(config.providers)
        for name, provider in config.providers.items():
            if before.providers.get(name, provider) != provider:
                await asyncio.to_thread(retry_failed_runs, ctx, name)
