"""Tells bots from people, by name."""

import re
from collections.abc import Collection

_BOT = re.compile(
    r"\[bot\]$|[-_ .](?:ro)?bot(?:$|[-+@ ])|[-_](?:ci|yetus|jenkins)$"
    r"|^(?:copilot|codecov|coveralls|sonarcloud|syzbot|asfgit|amplabjenkins|sparkqa|flinkbot|asfbot|github-actions)\b",
    re.I,
)


def is_bot(name: str | None, also: Collection[str] = ()) -> bool:
    """`also` holds the user's own names of bots, in lower case."""
    return name is not None and (name.lower() in also or _BOT.search(name) is not None)
