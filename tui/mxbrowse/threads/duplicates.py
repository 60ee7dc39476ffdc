"""Finds the messages of a thread that add nothing: second copies, and snippets of mail that is there whole."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime

from mxbrowse.model.notes import ENDINGS, Note
from mxbrowse.snippets import matching

NEVER = datetime.max.replace(tzinfo=UTC)


def age(note: Note) -> tuple[datetime, str, int, str, tuple[str, ...]]:
    """Orders notes oldest first, by nothing that depends on where they were found."""
    return note.date or NEVER, note.id, note.digest, note.reading.title, note.parents


def duplicates(notes: Sequence[Note]) -> list[bool]:
    """For each note, oldest first, whether it is a duplicate."""
    first_seen: dict[tuple[str, int], Note] = {}
    flags = []
    endings: list[datetime] | None = None
    for note in notes:
        first = first_seen.setdefault((note.id, note.digest), note)
        if first is not note and note.reading.events[0].kind == "opened" and first.date and note.date:
            # A relay may announce a reopening by sending the opening again, under the same id.
            if endings is None:
                endings = [n.date for n in notes if n.date and n.reading.events[0].kind in ENDINGS]
            if bisect_right(endings, first.date) < bisect_right(endings, note.date):
                first = first_seen[note.id, note.digest] = note
        flags.append(first is not note)
    if any(note.snippet for note in notes):
        flags = [flag or cut for flag, cut in zip(flags, matching.replaced(notes), strict=True)]
    return flags
