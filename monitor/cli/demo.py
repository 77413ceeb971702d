"""`judge-monitor demo`."""

import asyncio
import logging
import os
import signal
import sys
import tempfile
from pathlib import Path

import uvloop
from fastapi import FastAPI

from monitor.cli.serve import serve_until_signalled
from monitor.cli.terminal import output
from monitor.config.secrets import read_secret
from monitor.config.tokens import API_TOKEN, INGEST_TOKEN
from monitor.daemon.serving import Daemon
from monitor.demo.server import SimulatedProvider
from monitor.demo.simulation import Simulation
from monitor.demo.tour import Tour
from monitor.telemetry.logs import configure_logs
from monitor.web.pages import sign_in_link

_PREFIX = "JUDGE_MONITOR_"
_LATENCY_SECONDS = 0.08


def run(host: str | None, port: int | None) -> int:
    configure_logs(logging.WARNING)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # Clean up before the daemon is up, too.
    # In a folder of its own even under a given data_dir, which may hold a real database.
    given = os.environ.get(f"{_PREFIX}DATA_DIR", "")
    parent = given if os.access(given, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="judge-monitor-demo-", dir=parent) as name:
        folder = Path(name).absolute()
        _isolate(folder, host, port)
        simulation = Simulation(folder)
        with SimulatedProvider(simulation.models.answer, _LATENCY_SECONDS) as provider:
            simulation.write_files(provider.url)
            uvloop.run(_serve(simulation))
    return 0


def _isolate(folder: Path, host: str | None, port: int | None) -> None:
    """Keep the address and the tokens, and drop whatever else was set for a real daemon."""
    kept = {name: read_secret(name) for name in (API_TOKEN, INGEST_TOKEN)}
    for key, given in (("HOST", host), ("PORT", port)):
        kept[_PREFIX + key] = os.environ.get(_PREFIX + key) if given is None else str(given)
    kept[f"{_PREFIX}SECRETS_DIR"] = str(folder)
    for name in [name for name in os.environ if name.upper().startswith(_PREFIX)]:
        del os.environ[name]
    os.environ.update({name: value for name, value in kept.items() if value})


async def _serve(simulation: Simulation) -> None:
    config = simulation.config_path
    playing: list[asyncio.Task[None]] = []

    def begin(app: FastAPI) -> None:
        app.state.tour = tour = Tour(app.state.ctx, simulation)
        playing.extend(map(asyncio.create_task, (simulation.play(app), tour.play())))
        url = app.state.ctx.settings.url
        for line in (
            "The demo is running, with three sample judges and a simulated provider.",
            "Open the first link for a five-minute tour.",
            f"\n  Sign in   {sign_in_link(app)}",
            f"  Metrics   {url}/metrics",
            f"  Terminal  judge-monitor status --config {config} --url {url}",
            f"\nThat link works once. After that, sign in with {_token_place(config)}.",
            "Ctrl-C stops the demo and deletes its files.",
        ):
            output.print(line, soft_wrap=True)

    try:
        await serve_until_signalled(Daemon(config, simulation.demo_controls, begin))
    finally:
        for task in playing:
            task.cancel()


def _token_place(config: Path) -> str:
    return API_TOKEN if API_TOKEN in os.environ else f"the token in {config.parent}/data/token"
