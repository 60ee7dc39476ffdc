"""Reads each reply of a series beside the patch it answers: its inline comments, its tags and what it applied."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from mxbrowse.base.text import one_line
from mxbrowse.dialects.patches import notices, reviews
from mxbrowse.dialects.patches.postings import title_names
from mxbrowse.model import Commit, Event
from mxbrowse.model.notes import Note, Reading, is_untagged_cover

_TAG = re.compile(r"^[ \t]{0,8}((?:Reviewed|Acked|Tested)-by: .{3,200})", re.M | re.I)
_FINAL_VERSION = re.compile(r",? [(\[]?[vV](\d{1,3})[)\]]?$")


def finish(notes: Sequence[Note]) -> list[Note]:
    notes = _with_cover(list(notes))
    series = _Series(notes)
    readings = {}
    for at, note in sorted(enumerate(notes), key=lambda entry: (entry[1].date is None, entry[1].date, entry[1].id)):
        if series.is_reply(note):
            readings[at] = series.read_reply(note)
    for at, note in enumerate(notes):
        if note.reading.series:
            readings[at] = series.with_tags(note)
    return [replace(note, reading=readings[at]) if at in readings else note for at, note in enumerate(notes)]


def _with_cover(notes: list[Note]) -> list[Note]:
    """Make part 0 of a cover letter that only the patches under it show to be one."""
    patches = [note for note in notes if note.reading.series]
    roots = [note for note in notes if not note.parents and not note.reading.series]
    covers = {root.origin for root in roots if any(is_untagged_cover(root, patch) for patch in patches)}
    if not covers:
        return notes
    # Such patches seldom state a version, so sharing the first of them does not make two series versions of one.
    others = [replace(note, reading=replace(note.reading, lineage=())) for note in notes]
    return [_as_cover(note, patches[0]) if note.origin in covers else note for note in others]


def _as_cover(note: Note, patch: Note) -> Note:
    assert patch.reading.series
    title, event = note.reading.title, note.reading.events[0]
    stated = _FINAL_VERSION.search(title)
    reading = replace(
        note.reading,
        kind="patch",
        events=(replace(event, kind="opened", action="sent the series"),),
        series=replace(patch.reading.series, part=0),
        label=f"v{stated[1]}" if stated else patch.reading.label,
        lineage=(*title_names(event.author, title[: stated.start()] if stated else title), f"id:{note.id}"),
    )
    return replace(note, reading=reading)


class _Series:
    """What the replies of one thread add up to. They have to be read oldest first."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._by_id = {note.id: note for note in notes}
        parts = [(n.reading.series, n) for n in notes if n.reading.series and n.reading.commits]
        self._patches = [note for _, note in sorted(parts, key=lambda entry: entry[0].part)]
        self._total = max((series.total for series, _ in parts), default=1)
        self._authors = {patch.reading.title: patch.reading.commits[0].author for patch in self._patches}
        self._indexes: dict[tuple[str, ...], reviews.PatchIndex] = {}
        self._nearest: dict[str, Note | None] = {}
        self._said: dict[str, list[Event]] = {}
        self._tags: dict[str, list[str]] = {}
        self._applied: set[str] = set()

    def is_reply(self, note: Note) -> bool:
        """A reply that lost the tag from its subject, or never had one, was read as plain mail."""
        if note.reading.series or note.unreadable:
            return False
        return note.dialect == "patches" or (note.dialect == "plain" and self._series_mail_above(note) is not None)

    def read_reply(self, note: Note) -> Reading:
        event, answered = note.reading.events[0], self._answered(note)
        own = "\n".join(line for line in event.body.split("\n") if not line.startswith(">"))
        tags = [one_line(tag) for tag in _TAG.findall(own)]
        for patch in answered if tags else ():
            self._tags.setdefault(patch.id, []).extend(tags)
        earlier = next((self._said[id] for id in note.parents if id in self._said), [])
        events = self._said[note.id] = reviews.split(event, self._index(answered), earlier)
        subject = answered[0].reading.title if len(answered) == 1 else ""
        landed = notices.landed(own, event.author, subject, self._authors)
        if notices.says_applied(own) and self._completes(own, event, answered, landed):
            events = [*events, Event("merged", event.author, event.date, action="applied it", markdown=False)]
        return replace(note.reading, events=tuple(events), commits=landed, unfinished=False)

    def with_tags(self, note: Note) -> Reading:
        """A patch with the tags that replies gave it."""
        tags = self._tags.get(note.id, [])
        commits = (replace(c, trailers=tuple(dict.fromkeys([*c.trailers, *tags]))) for c in note.reading.commits)
        return replace(note.reading, commits=tuple(commits), unfinished=False)

    def _completes(self, own: str, notice: Event, answered: list[Note], landed: Sequence[Commit]) -> bool:
        """Maintainers take a series in parts, so it is merged by the notice that brings in the last of them."""
        if landed:
            self._applied.update(commit.subject or commit.sha or "" for commit in landed)
        elif notice.action:  # its subject names one patch
            self._applied.update(patch.reading.title for patch in answered)
        for_all = not landed and (self._total <= 1 or not (notice.action or notices.names_some(own)))
        return for_all or len(self._applied) >= self._total

    def _index(self, patches: list[Note]) -> reviews.PatchIndex:
        ids = tuple(patch.id for patch in patches)
        if ids not in self._indexes:
            self._indexes[ids] = reviews.PatchIndex([patch.reading.commits[0].diff or "" for patch in patches])
        return self._indexes[ids]

    def _answered(self, reply: Note) -> list[Note]:
        """The patch that a reply is under; all of them, for a reply to the cover letter."""
        above = self._series_mail_above(reply)
        if above and above.reading.commits:
            return [above]
        if reply.reading.events[0].action:  # its subject names one patch, which its headers do not lead to
            return [patch for patch in self._patches if patch.reading.title == reply.reading.title]
        return self._patches

    def _series_mail_above(self, reply: Note) -> Note | None:
        """The nearest patch or cover letter up a reply's chain. No part of a long chain is climbed twice."""
        trail: set[str] = set()
        above: Note | None = reply
        while above and not above.reading.series:
            if above.id in self._nearest or above.id in trail:
                above = self._nearest.get(above.id)
                break
            trail.add(above.id)
            above = next((self._by_id[id] for id in above.parents if id in self._by_id), None)
        self._nearest.update(dict.fromkeys(trail, above))
        return above
