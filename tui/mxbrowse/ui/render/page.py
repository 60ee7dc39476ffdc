"""A page is a list of blocks. A block is drawn only when it comes into view, so a page may be of any length."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol
from zlib import crc32

from mxbrowse.model import Commit, Event, Thread
from mxbrowse.ui.render.lines import Line, Span, Target, prefixed, width_of, wrapped

BLOCK_LINES = 40
_LONGEST_LINE = 2000
_HUES = 6

Draw = Callable[[int], list[Line]]
Resolve = Callable[[str], Target | None]


@dataclass(slots=True)
class Block:
    draw: Draw
    text: str = ""  # what "find" looks through, with whatever a fold hides
    size: int = 1  # roughly how many lines, for the scrollbar
    stop: bool = False  # a comment or commit starts here
    file: str | None = None  # a file starts here
    sought: bool = False  # it starts with the line that `blame:` asks about
    fold: Hashable = None
    marked_up: bool = False  # some of `text` is markup, which is never shown
    thread: Thread | None = None  # that of `event`, which on the Versions tab may be an earlier posting
    event: Event | None = None
    commit: Commit | None = None
    target: Target | None = None
    offers: Sequence[Target] = ()  # what enter chooses among, in place of the targets in its text

    def behind(self, prefix: Sequence[Span]) -> "Block":
        """Put a margin before every line."""
        draw, taken = self.draw, width_of(prefix)
        self.draw = lambda width: [prefixed(prefix, line) for line in draw(max(width - taken, 8))]
        return self


class Foldable(Protocol):
    def toggle(self, fold: Hashable) -> list[Block]:
        """Open or close a fold. Returns the page as it then is."""


def paragraph(*spans: Span, hang: int = 0) -> Block:
    return Block(lambda width: wrapped(spans, width, [Span(" " * hang)]), "".join(span.text for span in spans))


def gap() -> Block:
    return Block(lambda width: [Line()])


def notice(title: str, *details: str | None) -> list[Block]:
    """What stands in an empty place."""
    return [gap(), paragraph(Span(title, "strong")), *(paragraph(Span(text, "muted")) for text in details if text)]


def spaced(groups: Iterable[Sequence[Block]]) -> list[Block]:
    """Groups of blocks, with a gap between each two."""
    blocks: list[Block] = []
    for group in groups:
        if blocks and group:
            blocks.append(gap())
        blocks += group
    return blocks


def fold_mark(label: str, key: Hashable, hidden: str) -> Line:
    return Line([Span("▸ ", "strong fold"), Span(label, "fold")], fold=key, hides=hidden)


def fold_block(label: str, key: Hashable, hidden: str) -> Block:
    return Block(lambda width: [fold_mark(label, key, hidden)], hidden, fold=key)


def chunks(lines: Sequence[str]) -> Iterator[list[tuple[int, str, bool]]]:
    """Lines in groups small enough to draw at once, as (index, text, whether it continues a line that was too long)."""
    group: list[tuple[int, str, bool]] = []
    size = 0
    for at, line in enumerate(lines):
        for start in range(0, len(line) or 1, _LONGEST_LINE):
            group.append((at, line[start : start + _LONGEST_LINE], start > 0))
            size += 1 + len(group[-1][1]) // 100
            if size >= BLOCK_LINES:
                yield group
                group, size = [], 0
    if group:
        yield group


def person(name: str | None) -> Span:
    """A name, always in the same colour."""
    return Span(name, f"strong hue{crc32(name.encode()) % _HUES}") if name else Span("unknown", "muted")


def day(date: datetime | None) -> str:
    """Dates are in UTC, as everywhere in mxbrowse."""
    return f"{date.day} {date:%b %Y}" if date else ""


def moment(date: datetime | None) -> str:
    return f"{day(date)} {date:%H:%M}" if date else ""
