"""What the index records about threads. Each module holds some tables, their rows, and the questions put to them."""

import sqlite3

from mxbrowse.index.database import EACH
from mxbrowse.index.tables import attention, links, listing, parties, tallies, terms, versions
from mxbrowse.index.tables.part import Built, Rows

_PARTS = (listing.PART, tallies.PART, terms.PART, parties.PART, attention.PART, links.PART, versions.PART)
SCHEMA = "".join(part.schema for part in _PARTS)


def add(built: Built, rows: Rows) -> None:
    for part in _PARTS:
        part.add(built, rows)


def remove(db: sqlite3.Connection, threads: str) -> None:
    """Most of them are new, and have no rows yet."""
    (built,) = db.execute(f"SELECT json_group_array(id) FROM threads WHERE id IN {EACH}", (threads,)).fetchone()
    for part in _PARTS:
        for table, column in part.owners.items():
            db.execute(f"DELETE FROM {table} WHERE {column} IN {EACH}", (built,))


def write(db: sqlite3.Connection, rows: Rows) -> None:
    for table, values in rows.items():
        if values:
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values[0]))})", values)


def derive(db: sqlite3.Connection) -> None:
    for part in _PARTS:
        if part.derive:
            part.derive(db)
