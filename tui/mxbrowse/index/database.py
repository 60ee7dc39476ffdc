"""Opens the index's database, and holds the few shapes that its writer and its reader share."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

import msgspec

from mxbrowse.model import Record
from mxbrowse.model.notes import Note

NAME = "index.db"
# `column IN {EACH}` takes its values from one parameter, made by `each`, however many there are.
EACH = "(SELECT value FROM json_each(?))"

encode = msgspec.msgpack.Encoder().encode
decode_note = msgspec.msgpack.Decoder(Note).decode

# An event's author, kind and time.
Activity = list[tuple[str | None, str, int | None]]


class Remarks(Record, frozen=True):
    """What there is to say about one file."""

    skipped: list[tuple[str, str]]
    warnings: list[str]


def each(values: Iterable[int | str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def connect(path: Path) -> sqlite3.Connection:
    """Open an index that exists."""
    uri = f"{path.absolute().as_uri()}?mode=rw"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=30)


def create(path: Path | None) -> sqlite3.Connection:
    """Make an empty index, in memory if there is no path."""
    db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA synchronous = OFF")
    db.execute("PRAGMA page_size = 16384")
    db.execute("PRAGMA journal_mode = WAL")
    db.executescript(f"BEGIN; {Path(__file__).with_name('schema.sql').read_text()} COMMIT;")
    return db
