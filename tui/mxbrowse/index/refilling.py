"""Keeps the index in step with the stored fills. They change only snippets, so only digests are read again."""

import sqlite3


def expire_digests(db: sqlite3.Connection, stamp: str) -> None:
    """If the fills are not those that were indexed, make each digest look changed."""
    if db.execute("SELECT fills FROM meta").fetchone() != (stamp,):
        db.execute("UPDATE files SET stamp = 'expired' WHERE path IN (SELECT path FROM sources WHERE form = 'digest')")
        db.execute("UPDATE meta SET fills = ?", (stamp,))
