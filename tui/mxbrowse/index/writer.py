"""Keeps the index's threads in step with its messages, a batch at a time.

Adding or removing messages marks the threads they touch, and `settle` builds those again from all their notes. The
threading rules do not depend on order, so any sequence of batches ends in the same index.
"""

import sqlite3
from collections.abc import Iterable
from itertools import groupby, islice
from operator import itemgetter

from mxbrowse.index import loader, summaries
from mxbrowse.index.database import EACH, decode_note, each
from mxbrowse.index.scan import Scanned, hashed_names
from mxbrowse.model.notes import Note
from mxbrowse.sources import Source
from mxbrowse.threads.build import build
from mxbrowse.threads.placement import place

_BATCH = 8


class Writer:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._touched: set[int] = set()  # threads
        self._names: set[int] = set()  # whose unsettled messages may have to move

    def add(self, scanned: Scanned) -> None:
        db, rows = self._db, scanned.rows
        (first,) = db.execute("SELECT next_message FROM meta").fetchone()
        db.execute("UPDATE meta SET next_message = ?", (first + len(rows),))
        numbered = list(enumerate(rows, first))
        db.executemany(
            "INSERT INTO messages VALUES (?, ?, ?, ?)", [(id, r.source, r.start, r.note) for id, r in numbered]
        )
        db.execute("INSERT INTO texts (first, texts) VALUES (?, ?)", (first, scanned.texts))
        for table, loose in (("ties", False), ("loose_ties", True)):
            ties = [(name, id) for id, row in numbered if (row.home is None) == loose for name in row.names]
            db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", ties)
            self._names.update(map(itemgetter(0), ties))
        self._assign({id: row.home for id, row in numbered if row.home})

    def remove(self, source: int, start: int) -> None:
        """Forget a source's messages from an offset on."""
        db, span = self._db, (source, start)
        doomed = "SELECT id FROM messages WHERE source = ? AND start >= ?"
        for (note,) in db.execute(f"SELECT note FROM messages WHERE id IN ({doomed})", span):
            self._names.update(hashed_names(decode_note(note)))
        self._touched.update(
            id for (id,) in db.execute(f"SELECT thread FROM members WHERE message IN ({doomed})", span)
        )
        db.execute(f"DELETE FROM members WHERE message IN ({doomed})", span)
        db.execute("DELETE FROM messages WHERE source = ? AND start >= ?", span)
        db.execute("DELETE FROM spans WHERE source = ? AND start >= ?", span)

    def settle(self) -> None:
        self._place_unsettled()
        touched = each(sorted(self._touched))
        self._touched.clear()
        rows = self._db.execute(
            "SELECT thread, key, note FROM members JOIN messages ON messages.id = message "
            f"JOIN keys ON keys.id = thread WHERE thread IN {EACH} ORDER BY thread",
            (touched,),
        )
        batch = summaries.Batch()
        groups = ((id, key, self._notes(group)) for (id, key), group in groupby(rows, itemgetter(0, 1)))
        while some := list(islice(groups, _BATCH)):  # a step at a time, as in `scan`
            threads = [build(key, notes) for _, key, notes in some]
            for (id, _, notes), thread in zip(some, threads, strict=True):
                batch.add(id, thread, notes)
        batch.write(self._db, replacing=touched)

    def _notes(self, rows: Iterable[tuple[int, str, bytes]]) -> list[Note]:
        notes = [decode_note(row[2]) for row in rows]
        if any(note.reading.unfinished for note in notes):
            return loader.notes([note.origin for note in notes], self._source)
        return notes

    def _source(self, id: int) -> Source:
        return Source(*self._db.execute("SELECT name, file, form FROM sources WHERE id = ?", (id,)).fetchone())

    def _place_unsettled(self) -> None:
        """Place again every unsettled message that is connected, by any chain of names, to one that came or went."""
        loose: dict[int, Note] = {}
        names: set[int] = set()
        frontier, self._names = self._names, set()
        while frontier:
            found = self._tied("loose_ties", frontier, loose)
            loose |= found
            reached = {name for note in found.values() for name in hashed_names(note)}
            frontier = reached - names
            names |= reached
        if loose:
            keys = place([*loose.values(), *self._tied("ties", names, {}).values()])
            self._assign(dict(zip(loose, keys, strict=False)))

    def _tied(self, table: str, names: Iterable[int], known: dict[int, Note]) -> dict[int, Note]:
        sql = f"SELECT id, note FROM messages WHERE id IN (SELECT message FROM {table} WHERE name IN {EACH})"
        return {id: decode_note(note) for id, note in self._db.execute(sql, (each(names),)) if id not in known}

    def _assign(self, homes: dict[int, str]) -> None:
        db = self._db
        keys = each(dict.fromkeys(homes.values()))
        db.execute("INSERT OR IGNORE INTO keys (key) SELECT value FROM json_each(?)", (keys,))
        threads = dict(db.execute(f"SELECT key, id FROM keys WHERE key IN {EACH}", (keys,)))
        before = dict(db.execute(f"SELECT message, thread FROM members WHERE message IN {EACH}", (each(homes),)))
        moves = [(id, threads[key]) for id, key in homes.items() if before.get(id) != threads[key]]
        db.executemany("REPLACE INTO members VALUES (?, ?)", moves)
        self._touched.update(map(itemgetter(1), moves), [before[id] for id, _ in moves if id in before])
