"""Works out which voices are one person, and what to call that person. It joins only on evidence."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from mxbrowse.base.patterns import pattern
from mxbrowse.base.words import words
from mxbrowse.model.people import Voice

# A kind of evidence and its value, such as ("address", "ada@example.org").
Clue = tuple[str, str]

_ASIDE = pattern(r"\([^()]*\)|\[[^][]*\]")
_WRITTEN_WHOLE = pattern("[\u3400-\u9fff\uac00-\ud7af]{2}")  # Chinese and Korean names have no space
_NAME_AND_ADDRESS = pattern(r"([^<>]*)<([^<>]+)>")
_ROLE = pattern(
    r"(?:no-?reply|do-?not-?reply|notifications?|devnull|root|nobody|git|gitgitgadget|jira|gerrit|gitlab|bugzilla"
    r"|bugs|reviews?|phabricator|jenkins|ci|(?:ro)?bot|mailer-daemon|dev|devel|users?|commits|lists?)(?:[-+][^@]*)?@"
    r"|[^@]*[-_.](?:no-?reply|bot|daemon|dev|devel|list|commits)@|[^@]*@(?:lists?\.|googlegroups\.com$)"
)


class Tie(NamedTuple):
    """The user's word, or a mailmap's, that these clues are one person."""

    name: str | None
    clues: tuple[Clue, ...]


class Individual(NamedTuple):
    name: str
    voices: tuple[Voice, ...]


@lru_cache(maxsize=4096)
def _name_words(name: str) -> tuple[tuple[str, ...], bool]:
    """A name's words, first name first, and whether they are a full name. An initial is no part of one."""
    last, comma, first = _ASIDE.sub(" ", name).partition(",")
    name = f"{first} {last}" if comma else last
    parts = [found for part in name.split() if (found := words(part))]
    full = sum(len("".join(part)) > 1 for part in parts) > 1 or bool(_WRITTEN_WHOLE.search(name.replace(" ", "")))
    return tuple(word for part in parts for word in part), full and "@" not in name


def _name_clue(name: str) -> Clue:
    parts, full = _name_words(name)
    return ("name", " ".join(parts)) if full else ("nickname", name.casefold())


def clues_of(voice: Voice) -> Iterator[Clue]:
    name, address = voice.full_name, voice.address and voice.address.lower()
    if voice.login:
        yield "login", voice.login.lower()
    elif not address and voice.author.islower() and " " not in voice.author:  # a login that is not called one
        yield "login", voice.author.lower()
    if address:
        yield "address", address
    if name:
        yield _name_clue(name)
    if name and address:
        yield pair(name, address)


def is_telling(clue: Clue) -> bool:
    """Whether it could not as well be someone else's."""
    return clue[0] in ("login", "name") or (clue[0] == "address" and not _ROLE.match(clue[1]))


def pair(name: str, address: str) -> Clue:
    """A name at an address, which tells apart those who share it."""
    return "pair", f"{name.casefold()} <{address.lower()}>"


def clues_in(spelling: str) -> tuple[Clue, ...]:
    """What a user means by a name, an address, `Name <address>`, a login or `@login`."""
    spelling = spelling.strip()
    if both := _NAME_AND_ADDRESS.fullmatch(spelling):
        name = _name_clue(both[1].strip(' "'))
        return (*([name] if name[0] == "name" else []), ("address", both[2].strip().lower()))
    if spelling.startswith("@"):
        return (("login", spelling[1:].lower()),)
    if "@" in spelling:
        return (("address", spelling.lower()),)
    return ("login", spelling.lower()), _name_clue(spelling)


class _Sets:
    """Disjoint sets of voices."""

    def __init__(self, voices: Iterable[Voice]) -> None:
        self._members = {voice: [voice] for voice in voices}

    def of(self, voice: Voice) -> list[Voice]:
        return self._members[voice]

    def distinct(self, voices: Iterable[Voice]) -> list[list[Voice]]:
        return list({id(members): members for members in map(self.of, voices)}.values())

    def join(self, voices: Iterable[Voice]) -> None:
        largest, *others = sorted(self.distinct(voices), key=len, reverse=True)
        for members in others:
            largest += members
            self._members.update(dict.fromkeys(members, largest))


