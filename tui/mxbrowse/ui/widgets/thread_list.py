"""The list of threads. It costs the same for ten threads as for a million."""

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from mxbrowse.archive import Results
from mxbrowse.base.errors import ArchiveError
from mxbrowse.model import Summary
from mxbrowse.ui.render import rows
from mxbrowse.ui.render.lines import Line, Target
from mxbrowse.ui.render.page import Block
from mxbrowse.ui.widgets.messages import Chosen, Failed
from mxbrowse.ui.widgets.scrolling import Scrolling

_MOST_DRAWN = 200


class ThreadList(Scrolling):
    class Moved(Message):
        """The cursor has come to another thread."""

    def __init__(self, row_height: int | None) -> None:
        """Without a `row_height`, rows take the lines that suit the window."""
        super().__init__()
        self.threads: Results | tuple[()] = ()
        self.cursor = 0
        self.held = False  # the cursor keeps to its thread as more are indexed, and not to the top
        self.empty: list[Block] = []  # says why there are no threads
        self._row_height = row_height
        self._top = 0
        self._repos = False
        self._drawn: dict[tuple[Summary, int, int], list[Line]] = {}

    @property
    def current(self) -> Summary | None:
        return self._at(self.cursor)

    def _at(self, position: int) -> Summary | None:
        try:
            return self.threads[position] if position < len(self.threads) else None
        except ArchiveError as error:
            self.post_message(Failed(error))
            return None

    def show(self, threads: Results, cursor: int, *, repos: bool) -> None:
        """The cursor stays on the same line of the screen, except that a list seen from its top still is."""
        self._top = self._top and max(cursor - (self.cursor - self._top), 0)
        self.threads, self._repos = threads, repos
        self._drawn.clear()
        self._place(cursor)

    def reread(self) -> None:
        """Fetch the rows again, because marks have changed."""
        if self.threads:
            self.threads.forget()
        self.refresh()

    @property
    def row_height(self) -> int:
        return self._row_height or rows.height(self.inner_width, self.size.height, repos=self._repos)

    def set_row_height(self, lines: int) -> None:
        self._row_height = lines
        self._place(self.cursor)

    @property
    def page_size(self) -> int:
        return max(self.size.height // self.row_height, 1)

    def _place(self, cursor: int) -> None:
        self._settle(cursor)
        self.refresh()

    def _settle(self, cursor: int) -> None:
        self.cursor = max(min(cursor, len(self.threads) - 1), 0)
        top = min(max(self._top, self.cursor - self.page_size + 1), self.cursor)
        self._top = max(min(top, len(self.threads) - self.page_size), 0)

    def go_to(self, cursor: int, *, top: int | None = None) -> None:
        before, top_before = self.cursor, self._top
        self._top = top_before if top is None else top
        self._settle(cursor)
        if self._top == top_before:  # only two rows look different
            height = self.row_height
            self.refresh(
                *(Region(0, (at - self._top) * height, self.size.width, height) for at in (before, self.cursor))
            )
        else:
            self.refresh()
        if self.cursor != before:
            self.held = True
            self.post_message(self.Moved())

    def step(self, by: int, *, scroll: bool = False) -> None:
        self.go_to(self.cursor + by, top=self._top + by if scroll else None)

    def scroll_lines(self, by: int) -> None:
        top = max(min(self._top + by, len(self.threads) - self.page_size), 0)
        self.go_to(min(max(self.cursor, top), top + self.page_size - 1), top=top)

    def jump(self, fraction: float) -> None:
        self.go_to(round(fraction * (len(self.threads) - 1)))

    def extent(self) -> tuple[float, float]:
        total = max(len(self.threads), 1)
        return self._top / total, min((self._top + self.page_size) / total, 1)

    def on_resize(self) -> None:
        self._place(self.cursor)

    def on_click(self, event: events.Click) -> None:
        position = self._top + event.y // self.row_height
        if 0 <= position < len(self.threads) and not self.over_scrollbar(event):
            again = position == self.cursor
            self.go_to(position)
            if again:
                self.post_message(Chosen(Target("action", "open")))

    def render_line(self, y: int) -> Strip:
        width, height = self.inner_width, self.row_height
        position, part = divmod(y, height)
        thread = self._at(self._top + position)
        if thread is None or not self.threads:
            lines = [] if self.threads else [line for block in self.empty for line in block.draw(width)]
            return self.framed(self.inks.strip(lines[y] if y < len(lines) else Line(), width), y, cursor=False)
        if len(self._drawn) > _MOST_DRAWN:
            self._drawn.clear()
        if (key := (thread, width, height)) not in self._drawn:
            draw = rows.one_line if height == 1 else rows.two_lines
            self._drawn[key] = draw(rows.Row(thread, self.threads.highlights, self._repos), width)
        cursor = self._top + position == self.cursor
        under = ("cursor" if self.active else "resting") if cursor else ""
        return self.framed(self.inks.strip(self._drawn[key][part], width, under), y, cursor=cursor, under=under)
