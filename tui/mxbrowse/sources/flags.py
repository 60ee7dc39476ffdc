"""Reads what a mail program noted of a message: whether it was seen, and whether it was deleted."""

import os
import re
from bisect import bisect_left
from collections.abc import Collection
from typing import Literal, NamedTuple

from msgspec.structs import replace

from mxbrowse.base.patterns import pattern
from mxbrowse.model import Message
from mxbrowse.sources.headers import Headers, first

Filing = Literal["seen", "unseen", "deleted"]

HEADERS = frozenset(
    {"status", "x-status", "x-mozilla-status", "x-mozilla-status2", "x-evolution", "x-gmail-labels", "x-imap"}
)
_MAILDIR_LETTERS = pattern(r"[:!;]2,([A-Za-z]*)$")
_PLACEHOLDER_SUBJECT = "DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA"
_PLACEHOLDER_SENDER = "Mail System Internal Data"
_MOZILLA_READ, _MOZILLA_EXPUNGED, _MOZILLA_DELETED_ON_SERVER = 0x1, 0x8, 0x200000
_EVOLUTION_DELETED, _EVOLUTION_SEEN = 0x2, 0x10
_APPLE_READ, _APPLE_DELETED = 0x1, 0x2
# An export names its labels in the account's language.
_UNREAD = {"unread", "ungelesen", "non lus", "no leídos", "da leggere", "ongelezen", "não lidos", "未読", "未读"}
_TRASH = {"trash", "bin", "papierkorb", "corbeille", "papelera", "cestino", "prullenbak", "lixeira", "ゴミ箱"}


class Flags(NamedTuple):
    seen: bool = False
    deleted: bool = False

    def on(self, messages: list[tuple[Message, bytes]]) -> list[tuple[Message, bytes]]:
        return [
            (replace(one, seen=self.seen, deleted=self.deleted or is_placeholder(one)), raw) for one, raw in messages
        ]


def is_placeholder(message: Message) -> bool:
    """Whether it is the false first message in which an IMAP server keeps its notes on an mbox."""
    return message.name == _PLACEHOLDER_SENDER or (
        message.subject == _PLACEHOLDER_SUBJECT and "x-imap" in message.headers
    )


def in_headers(headers: Headers) -> Flags:
    """Thunderbird and Gmail leave the Status of an earlier program as it was, so their own word counts first."""
    if "x-mozilla-status" in headers:
        status, more = _bits(first(headers, "x-mozilla-status")), _bits(first(headers, "x-mozilla-status2"))
        deleted = status & _MOZILLA_EXPUNGED or more & _MOZILLA_DELETED_ON_SERVER
        return Flags(bool(status & _MOZILLA_READ), bool(deleted))
    if "x-gmail-labels" in headers:
        labels = {label.strip().lower() for label in first(headers, "x-gmail-labels").split(",")}
        return Flags(labels.isdisjoint(_UNREAD), not labels.isdisjoint(_TRASH))
    if "x-evolution" in headers:
        status = _bits(first(headers, "x-evolution").partition("-")[2][:4])
        return Flags(bool(status & _EVOLUTION_SEEN), bool(status & _EVOLUTION_DELETED))
    status_letters, more_letters = _letters(first(headers, "status")), _letters(first(headers, "x-status"))
    return Flags("R" in status_letters, "D" in status_letters + more_letters)


def _bits(value: str) -> int:
    return int(value, 16) if re.fullmatch(r"[0-9A-Fa-f]{1,8}\s*", value) else 0


def _letters(value: str) -> str:
    """Trackers use these headers for words, such as RESOLVED."""
    return value if re.fullmatch(r"[ADFNORTU$ \t]*", value) else ""


def in_maildir_name(name: str) -> Filing | None:
    """`:2,` comes before the letters; where a file system has no colon, `!` or `;` stands for it."""
    found = _MAILDIR_LETTERS.search(name)
    if not found:
        return None
    return "deleted" if "T" in found[1] else "seen" if "S" in found[1] else "unseen"


def in_mh_folder(names: Collection[str], sequences: bytes) -> dict[str, Filing]:
    """A message's name is its number, with `,` or `#` before it once it is removed. A sequence lists the unseen."""
    listed = b" ".join(re.findall(rb"(?im)^unseen:(.*(?:\n[ \t].*)*)", sequences))
    ranges = [(int(low), int(high or low)) for low, high in re.findall(rb"(\d{1,18})(?:-(\d{1,18}))?", listed)]
    numbered = sorted((int(name), name) for name in names if name.isdecimal())
    filed: dict[str, Filing] = {name: "seen" for _, name in numbered}
    for low, high in ranges:
        within = numbered[bisect_left(numbered, (low,)) : bisect_left(numbered, (high + 1,))]
        filed |= {name: "unseen" for _, name in within}
    return filed | {name: "deleted" for name in names if name[0] in ",#" and name[1:].isdecimal()}


def as_headers(labels: Collection[str | bytes]) -> bytes:
    """The labels of a message in a Babyl file, as an mbox would hold them."""
    names = {os.fsdecode(label) for label in labels}
    return b"Status: %b\nX-Status: %b\n" % (b"O" if "unseen" in names else b"RO", b"D" if "deleted" in names else b"")


def in_property_list(plist: bytes) -> Flags | None:
    found = re.search(rb"<key>flags</key>\s*<integer>(\d{1,20})</integer>", plist)
    return Flags(bool(int(found[1]) & _APPLE_READ), bool(int(found[1]) & _APPLE_DELETED)) if found else None
