"""Keeps the index's threads in step with its messages, a batch at a time.

Adding or removing messages marks the threads they touch, and `settle` builds those again from all their notes. The
threading rules do not depend on order, so any sequence of batches ends in the same index.
"""

import sqlite3
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from mxbrowse.base.limits import MIB
from mxbrowse.index import bodies, database, tables
from mxbrowse.index.assemble import Pending
from mxbrowse.index.database import EACH, decode_note, each
from mxbrowse.index.scan import Scanned, hashed_names
from mxbrowse.index.workers import Workers
from mxbrowse.model.notes import Note
from mxbrowse.sources import Source
from mxbrowse.threads.placement import place

_BATCH = 500  # messages
# The whole notes of the latest mail wait in memory until their threads are built, so that it is parsed only once.
_HELD_BYTES = 128 * MIB


class Writer:
    def __init__(self, db: sqlite3.Connection, build: Path) -> None:
        self._db, self._build = db, build
        self._held: OrderedDict[int, bytes] = OrderedDict()  # by message
        self._held_bytes = self._unsettled_bytes = 0
        self._touched: set[int] = set()  # threads
        self._names: set[int] = set()  # whose unsettled messages may have to move

    def add(self, scanned: Scanned) -> None:
        db, rows = self._db, scanned.rows
        (first,) = db.execute("SELECT next_message FROM meta").fetchone()
        db.execute("UPDATE meta SET next_message = ?", (first + len(rows),))
        numbered = list(enumerate(rows, first))
        db.executemany(
            "INSERT INTO messages VALUES (?, ?, ?, ?, ?)",
            [(id, r.source, r.start, r.unfinished, r.note) for id, r in numbered],
        )
        whole = {id: row.whole for id, row in numbered if row.whole}
        size = sum(map(len, whole.values()))
        self._held.update(whole)
        self._held_bytes += size
        self._unsettled_bytes += size
        if rows:
            bodies.put_aside(db, self._build, first, scanned.texts)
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

    @property
    def is_full(self) -> bool:
        """Whether it has to settle before it takes more, if no whole note is to be dropped unused."""
        return self._unsettled_bytes > _HELD_BYTES // 2

    def settle(self, workers: Workers) -> None:
        self._place_unsettled()
        touched = each(sorted(self._touched))
        self._touched.clear()
        tables.remove(self._db, touched)
        for rows in workers.assembled(self._batches(touched)):
            tables.write(self._db, rows)
        while self._held_bytes > _HELD_BYTES // 2:
            self._held_bytes -= len(self._held.popitem(last=False)[1])
        self._unsettled_bytes = 0

    def _batches(self, touched: str) -> Iterator[tuple[list[Pending], dict[int, Source]]]:
        """The threads to build, some at a time, with the sources that their older mail has to be read from."""
        rows = self._db.execute(
            "SELECT thread, home, message, source, unfinished, note FROM members "
            "JOIN messages ON messages.id = message JOIN homes ON homes.id = thread "
            f"WHERE thread IN {EACH} ORDER BY thread",
            (touched,),
        )
        threads: list[Pending] = []
        sources: set[int] = set()
        size = 0
        for (id, home), group in groupby(rows, itemgetter(0, 1)):
            _, _, messages, files, unfinished, notes = zip(*group, strict=True)
            thread = Pending(id, home, list(notes), [])
            if any(unfinished):
                older = [note for message, note in zip(messages, notes, strict=True) if message not in self._held]
                thread = Pending(
                    id, home, [self._held[message] for message in messages if message in self._held], older
                )
                sources.update(files if older else ())
            threads.append(thread)
            size += len(notes)
            if size >= _BATCH:
                yield threads, self._sources(sources)
                threads, sources, size = [], set(), 0
        if threads:
            yield threads, self._sources(sources)

    def _sources(self, ids: set[int]) -> dict[int, Source]:
        rows = self._db.execute(f"SELECT id, name, file, form FROM sources WHERE id IN {EACH}", (each(ids),))
        return {id: database.source(self._build, *rest) for id, *rest in rows}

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
        names = each(dict.fromkeys(homes.values()))
        db.execute("INSERT OR IGNORE INTO homes (home) SELECT value FROM json_each(?)", (names,))
        threads = dict(db.execute(f"SELECT home, id FROM homes WHERE home IN {EACH}", (names,)))
        before = dict(db.execute(f"SELECT message, thread FROM members WHERE message IN {EACH}", (each(homes),)))
        moves = [(id, threads[home]) for id, home in homes.items() if before.get(id) != threads[home]]
        db.executemany("REPLACE INTO members VALUES (?, ?)", moves)
        self._touched.update(map(itemgetter(1), moves), [before[id] for id, _ in moves if id in before])
