"""Draws a thread as a row of the list, and as the heading of the reader."""

import re
from collections.abc import Sequence

from mxbrowse.base.text import count
from mxbrowse.base.words import UNSPACED, words
from mxbrowse.model import Summary
from mxbrowse.model.people import sounds_like_a_bot
from mxbrowse.ui.render.lines import Line, Span, clipped, joined, restyled, spread, wrapped
from mxbrowse.ui.render.page import day, person

_KINDS = {"pr": "PR", "issue": "issue", "discussion": "talk", "patch": "patch", "commit": "commit", "mail": "mail"}
_LONG_KINDS = {"pr": "pull request", "patch": "patch series"}
_WORD = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W_][\u0300-\u036f]*)+")
_ONE_LINE_FROM = 76
_REPO_WIDTH = 16


def height(width: int, *, repos: bool) -> int:
    """A row takes a second line where one would leave too little of the title."""
    return 1 if width >= _ONE_LINE_FROM + repos * (_REPO_WIDTH + 6) else 2


def _matches(text: str, highlights: Sequence[str]) -> list[tuple[int, int]]:
    ranges = []
    for found in _WORD.finditer(text[:300]) if highlights else ():
        word = "".join(words(found[0]))
        if size := max((len(start) for start in highlights if word.startswith(start)), default=0):
            ranges.append((found.start(), found.end() if size == len(word) else found.start() + size))
    return ranges


def _lit(text: str, style: str, highlights: Sequence[str]) -> list[Span]:
    return restyled([Span(text, style)], _matches(text, highlights), "match")


def _who(thread: Summary, highlights: Sequence[str]) -> list[Span]:
    """Whoever the search found; else the author; else the first person who wrote, marked as not the author."""
    found = max(
        thread.participants[:200],
        key=lambda name: (len(_matches(name, highlights)), name == thread.author, not sounds_like_a_bot(name)),
        default="",
    )
    return _lit(found if found == thread.author or not found else f"+{found}", "muted", highlights)


def short_name(thread: Summary) -> str:
    return thread.label or ("" if thread.number is None else f"#{thread.number}")


def row(thread: Summary, width: int, highlights: Sequence[str], *, repos: bool) -> list[Line]:
    known, kind, name = thread.state != "unknown", _KINDS[thread.kind], short_name(thread)
    lead = [
        Span("● " if thread.unread else "  ", "accent"),
        Span(f"{thread.state if known else kind:7}", thread.state if known else "muted"),
    ]
    title = [
        Span("★ " * thread.starred, "warning"),
        Span(f"{name} " if name else "", "muted"),
        *_lit(thread.title, "strong" if thread.unread else "", highlights),
    ]
    partly_read = 0 < thread.unread < thread.messages
    repo = (thread.repo or "").rpartition("/")[2]
    if height(width, repos=repos) == 1:
        tally = Span(f"+{thread.unread}", "strong accent") if partly_read else Span(f"{thread.comments or ''}", "muted")
        right = [
            *([*clipped([Span(repo, "faint")], _REPO_WIDTH, pad=True), Span(" ")] if repos else []),
            *clipped(_who(thread, highlights), 12 if width < 100 else 18, pad=True),
            tally._replace(text=f"{tally.text:>4}"),
            Span(f"{day(thread.updated):>12}" if thread.updated else "", "faint"),
        ]
        tag = [Span(f"{kind} ", "faint")] if known and thread.kind != "pr" else []
        return [Line(spread([*lead, *tag, *title], right, width))]
    said = count(thread.comments, "message" if thread.kind == "mail" else "comment") if thread.comments else ""
    facts = [Span(said, "faint"), Span(repo if repos else "", "faint")]
    who, rest = _who(thread, highlights), joined(facts)
    below = [
        Span(f"  {kind if known else '':7}", "faint"),
        *who,
        Span(" · " if rest and any(s.text for s in who) else "", "faint"),
        *rest,
    ]
    right = [Span(f"{thread.unread} new  " if partly_read else "", "strong accent"), Span(day(thread.updated), "faint")]
    return [Line(clipped([*lead, *title], width)), Line(spread(below, right, width))]


def heading(thread: Summary, width: int) -> list[Line]:
    name = short_name(thread)
    title = [
        Span("★ " * thread.starred, "warning"),
        Span(f"{name} " if name else "", "muted"),
        Span(thread.title, "strong"),
    ]
    lines = wrapped(title, width)
    if len(lines) > 3:
        lines[2:] = [Line(clipped([*lines[2].spans, Span(" " * width)], width))]
    badge = [Span(f" {thread.state} ", f"strong {thread.state} badge"), Span(" ")] if thread.state != "unknown" else []
    facts = [
        Span(_LONG_KINDS.get(thread.kind, thread.kind) if thread.kind != "pr" or not badge else "", "muted"),
        Span(thread.repo or "", "muted"),
        person(thread.author) if thread.author else None,
        Span(day(thread.created), "muted"),
    ]
    return [*lines, Line(clipped([*badge, *joined(facts)], width))]
