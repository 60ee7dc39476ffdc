"""A page of blocks with a place in it. Places are (block, line in block), so no jump has to lay out what it skips."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from itertools import accumulate, takewhile

from mxbrowse.ui.render.lines import Line, Target
from mxbrowse.ui.render.page import Block, gap

Place = tuple[int, int]
Point = tuple[Place, int]  # a place, and a character of its line
_MOST_DRAWN = 200


class Document:
    def __init__(self, blocks: list[Block], width: int) -> None:
        self.blocks = blocks or [gap()]
        self.width = width
        self._drawn: dict[int, list[Line]] = {}
        self._starts = [0, *accumulate(block.size for block in self.blocks)]

    def lines(self, block: int) -> list[Line]:
        if block not in self._drawn:
            if len(self._drawn) >= _MOST_DRAWN:
                del self._drawn[next(iter(self._drawn))]
            self._drawn[block] = self.blocks[block].draw(self.width) or [Line()]
        return self._drawn[block]

    def line(self, place: Place) -> Line:
        return self.lines(place[0])[place[1]]

    def clamp(self, place: Place) -> Place:
        block = min(place[0], len(self.blocks) - 1)
        return block, min(place[1], len(self.lines(block)) - 1)

    @property
    def end(self) -> Place:
        return self.clamp((len(self.blocks), 1 << 30))

    def moved(self, place: Place, by: int) -> Place:
        block, line = place[0], place[1] + by
        while line < 0 and block > 0:
            block -= 1
            line += len(self.lines(block))
        while line >= len(self.lines(block)) and block < len(self.blocks) - 1:
            line -= len(self.lines(block))
            block += 1
        return self.clamp((block, max(line, 0)))

    def places(self, start: Place) -> Iterator[Place]:
        for block in range(start[0], len(self.blocks)):
            yield from ((block, line) for line in range(start[1] if block == start[0] else 0, len(self.lines(block))))

    def columns(self, place: Place, start: Point, end: Point) -> tuple[int, int]:
        """The characters of a line that lie between two points, without its margin."""
        line = self.line(place)
        return max(start[1] if place == start[0] else 0, line.margin), end[1] if place == end[0] else len(line.text)

    def text(self, start: Point, end: Point) -> str:
        places = takewhile(lambda place: place <= end[0], self.places(start[0]))
        return "\n".join(self.line(at).text[slice(*self.columns(at, start, end))].rstrip() for at in places).strip("\n")

    def fraction(self, place: Place) -> float:
        block, line = place
        return (self._starts[block] + self.blocks[block].size * line / len(self.lines(block))) / self._starts[-1]

    def at_fraction(self, fraction: float) -> Place:
        return self.end if fraction >= 1 else (bisect_right(self._starts, fraction * self._starts[-1]) - 1, 0)

    def next_block(self, place: Place, direction: int, wanted: Callable[[Block], object]) -> Place | None:
        first = place[0] + (1 if direction > 0 else 0 if place[1] else -1)
        blocks = range(first, len(self.blocks)) if direction > 0 else range(first, -1, -1)
        return next(((at, 0) for at in blocks if wanted(self.blocks[at])), None)

    def fold_at(self, place: Place) -> Hashable:
        return self.line(place).fold or self.blocks[place[0]].fold

    def targets(self, place: Place) -> list[Target]:
        """Where the line at a place leads; if nowhere, where its block does, or anything in its comment."""
        block = self.blocks[place[0]]
        if block.offers:
            return list(block.offers)
        found = [span.target for span in self.line(place).spans if span.target] or [*filter(None, [block.target])]
        if not found and block.event:
            near = range(max(place[0] - 20, 0), min(place[0] + 20, len(self.blocks)))
            lines = (line for at in near if self.blocks[at].event is block.event for line in self.lines(at))
            found = [span.target for line in lines for span in line.spans if span.target]
        return list(dict.fromkeys(found))

    def find(self, pattern: re.Pattern[str], after: Place, direction: int) -> tuple[Place, Hashable] | None:
        """The next match, going round the end; with the fold to open first, if the match is behind one."""
        for step in range(len(self.blocks) + 1):
            at = (after[0] + step * direction) % len(self.blocks)
            if not pattern.search(self.blocks[at].text):
                continue
            lines = self.lines(at)
            if fold := next((line.fold for line in lines if line.hides and pattern.search(line.hides)), None):
                return (at, 0), fold
            shown = [(at, number) for number, line in enumerate(lines) if pattern.search(line.text, line.margin)]
            shown = shown or self._across_lines(pattern, at)
            ahead = [
                place for place in shown[::direction] if step or (place > after if direction > 0 else place < after)
            ]
            if ahead:
                return ahead[0], None
        return None

    def _across_lines(self, pattern: re.Pattern[str], block: int) -> list[Place]:
        """Where a match starts that wrapping has broken; else its block's start, unless it may be in markup."""
        texts = [line.text[line.margin :] for line in self.lines(block)]
        pairs = (
            at for at in range(len(texts) - 1) for gap in (" ", "") if pattern.search(texts[at] + gap + texts[at + 1])
        )
        start = next(pairs, None if self.blocks[block].marked_up else 0)
        return [] if start is None else [(block, start)]
