"""How long the pages take to serve with a large fleet, and with very large runs.

python -m benchmarks.pages [--database-url postgresql://...]
"""

import argparse
import socket
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import Mock

import httpx
import uvicorn
from pydantic import SecretStr

from benchmarks.synthetic import PAIRWISE, PASS_FAIL, add_judges, add_large_run
from monitor.config.load import Config
from monitor.config.settings import Settings
from monitor.config.tokens import Tokens
from monitor.replica.context import Context
from monitor.web.app import create_app

_TOKEN = "token-for-the-benchmark"
_REPEATS = 7


@contextmanager
def signed_in(ctx: Context) -> Iterator[httpx.Client]:
    """Serves the routes alone: a daemon would remove the judges, since no config names them."""
    app = create_app(ctx, Tokens(_TOKEN, None), Mock(), {})
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                client.post("/sign-in", data={"token": _TOKEN})
                yield client
        finally:
            server.should_exit = True
            thread.join()


def timed(client: httpx.Client, path: str) -> tuple[float, float]:
    """Milliseconds on the clock, and of this process's CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    client.get(path).raise_for_status()
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database-url", type=SecretStr, help="an empty PostgreSQL database")
    url = parser.parse_args().database_url
    with tempfile.TemporaryDirectory() as folder:
        ctx = Context.open(Config(Settings(data_dir=Path(folder), database_url=url)))
        names = add_judges(ctx.db)
        single = add_large_run(ctx.db, "large", PASS_FAIL)
        paired = add_large_run(ctx.db, "large-pairwise", PAIRWISE)
        pages = {
            "overview": "/",
            "overview, one team": "/?team=team-3",
            "judge": f"/judges/{names[1]}",
            "label queue": f"/judges/{names[1]}/label",
            "judge of a large run": "/judges/large",
            "judge of a large pairwise run": "/judges/large-pairwise",
            "large run": f"/runs/{single}",
            "large run, critical": f"/runs/{single}?show=critical",
            "large run, last page": f"/runs/{single}?offset=99975",
            "large pairwise run": f"/runs/{paired}",
            "large pairwise run, flips": f"/runs/{paired}?show=flip",
            "large pairwise run, last page": f"/runs/{paired}?offset=49975",
        }
        print("| Page | First request, ms | Median, ms | Median CPU, ms |\n|---|--:|--:|--:|")
        with signed_in(ctx) as client:
            ctx.standings.all()  # A daemon's own loops do this twice a second.
            for title, path in pages.items():
                first, *rest = [timed(client, path) for _ in range(1 + _REPEATS)]
                wall, cpu = map(statistics.median, zip(*rest, strict=True))
                print(f"| {title} | {first[0]:.0f} | {wall:.0f} | {cpu:.0f} |")
            wall, _ = timed(client, f"/runs/{single}/judgments.csv")
            print(f"\nThe large run as CSV: {wall / 1000:.1f} s.")


if __name__ == "__main__":
    main()
