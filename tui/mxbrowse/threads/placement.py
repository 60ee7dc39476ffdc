"""Decides the thread of each message that does not name one: replies, patches and doubtful snippets."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import pairwise

from mxbrowse.base.text import short_hash
from mxbrowse.model.notes import SERIES_SPREAD, Note, Series, Trust, is_untagged_cover
from mxbrowse.threads.duplicates import age

# A message, by its id and digest; or one that is missing, by the id that others cite.
Node = tuple[str, int | None]
_LATEST_REPLY = timedelta(days=60)
# Of the patches that may be in one series, this many on either side in time are looked at.
_NEIGHBOURS = 30


def names(note: Note) -> set[str]:
    """Every name through which a note can affect another's place, or be affected."""
    reading = note.reading
    cites = note.parents if not note.settled or reading.number is not None else ()
    subject = _subject_name(note)
    return {note.id, *reading.aliases, *reading.follows, *cites, *([subject] if subject else ())}


def _subject_name(note: Note) -> str | None:
    """What a reply with no reply headers shares with the mail that it answers."""
    reading = note.reading
    if reading.home or not reading.title or (note.parents and not reading.series):
        return None
    return f"subject:{'' if reading.label in (None, 'v1') else reading.label}:{reading.title}"


def place(notes: Sequence[Note]) -> list[str]:
    """The home of each note. With an unsettled note, all that share a name with it have to be given."""
    graph = _Graph(notes)
    return [note.reading.home or "" if note.settled else graph.key((note.id, note.digest)) for note in notes]


