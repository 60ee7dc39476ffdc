"""Finds the messages of a thread that add nothing: second copies, and snippets of mail that is there."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import UTC, datetime, timedelta

from mxbrowse.base.text import squeeze
from mxbrowse.model.notes import ENDINGS, GIST, Note
from mxbrowse.snippets import matching

NEVER = datetime.max.replace(tzinfo=UTC)
# A copy with no id to go by is sent within this time of its original.
_COPY_DELAY = timedelta(hours=1)


def age(note: Note) -> tuple[datetime, str, int, str, tuple[str, ...]]:
    """Orders notes oldest first, by nothing that depends on where they were found."""
    return note.date or NEVER, note.id, note.digest, note.reading.title, note.parents


def duplicates(notes: Sequence[Note]) -> list[bool]:
    """For each note, oldest first, whether it is a duplicate."""
    first_seen: dict[tuple[str, int], Note] = {}
    flags = []
    snippets = copies = False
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
        snippets, copies = snippets or note.snippet, copies or note.reading.copied
    if snippets:
        flags = [flag or cut for flag, cut in zip(flags, matching.replaced(notes), strict=True)]
    if copies:
        flags = [flag or copy for flag, copy in zip(flags, _needless_copies(notes), strict=True)]
    return flags


def _needless_copies(notes: Sequence[Note]) -> list[bool]:
    """For each note, whether it passes on a mail that is there itself."""
    sent: dict[Hashable, list[datetime]] = defaultdict(list)
    for note in notes:
        if not note.reading.copied and not note.snippet:
            sent[_act(note)].append(note.date or NEVER)
    return [note.reading.copied and _is_among(note, sent.get(_act(note), [])) for note in notes]


def _act(note: Note) -> Hashable:
    event = note.reading.events[0]
    if event.id:
        return event.kind, event.id, event.edited, event.removed
    if event.kind in ("opened", *ENDINGS):
        return event.kind == "opened", event.author
    return event.kind, event.author, squeeze(event.body[:GIST])[:30]


def _is_among(copy: Note, dates: Sequence[datetime]) -> bool:
    if copy.reading.events[0].id or not copy.date or not dates or dates[-1] == NEVER:
        return bool(dates)
    at = bisect_right(dates, copy.date)
    return any(abs(date - copy.date) <= _COPY_DELAY for date in dates[max(at - 1, 0) : at + 1])
