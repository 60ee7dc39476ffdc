"""Shows a document, with a line cursor, folds, find and text selection."""

import re
from collections.abc import Callable, Hashable
from itertools import islice, takewhile

from rich.cells import set_cell_size
from textual import events
from textual.message import Message
from textual.strip import Strip

from mxbrowse.ui.document import Document, Place, Point
from mxbrowse.ui.render.lines import Line, restyled, target_at
from mxbrowse.ui.render.page import Block, Foldable
from mxbrowse.ui.widgets.messages import Chosen
from mxbrowse.ui.widgets.scrolling import Scrolling

_CONTEXT_LINES = 3
JUMPS: dict[str, tuple[int, Callable[[Block], object]]] = {
    "next_comment": (1, lambda block: block.stop),
    "previous_comment": (-1, lambda block: block.stop),
    "next_file": (1, lambda block: block.file),
    "previous_file": (-1, lambda block: block.file),
}


class DocumentView(Scrolling):
    class Selected(Message):
        """Text was selected with the mouse."""

    def __init__(self) -> None:
        super().__init__()
        self.document = Document([], 76)
        self.cursor: Place = (0, 0)
        self.top: Place = (0, 0)
        self.pattern: re.Pattern[str] | None = None
        self.page: Foldable | None = None  # what the blocks were made from, if they have folds
        self._anchor: Point | None = None  # where the mouse went down, while it is down
        self._selection: tuple[Point, Point] | None = None
        self._visible: list[Place] = []

    @property
    def block(self) -> Block:
        return self.document.blocks[self.cursor[0]]

    @property
    def _height(self) -> int:
        return self.size.height or 20

    def show(
        self, blocks: list[Block], cursor: Place = (0, 0), top: Place = (0, 0), page: Foldable | None = None
    ) -> None:
        self.page, self._anchor, self._selection = page, None, None
        self.document = Document(blocks, self.inner_width if self.size.width else self.document.width)
        self._settle(self.document.clamp(cursor), self.document.clamp(top))

    def _settle(self, cursor: Place, top: Place) -> None:
        """Take a cursor and a top line, moving the top as little as will keep the cursor in view and the view full."""
        document, height = self.document, self._height
        top = min(max(top, document.moved(cursor, 1 - height)), cursor)
        visible = list(islice(document.places(top), height))
        if len(visible) < height:
            top = document.moved(top, len(visible) - height)
            visible = list(islice(document.places(top), height))
        self.cursor, self.top, self._visible = cursor, top, visible
        self.refresh()

    def on_resize(self) -> None:
        if self.size.width:
            self.show(self.document.blocks, self.cursor, self.top, self.page)

    def go_to(self, place: Place) -> None:
        """Put the cursor at a place, and what follows it in view."""
        comfortable = place in self._visible[: self._height * 2 // 3]
        self._settle(place, self.top if comfortable else self.document.moved(place, -self._height // 3))

    def go_to_top(self, place: Place) -> None:
        self._settle(place, place)

    def step(self, by: int, *, scroll: bool = False) -> None:
        document = self.document
        cursor = document.moved(self.cursor, by)
        margin = min(_CONTEXT_LINES, (self._height - 1) // 2)
        if scroll:
            top = document.moved(self.top, by)
        elif by > 0:
            top = max(self.top, document.moved(cursor, margin + 1 - self._height))
        else:
            top = min(self.top, document.moved(cursor, -margin))
        self._settle(cursor, top)

    def scroll_lines(self, by: int) -> None:
        top = self.document.moved(self.top, by)
        if by < 0 or self.document.end not in self._visible:
            self._settle(min(max(self.cursor, top), self.document.moved(top, self._height - 1)), top)

    def jump(self, fraction: float) -> None:
        self.go_to_top(self.document.at_fraction(fraction))

    def extent(self) -> tuple[float, float]:
        if not self._visible:
            return 0, 1
        last = self._visible[-1]
        at_end = last[0] == len(self.document.blocks) - 1 and last == self.document.end
        return self.document.fraction(self.top), 1 if at_end else self.document.fraction(last)

    def jump_by(self, action: str) -> None:
        """Carry out one of `JUMPS`."""
        if place := self.document.next_block(self.cursor, *JUMPS[action]):
            self.go_to(place)

    def fold(self, key: Hashable = None) -> None:
        """Open or close a fold, by default the one under the cursor, which then stands at the fold's start."""
        key = key or self.document.fold_at(self.cursor)
        if not key or not self.page:
            return
        blocks, (at, line) = self.document.blocks, self.cursor
        if blocks[at].fold == key:
            at, line = next(number for number, block in enumerate(blocks) if block.fold == key), 0
        else:
            lines = self.document.lines(at)
            line -= sum(1 for _ in takewhile(lambda above: above.fold == key, reversed(lines[:line])))
        self.show(self.page.toggle(key), (at, line), self.top, self.page)

    def find(self, direction: int = 1, *, here: bool = False) -> bool:
        """Go to the next match, opening any fold that hides it. With `here`, the cursor's own line counts."""
        after = (self.cursor[0], self.cursor[1] - 1) if here else self.cursor
        opened = set()
        while self.pattern and (found := self.document.find(self.pattern, after, direction)):
            place, fold = found
            if not fold or not self.page or fold in opened:
                self.go_to(place)
                return True
            opened.add(fold)
            before = len(self.document.blocks)
            self.show(self.page.toggle(fold), self.cursor, self.top, self.page)
            if place[0] != after[0] or direction < 0:
                grown = len(self.document.blocks) - before
                after = (place[0], -1) if direction > 0 else (min(place[0] + grown, before + grown - 1), 1 << 30)
        self.refresh()
        return False

    def on_click(self, event: events.Click) -> None:
        if not 0 <= event.y < len(self._visible) or self.over_scrollbar(event) or self._selection:
            return
        self._settle(self._visible[event.y], self.top)
        line = self.document.line(self.cursor)
        target = target_at(line, event.x - 1)
        if target and target.kind != "url":  # a link to the web opens only on a key
            self.post_message(Chosen(target))
        elif self.on_fold_mark:
            self.fold()

    @property
    def on_fold_mark(self) -> bool:
        line = self.document.line(self.cursor)
        return bool(line.fold) and any(span.text.startswith(("▸ ", "▾ ")) and span.style for span in line.spans[:6])

    def _point(self, event: events.MouseEvent) -> Point:
        place = self._visible[min(max(event.y, 0), len(self._visible) - 1)]
        text, cells = self.document.line(place).text, max(event.x - 1, 0)
        return place, min(len(set_cell_size(text, cells)), len(text))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._visible and not self.over_scrollbar(event):
            self.unselect()
            self._anchor = self._point(event)
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._anchor is None:
            return
        if not 0 <= event.y < self._height:
            self.scroll_lines(1 if event.y > 0 else -1)
        start, (place, column) = sorted([self._anchor, self._point(event)])
        self._selection = None if start == (place, column) else (start, (place, column + 1))
        self.refresh()

    def on_mouse_up(self) -> None:
        if self._anchor and self.selected_text:
            self.post_message(self.Selected())
        self._anchor = None

    @property
    def selected_text(self) -> str:
        return self.document.text(*self._selection) if self._selection else ""

    def unselect(self) -> None:
        self._selection = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width = self.inner_width
        if y >= len(self._visible):
            return self.framed(self.inks.strip(Line(), width), y, cursor=False)
        place = self._visible[y]
        line = self.document.line(place)
        spans = line.spans
        if self.pattern:
            spans = restyled(spans, [found.span() for found in self.pattern.finditer(line.text, line.margin)], "match")
        if self._selection and self._selection[0][0] <= place <= self._selection[1][0]:
            spans = restyled(spans, [self.document.columns(place, *self._selection)], "selected")
        cursor = place == self.cursor and self.active
        under = "resting" if cursor else ""
        return self.framed(self.inks.strip(line._replace(spans=spans), width, under), y, cursor=cursor, under=under)


def pattern_for(text: str) -> re.Pattern[str] | None:
    """What was typed, as text: case is ignored, and any space matches any other."""
    return re.compile(r"\s+".join(map(re.escape, text.split())), re.I) if text.strip() else None
