"""The right pane: one thread's heading, its three tabs, and the way back from followed links."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from mxbrowse.archive import Archive
from mxbrowse.base.errors import ArchiveError
from mxbrowse.model import Summary
from mxbrowse.query.syntax import Query
from mxbrowse.ui import bar
from mxbrowse.ui.document import Place
from mxbrowse.ui.document_view import DocumentView, pattern_for
from mxbrowse.ui.latest import Latest
from mxbrowse.ui.references import resolver
from mxbrowse.ui.render import rows, tabs
from mxbrowse.ui.render.lines import Line, Span, Target, prefixed
from mxbrowse.ui.render.page import Block, Context, notice

CONVERSATION, FILES, COMMITS = range(3)
_FOLLOW_PAUSE = 0.04
_WARMED_BLOCKS = 16


class Shown(NamedTuple):
    summary: Summary
    context: Context
    counts: tuple[int, int, int]
    places: dict[int, tuple[Place, Place]]  # the cursor and the top line of each tab that was visited


class Reader(Vertical):
    def __init__(self, archive: Archive, failed: Callable[[ArchiveError], None]) -> None:
        super().__init__()
        self.summary: Summary | None = None
        self.shown: Shown | None = None
        self.tab = CONVERSATION
        self.trail: list[tuple[Shown, int]] = []
        self.head = bar.Bar(self._draw_head)
        self.view = DocumentView(self._toggle)
        self.finder = Input(placeholder="Find in this thread", compact=True, id="finder")
        self.loading_thread = Latest(self.run_worker, self._could_not_read)
        self._archive, self._failed = archive, failed

    def compose(self) -> ComposeResult:
        self.finder.display, self.finder.cursor_blink = False, False
        yield from (self.head, self.view, self.finder)

    def _draw_head(self, width: int) -> list[Line]:
        if self.summary is None:
            return []
        counts = [f"{number:,}" for number in self.shown.counts] if self.shown else ["", "", ""]
        labels = [(name, counts[at], Target("action", name.lower())) for at, name in enumerate(tabs.NAMES)]
        heading = [prefixed([Span(" ")], line) for line in rows.heading(self.summary, width - 2)]
        return [*heading, *bar.tabs(labels, self.tab, width, focused=self.view.active)]

    def show(self, summary: Summary | None, query: Query | None = None, *, reread: bool = False) -> None:
        """Load a thread. It opens where the search that found it points, or else on its first unread event."""
        same = self.shown if self.shown and summary and self.shown.summary.key == summary.key else None
        if same and summary and not reread:
            self.restate(summary)
            return
        if same:
            same.places[self.tab] = self.view.cursor, self.view.top
        else:
            self.shown = None
        self.summary = summary
        self.head.redraw()
        if summary is None:
            self.loading_thread.submit(lambda: None, lambda _: self.view.show([]))
            return
        by_file = query is not None and any(term.field == "file" and not term.negated for term in query.terms)
        tab = self.tab if same else FILES if by_file else CONVERSATION
        self.loading_thread.submit(
            partial(self._load, summary, tab, same), partial(self._loaded, None if same else query), pause=_FOLLOW_PAUSE
        )

    def restate(self, summary: Summary) -> None:
        self.summary = summary
        self.head.redraw()

    def _load(self, summary: Summary, tab: int, before: Shown | None) -> tuple[Shown, int, list[Block]] | None:
        try:
            thread = self._archive.thread(summary.key)
        except KeyError:  # indexing has just joined it to another thread; the list is about to follow
            return None
        unread = self._archive.unread(thread)
        # In a thread that was never opened everything is new, and saying so of each event would tell nothing.
        unread = (unread if len(unread) < thread.messages else set()) | (before.context.unread if before else set())
        context = Context(
            thread,
            self._archive.is_bot,
            resolver(self._archive, thread),
            cache(self._archive.detail),
            frozenset(unread),
        )
        context.toggled = before.context.toggled if before else set()
        blocks = tabs.page(context, tab)
        for block in blocks[:_WARMED_BLOCKS]:  # the parser and the lexers load here, and not on the app's thread
            block.draw(76)
        return Shown(summary, context, tabs.counts(thread), before.places if before else {}), tab, blocks

    def _loaded(self, query: Query | None, loaded: tuple[Shown, int, list[Block]] | None) -> None:
        if loaded is None:
            self.view.show([])
            return
        self.shown, self.tab, blocks = loaded
        fresh = self.tab not in self.shown.places
        self.view.show(blocks, *self.shown.places.get(self.tab, ()))
        if fresh:
            self._land(query)
        self.head.redraw()

    def _land(self, query: Query | None) -> None:
        assert self.shown
        terms = {term.field: term.value for term in query.terms if not term.negated} if query else {}
        self.view.pattern = pattern_for(terms.get("body", ""))
        context, blocks = self.shown.context, self.view.document.blocks
        unread = next(filter(context.is_unread, context.thread.events), None)
        if "file" in terms:
            at = next((at for at, block in enumerate(blocks) if terms["file"].lower() in (block.file or "").lower()), 0)
            self.view.show(blocks, (at, 0), (at, 0))
        elif not self.view.find(here=True) and unread:
            self.view.go_to(
                (next((at for at, block in enumerate(blocks) if block.stop and block.event is unread), 0), 0)
            )

    def _could_not_read(self, error: ArchiveError) -> None:
        self.shown = None
        self.view.show(notice("This thread cannot be read now", f"{error}. The archive is being read again."))
        self._failed(error)

    def _toggle(self, key: Hashable) -> list[Block]:
        assert self.shown
        self.shown.context.toggled ^= {key}
        return tabs.page(self.shown.context, self.tab)

    def switch(self, tab: int) -> None:
        if self.shown:
            self.shown.places[self.tab] = self.view.cursor, self.view.top
            self._display(self.shown, tab % len(tabs.NAMES))

    def _display(self, shown: Shown, tab: int) -> None:
        self.shown, self.tab = shown, tab
        self.screen.clear_selection()
        self.view.show(tabs.page(shown.context, tab), *shown.places.get(tab, ()))
        self.head.redraw()

    def follow(self, summary: Summary) -> None:
        if self.shown:
            self.shown.places[self.tab] = self.view.cursor, self.view.top
            self.trail.append((self.shown, self.tab))
        self.show(summary)

    def go_back(self) -> None:
        shown, tab = self.trail.pop()
        self.summary = shown.summary
        self._display(shown, tab)