def join(
    threads: Mapping[Voice, int], lists: Collection[str], is_bot: Callable[[str], bool], ties: Sequence[Tie] = ()
) -> list[Individual]:
    """Those who have several voices, or go by another name than their voice.

    `threads` counts each voice's threads, and `lists` has the List-Ids. Of the `ties` that name one person, the last
    gives the name.
    """
    holders: dict[Clue, list[Voice]] = defaultdict(list)
    for voice in threads:
        for clue in clues_of(voice):
            holders[clue].append(voice)
    sets = _Sets(threads)
    for voices in _sharing("login", holders).values():
        sets.join(voices)
    for address, voices in _sharing("address", holders, is_bot).items():
        if address.replace("@", ".") not in lists and _is_personal(address, voices):
            sets.join(voices)
    for voices in _sharing("name", holders, is_bot).values():
        # Two accounts with one full name are two people.
        if sum(any(voice.login for voice in members) for members in sets.distinct(voices)) < 2:
            sets.join(voices)
    named = [(tie, voices) for tie in ties if (voices := _tied(tie, holders, is_bot))]
    for _, voices in named:
        sets.join(voices)
    given = {id(sets.of(voices[0])): tie.name for tie, voices in named if tie.name}
    return [
        Individual(given.get(id(voices)) or _best_name(voices, threads), tuple(sorted(voices, key=str)))
        for voices in sets.distinct(threads)
        if len(voices) > 1 or given.get(id(voices), voices[0].author) != voices[0].author
    ]


def _sharing(
    kind: str, holders: Mapping[Clue, list[Voice]], is_bot: Callable[[str], bool] = lambda name: False
) -> dict[str, list[Voice]]:
    """The clues of one kind that several people's voices have, in an order that does not depend on the mail's."""
    shared = sorted(clue for clue, voices in holders.items() if clue[0] == kind and len(voices) > 1)
    people = {clue[1]: [voice for voice in holders[clue] if not is_bot(voice.author)] for clue in shared}
    return {value: voices for value, voices in people.items() if len(voices) > 1}


def _tied(tie: Tie, holders: Mapping[Clue, list[Voice]], is_bot: Callable[[str], bool]) -> list[Voice]:
    """A bot that sends from someone's address is not meant by that address."""
    found = [(clue, voice) for clue in tie.clues for voice in holders.get(clue, ())]
    meant_for_bots = tie.name is not None and is_bot(tie.name)
    return [voice for clue, voice in found if clue[0] != "address" or meant_for_bots or not is_bot(voice.author)]


def _is_personal(address: str, voices: Sequence[Voice]) -> bool:
    """An address is one person's if its names are forms of one name. One named after its owner may have had another."""
    if _ROLE.match(address) or "@" not in address:
        return False
    spellings = {_name_words(name)[0] for voice in voices if (name := voice.full_name) and "@" not in name}
    names = sorted((name for name in spellings if name and name[0].isascii()), key=lambda name: (len(name), name))
    others = [name for name in names if not _are_alike(name, names[-1])]
    mailbox = address.partition("@")[0].rstrip("0123456789")
    return not others or (sum(len(name) > 1 for name in others) < 2 and any(_is_after(mailbox, n) for n in names))


def _are_alike(one: tuple[str, ...], longer: tuple[str, ...]) -> bool:
    return set(one) <= set(longer) or one[-1] == longer[-1] or "".join(one) in "".join(longer)


def _is_after(mailbox: str, name: tuple[str, ...]) -> bool:
    initials = "".join(word[0] for word in name)
    return any(word in mailbox for word in name if len(word) > 2) or initials.startswith(mailbox or "?")


def _best_name(voices: Sequence[Voice], threads: Mapping[Voice, int]) -> str:
    """A login, since that is what reviews call people by; else the full name that is used most."""
    uses: dict[str, int] = defaultdict(int)
    for voice in voices:
        uses[voice.author] += threads[voice]
    logins = {voice.login for voice in voices}

    def merit(name: str) -> tuple[object, ...]:
        legible = "\ufffd" not in name and "?" not in name and "@" not in name
        return name in logins, legible, _name_words(name)[1], uses[name], not name.isascii(), name.istitle(), name

    return max(uses, key=merit)
