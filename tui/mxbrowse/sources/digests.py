"""Splits text that has no headers: the snippets of a search page, and squash-commit logs."""

import re
from itertools import pairwise

from mxbrowse.base.text import clean, one_line, short_hash, squeeze, trim
from mxbrowse.model import Message
from mxbrowse.sources.mime import decode

# How each kind of bot mail begins. A space may be a line break, since the page wraps, or a no-break space.
_OPENINGS = (
    r"\S{1,60} (?:opened a new (?:pull request|issue),?|(?:closed|merged) (?:pull request|issue|PR)"
    r"|(?:commented|(?:edited|removed) a comment) on (?:(?:a change|code) in )?(?:issue|pull request|PR)) #\d*:",
    r"Git[Hh]ub user \S{1,60} (?:opened|reopened|commented|closed|created|added|edited|deleted) ",
    r"This is an automated email from the ASF",
    r"Repository: \S{1,100} Updated Branches:",
)
_ANY_OPENING = "|".join(_OPENINGS).replace(" ", r"[\s\xc2\xa0]{1,8}").encode()
_START = re.compile(b"^(?:\xef\xbb\xbf)?[ \t]{0,8}(?:%b)" % _ANY_OPENING, re.M)
_FURNITURE = re.compile(
    rb"^[ \t]{0,8}(?:[\d,]{1,9} - [\d,]{1,9} of [\d,]{1,9} matches|Mail list logo|Site Navigation)[ \t\r]*$", re.M
)
_LINE = re.compile(rb"^[ \t]*+\S.*", re.M)
_SUBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:Re: )?(?:\[[\w./ -]+\] |\([\w.-]+\) |\S+ git commit: )")
_TRAILER = re.compile(rb"^(?:Signed-off-by|Co-authored-by): ", re.M | re.I)
_MOST_LEADING_LINES = 60


def is_digest(head: bytes) -> bool:
    found = _START.search(head)
    return found is not None and len(_LINE.findall(head, 0, found.start())) <= _MOST_LEADING_LINES


def is_log(head: bytes) -> bool:
    """Whether text is a squash message: bullets, perhaps under a title, with a sign-off or a `(#N)` title."""
    lines = [line.rstrip() for line in _LINE.findall(head)[:2]]
    titled = bool(lines) and re.search(rb"\(#\d+\)$", lines[0][-20:]) is not None
    return any(line.startswith(b"* ") for line in lines) and (titled or _TRAILER.search(head) is not None)


def split(data: bytes) -> list[tuple[int, int]]:
    """Where each snippet starts and ends, with its subject line if it has one, and without page furniture."""
    starts = [found.start() for found in _START.finditer(data)]
    lines = [found.span() for found in _LINE.finditer(data) if not _FURNITURE.match(found[0])]
    opening = set(starts)
    headed = sum(1 for above, line in pairwise(lines) if line[0] in opening and _SUBJECT.match(data, *above))
    if 2 * headed > len(starts):
        return _pairs(data, lines, opening)
    extents = []
    for start, end in pairwise([*starts, len(data)]):
        furniture = _FURNITURE.search(data, start, end)
        extents.append((start, furniture.start() if furniture else end))
    return extents


def _pairs(data: bytes, lines: list[tuple[int, int]], opening: set[int]) -> list[tuple[int, int]]:
    """Pair each subject line with the one-line snippet under it. People's mail lies between the bots'."""
    extents: list[tuple[int, int]] = []
    at = 0
    while at < len(lines):
        start, end = lines[at]
        heads_bot_mail = at + 1 < len(lines) and lines[at + 1][0] in opening
        heads_other = at + 1 < len(lines) and not (at + 2 < len(lines) and lines[at + 2][0] in opening)
        if start not in opening and (heads_bot_mail or (heads_other and (extents or _SUBJECT.match(data, start, end)))):
            at += 1
            extents.append((start, lines[at][1]))
        elif start in opening or (extents and _SUBJECT.match(data, start, end)):
            extents.append((start, end))
        elif extents:
            extents[-1] = (extents[-1][0], end)
        at += 1
    return extents


def _page_text(raw: bytes) -> str:
    """A browser's copy of a page may have no-break spaces where the mail had plain ones."""
    return clean(decode(raw)).replace("\xa0", " ")


def snippet(raw: bytes) -> Message:
    subject, _, rest = (b"", b"", raw) if _START.match(raw) else raw.partition(b"\n")
    # A page has no blank lines and no indentation of its own, so any that a copy gained mean nothing.
    text = "\n".join(filter(None, map(str.strip, _page_text(rest).split("\n"))))
    title = one_line(decode(subject))
    return Message(f"snippet:{short_hash(squeeze(text) or title)}", text, title, form="snippet")


def log(raw: bytes) -> Message:
    text = "\n".join(filter(None, map(str.rstrip, trim(_page_text(raw)).split("\n"))))
    return Message(f"log:{short_hash(squeeze(text))}", text, form="log")