class _Graph:
    def __init__(self, notes: Iterable[Note]) -> None:
        self._notes: dict[Node, Note] = {}
        self._named: dict[str, list[Note]] = defaultdict(list)
        self._implied: dict[str, str] = {}  # the parent of a missing message, by other messages' References
        self._cited: dict[str, Note] = {}  # a pull request's mail or a patch that replies to an id
        self._keys: dict[Node, str] = {}
        self._opened: dict[str, list[Note]] = defaultdict(list)  # mail that is no reply, by its subject
        self._siblings: dict[tuple[str, str | None], list[Note]] = defaultdict(list)  # patches, by parent and label
        self._sibling_homes: dict[Node, str] = {}
        self._titles_under: dict[tuple[str, Series | None], str] = {}  # of each part, by the mail that it answers
        self._versions_under: set[tuple[str, int]] = set()  # each mail, with the versions of the patches under it
        for note in sorted(notes, key=age):
            if self._notes.setdefault((note.id, note.digest), note) is not note:
                continue
            for name in (note.id, *note.reading.aliases):
                self._named[name].append(note)
            if note.settled and note.reading.number is not None:
                self._cite(note, note.parents)
            elif not note.settled:
                if note.reading.trust != Trust.GUESSED and (subject := _subject_name(note)):
                    self._opened[subject].append(note)
                if note.parents and (series := note.reading.series) and series.part:
                    self._cite(note, note.parents[:1])
                    self._siblings[note.parents[0], note.reading.label].append(note)
                    self._titles_under.setdefault((note.parents[0], series), note.reading.title)
                    self._versions_under.add((note.parents[0], series.version))
                for child, parent in pairwise(note.parents):
                    self._implied.setdefault(child, parent)

    def _cite(self, note: Note, ids: Iterable[str]) -> None:
        for id in ids:
            self._cited.setdefault(id, note)

    def key(self, node: Node) -> str:
        """Climb to what decides a node's thread. A loop of references is named after its least id."""
        trail: dict[Node, None] = {}
        step: Node | str = node
        while not isinstance(step, str):
            if step in self._keys:
                step = self._keys[step]
            elif step in trail:
                loop = list(trail)
                step = _key(min(id for id, _ in loop[loop.index(step) :]))
            else:
                trail[step] = None
                step = self._above(step)
        self._keys.update(dict.fromkeys(trail, step))
        return step

    def _above(self, node: Node) -> Node | str:
        """The next node up, or the thread's home."""
        note = self._notes.get(node)
        if note is None:
            return self._above_missing(node[0])
        reading = note.reading
        if reading.home:
            known = (other for name in reading.follows for other in self._named.get(name, ()) if other.settled)
            return next(known, note).reading.home or ""
        if reading.series:
            return self._above_patch(note)
        if note.parents:
            return self._resolve(note.parents[0], note)
        if (citing := self._cited.get(note.id)) and citing.settled:  # a review's opening that was too cut to be known
            return citing.reading.home or ""
        return self._by_subject(note) if reading.trust == Trust.GUESSED else self._own_key(note)

    def _above_missing(self, id: str) -> Node | str:
        if citing := self._cited.get(id):
            return citing.reading.home or _key(id)
        return self._resolve(self._implied[id], None) if id in self._implied else _key(id)

    def _resolve(self, id: str, child: Note | None) -> Node:
        """The message that an id means. Of several that share it, one with the reply's subject is likeliest."""
        candidates = self._named.get(id)
        if not candidates:
            return id, None
        same = (other for other in candidates if child and other.reading.title in child.reading.title)
        chosen = next(same, candidates[0])
        return _node(chosen)

    def _above_patch(self, note: Note) -> Node | str:
        """A patch joins earlier parts of its own series only, so a new version sent as a reply is a new thread."""
        if not _is_later_part(note):
            return self._own_key(note)
        if not note.parents:
            return self._by_time(note)
        for other in self._named.get(note.parents[0], ()):
            if _precedes(other, note) or is_untagged_cover(other, note) or self._is_misnumbered_cover(other, note):
                return _node(other)
        for other in (other for id in note.parents[1:] for other in self._named.get(id, ())):
            if is_untagged_cover(other, note) or (_precedes(other, note) and not self._is_other_work(note, other)):
                siblings = reversed(_around(self._siblings[note.parents[0], note.reading.label], note))
                return _node(
                    next((one for one in siblings if _precedes(one, note) and _sent_together(one, note)), other)
                )
        return self._among_siblings(note)

    def _is_other_work(self, note: Note, start: Note) -> bool:
        """A new series may be sent deep in the discussion of an old one, and happen to be as long."""
        return self._titles_under.get((start.id, note.reading.series), note.reading.title) != note.reading.title

    def _is_misnumbered_cover(self, cover: Note, note: Note) -> bool:
        """A cover letter is written by hand, and may state another version than the patches sent under it do."""
        theirs, ours = cover.reading.series, note.reading.series
        if not theirs or not ours or theirs.part or theirs.total != ours.total or not _sent_together(cover, note):
            return False
        return (cover.id, theirs.version) not in self._versions_under

    def _among_siblings(self, note: Note) -> Node | str:
        """Parts that answer one mail, which is not their cover letter or is missing, are a series until one repeats."""
        anchor, label = note.parents[0], note.reading.label
        homes: dict[int, tuple[str, dict[int, str]]] = {}  # by the length of a series, with the id of each part
        for sibling in () if _node(note) in self._sibling_homes else self._siblings[anchor, label]:
            series = sibling.reading.series
            assert series
            if series.total not in homes or homes[series.total][1].get(series.part, sibling.id) != sibling.id:
                first = _key(f"{anchor}:{label}" if anchor in self._named else anchor)
                homes[series.total] = self._own_key(sibling) if homes else first, {}
            self._sibling_homes[_node(sibling)], parts = homes[series.total]
            parts[series.part] = sibling.id
        return self._sibling_homes[_node(note)]

    def _by_time(self, note: Note) -> Node | str:
        """With no reply headers a part joins the nearest earlier one, unless a rival is nearer to it or answers it."""
        near = [other for name in note.reading.follows for other in _around(self._named.get(name, []), note)]
        near = [other for other in near if other.id != note.id and _sent_together(other, note)]
        earlier = min((other for other in near if _precedes(other, note)), key=lambda o: _gap(o, note), default=None)
        if earlier is None:
            return self._own_key(note)
        rivals = [other for other in near if other.reading.series == note.reading.series]
        taken = any(earlier.id in rival.parents or _gap(rival, earlier) < _gap(note, earlier) for rival in rivals)
        return self._own_key(note) if taken else _node(earlier)

    def _by_subject(self, reply: Note) -> Node | str:
        """A reply whose mailer dropped the reply headers answers the last mail that was sent with its subject."""
        sent = self._opened.get(_subject_name(reply) or "", [])
        at = bisect_left(sent, age(reply), key=age)
        last = sent[at - 1] if at else None
        return _node(last) if last and _gap(last, reply)[0] <= _LATEST_REPLY else self._own_key(reply)

    def _own_key(self, note: Note) -> str:
        first = self._named[note.id][0]
        return _key(note.id if first is note else f"{note.id}:{note.digest}")


def _key(id: str) -> str:
    return f"mail:{short_hash(id)}"


def _node(note: Note) -> Node:
    return note.id, note.digest


def _around(notes: list[Note], note: Note) -> list[Note]:
    """Of notes that are oldest first, those nearest in time to one."""
    at = bisect_left(notes, age(note), key=age)
    return notes[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]


def _gap(one: Note, other: Note) -> tuple[timedelta, str, int]:
    """How far a mail was sent from another, with what settles a tie."""
    return abs(one.date - other.date) if one.date and other.date else timedelta.max, one.id, one.digest


def _sent_together(one: Note, other: Note) -> bool:
    return one.address == other.address and _gap(one, other)[0] <= SERIES_SPREAD


def _is_later_part(note: Note) -> bool:
    series = note.reading.series
    return series is not None and series.part > 0


def _precedes(other: Note, note: Note) -> bool:
    theirs, ours = other.reading.series, note.reading.series
    if not theirs or not ours:
        return False
    return (theirs.version, theirs.total) == (ours.version, ours.total) and theirs.part < ours.part
