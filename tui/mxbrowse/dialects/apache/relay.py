"""What the dialects of Apache's GitHub relays share: links, and the names that match a snippet to its mail."""

import re
from functools import lru_cache

from mxbrowse.base.text import damage, squeeze
from mxbrowse.model import Event, Message, Record, ThreadKind
from mxbrowse.model.notes import Reading, Trust

_LINK = re.compile(
    r"(https?://[^/\s]+/([\w.-]+/[\w.-]+))/(?:(pull|issues|discussions)(?:/(\d{0,12}))?)?"
    r"(?:/?(?:#|/files/?\w*#)(issuecomment-|discussion_r|discussioncomment-|r)(\d{0,20}))?"
)
KINDS: dict[str, ThreadKind] = {"pull": "pr", "issues": "issue", "discussions": "discussion"}
_PATHS = {kind: path for path, kind in KINDS.items()}
# From this length on, a title can push the repository's name past a snippet's cut.
_LONG_TITLE = 120


class Link(Record, frozen=True):
    base: str  # the repository's URL
    repo: str
    kind: ThreadKind | None
    number: int | None
    anchor: str
    id: str | None

    def url(self) -> str | None:
        return f"{self.base}/{_PATHS[self.kind]}/{self.number}" if self.kind and self.number is not None else None

    def comment_url(self) -> str | None:
        url = self.url()
        return f"{url}#{self.anchor}{self.id}" if url and self.id else url


def link(url: str, *, cut: bool = False) -> Link | None:
    """Take a forge's link apart. In one that is `cut`, the last number may be short of digits, and is left out."""
    found = _LINK.match(url)
    if not found:
        return None
    base, repo, path, number, anchor, id = found.groups()
    number = None if cut and url[found.end(4) :] == "" else number
    anchor = "discussion_r" if anchor == "r" else anchor or ""
    return Link(base, repo, KINDS.get(path), int(number) if number else None, anchor, None if cut else id or None)


def reading(
    message: Message,
    where: Link | None,
    number: int | None,
    kind: ThreadKind,
    title: str,
    events: list[Event],
    *,
    sure: bool = True,
    trust: Trust = Trust.STATED,
) -> Reading:
    """A relayed mail's reading. A snippet is not `sure` of a number that the page may have damaged."""
    repo = where.repo if where else None
    names: tuple[str, ...] = ()
    digits = "" if number is None else str(number)
    doubtful = not sure or repo is None
    if doubtful or (len(digits) > 3 and _is_damaged(digits)) or len(title) > _LONG_TITLE:
        # Both sides make these names from damaged values, so a snippet and its whole mail arrive at the same ones.
        first, short = events[0], damage(digits)
        what = damage(first.id) if first.id else f"{first.kind}:{first.author}"
        names = (f"{repo}#{short}:{what}", f"#{short}:{damage(squeeze(title))[:40]}")[: 2 if title else 1]
    return Reading(
        kind,
        tuple(events),
        title,
        trust,
        home=f"{repo or ''}#{digits}" if digits else f"{repo or ''}#?{damage(squeeze(title))[:40] or message.id}",
        repo=repo,
        number=number,
        url=where.url() if where else None,
        follows=names if doubtful else (),
        aliases=() if doubtful else names,
        mirrored=True,
    )


@lru_cache(maxsize=1024)
def _is_damaged(digits: str) -> bool:
    return damage(digits) != digits


def dedent(text: str, width: int) -> str:
    """Take off the margin that a relay puts before each line. Text that follows a line break is expected."""
    return text.replace("\n" + " " * width, "\n")
