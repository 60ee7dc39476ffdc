"""Takes a commit message apart."""

import re

from msgspec.structs import replace

from mxbrowse.base.text import one_line, trim
from mxbrowse.model import Commit
from mxbrowse.model.notes import Reading
from mxbrowse.sources.headers import sender

TRAILER = re.compile(r"(?:[A-Z][A-Za-z]*(?:-[A-Za-z]+)+|Fixes|Link|Closes|Cc|CC): \S")


def commit(sha: str | None, message: str, author: str | None) -> Commit:
    """A landed commit with its subject, the rest of its message, and its trailers."""
    subject, _, rest = message.strip().partition("\n")
    lines = rest.rstrip().split("\n")
    at = len(lines)
    while at and (TRAILER.match(lines[at - 1]) or not lines[at - 1].strip()):
        at -= 1
    trailers = tuple([one_line(line) for line in lines[at:] if line.strip()])
    return Commit(sha, one_line(subject), person(author), message=trim("\n".join(lines[:at])), trailers=trailers)


def person(value: str | None) -> str | None:
    """The name in `Name <address>`, else the address."""
    name, address = sender(value or "")
    return name or address


def in_own_thread(reading: Reading, sha: str) -> Reading:
    """A reading in the thread of one commit."""
    key = f"{reading.repo or 'commit'}@{sha[:12]}"
    return replace(reading, home=key.lower(), key=key, label=sha[:7])
