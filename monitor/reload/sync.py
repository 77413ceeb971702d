"""Read every judge's definition, and publish those that have changed.

Replicas can disagree for a while: in a rolling update, or while git-sync catches up. So a replica
publishes only when its own definition changes, or when the last publisher is gone. The newest
definition wins, and two replicas never take turns.
"""

from concurrent.futures import Future, ThreadPoolExecutor, wait

from sqlalchemy.exc import IntegrityError, NoResultFound

from monitor.config.load import Config
from monitor.config.secrets import redact
from monitor.core.errors import InputError
from monitor.judges.standing import Standing
from monitor.reload.definitions import DefinitionReader, is_remote
from monitor.reload.publish import Definition, publish, remove, report_problem
from monitor.replica.context import Context
from monitor.store.database import StorageError
from monitor.telemetry.logs import log

_DOWNLOADS_AT_ONCE = 32


class SourceSync:
    """Keeps the database in step with this replica's files. Run one `sync` at a time."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._reader = DefinitionReader(ctx.db)
        self._published: dict[str, Definition] = {}
        self._problems: dict[str, str | None] = {}
        """For each judge that this replica has read, the problem of the last try."""
        self._threads = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
        self._downloads: dict[str, Future[None]] = {}

    def sync(
        self, config: Config, only: list[str] | None = None, patience: float | None = None
    ) -> dict[str, str]:
        """Bring the named judges, or all, up to date. Returns the problem of each broken one.

        Judges whose URLs take longer than `patience` seconds finish in the background.
        """
        if patience is None:
            wait(self._downloads.values())  # They began earlier, so they may miss an edit.
        self._downloads = {name: each for name, each in self._downloads.items() if not each.done()}
        standings = {standing.name: standing for standing in self._ctx.standings.all()}
        live = self._live_replicas()
        orphans = {name for name, each in standings.items() if each.judge.published_by not in live}

        def sync_one(name: str) -> None:
            self._sync_judge(config, name, standings.get(name), orphaned=name in orphans)

        names = only or [*config.judges, *config.broken_judges]
        idle = [name for name in names if name not in self._downloads]
        remote = [name for name in idle if is_remote(config.judges.get(name))]
        started = {name: self._threads.submit(sync_one, name) for name in remote}
        self._downloads |= started
        for name in idle:
            if name not in started:
                sync_one(name)
        if only is None and not config.broken_files:
            missing = standings.keys() - names - self._downloads.keys()
            # A judge that only another live replica has read may be new in that one's config.
            self._remove(missing & (orphans | self._problems.keys()))
        for download in wait(started.values(), patience).done:
            download.result()
        return {name: problem for name in names if (problem := self._problems.get(name))}

    def _sync_judge(
        self, config: Config, name: str, standing: Standing | None, *, orphaned: bool
    ) -> None:
        problem = None
        try:
            definition = self._reader.read(config, name, standing.version if standing else None)
            changed = self._published.get(name) != definition
            if changed or orphaned or self._needs_restoring(name, standing):
                self._publish(name, definition)
        except StorageError:
            raise
        except InputError as error:
            problem = redact(str(error))
        except Exception as error:  # One judge's surprise must not stop the others.
            log.exception("reading a judge crashed", judge=name)
            problem = redact(f"Reading the judge crashed: {error!r}")
        if self._should_report(name, standing, problem, orphaned=orphaned):
            report_problem(self._ctx, name, problem)
            if problem:
                log.error("judge rejected; its last good state stays", judge=name, error=problem)
        self._problems[name] = problem

    def _needs_restoring(self, name: str, standing: Standing | None) -> bool:
        """Whether a definition that this replica has published is gone, with nobody to object.

        Its stored config has become unreadable, or a replica that has since left removed the judge.
        """
        if standing is not None:
            return standing.config is None and standing.judge.published_by == self._ctx.replica
        remover = self._ctx.standings.one(name, removed_too=True).judge.published_by
        return remover not in self._live_replicas()

    def _should_report(
        self, name: str, standing: Standing | None, problem: str | None, *, orphaned: bool
    ) -> bool:
        """Whether to store this problem, or its absence, by the same rule as a definition."""
        changed = name not in self._problems or self._problems[name] != problem
        if standing is None:
            return changed
        is_publisher = standing.judge.published_by == self._ctx.replica
        return problem != standing.judge.problem and (changed or orphaned or is_publisher)

    def _publish(self, name: str, definition: Definition) -> None:
        try:
            publish(self._ctx, name, definition)
        except (IntegrityError, NoResultFound):
            self._reader.forget(name)  # The gold set was pruned while it was out of force.
            raise
        self._published[name] = definition

    def _remove(self, names: set[str]) -> None:
        for name in names:
            remove(self._ctx, name)
            self._reader.forget(name)
            self._published.pop(name, None)
            self._problems.pop(name, None)

    def _live_replicas(self) -> set[str]:
        ctx = self._ctx
        with ctx.db.read() as session:
            return ctx.leases.other_replicas(session) | {ctx.replica}
