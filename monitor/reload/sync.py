"""Read every judge's definition, and record it as the one that this replica holds.

Replicas can disagree for a while: in a rolling update, or while git-sync catches up. The newest
definition that a live replica holds is the one in force. See `core.held`.
"""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event

from sqlalchemy.exc import IntegrityError, NoResultFound

from monitor.children.functions import ImportAbandonedError
from monitor.config.judge import JudgeConfig
from monitor.config.load import Config
from monitor.config.secrets import redact
from monitor.core.errors import InputError
from monitor.core.held import ABSENT, Held
from monitor.core.version import Version
from monitor.judges.standing import Standing
from monitor.reload.definitions import Definition, DefinitionReader, may_be_slow
from monitor.reload.holding import Entry, hold, is_settled
from monitor.reload.lookalikes import refuse_undeclared_rename
from monitor.replica.context import Context
from monitor.store.database import StorageError
from monitor.store.judges import current_names
from monitor.telemetry.logs import log

_SLOW_READINGS_AT_ONCE = 32


@dataclass(frozen=True)
class _Look:
    """The config beside the database, as one `sync` found them."""

    config: Config
    config_problem: str | None
    """Why the main file cannot be read now, which leaves `config` as its last good reading."""
    by_command: bool
    live: set[str]
    standings: dict[str, Standing]
    """For each name in the config, former ones too, the stored judge that has or had it."""
    missing: list[Standing]
    """The stored judges that the config has under no name."""

    def version_of(self, name: str | None) -> Version | None:
        standing = self.standings.get(name) if name else None
        return standing.version if standing else None


