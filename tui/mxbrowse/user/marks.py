"""What the user makes: read marks, stars, earlier searches and the chosen theme.

It is one SQLite file in the state folder, apart from the cache. docs/cache.md describes the format.
"""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from struct import pack, unpack_from
from typing import Any

from mxbrowse.base.errors import reason
from mxbrowse.index.database import EACH, each

VERSION = 1
_SCHEMA = (
    "CREATE TABLE threads (key TEXT PRIMARY KEY, starred INTEGER NOT NULL DEFAULT 0, seen BLOB NOT NULL DEFAULT x'')",
    "CREATE TABLE searches (id INTEGER PRIMARY KEY, query TEXT NOT NULL UNIQUE)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"PRAGMA user_version = {VERSION}",
)
_MOST_SEARCHES = 200


def unpacked(marks: bytes) -> set[int]:
    return set(unpack_from(f"<{len(marks) // 4}I", marks))


def packed(marks: Iterable[int]) -> bytes:
    values = sorted(marks)
    return pack(f"<{len(values)}I", *values)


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
            if db.execute("PRAGMA user_version").fetchone() == (0,):
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    if not self.path.stat().st_size:  # unless another copy was first, or it is someone else's file
                        _create(db)
                    else:
                        db.rollback()
            _check_version(db)
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("damaged")
        except BaseException:
            db.close()
            raise
        return db

    def _give_up(self, error: Exception) -> None:
        cause = reason(error) if isinstance(error, OSError) else error
        self.problem = f"{self.path}: {cause}; it is left as it is, and marks will not be kept"
        self.close()
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        _create(self._db)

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

    def of(self, keys: Iterable[str] | None = None) -> dict[str, tuple[bool, bytes]]:
        """Whether each thread is starred, and the marks of the messages seen in it."""
        sql = "SELECT key, starred, CAST(seen AS BLOB) FROM threads"
        rows = self._rows(sql) if keys is None else self._rows(f"{sql} WHERE key IN {EACH}", each(keys))
        return {key: (bool(starred), seen) for key, starred, seen in rows}

    def starred(self) -> list[str]:
        return [key for (key,) in self._rows("SELECT key FROM threads WHERE starred")]

    def star(self, key: str, starred: bool) -> None:
        with self._writing() as db:
            db.execute(
                "INSERT INTO threads (key, starred) VALUES (?, ?) ON CONFLICT DO UPDATE SET starred = excluded.starred",
                (key, starred),
            )

    def see(self, marks: Mapping[str, bytes], *, seen: bool = True) -> dict[str, bytes]:
        """Add messages to those seen, or take them out. Returns the ones that changed, which is what undoes it."""
        changed, rows = {}, []
        with self._writing() as db:
            stored = dict(
                db.execute(f"SELECT key, CAST(seen AS BLOB) FROM threads WHERE key IN {EACH}", (each(marks),))
            )
            for key, given in marks.items():
                before, these = unpacked(stored.get(key, b"")), unpacked(given)
                after = before | these if seen else before - these
                if after != before:
                    changed[key] = packed(after ^ before)
                    rows.append((key, packed(after)))
            db.executemany(
                "INSERT INTO threads (key, seen) VALUES (?, ?) ON CONFLICT DO UPDATE SET seen = excluded.seen", rows
            )
        return changed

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


def _check_version(db: sqlite3.Connection) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version != VERSION:
        raise sqlite3.DatabaseError(
            f"written by a newer mxbrowse (format {version})" if version > VERSION else "damaged"
        )


def _create(db: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
