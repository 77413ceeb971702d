"""Read a judge's definition from its config, rubric and gold files."""

from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple

from monitor.config.judge import JudgeConfig
from monitor.config.load import Config
from monitor.core.cases import GoldNotes
from monitor.core.errors import InputError
from monitor.core.fields import keeps_types
from monitor.core.text import digest
from monitor.core.version import Version
from monitor.labels.review import Reread, reread_gold
from monitor.providers.rendering import try_template
from monitor.sources.fetch import stamp
from monitor.sources.gold import read_gold_files
from monitor.sources.version import read_version
from monitor.store.database import Database
from monitor.store.gold import member_of, save_gold, snapshot_hash
from monitor.store.gold_rows import GoldRows, save_rows
from monitor.telemetry.logs import log


@dataclass(frozen=True)
class Definition:
    """A judge as its config, rubric and gold files define it."""

    name: str
    config: JudgeConfig
    version: Version
    file_gold: str
    """The hash of the files' cases."""
    notes: GoldNotes
    reread: Reread | None = None
    rows: GoldRows = GoldRows(None, b"")  # noqa: RUF009

    @cached_property
    def hash(self) -> str:
        """The same on any replica that has read the same, wherever it keeps the files."""
        places: dict[str, Any] = {"rubric": True, "system": True, "gold": {"path"}}
        settings = self.config.model_dump(mode="json", exclude=places, exclude_defaults=True)
        unlabelled = [self.rows.unlabelled] if self.rows.unlabelled else []
        return digest([self.name, settings, self.version.hash, self.file_gold, *unlabelled])


_StoredGold = tuple[str, GoldNotes, Reread | None, GoldRows]


class _ParsedGold(NamedTuple):
    inputs: tuple[object, ...]
    """The state of the files, and all that decides how they are read."""
    result: _StoredGold | InputError


class DefinitionReader:
    """Reads definitions, parsing a judge's gold files again only when something has changed."""

    def __init__(self, db: Database, stopping: Event) -> None:
        self._db = db
        self._stopping = stopping
        self._gold: dict[str, _ParsedGold] = {}

    def read(self, config: Config, name: str, in_force: Version | None) -> Definition:
        """Read the judge and store its cases. Raises InputError if it cannot be used."""
        judge = config.judge(name)
        version = read_version(judge, config.providers[judge.provider], self._stopping)
        # A built-in provider stands in for a table that a broken file may hide.
        may_be_hidden = config.broken_files and judge.provider in config.implicit_providers
        if may_be_hidden and in_force and in_force.provider_url != version.provider_url:
            raise InputError(f'Provider "{judge.provider}" is in a file that cannot be read.')
        return Definition(name, judge, version, *self._read_gold(name, judge, version, in_force))

    def forget(self, name: str) -> None:
        """Have the judge's gold files parsed again at the next `read`."""
        self._gold.pop(name, None)

    def _read_gold(
        self, name: str, judge: JudgeConfig, version: Version, in_force: Version | None
    ) -> _StoredGold:
        stamps = tuple(stamp(source) for source in judge.gold.path)
        gold = (judge.gold.model_dump_json(), judge.gold.judge_names)
        # Verdict rules decide how a recorded cell is read, and a template how a typed one is.
        whole_version = version.hash if judge.gold.verdict or keeps_types(version) else None
        inputs = (gold, version.judge_kind, version.columns, whole_version, stamps)
        if name not in self._gold or self._gold[name].inputs != inputs:
            self.forget(name)
            self._gold[name] = _ParsedGold(inputs, self._parse_gold(name, judge, version, in_force))
        result = self._gold[name].result
        if isinstance(result, InputError):
            raise InputError(*result.problems)
        return result

    def _parse_gold(
        self, name: str, judge: JudgeConfig, version: Version, in_force: Version | None
    ) -> _StoredGold | InputError:
        try:
            files = read_gold_files(judge.gold, version)
            try_template(version, [*files.gold.cases, *files.unlabelled], files.origins)
        except InputError as error:
            if _is_remote(judge):  # A download may go better next time.
                raise
            return InputError(*error.problems)  # A copy, whose traceback keeps no rows alive.
        for caveat in files.caveats:
            log.warning("check this guess about a gold file", judge=name, guess=caveat)
        reread = reread_gold(self._db, judge.gold, version, in_force)
        rows = save_rows(self._db, files.unlabelled, files.origins)
        return save_gold(self._db, files.gold.cases), files.gold.notes, reread, rows


def read_unstored(config: Config, name: str) -> Definition:
    """Read the judge and store nothing. Raises InputError if it cannot be used."""
    judge = config.judge(name)
    version = read_version(judge, config.providers[judge.provider])
    files = read_gold_files(judge.gold, version)
    file_gold = snapshot_hash(map(member_of, files.gold.cases))
    unlabelled = snapshot_hash(map(member_of, files.unlabelled)) if files.unlabelled else None
    return Definition(
        name, judge, version, file_gold, files.gold.notes, rows=GoldRows(unlabelled, b"")
    )


def may_be_slow(config: Config, name: str) -> bool:
    """Whether reading the judge can mean a long wait, for a download or a function's import."""
    judge = config.judges.get(name)
    if judge is None:
        return False
    return _is_remote(judge) or config.providers[judge.provider].function is not None


def _is_remote(judge: JudgeConfig) -> bool:
    sources = (judge.rubric, judge.system, *judge.gold.path)
    return any(source and source.url for source in sources)
