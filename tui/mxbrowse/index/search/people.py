"""The people of one index: what each is called, and which threads a name, an address or a domain means."""

from collections.abc import Iterable, Sequence

from mxbrowse import dialects
from mxbrowse.base.patterns import pattern
from mxbrowse.index.reader import Index
from mxbrowse.index.search import wording
from mxbrowse.index.search.joins import Joins
from mxbrowse.index.search.roster import Roster
from mxbrowse.index.tables import parties
from mxbrowse.model import identity
from mxbrowse.model.identity import Clue, Individual
from mxbrowse.model.people import Voice

_ADDRESS = pattern(r"(?:[^<>]*<)?([^\s<>@]+@[^\s<>@]*)>?")
_DOMAIN = pattern(r"@?([\w-]+(?:\.[\w-]+)+)")


class Directory:
    """Some of the people, with the roster that finds them."""

    def __init__(self, individuals: Sequence[Individual], *, addresses: bool) -> None:
        self.individuals = individuals
        self.roster = Roster(_names(individual, addresses) for individual in individuals)

    def voices(self, positions: Iterable[int]) -> list[Voice]:
        return [voice for at in positions for voice in self.individuals[at].voices]


def _names(individual: Individual, addresses: bool) -> Iterable[str]:
    names = {individual.name}
    for author, name, address, login in individual.voices:
        names.update((author, name or "", login or "", address.partition("@")[0] if addresses and address else ""))
    return names - {""}


class People:
    def __init__(self, index: Index, joins: Joins) -> None:
        self._index, self._ties = index, joins.ties()
        self.joined, self.renamed, self.name = joins.individuals, joins.renamed, joins.name
        self._tokens: dict[str, dict[Voice, str]] = {}
        self._directories: dict[tuple[str, bool], Directory] = {}

    def tokens(self, role: str) -> dict[Voice, str]:
        if role not in self._tokens:
            self._tokens[role] = parties.voices(self._index, role)
        return self._tokens[role]

    def voices(self, roles: str) -> Iterable[Voice]:
        return dict.fromkeys(voice for role in roles for voice in self.tokens(role))

    def threads(self, voices: Sequence[Voice], roles: str) -> set[int]:
        tokens = [known[voice] for known in map(self.tokens, roles) for voice in voices if voice in known]
        return parties.threads(self._index, tokens) if tokens else set()

    def directory(self, roles: str, *, addresses: bool) -> Directory:
        if (roles, addresses) not in self._directories:
            everyone = self.individuals(self.voices(roles))
            self._directories[roles, addresses] = Directory(everyone, addresses=addresses)
        return self._directories[roles, addresses]

    def individuals(self, voices: Iterable[Voice]) -> list[Individual]:
        joined = self.joined
        ones = (joined.get(voice) or Individual(voice.author, (voice,)) for voice in voices)
        return list({one.voices[0]: one for one in ones}.values())

    def with_fellows(self, voices: Iterable[Voice]) -> list[Voice]:
        """These voices, and the others of the same people."""
        return [voice for one in self.individuals(voices) for voice in one.voices]

    def clues(self, voices: Iterable[Voice], given: Iterable[Clue] = ()) -> set[Clue]:
        """What others' mail may call these people by, with all that the user has tied to that."""
        own = {clue for voice in voices for clue in identity.clues_of(voice) if identity.is_telling(clue)}.union(given)
        return own.union(*(tie.clues for tie in self._ties if not own.isdisjoint(tie.clues)))

    def known_by(self, clues: set[Clue], roles: str) -> list[Voice]:
        found = (voice for voice in self.voices(roles) if not clues.isdisjoint(identity.clues_of(voice)))
        return [voice for voice in found if not dialects.is_bot(voice.author)]

    def meant(self, text: str, role: str, *, quoted: bool, forgiving: bool) -> tuple[list[Voice], list[str]]:
        """The voices that a term means, among writers and those of one more role; and the words to highlight."""
        roles = parties.PRESENT if role in parties.PRESENT else parties.PRESENT + role
        if (domain := _DOMAIN.fullmatch(text.lower())) and (voices := self._at_domain(domain[1], roles)):
            return voices, []
        if address := _ADDRESS.fullmatch(text.lower()):
            voices, highlights = self._at_address(address[1], roles), list[str]()
        else:
            voices, highlights = self._named(text, self.directory(roles, addresses=True), quoted, forgiving)
        if role not in parties.PRESENT:
            voices += self.known_by(self.clues(voices), role)
        return voices, highlights

    def _at_domain(self, domain: str, roles: str) -> list[Voice]:
        ends = f"@{domain}", f".{domain}"
        return [voice for voice in self.voices(roles) if voice.address and voice.address.lower().endswith(ends)]

    def _at_address(self, address: str, roles: str) -> list[Voice]:
        """An address that nobody has may be half typed."""
        begun = [voice for voice in self.voices(roles) if voice.address and voice.address.lower().startswith(address)]
        whole = [voice for voice in begun if (voice.address or "").lower() == address]
        tied = self.known_by(self.clues((), [("address", address)]), roles) if self._ties else []
        return self.with_fellows(whole + tied or begun)

    def _named(self, text: str, directory: Directory, quoted: bool, forgiving: bool) -> tuple[list[Voice], list[str]]:
        units = wording.units(directory.roster, text, exact=quoted)
        found = wording.literally(units) if units else set()
        if quoted:  # "Li Wang" is not "Li Wang Chen"
            found = {at for at in found if directory.individuals[at].name.casefold() == text.casefold()} or found
        if units and forgiving and not found:
            units = wording.units(directory.roster, text, exact=False)
            found = wording.forgivingly(units)
        return directory.voices(found), [word for unit in units for word in unit.highlights]
