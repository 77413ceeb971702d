"""Work out where judges stand as a config's files define them now. Writes nothing."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from sqlmodel import select

from monitor.config.load import Config
from monitor.core.errors import InputError
from monitor.gate.from_daemon import ask_daemon
from monitor.judges.standing import Standing
from monitor.judges.standings import Standings
from monitor.reload.definitions import Definition, read_unstored
from monitor.store.database import Database, utc_now
from monitor.store.gold import StoredGoldRows
from monitor.store.judges import new_judge
from monitor.store.migrate import is_current, revision_of
from monitor.store.tables import Spend
from monitor.web.schemas import JudgeJson

_MEASURE_IT = "Run judge-monitor calibrate"


def judges_of_config(names: Sequence[str], config: Config) -> list[JudgeJson]:
    """The named judges, or all. One whose files are changed or unreadable is unverified.

    A daemon speaks for a judge only if it has read the same files, so the answer is the one that
    its database gives. Asking it first serves where that database is out of reach, as in a volume.
    """
    if config.broken_files and not names:
        raise InputError(*config.problems)
    selected = config.select(names)
    served: dict[str, JudgeJson] = {}
    with suppress(InputError):
        served = ask_daemon(config.settings)
    stored = _Stored(config)

    def judge(name: str) -> JudgeJson:
        try:
            definition = read_unstored(config, name)
        except InputError as error:
            found = served.get(name) or stored.as_it_was(name)
            return _unverified(found, f"it cannot be read: {error}", problem=str(error))
        is_served = name in served and served[name].definition == definition.hash
        found = served[name] if is_served else stored.as_defined(definition)
        return found.model_copy(update={"problem": None})  # Whoever could not read it, we just did.

    return [judge(name) for name in selected]


class _Contents(NamedTuple):
    """What a database has for each judge, by name."""

    standings: dict[str, Standing] = {}
    spend: dict[str, Spend] = {}
    unlabelled: dict[str, str | None] = {}


class _Stored:
    """The config's database, read when it is first needed."""

    def __init__(self, config: Config) -> None:
        self._settings = config.settings

    def as_it_was(self, name: str) -> JudgeJson:
        standings, spend, _ = self._contents
        return JudgeJson.of(standings.get(name) or _never_read(name), spend.get(name), utc_now())

    def as_defined(self, definition: Definition) -> JudgeJson:
        standings, spend, _ = self._contents
        stored = standings.get(definition.name) or _never_read(definition.name)
        # The thresholds that count are those of the file, as they would be for a daemon.
        judge = stored.judge.model_copy(update={"config": definition.config})
        found = JudgeJson.of(replace(stored, judge=judge), spend.get(judge.name), utc_now())
        if stored.last is None:
            reason = "the config's database has no complete run of it"
        elif definition.version.hash != judge.version:
            reason = "its rubric, model or settings have changed since the last run"
        elif definition.file_gold != judge.file_gold or self._has_other_verdicts(definition):
            reason = "its gold files have changed since the last run"
        else:
            return found
        return _unverified(found, f"{reason}. {_MEASURE_IT}")

    def _has_other_verdicts(self, definition: Definition) -> bool:
        """Whether the rows have changed whose recorded verdicts serve the label queue's cases."""
        stored = self._contents.unlabelled.get(definition.name)
        return definition.version.is_recorded and definition.rows.unlabelled != stored

    @cached_property
    def _contents(self) -> _Contents:
        db = Database.as_found(self._settings)
        if db is None:
            return _Contents()
        with closing(db):
            with db.read() as session:
                if revision_of(session.connection()) is None:
                    return _Contents()
                if not is_current(session.connection()):
                    raise InputError(
                        "The database is in the format of another release. Use that release, or "
                        "start judge-monitor serve once to upgrade it."
                    )
                rows = session.exec(select(StoredGoldRows.judge, StoredGoldRows.unlabelled)).all()
            standings = Standings(db)
            by_name = {each.name: each for each in standings.all()}
            return _Contents(by_name, standings.spend(), dict(rows))


def _unverified(judge: JudgeJson, reason: str, problem: str | None = None) -> JudgeJson:
    doubt = {"status": "unverified", "reasons": [reason], "problem": problem}
    return judge.model_copy(update=doubt)


def _never_read(name: str) -> Standing:
    judge = new_judge(name, utc_now())
    return Standing(
        judge, version=None, last=None, last_version=None, queued=None, running=None, failed=None
    )
