"""Gives each person one name in rows and whole threads. The index keeps names as the mail spells them."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec.structs import replace

from mxbrowse.index.reader import Index
from mxbrowse.index.search.joins import Joins
from mxbrowse.index.tables import parties
from mxbrowse.model import Event, Summary, Thread
from mxbrowse.model.people import Voice, voice_of

_AT_ONCE = 2000
_Listed = TypeVar("_Listed", Summary, Thread)


class Naming:
    def __init__(self, index: Index, joins: Joins) -> None:
        self._index, self._joins = index, joins

    def names(self, ids: Iterable[int]) -> dict[int, dict[str, str]]:
        """For those of the threads in which a spelling has to change: what becomes of each."""
        changed, wanted = self._joins.renamed, list(ids)
        return {
            id: self._by_spelling(voice for _, voice in present)
            for at in range(0, len(wanted) if changed else 0, _AT_ONCE)
            for id, present in parties.present(self._index, wanted[at : at + _AT_ONCE]).items()
            if any(voice in changed for _, voice in present)
        }

    def _by_spelling(self, voices: Iterable[Voice]) -> dict[str, str]:
        return {voice.author: self._joins.name(voice) for voice in reversed(list(voices))}

    def summaries(self, rows: dict[int, Summary]) -> dict[int, Summary]:
        return rows | {id: _renamed(rows[id], names) for id, names in self.names(rows).items()}

    def thread(self, thread: Thread) -> Thread:
        if not self._joins.renamed:
            return thread
        voices = [Voice(*voice_of(event)) for event in thread.events if event.author]
        names = self._by_spelling([*voices, *map(Voice, thread.participants)])
        revisions = tuple(replace(one, author=names.get(one.author or "", one.author)) for one in thread.revisions)
        return replace(_renamed(thread, names), events=tuple(map(self._event, thread.events)), revisions=revisions)

    def _event(self, event: Event) -> Event:
        name = self._joins.renamed.get(voice_of(event))
        if name is None:
            return event
        # Under a login, the name that the mail gave is still worth showing.
        return replace(event, author=name, name=None if " " in name else event.person.name)


def _renamed(thread: _Listed, names: Mapping[str, str]) -> _Listed:
    participants = tuple(dict.fromkeys(names.get(name, name) for name in thread.participants))
    return replace(thread, author=thread.author and names.get(thread.author, thread.author), participants=participants)
