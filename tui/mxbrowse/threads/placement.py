"""Decides the thread of each message that does not name one: replies, patches and doubtful snippets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from mxbrowse.base.text import short_hash
from mxbrowse.model.notes import SERIES_SPREAD, Note, is_untagged_cover
from mxbrowse.threads.duplicates import age

# A message, by its id and digest; or one that is missing, by the id that others cite.
Node = tuple[str, int | None]


def names(note: Note) -> set[str]:
    """Every name through which a note can affect another's place, or be affected."""
    reading = note.reading
    cites = note.parents if not note.settled or reading.number is not None else ()
    return {note.id, *reading.aliases, *reading.follows, *cites}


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
        for note in sorted(notes, key=age):
            if self._notes.setdefault((note.id, note.digest), note) is not note:
                continue
            for name in (note.id, *note.reading.aliases):
                self._named[name].append(note)
            if note.settled and note.reading.number is not None:
                self._cite(note, note.parents)
            elif not note.settled:
                self._cite(note, note.parents[:1] if _is_later_part(note) else ())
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
        return self._own_key(note)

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
        return chosen.id, chosen.digest

    def _above_patch(self, note: Note) -> Node | str:
        """A patch joins earlier parts of its own series only, so a new version sent as a reply is a new thread."""
        if not _is_later_part(note):
            return self._own_key(note)
        for id in note.parents:
            if earlier := [other for other in self._named.get(id, ()) if _precedes(other, note)]:
                return earlier[0].id, earlier[0].digest
            if covers := [other for other in self._named.get(id, ()) if is_untagged_cover(other, note)]:
                return covers[0].id, covers[0].digest
        if note.parents:
            anchor = note.parents[0]
            return _key(f"{anchor}:{note.reading.label}" if anchor in self._named else anchor)
        near = [
            (abs(note.date - other.date), other.id, other.digest)
            for name in note.reading.follows
            for other in self._named.get(name, ())
            if note.date and other.date and _precedes(other, note) and abs(note.date - other.date) <= SERIES_SPREAD
        ]
        return min(near)[1:] if near else self._own_key(note)

    def _own_key(self, note: Note) -> str:
        first = self._named[note.id][0]
        return _key(note.id if first is note else f"{note.id}:{note.digest}")


def _key(id: str) -> str:
    return f"mail:{short_hash(id)}"


def _is_later_part(note: Note) -> bool:
    series = note.reading.series
    return series is not None and series.part > 0


def _precedes(other: Note, note: Note) -> bool:
    theirs, ours = other.reading.series, note.reading.series
    if not theirs or not ours:
        return False
    return (theirs.version, theirs.total) == (ours.version, ours.total) and theirs.part < ours.part