class SourceSync:
    """Keeps the database in step with this replica's files. Run one `sync` at a time."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._started_at = ctx.db.now()
        self._stopping = Event()
        self._reader = DefinitionReader(ctx.db, self._stopping)
        self._last_good: dict[str, Definition] = {}
        self._problems: dict[str, str | None] = {}
        """For each judge that this replica has read, the problem of the last try."""
        self._threads = ThreadPoolExecutor(_SLOW_READINGS_AT_ONCE)
        self._slow: dict[str, Future[None]] = {}
        """The readings, each on a thread, of the judges with a URL or a function."""

    def sync(
        self,
        config: Config,
        only: list[str] | None = None,
        patience: float | None = None,
        config_problem: str | None = None,
    ) -> dict[str, str]:
        """Bring all judges up to date, or `only` a command's. Returns each broken one's problem.

        Judges whose URLs or imports take over `patience` seconds finish in the background.
        `config_problem` says why `config` is only the last good reading of its file.
        """
        self._slow = {name: each for name, each in self._slow.items() if not each.done()}
        look = self._look(config, config_problem, by_command=only is not None)
        names = only or config.names
        idle = [name for name in names if name not in self._slow]
        slow = [name for name in idle if may_be_slow(config, name)]
        started = {name: self._threads.submit(self._sync_judge, look, name) for name in slow}
        self._slow |= started
        for name in idle:
            if name not in started:
                self._sync_judge(look, name)
        if only is None and config.broken_files:
            self._hold_hidden(look)
        elif only is None:
            self._hold_absent(look)
        for reading in wait(started.values(), patience).done:
            reading.result()
        return self.problems(names)

    def problems(self, names: Iterable[str]) -> dict[str, str]:
        """The problem of each of the judges whose last reading had one."""
        return {name: problem for name in names if (problem := self._problems.get(name))}

    def slow_readings(self) -> list[Future[None]]:
        """The readings that the last `sync` may have left in the background."""
        return list(self._slow.values())

    def stop(self) -> None:
        """Give up the imports under way, which could keep the process alive for a minute."""
        self._stopping.set()

    def _look(self, config: Config, config_problem: str | None, *, by_command: bool) -> _Look:
        stored = self._ctx.standings.ever_stored()
        with self._ctx.db.read() as session:
            live = self._ctx.leases.live_replicas(session)
            current = current_names(session, [*config.names, *config.former_names])
        standings = {name: stored[now] for name, now in current.items() if now in stored}
        missing = [stored[name] for name in sorted(stored.keys() - current.values())]
        missing = [standing for standing in missing if not standing.judge.renamed_to]
        return _Look(config, config_problem, by_command, live, standings, missing)

    def _sync_judge(self, look: _Look, name: str) -> None:
        problem = None
        try:
            self._hold(look, name, self._read(look, name), None)
        except StorageError:
            raise
        except ImportAbandonedError:
            return
        except InputError as error:
            problem = redact(str(error))
        except Exception as error:  # One judge's surprise must not stop the others.
            log.exception("reading a judge crashed", judge=name)
            problem = redact(f"Reading the judge crashed: {error!r}")
        if problem:
            self._hold_problem(look, name, problem)
        self._problems[name] = problem

    def _read(self, look: _Look, name: str) -> Definition:
        in_force = look.version_of(name) or look.version_of(look.config.judge(name).renamed_from)
        definition = self._reader.read(look.config, name, in_force)
        if in_force is None and _may_be_an_undeclared_rename(definition.config):
            with self._ctx.db.read() as session:
                refuse_undeclared_rename(session, definition, look.missing)
        last = self._last_good.get(name)
        return last if last and last == definition else definition  # The last has its hash ready.

    def _hold_problem(self, look: _Look, name: str, problem: str) -> None:
        """Hold the last good definition with the problem, or none if that too is unusable."""
        if problem != self._problems.get(name):
            log.error("judge rejected; its last good state stays", judge=name, error=problem)
        try:
            self._hold(look, name, self._last_good.get(name), problem)
        except (IntegrityError, NoResultFound, InputError):
            self._last_good.pop(name, None)
            self._hold(look, name, None, problem)

    def _hold(
        self, look: _Look, name: str, definition: Definition | None, problem: str | None
    ) -> None:
        its_hash = definition.hash if definition else None
        held = Held(
            definition=its_hash,
            problem=problem,
            config_problem=look.config_problem,
            by_command=look.by_command,
            started_at=self._started_at,
        )
        entry = Entry(name, held, definition, definition is not self._last_good.get(name))
        standing = look.standings.get(name)
        try:
            if not (standing and is_settled(self._ctx, standing.judge, entry, look.live)):
                hold(self._ctx, entry, look.config)
        except (IntegrityError, NoResultFound):
            self._reader.forget(name)  # The gold set was pruned while it was out of force.
            raise
        if definition:
            self._last_good[name] = definition

    def _hold_hidden(self, look: _Look) -> None:
        """Record that the judges which the config lacks may be in a file that cannot be read."""
        problem = look.config_problem or redact(look.config.broken_files[0])
        for standing in look.missing:
            before = standing.judge.held.by_replica.get(self._ctx.replica, Held(definition=None))
            if standing.judge.active and before.definition != ABSENT:
                changes = {"config_problem": problem, "started_at": self._started_at}
                self._hold_missing(look, standing, before.model_copy(update=changes))

    def _hold_absent(self, look: _Look) -> None:
        """Record which judges this replica's config lacks, and forget what it read of them."""
        for standing in look.missing:
            self._hold_missing(look, standing, Held(definition=ABSENT, started_at=self._started_at))
        for name in self._problems.keys() - look.config.names - self._slow.keys():
            self._reader.forget(name)
            self._last_good.pop(name, None)
            del self._problems[name]

    def _hold_missing(self, look: _Look, standing: Standing, held: Held) -> None:
        entry = Entry(standing.name, held)
        is_being_read = standing.name in self._slow
        if not (is_being_read or is_settled(self._ctx, standing.judge, entry, look.live)):
            hold(self._ctx, entry, look.config)


def _may_be_an_undeclared_rename(new: JudgeConfig) -> bool:
    """Of a judge with no history. A criterion's former name may have been written wrong."""
    return new.renamed_from is None or bool(new.criterion_of and new.renamed_from)
