"""Read every judge's rubric and gold set, and publish what has changed.

Replicas can disagree for a while: in a rolling update, or while git-sync catches up. So a process
publishes only when its own reading changes, or when the last publisher is gone. The newest reading
wins, and two replicas never take turns.
"""

from collections.abc import Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple

from sqlalchemy.exc import IntegrityError, NoResultFound

from monitor.config.judge import JudgeConfig
from monitor.config.load import Config
from monitor.config.secrets import redact
from monitor.core.cases import GoldNotes
from monitor.core.errors import InputError
from monitor.core.version import Version
from monitor.judges.standing import Standing
from monitor.reload.publish import Reading, publish, report_problem, retire
from monitor.replica.context import Context
from monitor.sources.fetch import stamp
from monitor.sources.gold import read_gold
from monitor.sources.version import read_version
from monitor.store import replicas
from monitor.store.database import StorageError
from monitor.store.gold import save_gold
from monitor.store.tables import JudgeNotes
from monitor.telemetry.logs import log

_FETCHES_AT_ONCE = 32


class _ParsedGold(NamedTuple):
    key: Hashable
    result: tuple[str, GoldNotes] | InputError


class Sources:
    """Not safe across threads: one `sync` at a time."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._published: dict[str, tuple[Reading, GoldNotes]] = {}
        self._problems: dict[str, str | None] = {}
        self._gold: dict[str, _ParsedGold] = {}
        self._pool = ThreadPoolExecutor(_FETCHES_AT_ONCE)
        self._fetches: dict[str, Future[None]] = {}

    def sync(
        self, config: Config, only: list[str] | None = None, patience: float | None = None
    ) -> dict[str, str]:
        """Bring the named judges, or all, up to date. Returns the problem of each broken one.

        Judges whose URLs take longer than `patience` seconds finish in the background.
        """
        ctx = self._ctx
        if patience is None:
            wait(self._fetches.values())  # They began earlier, so they may miss an edit.
        self._fetches = {name: each for name, each in self._fetches.items() if not each.done()}
        standings = {standing.name: standing for standing in ctx.standings.all()}
        alive = self._alive()
        orphans = {name for name, s in standings.items() if s.judge.published_by not in alive}
        names = only or [*config.judges, *config.broken_judges]
        started = {}
        for name in sorted(names, key=lambda name: not _is_remote(config.judges.get(name))):
            step = partial(self._sync, config, name, standings.get(name), adopt=name in orphans)
            if name in self._fetches:
                continue
            if _is_remote(config.judges.get(name)):
                started[name] = self._fetches[name] = self._pool.submit(step)
            else:
                step()
        if only is None and not config.broken_files:
            missing = standings.keys() - names - self._fetches.keys()
            self._retire(missing & (orphans | self._problems.keys()))
        for fetch in wait(started.values(), patience).done:
            fetch.result()
        return {name: problem for name in names if (problem := self._problems.get(name))}

    def _alive(self) -> set[str]:
        ctx = self._ctx
        with ctx.db.read() as session:
            return replicas.alive(ctx.db, session, ctx.settings.claim_timeout) | {ctx.replica}

    def _retire(self, names: set[str]) -> None:
        for name in names:
            with self._ctx.db.write() as session:
                retire(session, self._ctx, name)
            for memory in (self._published, self._problems, self._gold):
                memory.pop(name, None)

    def _sync(self, config: Config, name: str, standing: Standing | None, *, adopt: bool) -> None:
        problem = None
        try:
            latest = self._read(config, name, standing)
            if adopt or self._published.get(name) != latest or self._abandoned(name, standing):
                self._publish(name, *latest)
        except StorageError:
            raise
        except InputError as error:
            problem = redact(str(error))
        except Exception as error:  # One judge's surprise must not stop the others.
            log.exception("reading a judge crashed", judge=name)
            problem = redact(f"Reading the judge crashed: {error!r}")
        stored = standing.judge.problem if standing else None
        publisher = standing is not None and standing.judge.published_by == self._ctx.replica
        news = adopt or publisher or name not in self._problems or self._problems[name] != problem
        if news and (problem != stored or standing is None):
            with self._ctx.db.write() as session:
                report_problem(session, self._ctx, name, problem)
            if problem:
                log.error("judge rejected; its last good state stays", judge=name, error=problem)
        self._problems[name] = problem

    def _abandoned(self, name: str, standing: Standing | None) -> bool:
        """Whether a replica that has since gone away removed a judge which this one still has."""
        if standing is not None:
            return False
        remover = self._ctx.standings.one(name, removed_too=True).judge.published_by
        return remover not in self._alive()

    def _read(
        self, config: Config, name: str, standing: Standing | None
    ) -> tuple[Reading, GoldNotes]:
        judge = config.judge(name)
        version = read_version(judge, config.providers[judge.provider])
        in_force = standing.version if standing else None
        guessed = config.broken_files and judge.provider in config.implicit_providers
        if guessed and in_force and in_force.provider_url != version.provider_url:
            raise InputError(f'Provider "{judge.provider}" is in a file that cannot be read.')
        gold, notes = self._read_gold(name, judge, version)
        return Reading(judge, version, gold), notes

    def _read_gold(self, name: str, judge: JudgeConfig, version: Version) -> tuple[str, GoldNotes]:
        """Parses only when the files, or what decides how they are read, have changed."""
        shape = (version.kind, version.columns, version.classes, version.pass_mark)
        stamps = tuple(stamp(source) for source in judge.gold.path)
        key = (judge.gold.model_dump_json(), shape, str(version.verdicts), stamps)
        if name not in self._gold or self._gold[name].key != key:
            self._gold.pop(name, None)
            try:
                (cases, notes), caveats = read_gold(judge.gold, version)
                for caveat in caveats:
                    log.warning("check this guess about a gold file", judge=name, guess=caveat)
                self._gold[name] = _ParsedGold(key, (save_gold(self._ctx.db, cases), notes))
            except InputError as error:
                if _is_remote(judge):  # A download may go better next time.
                    raise
                self._gold[name] = _ParsedGold(key, InputError(*error.problems))
        if isinstance(result := self._gold[name].result, InputError):
            raise InputError(*result.problems)
        return result

    def _publish(self, name: str, reading: Reading, notes: GoldNotes) -> None:
        try:
            with self._ctx.db.write() as session:
                publish(session, self._ctx, name, reading)
                session.merge(JudgeNotes(judge=name, notes=notes))
        except (IntegrityError, NoResultFound):
            del self._gold[name]  # The snapshot was pruned while it was out of force.
            raise
        self._published[name] = reading, notes


def _is_remote(judge: JudgeConfig | None) -> bool:
    sources = (judge.rubric, judge.system, *judge.gold.path) if judge else ()
    return any(source and source.url for source in sources)
