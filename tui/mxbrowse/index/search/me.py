"""The user, as the mail of one index knows them."""

from collections.abc import Sequence

from mxbrowse import dialects
from mxbrowse.index.search.people import People
from mxbrowse.index.tables import parties
from mxbrowse.model import identity
from mxbrowse.model.people import Voice


class Me:
    def __init__(self, people: People, spellings: Sequence[str]) -> None:
        self._people = people
        stated = people.clues((), [clue for spelling in spellings for clue in identity.clues_in(spelling)])
        self._voices = set(people.with_fellows(people.known_by(stated, parties.PRESENT)))
        self._clues = people.clues(self._voices, stated)
        self._first_names = {name.partition(" ")[0] for kind, name in self._clues if kind == "name"}
        self._addressed: dict[str, bool] = {}

    def voices(self, role: str) -> list[Voice]:
        return list(self._voices) if role in parties.PRESENT else self._people.known_by(self._clues, role)

    def threads(self, role: str) -> set[int]:
        people = self._people
        found = people.threads(self.voices(role), role)
        if role == parties.MENTIONED:
            familiar = [voice for voice in people.voices(role) if self.is_called(voice.author, present=True)]
            found |= people.threads(familiar, role) & (self.threads(parties.PRESENT) | self.threads(parties.RECIPIENT))
        return found

    def wrote(self, voice: Voice) -> bool:
        return voice in self._voices

    def is_called(self, mention: str, *, present: bool) -> bool:
        """`@Ada` means me only where I am `present`: in a thread that I wrote in, or a mail that was sent to me."""
        mention = mention.lower()
        kind = "address" if "@" in mention else "login"
        return (kind, mention) in self._clues or (present and mention in self._first_names)

    def is_among(self, recipients: str) -> bool:
        if recipients not in self._addressed:
            voices = map(parties.recipient, dialects.mailboxes(recipients))
            self._addressed[recipients] = any(not self._clues.isdisjoint(identity.clues_of(one)) for one in voices)
        return self._addressed[recipients]
