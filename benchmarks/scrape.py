"""What a scrape of 500 judges costs, by how many of them changed since the one before."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.synthetic import add_judges
from monitor.config.settings import Settings
from monitor.core.reply import Reply
from monitor.exporter.scrape import Exporter
from monitor.judges.standings import Standings
from monitor.store.database import Database
from monitor.store.judges import lock_judge
from monitor.store.spend import record_spend

URL = "https://judges.example.com"
REPEATS = 15


def _row(situation: str, prepared: Callable[[], Exporter]) -> str:
    cpu, wall = [], []
    for _ in range(REPEATS):
        exporter = prepared()
        cpu_before, wall_before = time.process_time(), time.perf_counter()
        exporter.scrape(URL)
        cpu.append(time.process_time() - cpu_before)
        wall.append(time.perf_counter() - wall_before)
    return f"| {situation} | {median(cpu) * 1000:.0f} ms | {median(wall) * 1000:.0f} ms |"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Database.open(Settings(data_dir=Path(folder)))
        names = add_judges(db, weeks=2)
        exporter = Exporter(db, Standings(db))

        def after_replies(judges: int) -> Exporter:
            with db.write() as session:
                for name in names[:judges]:
                    lock_judge(session, name)
                    record_spend(session, name, [Reply("", cost_usd=0.01)], db.now())
            return exporter

        body = after_replies(len(names)).scrape(URL)
        series = sum(not line.startswith(b"#") for line in body.splitlines())
        print(f"{len(names)} judges, {series:,} series, {len(body) / 1e6:.1f} MB\n")
        print("| Since the scrape before | CPU | Wall |\n|---|---|---|")
        print(_row("nothing changed", lambda: exporter))
        for judges in (1, 50, len(names)):
            print(_row(f"{judges} of them saved replies", partial(after_replies, judges)))
        print(_row("the daemon started", lambda: Exporter(db, Standings(db))))


if __name__ == "__main__":
    main()
