"""The main screen: the two panes, the bars around them, and keeping up with the index."""

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input

from mxbrowse.archive import Live, Status
from mxbrowse.base.errors import ArchiveError
from mxbrowse.base.text import count
from mxbrowse.ui import bar
from mxbrowse.ui.actions import Actions
from mxbrowse.ui.base import KeyedScreen
from mxbrowse.ui.document_view import pattern_for
from mxbrowse.ui.listing import Listing
from mxbrowse.ui.reader import Reader
from mxbrowse.ui.render.lines import Line, Span, clipped, spread
from mxbrowse.user import keymap
from mxbrowse.user.config import Config

TWO_PANES_FROM = 110
_PROGRESS_CELLS = 12


class Home(KeyedScreen):
    def __init__(self, live: Live, config: Config, title: str, query: str) -> None:
        super().__init__()
        self.live = live
        self.listing = Listing(live, query, self._list_changed, self.failed)
        self.reader = Reader(live.archive, self.failed)
        self.reading = False  # whether the reader is the pane in use
        self.actions = Actions(self, config)
        self._title = title
        self._top = bar.Bar(self._draw_top, under="band")
        self._footer = bar.Bar(self._draw_footer, under="panel")
        self._status = Status()
        self._said: set[str] = set()
        self._index_changed = False

    def compose(self) -> ComposeResult:
        yield self._top
        yield Horizontal(self.listing, self.reader, id="panes")
        yield self._footer

    def on_mount(self) -> None:
        self.use_pane(reader=False)
        self.live.listen(lambda status: self.call_later(self._changed))

    @property
    def wide(self) -> bool:
        return self.app.size.width >= TWO_PANES_FROM

    def on_resize(self) -> None:
        self._arrange_panes()
        self._list_changed()

    def _arrange_panes(self) -> None:
        self.listing.display, self.reader.display = self.wide or not self.reading, self.wide or self.reading
        self.listing.set_class(self.wide, "beside")
        for own in (self._footer, self.listing.tabs, self.reader.head):
            own.redraw()

    def use_pane(self, *, reader: bool, box: Input | None = None) -> None:
        self.reading = reader
        self.reader.finder.display = box is self.reader.finder
        self.listing.display, self.reader.display = True, True  # a hidden widget cannot take the focus
        self.set_focus(box or (self.reader.view if reader else self.listing.threads), scroll_visible=False)
        self._arrange_panes()
        if not reader and self.reader.trail:
            self.reader.trail.clear()
        self._list_changed()

    def on_descendant_focus(self) -> None:
        """A click moves the focus without a key."""
        focused = self.focused
        reader = focused in (self.reader.view, self.reader.finder)
        if reader and not self.reading:
            self.app.call_later(self.perform, "other_pane")
        elif focused is not None and self.reading and not reader:
            self.use_pane(reader=False, box=focused if isinstance(focused, Input) else None)
        self._footer.redraw()

    def _list_changed(self) -> None:
        """The reader follows the cursor, unless it is the pane in use."""
        results, reader = self.listing.results, self.reader
        if self.reading and self._index_changed and reader.summary:
            reader.show(self.live.archive.summary(reader.summary.key) or reader.summary, reread=True)
        elif not self.reading and results is not None:
            reader.show(self.listing.threads.current if self.wide else None, results.query, reread=self._index_changed)
        self._index_changed = False
        self._top.redraw()
        self._footer.redraw()

    def _changed(self) -> None:
        status = self.live.status
        if status.view != self._status.view or status.indexing != self._status.indexing:
            self._index_changed = True
            self.listing.search_again()
        self._status = status
        if status.error and not status.indexing and not status.usable:
            self.browser.fail(status.error)
        for warning in filter(None, [*status.warnings, status.error]):
            if warning not in self._said:
                self._said.add(warning)
                self.browser.say(warning, problem=True)
        self._top.redraw()

    @property
    def behind(self) -> bool:
        """Whether the list may not yet show what has been indexed."""
        return self._status != self.live.status or self.listing.searching.busy

    def failed(self, error: ArchiveError) -> None:
        self.live.reload(error)

    def _draw_top(self, width: int) -> list[Line]:
        live, totals = self.live, self._status.totals
        left = [Span(" mxbrowse  ", "strong accent"), Span(self._title)]
        right = (
            [Span(f"{count(totals.threads, 'thread')} · {count(totals.messages, 'message')} ", "muted")]
            if totals
            else []
        )
        if live.status.indexing:
            filled = round(live.status.progress * _PROGRESS_CELLS)
            step = "indexing text" if live.status.threaded else "indexing"
            right = [
                Span("━" * filled, "accent"),
                Span("━" * (_PROGRESS_CELLS - filled), "rule"),
                Span(f" {step} {live.status.progress:.0%}", "muted"),
                Span(" · partial results  " if self._is_partial() else "  ", "warning"),
                *(right if width >= TWO_PANES_FROM else ()),
            ]
        elif live.follow:
            right = [Span("following · ", "good"), *right]
        if self.listing.sort:
            right = [Span(f"by {self.listing.sort} · ", "muted"), *right]
        return [Line(spread(left, right, width))]

    def _is_partial(self) -> bool:
        results = self.listing.results
        in_text = results is not None and any(term.field == "body" for term in results.query.terms)
        return in_text or not self.live.status.threaded

    def _draw_footer(self, width: int) -> list[Line]:
        keys, results = self.browser.keys, self.listing.results
        if self.focused is self.reader.finder:
            return bar.hints([("enter", "find", ""), ("esc", "cancel", "")], width)
        problems = results.query.problems if results is not None and not self.reading else []
        if problems:
            return [Line(clipped([Span(f" Left out: {problems[0]}", "muted")], width))]
        if self.focused is self.listing.box:
            own = [("↑↓", "move", ""), ("tab", "complete", ""), bar.hint(keys, "history", "earlier")]
            return bar.hints([*own, ("enter", "to the list", ""), ("esc", "done", "")], width)
        footer = keymap.READER_FOOTER if self.reading else keymap.LIST_FOOTER
        return bar.hints([bar.hint(keys, ids, label) for ids, label in footer.items()], width)

    async def perform(self, action: str) -> None:
        # A key acts on what the keys before it asked for, however fast it follows them.
        self.listing.catch_up()
        if action not in ("search", "help", "leave", "palette"):
            await self.listing.searching.settled()
        try:
            await self.actions.perform(action)
        except ArchiveError as error:
            self.browser.say(str(error), problem=True)
            self.failed(error)
        self.live.poke()
        self._top.redraw()

    async def press_in(self, box: Input, key: str, action: str | None) -> bool:
        if box is self.reader.finder:
            if key in ("enter", "escape"):
                self.use_pane(reader=True)
                self.reader.view.pattern = pattern_for(box.value) if key == "enter" else None
                self.actions.find(1, here=True)
        elif key in ("up", "down", "pageup", "pagedown"):
            await self.perform(key.replace("page", "page_"))
        elif key == "tab" and (completed := self.listing.complete(box.value)) not in (None, box.value):
            self.listing.set_query(completed or "")
        elif key in ("enter", "escape", "tab"):
            await self.actions.leave_box(accept=key == "enter")
        elif action in ("history", "palette"):
            await self.perform(action)
        else:
            return False
        return key in ("enter", "escape") or box is not self.reader.finder

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.reader.finder and self.focused is event.input:
            self.reader.view.pattern = pattern_for(event.value)
            self.reader.view.refresh()

    def on_chosen(self, event: bar.Chosen) -> None:
        self.app.call_later(self.actions.follow, event.target)

    def on_text_selected(self, event: events.TextSelected) -> None:
        if self.get_selected_text():
            self.browser.say(f"Press {self.browser.key_for('copy_link')} to copy the selection")
