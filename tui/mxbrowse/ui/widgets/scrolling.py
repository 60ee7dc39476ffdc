"""What the thread list and the reader share: the keys that move, the wheel, and a scrollbar."""

from rich.segment import Segment
from textual import events
from textual.reactive import reactive
from textual.strip import Strip

from mxbrowse.ui.widgets.drawn import Drawn

MOVES = ("down", "up", "top", "bottom", "half_down", "half_up", "page_down", "page_up")
_WHEEL_LINES = 3


class Scrolling(Drawn, can_focus=True):
    """Its first column shows the cursor and its last the scrollbar. It draws only the lines that are in view."""

    active = reactive(False)  # whether keys move its cursor

    def __init__(self) -> None:
        super().__init__()
        self._dragging = False

    @property
    def inner_width(self) -> int:
        return max(self.size.width - 3, 1)

    @property
    def page_size(self) -> int:
        return max(self.size.height - 1, 1)

    def step(self, by: int, *, scroll: bool = False) -> None:
        """Move the cursor, and with `scroll` the view by as much."""
        raise NotImplementedError

    def scroll_lines(self, by: int) -> None:
        raise NotImplementedError

    def jump(self, fraction: float) -> None:
        raise NotImplementedError

    def extent(self) -> tuple[float, float]:
        """Where the view starts and ends, as fractions of the whole."""
        raise NotImplementedError

    def move(self, action: str) -> None:
        """Carry out one of `MOVES`."""
        half, page = max(self.page_size // 2, 1), self.page_size
        pages = {"half_down": half, "half_up": -half, "page_down": page, "page_up": -page}
        if action in ("top", "bottom"):
            self.jump(action == "bottom")
        elif action in ("down", "up"):
            self.step(1 if action == "down" else -1)
        else:
            self.step(pages[action], scroll=True)

    def framed(self, body: Strip, y: int, *, cursor: bool, under: str = "") -> Strip:
        start, end = self.extent()
        height = self.size.height
        size = max(round((end - start) * height), 1)
        first = height - size if end >= 1 else min(int(start * height), height - size)
        thumb = end - start < 1 and first <= y < first + size
        inks = self.inks
        mark = Segment("▌" if cursor else " ", inks[f"{under} {'accent' if self.active else 'faint'}"])
        edge = [Segment(" ", inks[under]), Segment("▐" if thumb else " ", inks["rule"])]
        return Strip([mark, *body, *edge], self.size.width)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-_WHEEL_LINES)

    def over_scrollbar(self, event: events.MouseEvent) -> bool:
        return event.x >= self.size.width - 1

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragging = self.over_scrollbar(event)
        if self._dragging:
            self.capture_mouse()
            self._drag_to(event.y)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragging:
            self._drag_to(event.y)

    def _drag_to(self, y: int) -> None:
        self.jump(min(max(y / max(self.size.height - 1, 1), 0), 1))

    def on_mouse_up(self) -> None:
        self._dragging = False
        self.release_mouse()

    def on_hide(self) -> None:
        self._dragging = False
        self.release_mouse()
