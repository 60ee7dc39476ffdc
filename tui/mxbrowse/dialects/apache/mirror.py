"""Apache's first relay of pull requests, git.apache.org, from 2014 to 2017."""

import re

from msgspec.structs import replace

from mxbrowse.base.text import damage, one_line, trim
from mxbrowse.dialects import commits
from mxbrowse.dialects.apache import relay
from mxbrowse.dialects.footers import without_bot_footer, without_cut_footer
from mxbrowse.model import Commit, Event, EventKind, Message, diffs
from mxbrowse.model.notes import Reading, Trust

_FIRST_LINES = re.compile(
    r"\s{0,20}Git[Hh]ub user (\S{1,60}) (opened|reopened|closed|commented) "
    r"(?:on )?(a diff in )?(?:a|the) (?:pull request|issue)(?: at)?:\s{1,20}(\S+)".replace(" ", r"\s")
)
_SUBJECT = re.compile(r"\[GitHub\] \S+ (?:pull request|issue)(?: #(\d{1,12}))?: ?(.*)")
_DIFF = re.compile(r"\s{0,20}--- Diff:\s(.{1,1000}?)(?: ---|\Z)")
_END_OF_DIFF = "--- End diff --"
_INSTRUCTIONS = "You can merge this pull request into a Git repository by running:"
_COMMIT = re.compile(r"^commit ([0-9a-f]{40})\nAuthor: *(.*)\nDate:.*\n", re.M)
_KINDS: dict[str, EventKind] = {"opened": "opened", "reopened": "reopened", "closed": "closed"}


def read(message: Message) -> Reading | None:
    first = _FIRST_LINES.match(message.text)
    snippet = message.form == "snippet"
    where = first and relay.link(first[4], cut=snippet and first.end() == len(message.text))
    if not first or not where or (where.number is None and not snippet):
        return None
    subject = _SUBJECT.search(message.subject)
    stated = subject and subject[1] and snippet and damage(subject[1]) == str(where.number or "")
    if subject and stated:
        where = replace(where, number=int(subject[1]))
    inline = first[3] or where.anchor == "discussion_r"
    kind = _KINDS.get(first[2], "review" if inline else "comment")
    event = Event(kind, first[1], message.date, id=where.id, url=where.comment_url(), snippet=snippet)
    rest = message.text[first.end() :]
    rest, whole = without_cut_footer(rest, message.text) if snippet else (without_bot_footer(rest), True)
    title, offered = subject[2] if subject else "", ""
    if kind in ("opened", "reopened"):
        rest, _, offered = rest.partition(_INSTRUCTIONS if snippet else f"\n{_INSTRUCTIONS}")
        line, _, below = rest.strip().partition("\n")
        if not snippet or "\n" in message.text:
            title, rest = one_line(line) or title, f"\n{below}"
        else:
            rest = rest.strip().removeprefix(title)
    event = _with_text(replace(event, truncated=not whole and kind != "closed"), relay.dedent(rest, 4))
    trust = Trust.DAMAGED if snippet and not subject else Trust.STATED
    sure = not snippet or bool(stated)
    reading = relay.reading(message, where, where.number, where.kind or "pr", title, [event], sure=sure, trust=trust)
    return replace(reading, commits=_offered(offered, where))


def _with_text(event: Event, text: str) -> Event:
    if event.kind == "closed":
        return event
    if event.kind == "review" and (diff := _DIFF.match(text)):
        hunk, _, remark = text[diff.end() :].partition(_END_OF_DIFF)
        hunk = hunk.strip()
        line = None if event.snippet else diffs.last_line(hunk)
        return replace(event, path=one_line(diff[1]), hunk=hunk or None, line=line, body=trim(remark))
    return replace(event, body=trim(text))


def _offered(text: str, where: relay.Link) -> tuple[Commit, ...]:
    pieces = _COMMIT.split(text.rstrip().removesuffix("----"))
    return tuple(
        replace(
            commits.commit(sha, relay.dedent(message, 4), author),
            role="proposed",
            link="exact",
            evidence="listed in the opening mail",
            url=f"{where.base}/commit/{sha}",
        )
        for sha, author, message in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    )
