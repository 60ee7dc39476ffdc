"""The full-text index of what people wrote. It is filled last, so that no thread waits for it.

Until then a job's texts lie in a file beside the database, which would write them twice.
"""

import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path

import msgspec
from xxhash import xxh32_intdigest

_FOLDER = "texts"
_JOBS_PER_COMMIT = 16


def put_aside(db: sqlite3.Connection, build: Path, first: int, texts: bytes) -> None:
    """`texts` is an encoded list, with a text for each bundle from `first` on."""
    (build / _FOLDER).mkdir(exist_ok=True)
    (build / _FOLDER / str(first)).write_bytes(texts)
    db.execute("INSERT INTO texts VALUES (?, ?)", (first, xxh32_intdigest(texts)))


def index(db: sqlite3.Connection, build: Path, report: Callable[[int, int], None]) -> None:
    waiting = db.execute("SELECT first, checksum FROM texts").fetchall()
    for at in range(0, len(waiting), _JOBS_PER_COMMIT):
        db.execute("BEGIN")
        for first, checksum in waiting[at : at + _JOBS_PER_COMMIT]:
            texts = msgspec.msgpack.decode(_read(build / _FOLDER / str(first), checksum))
            db.executemany("INSERT INTO bodies (rowid, text) VALUES (?, ?)", enumerate(texts, first))
            db.execute("DELETE FROM texts WHERE first = ?", (first,))
        done = min(at + _JOBS_PER_COMMIT, len(waiting))
        db.execute("UPDATE meta SET done = ?, total = ?", (done, len(waiting)))
        db.execute("COMMIT")
        report(done, len(waiting))
    shutil.rmtree(build / _FOLDER, ignore_errors=True)


def _read(path: Path, checksum: int) -> bytes:
    if not path.is_file() or xxh32_intdigest(texts := path.read_bytes()) != checksum:
        raise sqlite3.DatabaseError("texts that wait for the index are damaged")
    return texts
