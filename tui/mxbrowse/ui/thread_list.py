"""The list of threads. It costs the same for ten threads as for a million."""

from collections.abc import Callable, Sequence

from textual import events
from textual.strip import Strip

from mxbrowse.base.errors import ArchiveError
from mxbrowse.model import Summary
from mxbrowse.ui.bar import Chosen
from mxbrowse.ui.render import rows
from mxbrowse.ui.render.lines import Line, Target
from mxbrowse.ui.render.page import Block
from mxbrowse.ui.scrolling import Scrolling

_MOST_DRAWN = 200


class ThreadList(Scrolling):
    def __init__(self, moved: Callable[[], None], failed: Callable[[ArchiveError], None]) -> None:
        super().__init__()
        self.threads: Sequence[Summary] = ()
        self.cursor = 0
        self.empty: list[Block] = []  # says why there are no threads
        self._moved, self._failed = moved, failed
        self._top = 0
        self._highlights: Sequence[str] = ()
        self._repos = False
        self._drawn: dict[tuple[Summary, int], list[Line]] = {}

    @property
    def current(self) -> Summary | None:
        return self._at(self.cursor)

    def _at(self, position: int) -> Summary | None:
        try:
            return self.threads[position] if position < len(self.threads) else None
        except ArchiveError as error:
            self._failed(error)
            return None

    def show(self, threads: Sequence[Summary], cursor: int, highlights: Sequence[str], *, repos: bool) -> None:
        """The cursor stays on the same line of the screen, except that a list seen from its top still is."""
        self._top = self._top and max(cursor - (self.cursor - self._top), 0)
        self.threads, self._highlights, self._repos = threads, highlights, repos
        self._drawn.clear()
        self._place(cursor)

    @property
    def _row_height(self) -> int:
        return rows.height(self.inner_width, repos=self._repos)

    @property
    def page_size(self) -> int:
        return max(self.size.height // self._row_height, 1)

    def _place(self, cursor: int) -> None:
        self.cursor = max(min(cursor, len(self.threads) - 1), 0)
        top = min(max(self._top, self.cursor - self.page_size + 1), self.cursor)
        self._top = max(min(top, len(self.threads) - self.page_size), 0)
        self.refresh()

    def go_to(self, cursor: int) -> None:
        before = self.cursor
        self._place(cursor)
        if self.cursor != before:
            self._moved()

    def step(self, by: int, *, scroll: bool = False) -> None:
        self._top += by * scroll
        self.go_to(self.cursor + by)

    def scroll_lines(self, by: int) -> None:
        self._top = max(min(self._top + by, len(self.threads) - self.page_size), 0)
        self.go_to(min(max(self.cursor, self._top), self._top + self.page_size - 1))

    def jump(self, fraction: float) -> None:
        self.go_to(round(fraction * (len(self.threads) - 1)))

    def extent(self) -> tuple[float, float]:
        total = max(len(self.threads), 1)
        return self._top / total, min((self._top + self.page_size) / total, 1)

    def on_resize(self) -> None:
        self._place(self.cursor)

    def on_click(self, event: events.Click) -> None:
        position = self._top + event.y // self._row_height
        if position < len(self.threads) and not self.over_scrollbar(event):
            again = position == self.cursor
            self.go_to(position)
            if again:
                self.post_message(Chosen(Target("action", "open")))

    def render_line(self, y: int) -> Strip:
        width = self.inner_width
        position, part = divmod(y, self._row_height)
        thread = self._at(self._top + position)
        if thread is None:
            lines = [] if self.threads else [line for block in self.empty for line in block.draw(width)]
            return self.framed(self.inks.strip(lines[y] if y < len(lines) else Line(), width), y, cursor=False)
        if len(self._drawn) > _MOST_DRAWN:
            self._drawn.clear()
        if (thread, width) not in self._drawn:
            self._drawn[thread, width] = rows.row(thread, width, self._highlights, repos=self._repos)
        cursor = self._top + position == self.cursor
        under = ("cursor" if self.active else "resting") * cursor
        return self.framed(
            self.inks.strip(self._drawn[thread, width][part], width, under), y, cursor=cursor, under=under
        )
