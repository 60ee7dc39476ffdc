"""Builds threads from their notes, into rows for the index. Like scanning, this runs on every core."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from mxbrowse import dialects
from mxbrowse.index import loader, shelves, tables
from mxbrowse.index.database import decode_notes
from mxbrowse.index.shelves import Piece
from mxbrowse.index.tables.part import Built, Rows
from mxbrowse.model import Record
from mxbrowse.model.notes import Note
from mxbrowse.sources import Source
from mxbrowse.threads.build import build

_BATCH = 20


class Pending(Record, frozen=True):
    """A thread to build. One that is unfinished has whole notes, and the rest have slim ones."""

    id: int
    home: str
    slim: list[bytes]
    whole: list[Piece]
    to_read: list[bytes]  # the slim bundles of an unfinished thread's older mail, whose texts are no longer at hand


class Batch(Struct, tag=True):
    """Threads to build together. Either all of them are unfinished, or none."""

    unfinished: bool
    threads: list[Pending]
    sources: dict[int, Source]  # those that their older mail has to be read from


def assemble(batch: Batch, folder: Path) -> Rows:
    threads, sources = batch.threads, batch.sources
    whole = shelves.Shelf(folder, shelves.NOTES).pieces(piece for thread in threads for piece in thread.whole)
    rows: Rows = defaultdict(list)
    for at in range(0, len(threads), _BATCH):  # a step at a time, as in `scan`
        some = [(thread, _notes(thread, whole, sources)) for thread in threads[at : at + _BATCH]]
        for built in [Built(thread.id, thread.home, build(thread.home, notes), notes) for thread, notes in some]:
            tables.add(built, rows)
    return rows


def _notes(thread: Pending, whole: Mapping[Piece, bytes], sources: Mapping[int, Source]) -> Sequence[Note]:
    notes: list[Note] = []
    for bundle in thread.slim or map(whole.__getitem__, thread.whole):
        notes += decode_notes(bundle)
    if thread.to_read:
        origins = [note.origin for bundle in thread.to_read for note in decode_notes(bundle)]
        notes += loader.notes(origins, sources.__getitem__)
    return dialects.finish(notes)
