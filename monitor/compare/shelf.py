"""The file in `data_dir` where `compare` shelves its replies for a day. No daemon reads it."""

import dataclasses
import sqlite3
import time
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import orjson

from monitor.core.errors import ExplainedError
from monitor.core.reply import Reply
from monitor.runs.reusable import REPLIES_LAST

FILE = "compare-replies.db"
_SET_UP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS reply (
    request TEXT, question TEXT, saved_at REAL, is_open INTEGER, reply TEXT,
    PRIMARY KEY (request, question)
);
CREATE TABLE IF NOT EXISTS open_race (judge TEXT PRIMARY KEY, seed TEXT, saved_at REAL);
"""


class Shelf:
    """Replies by request and question. One is *open* until its comparison has come to an end.

    Where the file cannot be used, replies last as long as the command, and `trouble` says why.
    """

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / FILE
        self.trouble: str | None = None
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._db = _open(str(self._path))
        except (OSError, sqlite3.Error) as error:
            self.trouble = (
                f"Cannot use {self._path} ({error}), so nothing can be resumed or reused. "
                "Delete it, or set data_dir."
            )
            self._db = _open(":memory:")

    def replies(self, request: str, since: datetime, *, only_open: bool) -> dict[str, Reply]:
        """The replies that were saved from that time on, by question."""
        rows = self._db.execute(
            "SELECT question, reply FROM reply"
            " WHERE request = ? AND saved_at >= ? AND is_open >= ?",
            (request, since.timestamp(), only_open),
        )
        return {question: Reply(**orjson.loads(reply)) for question, reply in rows}

    def save(self, request: str, question: str, reply: Reply) -> None:
        document = orjson.dumps(dataclasses.asdict(reply))
        values = request, question, time.time(), document
        self._write("REPLACE INTO reply VALUES (?, ?, ?, TRUE, ?)", [values])

    def forget(self, request: str, questions: Iterable[str]) -> None:
        keys = [(request, question) for question in questions]
        self._write("DELETE FROM reply WHERE request = ? AND question = ?", keys)

    def seed_of_race(self, judge: str, proposed: str) -> str:
        """The seed of the judge's race that has not come to an end, or else the proposed one."""
        values = judge, proposed, time.time()
        self._write("INSERT OR IGNORE INTO open_race VALUES (?, ?, ?)", [values])
        found = self._db.execute("SELECT seed FROM open_race WHERE judge = ?", (judge,)).fetchone()
        return str(found[0]) if found else proposed

    def end_race(self, judge: str) -> None:
        self._write("DELETE FROM open_race WHERE judge = ?", [(judge,)])

    def end(self, requests: Iterable[str]) -> None:
        """Note that the comparison which made these requests has come to an end."""
        keys = [(request,) for request in requests]
        self._write("UPDATE reply SET is_open = FALSE WHERE request = ?", keys)

    def close(self) -> None:
        self._db.close()

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        try:
            with self._db:
                self._db.executemany(statement, rows)
        except sqlite3.Error as error:
            raise ShelfError(f"Cannot write to {self._path}: {error}.") from None


class ShelfError(ExplainedError):
    """Replies cannot be saved, as on a full disk, so no more should be bought."""


def _open(address: str) -> sqlite3.Connection:
    """Connect, and delete whatever is too old to count."""
    db = sqlite3.connect(address, timeout=30)
    try:
        db.executescript(_SET_UP)
        now, lasting = time.time(), REPLIES_LAST.total_seconds()
        with db:
            for table in ("reply", "open_race"):
                db.execute(f"DELETE FROM {table} WHERE abs(saved_at - ?) > ?", (now, lasting))
    except sqlite3.Error:
        db.close()
        raise
    return db
