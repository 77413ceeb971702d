"""Every judge's standing, kept current at the cost of one small query."""

import threading
from collections import defaultdict
from typing import Any

from sqlalchemy import String, cast
from sqlmodel import Session, col, func, select

from monitor.judges.standing import Standing
from monitor.store.database import Database
from monitor.store.judges import UnknownJudgeError
from monitor.store.spend import month_of
from monitor.store.tables import Judge, Run, Spend, State, StoredVersion


class Standings:
    """Reads standings, loading again only the judges that have changed. Safe across threads."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._known: dict[str, Standing] = {}
        self._all: tuple[str, list[Standing]] = "", []
        self._spend: dict[tuple[str, str], Spend] = {}
        self._lock = threading.Lock()

    def all(self) -> list[Standing]:
        """Every judge in the config, by name. The list is shared, so leave it as it is."""
        with self._lock, self._db.read() as session:
            listing = _listing(session, Judge.name, Judge.revision, col(Judge.active))
            if listing != self._all[0]:
                self._all = listing, self._current(session, listing)
            return self._all[1]

    def one(self, name: str, *, removed_too: bool = False) -> Standing:
        if not name.isprintable():
            raise UnknownJudgeError(name)
        with self._lock, self._db.read() as session:
            listing = _listing(session, Judge.name, Judge.revision, Judge.name == name)
            found = self._current(session, listing)
        if not (found and (removed_too or found[0].judge.active)):
            raise UnknownJudgeError(name)
        return found[0]

    def spend(self) -> dict[str, Spend]:
        """This month's, for each judge that has made a call."""
        month, known = month_of(self._db.now()), self._spend
        with self._lock, self._db.read() as session:
            calls = _counts(_listing(session, Spend.judge, Spend.calls, Spend.month == month))
            if stale := [
                judge
                for judge, count in calls.items()
                if (month, judge) not in known or known[month, judge].calls != count
            ]:
                rows = select(Spend).where(Spend.month == month, col(Spend.judge).in_(stale))
                known.update(((month, row.judge), row) for row in session.exec(rows))
            return {judge: known[month, judge] for judge in calls}

    def _current(self, session: Session, listing: str) -> list[Standing]:
        revisions = _counts(listing)
        if stale := [
            name
            for name, revision in revisions.items()
            if name not in self._known or self._known[name].judge.revision != revision
        ]:
            self._known.update(_load(session, stale))
        return [self._known[name] for name in sorted(revisions)]


def _listing(session: Session, name: Any, count: Any, which: Any) -> str:
    """Names and counts as one value. Each further row would wait its turn for the GIL."""
    pairs = func.aggregate_strings(name + " " + cast(count, String), " ")
    return session.exec(select(pairs).where(which)).one() or ""


def _counts(listing: str) -> dict[str, int]:
    words = listing.split()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))


def _load(session: Session, names: list[str]) -> dict[str, Standing]:
    judges = session.exec(select(Judge).where(col(Judge.name).in_(names))).all()
    wanted = [run for judge in judges for run in (judge.last_run_id, judge.failed_run_id) if run]
    pending = select(Run).where(col(Run.due_at).is_not(None), col(Run.judge).in_(names))
    runs = {run.id: run for run in session.exec(select(Run).where(col(Run.id).in_(wanted)))}
    by_state: dict[str, dict[str, Run]] = defaultdict(dict)
    for run in session.exec(pending):
        by_state[run.judge][run.state] = run
    hashes = {judge.version for judge in judges} | {run.version for run in runs.values()}
    stored = session.exec(select(StoredVersion).where(col(StoredVersion.hash).in_(hashes)))
    versions = {row.hash: row.version for row in stored}

    def standing(judge: Judge) -> Standing:
        last = runs.get(judge.last_run_id or 0)
        return Standing(
            judge=judge,
            version=versions.get(judge.version or ""),
            last=last,
            last_version=versions[last.version] if last else None,
            queued=by_state[judge.name].get(State.QUEUED),
            running=by_state[judge.name].get(State.RUNNING),
            failed=runs.get(judge.failed_run_id or 0),
        )

    return {judge.name: standing(judge) for judge in judges}
