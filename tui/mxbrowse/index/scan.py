"""Reads spans of an archive into rows for the index. This is the work that runs on every core."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO
from zlib import crc32

from msgspec.structs import replace

from mxbrowse import dialects, sources
from mxbrowse.base.errors import ArchiveError, reason
from mxbrowse.base.limits import MIB
from mxbrowse.base.words import fold
from mxbrowse.index.database import encode
from mxbrowse.model import Origin, Record
from mxbrowse.model.notes import Note, slim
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
    note: bytes
    names: list[int]


class Scanned(Record, frozen=True):
    rows: list[Row]
    checksums: list[int]  # one for each span
    texts: bytes  # what `body:` searches: a list, already encoded, with a text for each row


def checksum(file: BinaryIO, start: int, end: int) -> int:
    file.seek(start)
    value = 0
    for offset in range(start, end, _CHUNK):
        value = crc32(file.read(min(_CHUNK, end - offset)), value)
    return value


def hashed_names(note: Note) -> list[int]:
    """A collision only makes the writer look at a few more notes, so a short hash will do."""
    return [crc32(name.encode()) for name in names(note)]


def scan(job: list[Span]) -> Scanned:
    rows: list[Row] = []
    texts: list[str] = []
    checksums: list[int] = []
    extents = _extents(job, checksums)
    # One step at a time over many messages is quicker than every step on one: the code stays in the CPU's cache.
    while batch := list(islice(extents, _BATCH)):
        read = [(origin, sources.messages(form, data, origin.size)) for origin, form, data in batch]
        notes = [
            dialects.note(message, replace(origin, part=part) if part else origin)
            for origin, messages in read
            for part, (message, _) in enumerate(messages)
        ]
        texts += map(_searchable, notes)
        rows += [
            Row(
                n.origin.source, n.origin.start, n.reading.home if n.settled else None, encode(slim(n)), hashed_names(n)
            )
            for n in notes
        ]
    return Scanned(rows, checksums, encode(texts))


def _extents(job: list[Span], checksums: list[int]) -> Iterator[tuple[Origin, sources.Form, bytes]]:
    """The bytes of each message. Each span's checksum is appended to `checksums`."""
    for span in job:
        form = span.source.form
        try:
            with open(span.source.file, "rb", buffering=MIB // 4) as file:
                checksums.append(checksum(file, span.start, span.end))
                for start, size in sources.extents(file, form, span.start, span.end):
                    data = sources.load(file, start, size)
                    yield Origin(span.id, start, size, crc32(data)), form, data
        except OSError as error:
            raise ArchiveError(f"{span.source.name}: {reason(error)}") from None


def _searchable(note: Note) -> str:
    """What people wrote in a message: not its hunks and diffs."""
    reading = note.reading
    said = [event.body for event in reading.events]
    if reading.kind != "commit":  # there the event already holds the commit's message
        said += [f"{commit.subject}\n{commit.message}" for commit in reading.commits]
    return fold("\n".join(said))
