"""Notes whom a text calls on and whether it answers by quoting, since the index keeps only its start."""

from msgspec.structs import replace

from mxbrowse.base.patterns import pattern
from mxbrowse.model import Event
from mxbrowse.model.notes import Reading

# `@login`, Gerrit's `@address` and JIRA's `[~login]`, but no address, hunk header, annotation with arguments or team.
_MENTION = pattern(r"@(?<![\w@.+/`-]@)(\w[\w-]{0,38}+(?:[.+][\w-]{1,40}+){0,3}+(?:@[\w.-]{1,80}\w)?+)(?![\w/(@])")
_BRACKETED = pattern(r"\[~([\w.@+-]{1,80})\]")
_NOT_OWN = pattern(r"(?m)^(?:[ \t]{0,8}```(?s:.*?)(?:```|\Z)|[ \t]{0,8}>.*)")
_ATTRIBUTION = pattern(r"[:：] ?\n\s{0,4}>")
_MOST = 50


def noted(reading: Reading) -> Reading:
    """The reading itself, if there is nothing to note."""
    for event in reading.events:
        body = event.body
        if ("@" in body or ">" in body or "~" in body) and reading.kind != "commit":
            return replace(reading, events=tuple(map(_noted, reading.events)))
    return reading


def _noted(event: Event) -> Event:
    body = event.body
    if event.kind == "comment" and ">" in body and (body.startswith(">") or _ATTRIBUTION.search(body)):
        event = replace(event, quoting=True)
    if ("@" in body and _MENTION.search(body)) or ("~" in body and _BRACKETED.search(body)):
        own = _NOT_OWN.sub("", body) if ">" in body or "```" in body else body
        found = _MENTION.findall(own) + (_BRACKETED.findall(own) if "~" in own else [])
        event = replace(event, mentions=tuple(dict.fromkeys(found[:_MOST])))
    return event
