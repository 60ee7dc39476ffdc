"""Reads spans of an archive into rows for the index. This is the work that runs on every core."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO
from zlib import crc32

from msgspec.structs import replace
from xxhash import xxh3_64, xxh3_64_intdigest

from mxbrowse import dialects, sources
from mxbrowse.base.errors import ArchiveError, reason
from mxbrowse.base.limits import MIB
from mxbrowse.base.words import fold
from mxbrowse.index.database import encode
from mxbrowse.index.stores import STORES
from mxbrowse.model import Origin, Record
from mxbrowse.model.notes import Note, slim
from mxbrowse.sources.store import Store
from mxbrowse.threads.placement import names

_BATCH = 32
_CHUNK = MIB // 16


class Span(Record, frozen=True):
    id: int  # of the source
    source: sources.Source
    start: int
    end: int


class Row(Record, frozen=True):
    source: int
    start: int
    home: str | None  # None if the message is not settled
    unfinished: bool
    note: bytes
    names: list[int]
    whole: bytes | None  # the note with its texts, where finishing its thread may need them


class Scanned(Record, frozen=True):
    rows: list[Row]
    checksums: list[int]  # one for each span
    deleted: list[int]  # likewise
    texts: bytes  # what `body:` searches: a list, already encoded, with a text for each row


def checksum(file: BinaryIO, start: int, end: int) -> int:
    file.seek(start)
    value = xxh3_64()
    for offset in range(start, end, _CHUNK):
        value.update(file.read(min(_CHUNK, end - offset)))
    return value.intdigest() >> 1  # SQLite's integers are signed


def hashed_names(note: Note) -> list[int]:
    """A collision only makes the writer look at a few more notes, so a short hash will do."""
    return list(map(crc32, map(str.encode, names(note))))


def scan(job: list[Span]) -> Scanned:
    rows: list[Row] = []
    texts: list[str] = []
    checksums: list[int] = []
    deleted = [0] * len(job)
    extents = _extents(job, checksums)
    # One step at a time over many messages is quicker than every step on one: the code stays in the CPU's cache.
    while batch := list(islice(extents, _BATCH)):
        read = [(span, origin, store.messages(data, origin.size)) for span, origin, store, data in batch]
        notes = []
        for span, origin, messages in read:
            for part, (message, _) in enumerate(messages):
                if message.deleted:
                    deleted[span] += 1
                else:
                    notes.append(dialects.note(message, replace(origin, part=part) if part else origin))
        texts += map(_searchable, notes)
        rows += map(_row, notes)
    return Scanned(rows, checksums, deleted, encode(texts))


def _row(note: Note) -> Row:
    origin, unfinished = note.origin, note.reading.unfinished
    home = note.reading.home if note.settled else None
    whole = encode(note) if unfinished or home is None else None
    return Row(origin.source, origin.start, home, unfinished, encode(slim(note)), hashed_names(note), whole)


def _extents(job: list[Span], checksums: list[int]) -> Iterator[tuple[int, Origin, Store, bytes]]:
    """The bytes of each message, after the position of its span. Each span's checksum is appended to `checksums`."""
    for at, span in enumerate(job):
        store = STORES[span.source.form]
        try:
            with open(span.source.file, "rb", buffering=MIB // 4) as file:
                checksums.append(checksum(file, span.start, span.end))
                for start, size, data in store.contents(file, store.extents(file, span.start, span.end)):
                    yield at, Origin(span.id, start, size, xxh3_64_intdigest(data)), store, data
        except OSError as error:
            raise ArchiveError(f"{span.source.name}: {reason(error)}") from None


def _searchable(note: Note) -> str:
    """What people wrote in a message: not its hunks and diffs."""
    reading = note.reading
    said = [event.body for event in reading.events]
    if reading.kind != "commit":  # there the event already holds the commit's message
        said += [f"{commit.subject}\n{commit.message}" for commit in reading.commits]
    return fold("\n".join(said))
