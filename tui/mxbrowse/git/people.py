"""What git knows of people: who the user is, and whom a clone's `.mailmap` takes for one person."""

import os
from pathlib import Path

from mxbrowse.base import git
from mxbrowse.base.errors import ArchiveError
from mxbrowse.base.patterns import pattern
from mxbrowse.base.text import one_line
from mxbrowse.model.identity import Clue, Tie, clues_in, pair
from mxbrowse.sources.mime import decode

_SETTINGS = r"^(user\.(name|email)|github\.user)$"
_PRIVATE_ADDRESS = pattern(r"([\w-]+)@users\.noreply\.")  # a forge's stand-in, which names the login
_ENTRY = pattern(r"(?m)^(?![ \t]*#)([^<>\n]*)<([^<>\n]*)>(?:([^<>\n#]*)<([^<>\n]*)>)?")


def user(folder: str | None) -> list[str]:
    """The user's address, full name and login, as `me` would list them. A clone's own settings come first."""
    try:
        said = git.run(folder or os.curdir, "config", "--get-regexp", _SETTINGS, check=False)
    except ArchiveError:  # without git, there is no such user
        return []
    values = {key: one_line(value) for key, _, value in (line.partition(" ") for line in decode(said).splitlines())}
    # A name of one word may be the login. As a first name it would match strangers.
    stated = [value if " " in value or "@" in value else f"@{value}" for value in values.values() if value]
    return stated + [f"@{login}" for login in _PRIVATE_ADDRESS.findall(values.get("user.email", ""))]


def mailmap(folder: str) -> list[Tie]:
    try:
        text = decode(Path(folder, ".mailmap").read_bytes())
    except OSError:  # a bare clone has it only in its history
        text = decode(git.run(folder, "cat-file", "blob", "HEAD:.mailmap", check=False))
    ties = []
    for name, address, old_name, old_address in (map(one_line, entry) for entry in _ENTRY.findall(text)):
        clues: list[Clue] = [clue for clue in clues_in(name) if clue[0] == "name"]
        clues += [("address", address.lower())] if address else []
        if old_address:
            clues.append(pair(old_name, old_address) if old_name else ("address", old_address.lower()))
        ties.append(Tie(name or None, tuple(clues)))
    return ties
