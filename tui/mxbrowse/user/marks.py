"""What the user makes: read marks, stars, earlier searches and the chosen theme.

It is one SQLite file in the state folder, apart from the cache. docs/cache.md describes the format.
"""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mxbrowse.base.errors import reason
from mxbrowse.index.database import EACH, each

VERSION = 2
_SINCE_1 = (
    "CREATE TABLE searches (id INTEGER PRIMARY KEY, query TEXT NOT NULL UNIQUE)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE threads (key TEXT PRIMARY KEY, starred INTEGER NOT NULL DEFAULT 0, seen BLOB NOT NULL DEFAULT x'')",
)
# Format 1's marks stay in `threads`, since only the mail that they are about can tell which messages they mean.
_SINCE_2 = (
    "CREATE TABLE seen (mark INTEGER PRIMARY KEY, read INTEGER NOT NULL)",
    "CREATE TABLE stars (mark INTEGER PRIMARY KEY, star INTEGER NOT NULL)",
    "INSERT INTO settings SELECT 'upgraded', strftime('%s', 'now') FROM threads LIMIT 1",
    f"PRAGMA user_version = {VERSION}",
)
_MOST_SEARCHES = 200


class Marks:
    """A store that cannot be used is left exactly as it is: `problem` says why, and marks last only for this run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._writes = 0

    def close(self) -> None:
        if self._db:
            self._db.close()

    def check(self) -> str | None:
        """Open the store if there is one, and return its `problem`."""
        with self._lock:
            self._connection(create=False)
        return self.problem

    def _connection(self, *, create: bool) -> sqlite3.Connection | None:
        if self._db is None and (create or os.path.exists(self.path)):
            try:
                self._db = self._open()
            except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
                self._give_up(error)
        return self._db

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False, timeout=10)
        try:
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("damaged")
            if _version(db) < VERSION:
                with db:
                    db.execute("BEGIN IMMEDIATE")  # another copy may have been first
                    if not self.path.stat().st_size:
                        _run(db, *_SINCE_1, *_SINCE_2)
                    elif _version(db) == 1:
                        _run(db, *_SINCE_2)
                    else:
                        db.rollback()
            _check_version(db)
        except BaseException:
            db.close()
            raise
        return db

    def _give_up(self, error: Exception) -> None:
        cause = reason(error) if isinstance(error, OSError) else error
        self.problem = f"{self.path}: {cause}; it is left as it is, and marks will not be kept"
        self.close()
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        _run(self._db, *_SINCE_1, *_SINCE_2)

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            db = self._connection(create=False)
            try:
                return db.execute(sql, values).fetchall() if db else []
            except sqlite3.Error as error:
                self._give_up(error)
                return []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            db = self._connection(create=True)
            assert db
            try:
                db.execute("BEGIN IMMEDIATE")
                _check_version(db)  # a newer copy may have converted it since it was opened
            except sqlite3.Error as error:
                self._give_up(error)
                db = self._connection(create=True)
                assert db
            try:
                with db:
                    yield db
            except sqlite3.Error as error:
                self._give_up(error)
            self._writes += 1

    def revision(self) -> object:
        """Changes whenever this or another copy writes."""
        return self._writes, self._rows("PRAGMA data_version")

    def read(self, marks: Iterable[int]) -> dict[int, bool]:
        """Whether each message is read, for those that the user has marked either way."""
        return dict(self._rows(f"SELECT mark, read FROM seen WHERE mark IN {EACH}", each(marks)))

    def set_read(self, marks: Iterable[int], read: bool) -> None:
        with self._writing() as db:
            db.execute("REPLACE INTO seen SELECT value, ? FROM json_each(?) ORDER BY value", (read, each(marks)))

    def stars(self) -> dict[int, int]:
        """The marks that carry a star, each with a number that is shared by those that were starred together."""
        return dict(self._rows("SELECT mark, star FROM stars"))

    def star(self, marks: Sequence[int]) -> None:
        with self._writing() as db:
            _star(db, marks)

    def unstar(self, marks: Iterable[int]) -> None:
        with self._writing() as db:
            db.execute(f"DELETE FROM stars WHERE mark IN {EACH}", (each(marks),))

    def of_format_1(self) -> list[tuple[str, bool, bytes]]:
        """Each thread's key, star and seen messages, as format 1 stored them."""
        return self._rows("SELECT key, starred, CAST(seen AS BLOB) FROM threads")

    def take_over(
        self, read: Iterable[int], stars: Iterable[Sequence[int]], keys: Iterable[str], **settings: str
    ) -> None:
        """Store marks of format 1 by message, and strike the stars of these `keys`. Marks made since then stand."""
        with self._writing() as db:
            db.execute("INSERT OR IGNORE INTO seen SELECT value, 1 FROM json_each(?) ORDER BY value", (each(read),))
            for marks in stars:
                _star(db, marks)
            db.execute(f"UPDATE threads SET starred = 0 WHERE key IN {EACH}", (each(keys),))
            db.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())

    def searches(self) -> list[str]:
        """Earlier searches, the latest first."""
        return [query for (query,) in self._rows("SELECT query FROM searches ORDER BY id DESC")]

    def remember_search(self, query: str) -> None:
        with self._writing() as db:
            db.execute("REPLACE INTO searches (query) VALUES (?)", (query,))
            db.execute(
                "DELETE FROM searches WHERE id NOT IN (SELECT id FROM searches ORDER BY id DESC LIMIT ?)",
                (_MOST_SEARCHES,),
            )

    def setting(self, name: str) -> str | None:
        return next((value for (value,) in self._rows("SELECT value FROM settings WHERE name = ?", name)), None)

    def remember(self, **settings: str) -> None:
        with self._writing() as db:
            db.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _check_version(db: sqlite3.Connection) -> None:
    version = _version(db)
    if version != VERSION:
        raise sqlite3.DatabaseError(
            f"written by a newer mxbrowse (format {version})" if version > VERSION else "damaged"
        )


def _run(db: sqlite3.Connection, *statements: str) -> None:
    for statement in statements:
        db.execute(statement)


def _star(db: sqlite3.Connection, marks: Sequence[int]) -> None:
    db.execute("REPLACE INTO stars SELECT value, ? FROM json_each(?)", (min(marks), each(marks)))
