"""From a rubric edit and its signed webhook to a queued run, through a real daemon."""

import io
import statistics
import tempfile
import time
from contextlib import redirect_stdout
from datetime import datetime
from pathlib import Path

from monitor.config.load import load_config
from monitor.sources.version import read_version
from tests.support.project import RUBRIC, Project, sound_judge, sums
from tests.support.provider import LoopbackProvider
from tests.support.services import eventually
from tests.support.webhooks import deliver

EDITS = 10
REDELIVERIES = 100


def measure(project: Project, judges: int) -> str:
    names = sorted(f"judge-{number}" for number in range(judges))
    for name in names:
        project.add_judge(name, sums(6), max_runs_per_day=EDITS + 2)
    project.save(poll_every="1h")
    daemon = project.spawn()
    for name in names:
        daemon.settled(name)
    last, delays = names[-1], []  # Judges are read in order of name.
    for edit in range(1, EDITS + 1):
        edited_at = time.time()
        project.write(f"{last}.md", f"{RUBRIC} Edit {edit}.")
        deliver(daemon).raise_for_status()
        eventually(lambda edit=edit: len(daemon.runs(last)) > edit)
        queued_at = datetime.fromisoformat(daemon.settled(last)["queued_at"])
        delays.append(queued_at.timestamp() - edited_at)

    before = len(daemon.runs(last))
    project.write(f"{last}.md", f"{RUBRIC} Delivered many times.")
    for _ in range(REDELIVERIES):
        deliver(daemon).raise_for_status()
    daemon.reload()
    daemon.settled(last)
    runs = len(daemon.runs(last)) - before
    daemon.stop()
    times = (statistics.median(delays), max(delays), rereading(project.path))
    return f"| {judges} | {' | '.join(f'{t * 1e3:.1f} ms' for t in times)} | {runs} |"


def rereading(path: Path) -> float:
    """CPU seconds to read every judge's unchanged version, as each poll does."""
    config, spent = load_config(path), []
    for _ in range(3):
        start = time.process_time()
        for judge in config.judges.values():
            read_version(judge, config.providers[judge.provider])
        spent.append(time.process_time() - start)
    return min(spent)


def main() -> None:
    print(
        f"| Judges | Edit to queued run, median | Worst of {EDITS} | CPU to re-read all rubrics "
        f"| Runs from {REDELIVERIES} deliveries |\n|---|---|---|---|---|"
    )
    for judges in (1, 500):
        with tempfile.TemporaryDirectory() as folder, LoopbackProvider(sound_judge) as provider:
            project = Project(Path(folder), provider.url)
            try:
                print(measure(project, judges), flush=True)
            finally:
                with redirect_stdout(io.StringIO()):
                    project.close()


if __name__ == "__main__":
    main()
