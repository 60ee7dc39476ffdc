"""The votes and comments in one mail of Gerrit's."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from mxbrowse.base.patterns import pattern
from mxbrowse.base.text import one_line, trim
from mxbrowse.dialects import forge
from mxbrowse.dialects.gerrit import links
from mxbrowse.model import Event, Stance, Verdict

_HEADING = pattern(r"\s*+Patch Set (\d{1,6}):?(.*)")
_COUNT = pattern(r"\n\(\d+ (?:inline )?comments?\)(?=\n|\Z)")
_VOTE = pattern(r"([A-Za-z][\w-]{0,60}?)([+-]\d{1,2})|-([A-Za-z][\w-]{0,60})")
# Before 2.6 a vote was sent as the description of its score.
_DESCRIBED_VOTES = {
    "Looks good to me, approved": "Code-Review+2",
    "Looks good to me, but someone else must approve": "Code-Review+1",
    "I would prefer that you didn't submit this": "Code-Review-1",
    "I would prefer that you didn't merge this": "Code-Review-1",
    "Do not submit": "Code-Review-2",
    "Do not merge": "Code-Review-2",
    "Verified": "Verified+1",
    "Fails": "Verified-1",
}
_TITLE = r"(File .{1,1000}?|Commit Message|Merge List|Patchset)"
_LINE = r"(?:PS\d{1,6}(?:, Line \d{1,9})?|Line \d{1,9}):"
# A file's title is under a link or a row of dots, or else above its first comment.
_FILE = pattern(
    rf"\n(?:(?:https?://\S+|\.{{20,}}+)\n{_TITLE}:?(?=\n)|\n{_TITLE}:(?=\n\n(?:https?://|Robot Comment |{_LINE})))"
)
_COMMENT = pattern(
    r"\n(?:Robot Comment from .{1,200}:\n)?(?:(?P<url>https?://\S+)(?: :)?\n)?"
    r"(?:Line \d{1,9}:.*\n(?=Line \d)){0,20}"
    r"(?:PS(?P<revision>\d{1,6})(?:, Line (?P<line>\d{1,9}))?|Line (?P<old_line>\d{1,9})):"
    r"(?P<source>(?: .*)?(?:\n {6,}:(?: .*)?(?=\n))*+)(?=\n|\Z)"
)
_PATHS = {"Commit Message": "/COMMIT_MSG", "Merge List": "/MERGE_LIST", "Patchset": None}


def events(event: Event, text: str, *, replies: bool) -> list[Event]:
    """`replies` is whether the footer says that some comment answers another."""
    heading = _HEADING.match(text)
    votes: list[Event] = []
    if heading:
        event = replace(event, revision=int(heading[1]))
        votes, other = _votes(event, heading[2])
        text = other + text[heading.end() :]
    text, counted = _COUNT.subn("\n", f"\n{text}\n", 1)
    cover, *pieces = _FILE.split(text) if counted else [text]
    inline = [
        comment
        for at in range(0, len(pieces), 3)
        for comment in _on_file(event, pieces[at] or pieces[at + 1], pieces[at + 2], replies)
    ]
    if votes:
        return [replace(votes[0], body=trim(cover)), *votes[1:], *inline]
    if cover.strip():
        return [replace(event, body=trim(cover).lstrip(" ")), *inline]
    return inline or [forge.notice(event, "reviewed")]


def _votes(event: Event, text: str) -> tuple[list[Event], str]:
    """The votes on the first line, and its other words if it has any: `Patch Set 2: Patch Set 1 was rebased`."""
    said = [_DESCRIBED_VOTES.get(part.strip(), part) for part in text.split(";") if part.strip() != "No score"]
    found = [_VOTE.fullmatch(word) for word in " ".join(said).split()]
    if not all(found):
        return [], text.strip()
    return [_vote(event, vote) for vote in found if vote], ""


def _vote(event: Event, vote: re.Match[str]) -> Event:
    score = int(vote[2] or 0)
    stance: Stance = "approve" if score > 0 else "request_changes" if score < 0 else "comment"
    action = f"withdrew the vote on {vote[3]}" if vote[3] else f"voted {vote[0]}"
    return replace(event, kind="verdict", action=action, verdict=Verdict(stance, vote[1] or vote[3], score))


def _on_file(event: Event, title: str, text: str, replies: bool) -> Iterator[Event]:
    path = _PATHS.get(title, one_line(title.removeprefix("File ")))
    event = replace(event, kind="review" if path else "comment", path=path)
    starts = list(_COMMENT.finditer(text))
    if (whole_file := trim(text[: starts[0].start() if starts else None])) != "":
        yield replace(event, body=whole_file)
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        if body := trim(text[start.end() : following.start() if following else None]):
            yield _comment(event, start, _without_parent(body, replies))


def _comment(event: Event, start: re.Match[str], body: str) -> Event:
    revision = int(start["revision"]) if start["revision"] else event.revision
    url = start["url"] or event.url
    event = replace(event, body=body, revision=revision, url=url, id=links.comment_id(url or ""))
    if not event.path:
        return event
    line = int(start["line"] or start["old_line"] or 0) or None
    first, *more = start["source"].split("\n")
    source = [first or " ", *(text.partition(":")[2] or " " for text in more)]
    numbers = f"@@ -{line},{len(source)} +{line},{len(source)} @@\n" if more else ""
    hunk = numbers + "\n".join(source) if start["source"] else None
    return replace(event, line=line, hunk=hunk, topic=f"{revision}:{event.path}:{line}")


def _without_parent(body: str, replies: bool) -> str:
    """A reply begins with one quoted line of its parent. A writer's own quote ends in an empty line."""
    quote, _, rest = body.partition("\n")
    added = quote.startswith("> ") and rest[:1] not in ("", "\n") and (replies or not rest.startswith(">"))
    return rest if added else body
