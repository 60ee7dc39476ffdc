"""The main screen: the two panes, the bars around them, and keeping up with the index."""

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input

from mxbrowse.archive.live import Live
from mxbrowse.base.errors import ArchiveError
from mxbrowse.base.text import count
from mxbrowse.index.reader import Totals
from mxbrowse.ui import bar
from mxbrowse.ui.actions import Actions
from mxbrowse.ui.base import KeyedScreen
from mxbrowse.ui.document_view import pattern_for
from mxbrowse.ui.latest import Latest
from mxbrowse.ui.listing import Listing
from mxbrowse.ui.reader import Reader
from mxbrowse.ui.render.lines import Line, Span, clipped, spread
from mxbrowse.user import keymap
from mxbrowse.user.config import Config

TWO_PANES_FROM = 110
_POLL_SECONDS = 0.05
_POLLS_BETWEEN_REFRESHES = 8
_PROGRESS_CELLS = 12


class Home(KeyedScreen):
    def __init__(self, live: Live, config: Config, title: str, query: str) -> None:
        super().__init__()
        self.live = live
        self.listing = Listing(live, query, self._list_changed, self.failed)
        self.reader = Reader(live.archive, config.bot_names, self.failed)
        self.reading = False  # whether the reader is the pane in use
        self.actions = Actions(self, config)
        self._title = title
        self._top = bar.Bar(self._draw_top, under="band")
        self._footer = bar.Bar(self._draw_footer, under="panel")
        self._advancing = Latest(self.run_worker, self.failed)
        self._totals: Totals | None = None
        self._polls = 0
        self._said: set[str] = set()
        self._index_changed = False

    def compose(self) -> ComposeResult:
        yield self._top
        yield Horizontal(self.listing, self.reader, id="panes")
        yield self._footer

    def on_mount(self) -> None:
        self.use_pane(reader=False)
        self._poll()
        self.set_interval(_POLL_SECONDS, self._poll)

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
            reader.show(self.actions.summary_of(reader.summary.key) or reader.summary, reread=True)
        elif not self.reading and results is not None:
            reader.show(self.listing.threads.current if self.wide else None, results.query, reread=self._index_changed)
        self._index_changed = False
        self._top.redraw()
        self._footer.redraw()

    def _poll(self) -> None:
        self._polls += 1
        eager = not self._totals or not self._totals.threads or self._polls < 40
        if (eager or self._polls % _POLLS_BETWEEN_REFRESHES == 0) and not self.behind:
            self._advancing.submit(self._advance, self._advanced)

    @property
    def behind(self) -> bool:
        """Whether the list may not yet show what has been indexed."""
        return self._advancing.busy or self.listing.searching.busy

    def _advance(self) -> tuple[Totals, list[str]] | None:
        archive = self.live.archive
        changed = self.live.advance() or self._totals is None
        return (archive.view.index.totals(), archive.warnings) if changed else None

    def _advanced(self, news: tuple[Totals, list[str]] | None) -> None:
        live = self.live
        if news:
            self._totals, self._index_changed = news[0], True
            self.listing.search_again()
        if live.error and not live.indexing and not live.was_usable:
            self.browser.fail(live.error)
        for warning in filter(None, [*(news[1] if news else ()), live.error, live.archive.marks.problem]):
            if warning not in self._said:
                self._said.add(warning)
                self.browser.say(warning, problem=True)
        self._top.redraw()

    def failed(self, error: ArchiveError) -> None:
        self.live.reload(error)

    def _draw_top(self, width: int) -> list[Line]:
        live, totals = self.live, self._totals
        left = [Span(" mxbrowse  ", "strong accent"), Span(self._title)]
        right = (
            [Span(f"{count(totals.threads, 'thread')} · {count(totals.messages, 'message')} ", "muted")]
            if totals
            else []
        )
        if live.indexing:
            filled = round(live.progress * _PROGRESS_CELLS)
            step = "indexing text" if live.archive.view.index.status.complete else "indexing"
            right = [
                Span("━" * filled, "accent"),
                Span("━" * (_PROGRESS_CELLS - filled), "rule"),
                Span(f" {step} {live.progress:.0%}", "muted"),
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
        return in_text or not self.live.archive.view.index.status.complete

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
