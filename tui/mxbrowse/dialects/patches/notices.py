"""Reads a maintainer's word that a patch was applied. Every function takes a reply's own words, without quotes."""

import re

from mxbrowse.base.text import one_line
from mxbrowse.model import Commit

_APPLIED = re.compile(
    r"^ {0,4}(?:thanks?(?: you)?[,.!] {1,4})?(?:(?:this|the|patch(?:es|set)?|series|all|both|was|is|now) ){0,4}"
    r"(?:applied(?:[,.!]| to | for | with| as | patch(?:es)? #?\d|$)"
    r"|(?:queued|merged|pushed)(?: up)?(?:[,.!] {1,4}thank|[.!]?$| (?:to|for|into) \S))",
    re.M | re.I,
)
_I_APPLIED = re.compile(
    r"\bI(?:'ve| have| went ahead and)? (?:now )?(?:applied|queued|merged) "
    r"(?:this|these|it|them|both|the)(?: \w{1,10})?(?: up)?\s(?:to|for|into)\s"
)
# People also apply a patch to their own tree, to try it.
_TRIED = re.compile(r"\b(?:test(?:ed|ing)|tried|fail(?:s|ed)|local(?:ly)?|but)\b", re.I)
_APPLIED_AS = re.compile(
    r"\[([^]\n]{1,80})\] (.{1,300})\n\s{1,20}(?:commit: ([0-9a-f]{7,40})\b|(https?://\S{1,200}/c/([0-9a-f]{7,40}))\b)"
)
_APPLIED_LINK = re.compile(r"(https?://git\.\S{1,200}(?:/c/|/commit/\?(?:h=[^\s&]{1,80}&)?id=)([0-9a-f]{7,40}))\b")
_SOME = re.compile(r"subset|patch(?:es)? #?\d|\d ?- ?\d{1,4} ", re.I)


def says_applied(own: str) -> bool:
    """Whether a sentence begins "Applied". The word also starts a line where "cannot be applied" was wrapped."""
    if _I_APPLIED.search(own) and not _TRIED.search(own):
        return True
    return any(_starts_sentence(own, found) for found in _APPLIED.finditer(own))


def opens_with_notice(own: str) -> bool:
    return _APPLIED.match(own) is not None


def _starts_sentence(own: str, found: re.Match[str]) -> bool:
    return found[0].lstrip()[0].isupper() or not own[max(0, found.start() - 2) : found.start()].strip("\n.,:!")


def names_some(own: str) -> bool:
    """Whether a notice speaks of a part of its series."""
    return _SOME.search(own) is not None


def landed(own: str, maintainer: str | None, subject: str, authors: dict[str, str | None]) -> tuple[Commit, ...]:
    """The commits that a notice names. A bare link is to the patch with `subject`; `authors` is by subject."""
    if not re.search("applied|queued|merged|pushed", own, re.I):
        return ()
    named = [(one_line(title), sha or linked, url) for _, title, sha, url, linked in _APPLIED_AS.findall(own)]
    if not named and says_applied(own):
        named = [(subject, sha, url) for url, sha in _APPLIED_LINK.findall(own)]
    evidence = f"applied notice from {maintainer}"
    return tuple(
        Commit(sha, title, authors.get(title), link="exact", evidence=evidence, url=url or None)
        for title, sha, url in named
    )
