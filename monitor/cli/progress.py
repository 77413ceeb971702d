"""Progress bars for runs and comparisons, shown only at a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress, TaskID

from monitor.cli.terminal import errors, inert
from monitor.core.text import shorten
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

    with _progress() as progress:
        yield show


@contextmanager
def question_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Give a function that shows how many of its questions something has answered, until all."""
    bars: dict[str, TaskID] = {}

    def show(title: str, answered: int, total: int) -> None:
        if progress.disable:
            return
        if title not in bars:
            bars[title] = progress.add_task(escape(inert(shorten(title, 60))))
        progress.update(bars[title], completed=answered, total=total, visible=answered < total)

    with _progress() as progress:
        yield show


def _progress() -> Progress:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
