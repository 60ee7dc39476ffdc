"""Answers questions from the index, at one generation. Any thread may ask."""

import sqlite3
import threading
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from mxbrowse.base.errors import ArchiveError, DamagedIndexError
from mxbrowse.index import database
from mxbrowse.index.database import EACH, each
from mxbrowse.model import Origin, Summary, ThreadKind
from mxbrowse.sources import Source

Sort = Literal["activity", "created", "number", "comments"]
KINDS: tuple[ThreadKind, ...] = get_args(ThreadKind)
_T = TypeVar("_T")
_NEWEST = "updated DESC, number DESC, key"
_ORDERS: dict[Sort, str] = {
    "activity": _NEWEST,
    "created": f"created DESC, {_NEWEST}",
    "number": f"number DESC, {_NEWEST}",
    "comments": f"comments DESC, {_NEWEST}",
}
_decode_summary = msgspec.msgpack.Decoder(Summary).decode
_decode_ids = msgspec.json.Decoder(list[int]).decode
_decode_remarks = msgspec.msgpack.Decoder(database.Remarks).decode
_decode_activity = msgspec.msgpack.Decoder(database.Activity).decode


class Status(NamedTuple):
    generation: int
    complete: bool
    searchable: bool  # the body index is complete too
    done: int
    total: int


class Totals(NamedTuple):
    threads: int
    messages: int
    duplicates: int
    unreadable: int


class Index:
    def __init__(self, build: Path | None, *, pinned: bool) -> None:
        """With no build, an empty index. A `pinned` one does not see later writes; others may lose a row to them."""
        self.build = build
        self._lock = threading.Lock()
        self._orders: dict[Sort, array[int]] = {}
        self._sources: dict[int, Source] = {}
        try:
            self._db = database.connect(build / database.NAME) if build else database.create(None)
        except sqlite3.Error as error:
            raise DamagedIndexError(f"{build}: {error}") from None
        try:
            if pinned:
                self.rows("BEGIN")
            self.status = self.status_now()
            # Threads written after this moment are left to the next generation, so every list fits `kinds`.
            self._id_limit: int = self.rows("SELECT coalesce(max(id), 0) + 1 FROM keys")[0][0]
        except DamagedIndexError:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(sql, values).fetchall()
        except sqlite3.ProgrammingError:
            raise ArchiveError("the archive has been closed or updated since this was asked of it") from None
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._damaged(error) from None

    def _damaged(self, cause: object) -> DamagedIndexError:
        return DamagedIndexError(f"{self.build}: the index cannot be read: {cause}")

    def _decoded(self, decode: Callable[[bytes], _T], stored: bytes) -> _T:
        try:
            return decode(stored)
        except (msgspec.DecodeError, ValueError, TypeError) as error:
            raise self._damaged(error) from None

    def ids(self, sql: str, *values: object) -> list[int]:
        """The one column, named `id`, of a query. One JSON text is much quicker to fetch than a row for each."""
        return self._decoded(_decode_ids, self.rows(f"SELECT json_group_array(id) FROM ({sql})", *values)[0][0])

    def status_now(self) -> Status:
        rows = self.rows("SELECT generation, complete, NOT EXISTS (SELECT 1 FROM texts), done, total FROM meta")
        if not rows:
            raise self._damaged("it has no status")
        return Status(*rows[0])

    def order(self, sort: Sort) -> "array[int]":
        if sort not in self._orders:
            # The `+` keeps SQLite on the index that is already in this order.
            sql = f"SELECT id FROM threads WHERE +id < ? ORDER BY {_ORDERS[sort]}"
            self._orders[sort] = array("I", self.ids(sql, self._id_limit))
        return self._orders[sort]

    @cached_property
    def kinds(self) -> bytearray:
        """Each thread's position in `KINDS`, by its id."""
        kinds = bytearray(self._id_limit)
        cases = " ".join(f"WHEN '{kind}' THEN {at}" for at, kind in enumerate(KINDS))
        for both in self.ids(
            f"SELECT id * 8 + CASE kind {cases} END AS id FROM threads WHERE kind != 'pr' AND id < ?", len(kinds)
        ):
            kinds[both >> 3] = both & 7
        return kinds

    def summaries(self, ids: Iterable[int]) -> dict[int, tuple[Summary, bytes]]:
        """Each thread's summary, and the marks of its messages."""
        sql = f"SELECT id, state, summary, marks FROM threads JOIN details ON thread = id WHERE id IN {EACH}"
        return {
            id: (replace(self._decoded(_decode_summary, blob), state=state), marks)
            for id, state, blob, marks in self.rows(sql, each(ids))
        }

    def id_of(self, key: str) -> int | None:
        return next(iter(self.ids("SELECT id FROM keys JOIN threads USING (id) WHERE keys.key = ?", key)), None)

    def origins(self, id: int) -> list[Origin]:
        sql = (
            "SELECT note FROM members JOIN messages ON messages.id = message JOIN sources ON sources.id = source "
            "WHERE thread = ? ORDER BY name, start, messages.id"
        )
        return [self._decoded(database.decode_note, note).origin for (note,) in self.rows(sql, id)]

    def source(self, id: int) -> Source:
        if id not in self._sources:
            rows = self.rows("SELECT name, file, form FROM sources WHERE id = ?", id)
            self._sources[id] = Source(*rows[0]) if rows else Source("a file that was removed", b"", "mail")
        return self._sources[id]

    def totals(self, ids: Sequence[int] | None = None) -> Totals:
        sql = "SELECT count(*), total(messages), total(duplicates), total(unreadable) FROM threads"
        (row,) = self.rows(sql) if ids is None else self.rows(f"{sql} WHERE id IN {EACH}", each(ids))
        return Totals(*map(int, row))

    def activity(self, ids: Sequence[int]) -> Iterator[tuple[int, Summary, database.Activity]]:
        sql = f"SELECT id, state, summary, activity FROM threads JOIN details ON thread = id WHERE id IN {EACH}"
        for at in range(0, len(ids), 2000):
            for id, state, summary, activity in self.rows(sql, each(ids[at : at + 2000])):
                yield (
                    id,
                    replace(self._decoded(_decode_summary, summary), state=state),
                    self._decoded(_decode_activity, activity),
                )

    def discussed_files(self, ids: Sequence[int], most: int) -> list[tuple[str, int]]:
        sql = f"SELECT path, sum(comments) FROM paths WHERE thread IN {EACH} GROUP BY path ORDER BY 2 DESC, 1 LIMIT ?"
        return self.rows(sql, each(ids), most)

    @cached_property
    def repos(self) -> list[str]:
        """Repositories, the one with most pull requests and issues first."""
        sql = "SELECT repo FROM threads WHERE repo NOT NULL GROUP BY 1 ORDER BY count(number) DESC, count(*) DESC, 1"
        return [repo for (repo,) in self.rows(sql)]

    @cached_property
    def vocabulary(self) -> dict[str, list[str]]:
        """The distinct words of each column of `heads`."""
        rows = self.rows("SELECT col, group_concat(term, ' ') FROM head_words WHERE col != 'numbers' GROUP BY col")
        return {column: words.split(" ") for column, words in rows}

    def remarks(self) -> database.Remarks:
        rows = self.rows("SELECT remarks FROM files WHERE remarks NOT NULL ORDER BY path")
        found = [self._decoded(_decode_remarks, blob) for (blob,) in rows]
        return database.Remarks([s for r in found for s in r.skipped], [w for r in found for w in r.warnings])
