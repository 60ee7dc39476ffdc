"""Apache's GitBox relay of pull requests and issues, in its three layouts from December 2016 on."""

import re
from functools import lru_cache

from msgspec.structs import replace

from mxbrowse.base.text import damage, one_line, trim
from mxbrowse.dialects.apache import relay
from mxbrowse.dialects.footers import without_bot_footer, without_cut_footer
from mxbrowse.model import Event, EventKind, Message, ThreadKind, diffs
from mxbrowse.model.notes import Reading, Trust

_ACTION = (
    r"(opened|closed|merged|commented|edited|removed) (?:a new |a comment on |on )?"
    r"((?:a change|a diff|code) in )?(pull request|issue|PR),? #(\d{0,12}):"
).replace(" ", r"\s")
_FIRST_LINE = re.compile(rf"\s{{0,20}}(\S{{1,60}})\s{_ACTION}")
_URL_LINE = re.compile(r"\n {0,8}URL:\s{0,4}(\S*)")
# A snippet may have lost its line breaks, and a title may hold "URL:" too.
_CUT_URL = re.compile(r"\sURL:\s{0,4}(https?://\S{0,300}/(?:pull|issues)/\S*|\S*\Z)")
_NUMBERED_SUBJECT = re.compile(rf"\[GitHub\] (?:\[[^]]{{1,100}}\] )?\S{{1,60}} {_ACTION} ?(.*)")
_TAGGED_SUBJECT = re.compile(r"(?:Re: )?(?:\[[^]]{1,40}\] )??(?:Re: )?\[(?:PR|I|GH)\] (.*)", re.I)
_FILE = re.compile(r"##########(?:(?<=\n#{10})|(?<=\n #{10}))\n ?(?:File path: (.*)|(.*):)\n ?#{10}(?=\n)")
_REMARK = re.compile(r"Review [Cc]omment:(?:(?<=\n.{15})|(?<=\n .{15}))")
_CUT_FILE = re.compile(r"(?:File\spath:\s)?(.*?)(?::?\s(#{1,3})(?:\s|$)|$)", re.S)
_CUT_REMARK = re.compile(r"\sReview\s[Cc]omment:")
_KINDS: dict[str, EventKind] = {"opened": "opened", "closed": "closed", "merged": "merged"}


def read(message: Message) -> Reading | None:
    text, snippet = message.text, message.form == "snippet"
    first = _FIRST_LINE.match(text)
    if not first:
        return None
    author, verb, inline, noun, digits = first.groups()
    url = (_CUT_URL if snippet else _URL_LINE).search(text, first.end(), first.end() + 2000)
    where = relay.link(url[1], cut=snippet and url.end() == len(text) and "#" in url[1]) if url else None
    if not snippet and not (where and digits):
        return None
    subject = _NUMBERED_SUBJECT.search(message.subject) if "[GitHub] " in message.subject else None
    stated = subject[4] if subject and (subject[4] == digits or damage(subject[4]) == digits) else ""
    number = int(stated or digits) if stated or digits else None
    kind: ThreadKind = (where and where.kind) or ("issue" if noun == "issue" else "pr")
    if where and where.number != number:
        where = replace(where, number=number)
    event = Event(
        _KINDS.get(verb, "review" if inline else "comment"),
        author,
        message.date,
        id=where.id if where else None,
        url=where.comment_url() if where else None,
        edited=verb == "edited",
        removed=verb == "removed",
        snippet=snippet,
    )
    rest = text[url.end() :] if url else ""
    events = [_from_snippet(event, rest, text)] if snippet else _from_mail(event, without_bot_footer(rest))
    in_body = text[first.end() : url.start() if url else len(text)]
    title, trust = _title(
        message.subject, subject[5] if subject else "", in_body, where.repo if where else "", snippet, not url
    )
    return relay.reading(message, where, number, kind, title, events, sure=not snippet or bool(stated), trust=trust)


@lru_cache(maxsize=1024)
def _title(subject: str, in_subject: str, in_body: str, repo: str, snippet: bool, cut: bool) -> tuple[str, Trust]:
    in_body = one_line(in_body)
    if snippet and not in_subject and in_body:
        return (f"{in_body}…", Trust.GUESSED) if cut else (in_body, Trust.DAMAGED)
    if title := (in_subject or in_body if snippet else in_body or in_subject):
        return title, Trust.STATED
    tagged = _TAGGED_SUBJECT.match(subject)
    title = tagged[1] if tagged else subject.removeprefix("Re: ")
    name = repo.partition("/")[2]
    if title.endswith((f" [{name}]", f" ({name})")):
        title = title[: -len(name) - 3]
    return title, Trust.STATED if tagged else Trust.GUESSED


def _from_mail(event: Event, text: str) -> list[Event]:
    if event.kind == "review" and len(pieces := _FILE.split(text)) > 1:
        # The link is the first comment's. The others of a batch come with no id.
        other = replace(event, id=None, url=event.url and event.url.partition("#")[0])
        blocks = zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
        return [
            _review(other if at else event, old or new, block, new is None)
            for at, (old, new, block) in enumerate(blocks)
        ]
    if event.kind in ("closed", "merged"):
        at = diffs.find_diff(text)
        return [event if at is None else replace(event, diff=trim(text[at:]))]
    body = trim(relay.dedent(text, 3))
    return [replace(event, body="" if body == "(no comment)" else body)]


def _review(event: Event, path: str, block: str, older: bool) -> Event:
    hunk, *said = _REMARK.split(block, 1)
    remark = said[0] if said else ""
    if older and remark.startswith("\n       ") and not hunk.startswith("\n @@"):
        remark = "\n" + remark[5:]  # the 2020 layout indents the first line by four more
    hunk = _without_margin(hunk[1:]).rstrip()
    body = trim(relay.dedent(remark, 3))
    return replace(event, path=one_line(path) or None, hunk=hunk or None, line=diffs.last_line(hunk), body=body)


def _without_margin(hunk: str) -> str:
    """The oldest layout puts a space before the `@@` line. Copies that were indented have it on every line."""
    if not hunk.startswith(" @@"):
        return hunk
    lines = hunk.rstrip().split("\n")
    shifted = all(line[:2] in ("  ", " +", " -", " @", " \\", " ") for line in lines)
    if shifted and any(line[:2] in (" +", " -") for line in lines):
        return "\n".join(line[1:] for line in lines)
    return hunk[1:]


def _from_snippet(event: Event, text: str, snippet: str) -> Event:
    if event.kind in ("closed", "merged"):
        return event
    text, whole = without_cut_footer(text, snippet)
    if event.kind != "review":
        body = text.strip()
        return replace(event, body="" if body == "(no comment)" else body, truncated=not whole)
    text = text.strip().lstrip("#").strip()
    file = _CUT_FILE.match(text)
    assert file
    path = "" if "File path:".startswith(one_line(text)) else one_line(file[1]).removesuffix(":")
    if path and not file[2] and not text.endswith(":") and not re.search(r"\w\.\w+$", path[-20:]):
        path += "…"
    hunk, *said = _CUT_REMARK.split(" " + text[file.end() :], 1)
    if not said:
        hunk = re.sub(r"\sReview(?:\s[Cc][a-z]*)?$", "", hunk)
    return replace(event, path=path or None, hunk=hunk.strip() or None, body="".join(said).strip(), truncated=not whole)
