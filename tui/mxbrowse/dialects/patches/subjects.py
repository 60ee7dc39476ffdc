"""Reads the tags before a patch's title: `[list] [RFC PATCH net v2 3/6]`."""

import re
from functools import lru_cache

from msgspec.structs import replace

from mxbrowse.base.patterns import pattern
from mxbrowse.model import Record

_TAG = pattern(r"(?:\(subset\) ?)?\[([^]]{0,120})\](:? *)")
_WORD = pattern(
    r"(?<![a-z])(?:(?:RFC|RESEND)?(PATCH)(?:SET)?|(RFC)|(PULL)|RESEND|(COMMITTED|PUSHED))(?![a-uw-z])", re.I
)
_VERSION = pattern(r"(?:(?<![a-z0-9.])|(?<=PATCH)|(?<=RFC))v(\d{1,3})(\.\d)?(?![\d.a-z])", re.I)
_PART = pattern(r"(?<![\d./])(\d{1,4}) ?(?:/|of) ?(\d{1,4})(?![\d./])")
# "for-6.9" names the next release, and a bare number an old one.
_BRANCH = pattern(r"\b(?:stable|autosel|backport|sru)\b|(?<!for.)(?<![\w.])v?\d+\.\d+(?:\.[\dxy]+)*", re.I)
_MOST_TAGS = 8


class Subject(Record, frozen=True):
    title: str
    word: str | None = None  # the strongest of "patch", "pull" and "rfc" that the tags say
    version: int | None = None
    label: str = "v1"
    part: tuple[int, int] | None = None
    branch: str = ""  # that a backport is for
    others: str = ""  # whatever else the tags say
    committed: bool = False  # it is sent for the record, after it landed

    @property
    def tagged(self) -> bool:
        return bool(self.word or self.version or self.part or self.committed)


@lru_cache(maxsize=1024)  # replies repeat the subject
def parse(subject: str) -> Subject:
    """Tags after the last that speaks of a patch belong to the title, unless they touch it."""
    tags: list[str] = []
    at = end = known = 0
    while len(tags) < _MOST_TAGS and (tag := _TAG.match(subject, at)):
        tags.append(tag[1])
        if _speaks_of_a_patch(tag[1]) or (known and end == at and subject[at - 1] == "]"):
            end, known = tag.end(), len(tags)
        at = tag.end()
    return replace(_from_tags(" ".join(tags[:known])), title=subject[end:]) if known else Subject(subject)


@lru_cache(maxsize=1024)
def _speaks_of_a_patch(tag: str) -> bool:
    return bool(_WORD.search(tag) or _PART.search(tag) or _VERSION.search(tag))


@lru_cache(maxsize=1024)
def _from_tags(tags: str) -> Subject:
    words = {word.lower() for found in _WORD.findall(tags) for word in found}
    version, part = _VERSION.search(tags), _PART.search(tags)
    rest = _WORD.sub("", _PART.sub("", _VERSION.sub("", tags))).lower()
    return Subject(
        "",
        next((word for word in ("patch", "pull", "rfc") if word in words), None),
        int(version[1]) if version else None,
        f"v{int(version[1])}{version[2] or ''}" if version else "v1",
        (int(part[1]), int(part[2])) if part else None,
        " ".join(_BRANCH.findall(rest)),
        " ".join(rest.split()),
        not words.isdisjoint(("committed", "pushed")),
    )
