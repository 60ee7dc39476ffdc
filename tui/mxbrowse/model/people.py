"""Who wrote something, and whether that is a bot."""

import re
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple, cast

_BOT = re.compile(r"\[bot\]$|[-_ .](?:ro)?bot(?:$|[-+@ ])|[-_](?:ci|jenkins|yetus)$", re.I)


class Person(NamedTuple):
    """What one message tells of its writer. Any part may be unknown."""

    name: str | None = None
    address: str | None = None
    login: str | None = None


class Voice(NamedTuple):
    """One way in which someone appears in mail: these fields of an event. A person may have several."""

    author: str
    name: str | None = None
    address: str | None = None
    login: str | None = None

    @property
    def full_name(self) -> str | None:
        """The display name, such as it is."""
        return self.name or (None if self.author in (self.login, self.address) else self.author)


# An event's voice, for use as a key or to be stored. It is a plain tuple: equal to the `Voice` and several times
# quicker to make, but without the names of its fields.
voice_of = cast(Callable[[object], Voice], attrgetter(*Voice._fields))


def sounds_like_a_bot(name: str) -> bool:
    """By the habits that all systems share. Each dialect knows its own bots besides."""
    return _BOT.search(name) is not None
