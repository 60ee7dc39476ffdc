"""Finds the messages of a thread that add nothing: second copies, and snippets of mail that is there whole."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime

from mxbrowse.base.text import damage
from mxbrowse.model import Event
from mxbrowse.model.notes import Note

NEVER = datetime.max.replace(tzinfo=UTC)
ENDINGS = ("closed", "merged")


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
            # GitBox announces a reopening by sending the opening again, under the same id.
            if endings is None:
                endings = [n.date for n in notes if n.date and n.reading.events[0].kind in ENDINGS]
            if bisect_right(endings, first.date) < bisect_right(endings, note.date):
                first = first_seen[note.id, note.digest] = note
        flags.append(first is not note)
    if any(note.snippet for note in notes):
        whole = [event for note in notes if not note.snippet for event in note.reading.events]
        known = {sign for event in whole for sign in _signs(event)}
        flags = [
            flag or (note.snippet and _is_known(note.reading.events[0], known))
            for flag, note in zip(flags, notes, strict=True)
        ]
    return flags


def _action(event: Event) -> str:
    return "ended" if event.kind in ENDINGS else f"{event.kind}:{event.edited}:{event.removed}"


def _opening_words(event: Event) -> str:
    return "".join(filter(str.isalnum, damage(event.body[:60])))[:12] if event.kind == "comment" else ""


def _signs(event: Event) -> list[tuple[str, ...]]:
    """What a snippet of this event could show of it."""
    action, author = _action(event), damage(event.author or "")
    signs = [(action, author, ""), (action, author, _opening_words(event))]
    return [*signs, (action, event.id), (action, damage(event.id))] if event.id else [*signs]


def _is_known(event: Event, known: set[tuple[str, ...]]) -> bool:
    action = _action(event)
    return ((action, event.id) if event.id else (action, event.author or "", _opening_words(event))) in known
