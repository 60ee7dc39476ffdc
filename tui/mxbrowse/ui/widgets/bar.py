"""A few lines that never scroll: the title bar, the tabs, the footer."""

from textual import events
from textual.geometry import Size
from textual.strip import Strip

from mxbrowse.ui.render.lines import Line, target_at
from mxbrowse.ui.render.page import Draw
from mxbrowse.ui.widgets.drawn import Drawn
from mxbrowse.ui.widgets.messages import Chosen


class Bar(Drawn):
    def __init__(self, *, under: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self._under = under
        self._draw: Draw = lambda width: []
        self._drawn: tuple[int, list[Line]] = -1, []

    def _lines(self, width: int) -> list[Line]:
        if self._drawn[0] != width:
            self._drawn = width, self._draw(width)
        return self._drawn[1]

    def show(self, draw: Draw) -> None:
        """Nothing is painted if the lines come out as they were."""
        width, before = self._drawn
        self._draw, self._drawn = draw, (-1, [])
        if width < 0:
            self.refresh(layout=True)
        elif (after := self._lines(width)) != before:
            self.refresh(layout=len(after) != len(before))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render_line(self, y: int) -> Strip:
        lines = self._lines(self.size.width)
        return self.inks.strip(lines[y] if y < len(lines) else Line(), self.size.width, self._under)

    def on_click(self, event: events.Click) -> None:
        lines = self._lines(self.size.width)
        if 0 <= event.y < len(lines) and (target := target_at(lines[event.y], event.x)):
            self.post_message(Chosen(target))
