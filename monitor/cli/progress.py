"""Progress bars for runs, shown only at a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import MofNCompleteColumn, Progress, TaskID

from monitor.cli.terminal import errors
from monitor.replica.context import Context
from monitor.store.tables import Run


@contextmanager
def progress_bars(ctx: Context) -> Iterator[Callable[[list[Run]], None]]:
    """Give a function that shows how far these runs have come, with one bar for each judge."""
    bars: dict[str, TaskID] = {}

    def show(runs: list[Run]) -> None:
        if progress.disable:
            return
        for run in runs:
            if run.judge not in bars:
                bars[run.judge] = progress.add_task(run.judge, total=None)
            version = ctx.standings.one(run.judge, removed_too=True).version
            total = run.cases * len(version.orders) if version else None
            progress.update(bars[run.judge], completed=run.judged, total=total)

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not errors.is_terminal
    with Progress(*columns, console=errors, transient=True, disable=hidden) as progress:
        yield show
