"""Patches sent by mail, and the replies to them. `patch_threads` completes the replies."""

import re

from msgspec.structs import replace

from mxbrowse.base.text import trim
from mxbrowse.dialects import commits, plain
from mxbrowse.model import Commit, Message, ThreadKind, diffs
from mxbrowse.model.notes import Reading, Series, Trust

_SUBJECT = re.compile(
    r"(?:\(subset\) |\[[^]]{1,60}\] ?){0,4}?\[([^]]{0,60}?\b(?:PATCH(?:SET)?|RFC)(?![a-uw-z])[^]]{0,60})\] ?(.*)", re.I
)
_VERSION = re.compile(r"(?:\b|PATCH|RFC|_)v(\d{1,3})\b", re.I)
_PART = re.compile(r"\b(\d{1,4})/(\d{1,4})\b")
_CHANGE_ID = re.compile(r"^change-id: (\S+)", re.M)
_EARLIER_VERSION = re.compile(
    r"^[-* \[]{0,4}(?:Link to |Changes (?:since|from) )?v\d{1,3}\W{1,9}https?://\S{1,100}?/([^/\s]{1,200}@[\w.-]+)",
    re.M | re.I,
)
_AFTER_DIFF = re.compile(r"\n(?:---)?\nbase-commit: [0-9a-f]")
_STAT_LINE = re.compile(
    r" ?(?:\S.{0,300}? \| +(?:\d+|Bin)\b|\d+ files? changed|(?:create|delete) mode \d|mode change \d"
    r"|(?:rename|copy|rewrite) .{1,500}\(\d+%\)$)"
)
_DAY = 24 * 60 * 60
# From this length on, two people are unlikely to choose the same title for different work.
_UNIQUE_TITLE = 40


def read(message: Message) -> Reading | None:
    subject = plain.bare_subject(message.subject)
    found = _SUBJECT.match(subject) if message.form == "mail" else None
    if not found:
        return None
    tags, title = found.groups()
    version, part = _VERSION.search(tags), _PART.search(tags)
    series = Series(int(version[1]) if version else 1, *((int(part[1]), int(part[2])) if part else (1, 1)))
    label = f"v{series.version}"
    if subject != message.subject:
        event = replace(plain.event(message), action=f"on {part[0]}" if part and series.part else None)
        kind: ThreadKind = "patch" if part or "PATCH" in tags.upper() else "mail"  # an RFC need not hold a patch
        return Reading(kind, (event,), title, Trust.GUESSED, label=label, unfinished=True, keywords=(title,))
    at = diffs.find_diff(message.text) if series.part else None
    if at is None and series.part and "PATCH" not in tags.upper():
        return None  # a request for comments that holds no patch
    text = message.text[:at]
    offered = (_commit(message, title, text, message.text[at:] if at is not None else ""),) if series.part else ()
    opens = series.part == 0 or series.total == 1
    event = replace(
        plain.event(message),
        kind="opened" if opens else "push",
        body=_words(_without_version(text), message.sender) if series.part else _without_version(text),
        action=_action(series, title),
    )
    day = int(message.date.timestamp()) // _DAY if message.date else 0
    sibling = f"series:{message.address}:{series.version}:{series.total}:"
    return Reading(
        "patch",
        (event,),
        title,
        commits=offered,
        label=label,
        series=series,
        follows=(f"{sibling}{day}", f"{sibling}{day - 1}") if series.total > 1 and not message.parents else (),
        aliases=(f"{sibling}{day}",) if series.total > 1 else (),
        lineage=_lineage(message, title, text, series) if series.part <= 1 else (),
        unfinished=True,  # its cover letter and its replies may lack the tag, and have been read as plain mail
        keywords=(title,),
    )


def _action(series: Series, title: str) -> str:
    if not series.part:
        return "sent the series"
    if series.total == 1:
        return "sent the patch"
    return f"sent {series.part}/{series.total}: {title}".removesuffix(": ")


def _words(text: str, sender: str | None) -> str:
    """A patch's message and notes, without what git wraps them in: the sender's own `From:` line, and the diffstat."""
    lines = text.split("\n")
    if lines[0].startswith("From: ") and commits.person(lines[0][6:]) == sender:
        del lines[0]
    if "---" in lines:
        while lines and (lines[-1].strip() in ("", "---") or _STAT_LINE.match(lines[-1])):
            lines.pop()
    return trim("\n".join(lines))


def title_names(sender: str | None, title: str) -> list[str]:
    """The names that versions with this title share. A later one may change its prefix, or its sender."""
    title = title.casefold()
    _, _, summary = title.rpartition(": ")
    own = f"title:{sender}:{summary if len(summary) >= _UNIQUE_TITLE else title}"
    return [own, f"title:{title}"] if len(title) >= _UNIQUE_TITLE else [own]


def _lineage(message: Message, title: str, text: str, series: Series) -> tuple[str, ...]:
    """What versions of one series share: a title, b4's change id, or a mail that the later one answers or cites."""
    names = [*title_names(message.sender, title), f"id:{message.id}"]
    names += [f"reply:{message.address}:{id}" for id in (message.id, *(message.parents if series.version > 1 else ()))]
    names += [f"id:{id}" for id in _EARLIER_VERSION.findall(text)] if series.version > 1 else []
    return (*names, *_CHANGE_ID.findall(message.text[-2000:]))


def _without_version(text: str) -> str:
    """Cut git's signature, which is its version."""
    above, found, signature = text.rpartition("\n-- \n")
    return trim(above if found and signature.strip()[:1].isdigit() and "\n" not in signature.strip() else text)


def _commit(message: Message, title: str, text: str, diff: str) -> Commit:
    said, author = f"\n{text}".partition("\n---\n")[0].strip(), message.sender
    if said.startswith("From: "):
        line, _, said = said.partition("\n")
        author = line[6:]
    commit = commits.commit(None, f"{title or '(no subject)'}\n{said}", author)
    return replace(commit, role="proposed", diff=_without_version(_AFTER_DIFF.split(diff, 1)[0].rstrip()) or None)
