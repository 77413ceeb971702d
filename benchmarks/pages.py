"""How long the pages take to serve with a large fleet, and with very large runs.

python -m benchmarks.pages [--database-url postgresql://...]
"""

import argparse
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import Mock

import httpx
import uvicorn
from pydantic import SecretStr
from sqlalchemy import event

from benchmarks.synthetic import PAIRWISE, PASS_FAIL, add_judges, add_labels, add_large_run
from monitor.cli.main import collect_garbage_seldom
from monitor.config.load import Config
from monitor.config.settings import Settings
from monitor.config.tokens import Tokens
from monitor.replica.context import Context
from monitor.store.database import Database
from monitor.store.gold import load_members
from monitor.web.app import create_app

_TOKEN = "token-for-the-benchmark"
_REPEATS = 20
_SLOW_REPEATS = 4
_USUAL = "judge-001"
"""A judge with 100 cases, two years of runs and 1,000 labels."""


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
                client.headers["Authorization"] = f"Bearer {_TOKEN}"
                yield client
        finally:
            server.should_exit = True
            thread.join()


def fill(db: Database) -> None:
    names = add_judges(db)
    for name in names:
        add_labels(db, name, PASS_FAIL, given=1000 if name == _USUAL else 10)
    add_large_run(db, "large", PASS_FAIL)
    add_labels(db, "large", PASS_FAIL, given=100)
    add_large_run(db, "large-pairwise", PAIRWISE)


def pages(ctx: Context) -> dict[str, str]:
    """The address of each page, by its title."""
    usual, large, paired = (
        f"/runs/{ctx.standings.one(name).judge.last_run_id}"
        for name in (_USUAL, "large", "large-pairwise")
    )
    return {
        "overview": "/",
        "overview, one team": "/?team=team-3",
        "judge": f"/judges/{_USUAL}",
        "run, with its advice": usual,
        "label queue": f"/judges/{_USUAL}/label",
        "past labels": f"/judges/{_USUAL}/past-labels",
        "a case": case_page(ctx, _USUAL),
        "mending": "/mending",
        "runbooks": "/runbooks",
        "`/metrics`": "/metrics",
        "the API's list of judges": "/api/v1/judges",
        "large judge": "/judges/large",
        "large judge, label queue": "/judges/large/label",
        "large judge, past labels": "/judges/large/past-labels",
        "large judge, a case": case_page(ctx, "large"),
        "large run": large,
        "large run, critical": f"{large}?show=critical",
        "large run, last page": f"{large}?offset=99975",
        "large pairwise judge": "/judges/large-pairwise",
        "large pairwise run": paired,
        "large pairwise run, flips": f"{paired}?show=flip",
        "large pairwise run, last page": f"{paired}?offset=49975",
    }


def case_page(ctx: Context, name: str) -> str:
    with ctx.db.read() as session:
        last = load_members(session, ctx.standings.one(name).judge.file_gold)[-1]
    return f"/judges/{name}/cases/{last.id}"


def row(db: Database, title: str, request: Callable[[], httpx.Response], repeats: int) -> str:
    """The times of a request, in milliseconds, and how many queries its last repeat made."""
    walls, cpus, queries = [], [], []

    def count(*statement: object) -> None:
        queries.append(statement)

    event.listen(db.engine, "before_cursor_execute", count)
    for _ in range(1 + repeats):
        queries.clear()
        wall, cpu = time.perf_counter(), time.process_time()
        request().raise_for_status()
        walls.append((time.perf_counter() - wall) * 1000)
        cpus.append((time.process_time() - cpu) * 1000)
    event.remove(db.engine, "before_cursor_execute", count)
    first, *rest = walls
    p95 = quantiles(rest, n=20, method="inclusive")[-1]
    figures = (first, median(rest), p95, median(cpus[1:]), len(queries))
    return f"| {title} | {' | '.join(f'{figure:.0f}' for figure in figures)} |"


def correcting(ctx: Context, client: httpx.Client, name: str) -> Callable[[], httpx.Response]:
    """A request that changes the label of one case, back and forth."""
    case = case_page(ctx, name).rpartition("/")[2]
    bodies = cycle([{"id": case, "label": label}] for label in PASS_FAIL.classes)
    return lambda: client.post(f"/api/v1/judges/{name}/labels", json=next(bodies))


def report(ctx: Context) -> None:
    print("| Page | First request, ms | Median, ms | p95, ms | Median CPU, ms | Queries |")
    print("|---|--:|--:|--:|--:|--:|")
    with signed_in(ctx) as client:
        ctx.standings.all()  # A daemon's own loops do this twice a second.
        for title, path in pages(ctx).items():
            print(row(ctx.db, title, partial(client.get, path), _REPEATS), flush=True)
        for title, name in (("saving a label", _USUAL), ("large judge, saving a label", "large")):
            print(row(ctx.db, title, correcting(ctx, client, name), _SLOW_REPEATS))
        began = time.perf_counter()
        client.get(f"{pages(ctx)['large run']}/judgments.csv").raise_for_status()
        print(f"\nThe large run as CSV: {time.perf_counter() - began:.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database-url", type=SecretStr, help="an empty PostgreSQL database")
    url = parser.parse_args().database_url
    collect_garbage_seldom()  # As `serve` does.
    with tempfile.TemporaryDirectory() as folder:
        ctx = Context.open(Config(Settings(data_dir=Path(folder), database_url=url)))
        fill(ctx.db)
        report(ctx)


if __name__ == "__main__":
    main()
