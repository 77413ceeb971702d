"""`judge-monitor serve`."""

import asyncio
import signal
from pathlib import Path

import uvloop

from monitor.daemon.serving import Daemon
from monitor.telemetry.logs import configure_logs


def run(config_path: Path) -> int:
    configure_logs()
    uvloop.run(serve_until_signalled(Daemon(config_path)))
    return 0


async def serve_until_signalled(daemon: Daemon) -> None:
    """Serve until SIGTERM or SIGINT, and reload on SIGHUP."""
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGHUP, daemon.look_again)
    loop.add_signal_handler(signal.SIGTERM, daemon.stop)
    loop.add_signal_handler(signal.SIGINT, daemon.stop)
    await daemon.serve()
