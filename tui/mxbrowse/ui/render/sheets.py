"""Draws the help, and mail as it was sent."""

from collections.abc import Sequence
from itertools import groupby

from mxbrowse.base.text import spelled_out
from mxbrowse.model import Event
from mxbrowse.sources.mime import decode
from mxbrowse.ui.render import prose
from mxbrowse.ui.render.chrome import Notice
from mxbrowse.ui.render.lines import Line, Span, chopped
from mxbrowse.ui.render.page import Block, chunks, gap, notice, paragraph, spaced
from mxbrowse.user import keymap

_COLUMN = 22
_SEARCH = (
    ("pool lock", "Words of a title or a name, in any order; one slip is forgiven"),
    ('"idle sockets" -wip', "A phrase; without a word"),
    ("author: opened-by:", "Anyone who wrote in the thread; who opened it"),
    ("title: body:", "The title; the text of the messages"),
    ("file: repo:", "Any part of a discussed file's path; a repository"),
    ("#123 sha:1f8bb26", "A number; a commit"),
    ("after: before:", "2024, 2024-03 or 2024-03-04"),
    ("is:", "pr issue discussion patch commit mail, open merged closed unknown, unread starred unanswered truncated"),
    ("tab", "In the search box, accept the completion"),
)
_SIGNS = (
    ("●  +3  ★", "Unread; three messages are new; starred"),
    ("+name", "Wrote in the thread, but did not open it"),
    ("◷", "The discussion awaits the author's answer"),
    ("▸", "Folded"),
)


def _heading(text: str) -> list[Block]:
    heading = paragraph(Span(text, "heading"))
    heading.stop = True
    return [gap(), heading]


def help(keys: keymap.Keymap) -> list[Block]:
    def entry(name: str, said: str) -> Block:
        return paragraph(Span(f"{name:{_COLUMN - 1}} ", "strong accent"), Span(said), hang=_COLUMN)

    blocks = []
    for group, members in groupby(keys.bound, lambda key: key.group):
        blocks += _heading(group)
        blocks += [entry(" ".join(keymap.labels(key)) or "in the palette", key.help) for key in members]
    for title, entries in (("Search syntax", _SEARCH), ("Signs", _SIGNS)):
        blocks += [*_heading(title), *(entry(name, said) for name, said in entries)]
    return blocks[1:]


def notices(kept: Sequence[Notice]) -> list[Block]:
    """The latest first."""
    said = [[paragraph(Span(text, "warning" if tone == "problem" else ""))] for text, tone in reversed(kept)]
    return spaced(said) or notice("No notices", "Warnings and news about the archive are kept here.")


def raw(event: Event | None, mails: Sequence[bytes]) -> list[Block]:
    """Earlier texts, then each mail. Control characters are spelled out, and never sent to the terminal."""
    blocks = []
    for at, text in enumerate(event.earlier if event else (), 1):
        blocks += [*_heading(f"Text before edit {at}"), *prose.unfolded(text.split("\n"), lambda reference: None)]
    for at, mail in enumerate(mails, 1):
        blocks += _heading(f"Mail {at} of {len(mails)}" if len(mails) > 1 else "Mail")
        lines = spelled_out(decode(mail)).rstrip().split("\n")
        headers = lines.index("") if "" in lines else 0
        blocks += [_verbatim([(at < headers, line) for at, line, _ in group]) for group in chunks(lines)]
    return blocks[1:]


def _verbatim(lines: list[tuple[bool, str]]) -> Block:
    def draw(width: int) -> list[Line]:
        drawn: list[Line] = []
        for header, line in lines:
            cut = line.find(":") + 1 if header and line[:1].strip() else 0
            drawn += map(Line, chopped([Span(line[:cut], "function"), Span(line[cut:].expandtabs(8))], width))
        return drawn

    return Block(draw, "\n".join(line for _, line in lines), len(lines))
