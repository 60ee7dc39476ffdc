"""Who wrote something, and whether that is a bot."""

import re
from typing import NamedTuple

_BOT = re.compile(r"\[bot\]$|[-_ .](?:ro)?bot(?:$|[-+@ ])|[-_](?:ci|jenkins|yetus)$", re.I)


class Person(NamedTuple):
    """What one message tells of its writer. Any part may be unknown."""

    name: str | None = None
    address: str | None = None
    login: str | None = None


def sounds_like_a_bot(name: str) -> bool:
    """By the habits that all systems share. Each dialect knows its own bots besides."""
    return _BOT.search(name) is not None
