"""Finds the replies that changed the subject."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from mxbrowse.base.patterns import pattern
from mxbrowse.base.words import words
from mxbrowse.model import Event
from mxbrowse.model.notes import Note

# Tags, and "Re:" in any language. A short prefix such as "mm:" goes with them, from both of the subjects compared.
_FRONT = pattern(r"(?:\s*(?:\[[^]]{0,100}\]|\(subset\)|\w{0,4}(?:\[\d+\])? ?[:：]))*")
_MOST_COMPARED = 50


def with_changes(events: list[Event], notes: Sequence[Note]) -> list[Event]:
    """Give its `subject` to the first event of each reply that brings a new one. `notes` come oldest first."""
    if len(notes) == 1 or len({note.reading.title for note in notes}) == 1:
        return events
    replies = [at for at, n in enumerate(notes) if at and n.parents and not (n.reading.home or n.reading.series)]
    if not replies:
        return events
    others = [notes[at] for at in set(range(len(notes))).difference(replies)]
    seen = {_gist(subject) for subject in {note.subject for note in others}}
    # A review system's own subjects differ from mail to mail, and each holds the title.
    titles = sorted({_gist(note.reading.title) for note in others if note.reading.home} - {""})[:_MOST_COMPARED]
    changed, ids = {}, {note.id for note in notes}
    for at in replies:
        gist = _gist(notes[at].subject)
        if gist not in seen:
            cut = len(seen) <= _MOST_COMPARED and any(other.startswith(gist) for other in seen)
            # A reply to a patch that the archive lacks has that patch's subject, unchanged.
            orphan = notes[at].reading.label and notes[at].parents[0] not in ids
            if gist and not (cut or orphan or any(title in gist for title in titles)):
                changed[at] = notes[at].subject
            seen.add(gist)
    return [replace(e, subject=changed.pop(e.mails[0])) if e.mails[0] in changed else e for e in events]


@lru_cache(maxsize=1024)
def _gist(subject: str) -> str:
    return "".join(words(_FRONT.sub("", subject, 1)))
