"""Which voices of one index are one person. Every list of threads needs this much, and no more of a search."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from mxbrowse.index.reader import Index
from mxbrowse.index.tables import parties
from mxbrowse.model.identity import Individual, Tie
from mxbrowse.model.people import Voice


class Joins:
    def __init__(self, index: Index, ties: Callable[[], Sequence[Tie]]) -> None:
        """Nothing is read until it is needed."""
        self._index, self.ties = index, cache(ties)

    @cached_property
    def individuals(self) -> dict[Voice, Individual]:
        """A voice that is not here is a person by itself."""
        return {voice: one for one in parties.individuals(self._index, self.ties()) for voice in one.voices}

    @cached_property
    def renamed(self) -> dict[Voice, str]:
        return {voice: one.name for voice, one in self.individuals.items() if one.name != voice.author}

    def name(self, voice: Voice) -> str:
        return self.renamed.get(voice, voice.author)
