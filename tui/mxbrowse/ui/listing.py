"""The left pane: the search box, the tabs by kind, and the threads that were found."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, get_args

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.suggester import Suggester
from textual.widgets import Input

from mxbrowse.archive import Live, Results, Sort
from mxbrowse.base.errors import ArchiveError
from mxbrowse.model import ThreadKind
from mxbrowse.query.syntax import in_bodies
from mxbrowse.ui import bar
from mxbrowse.ui.latest import Latest, in_thread
from mxbrowse.ui.render.lines import Line, Span, Target
from mxbrowse.ui.render.page import Block, notice
from mxbrowse.ui.thread_list import ThreadList

TABS: tuple[tuple[str, str, tuple[ThreadKind, ...]], ...] = (
    ("All", "All", get_args(ThreadKind)),
    ("Pull requests", "PRs", ("pr", "patch")),
    ("Issues", "Issues", ("issue", "discussion")),
    ("Commits", "Commits", ("commit",)),
    ("Mail", "Mail", ("mail",)),
)
SORTS: tuple[Sort | None, ...] = (None, "created", "number", "comments", "activity")
_TYPING_PAUSE = 0.004


class _Found(NamedTuple):
    results: Results
    counts: list[int]
    several_repos: bool


class _Suggester(Suggester):
    def __init__(self, complete: Callable[[str], str | None]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        slow = ":" in value.rpartition(" ")[2]  # the first look at people or paths reads them from the index
        return await in_thread(partial(self._complete, value)) if slow else self._complete(value)


class Listing(Vertical):
    def __init__(
        self, live: Live, query: str, changed: Callable[[], None], failed: Callable[[ArchiveError], None]
    ) -> None:
        """`changed` is called when the cursor may have come to another thread."""
        super().__init__()
        self.tab = 0
        self.sort: Sort | None = None
        self.results: Results | None = None
        self.box = Input(
            "", "Search titles and people", suggester=_Suggester(self.complete), select_on_focus=False, compact=True
        )
        self._first_query = query
        self.threads = ThreadList(self._moved, failed)
        self.tabs = bar.Bar(self._draw_tabs)
        self.searching = Latest(self.run_worker, failed)
        self._live, self._changed = live, changed
        self._counts: list[int] = []
        self._searched: str | None = None
        self._stay = False  # whether the cursor is on a thread that the user chose

    def compose(self) -> ComposeResult:
        self.box.cursor_blink = False
        with Horizontal(id="search"):
            yield bar.Bar(lambda width: [Line([Span(" /", "strong accent")])], under="panel", id="prompt")
            yield self.box
        yield from (self.tabs, self.threads)

    def on_mount(self) -> None:
        self.box.value, self.box.cursor_position = self._first_query, len(self._first_query)

    def _draw_tabs(self, width: int) -> list[Line]:
        counts = [f"{number:,}" for number in self._counts] or [""] * len(TABS)
        for short, counted in ((False, True), (True, True), (True, False)):
            labels = [
                (
                    tab[1] if short else tab[0],
                    counts[at] if counted or at == self.tab else "",
                    Target("action", f"list_tab {at}"),
                )
                for at, tab in enumerate(TABS)
            ]
            if sum(len(name) + len(tally) + 3 for name, tally, _ in labels) <= width + 1:
                break
        return bar.tabs(labels, self.tab, width, focused=self.screen.focused in (self.threads, self.box))

    def complete(self, text: str) -> str | None:
        try:
            return self._live.archive.complete(text)
        except ArchiveError:  # the search itself will report it
            return None

    def _moved(self) -> None:
        self.hold()
        self._changed()

    def hold(self) -> None:
        """Keep the cursor on its thread as more are indexed. Until the user does something, it keeps to the top."""
        self._stay = True

    def on_input_changed(self) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        if self.box.value != self._searched:
            self.search(keep=not self.box.value.strip() and self._stay)

    def set_query(self, text: str) -> None:
        self.box.value, self.box.cursor_position = text, len(text)
        self.catch_up()

    def switch(self, tab: int) -> None:
        self.tab = tab % len(TABS)
        self.search(keep=False)

    def next_sort(self) -> None:
        """Without words to rank by, the default order is by activity already, so that step is left out."""
        ranked = self.results is not None and bool(self.results.highlights)
        sorts = SORTS if ranked or self.sort == "activity" else SORTS[:-1]
        self.sort = sorts[(sorts.index(self.sort) + 1) % len(sorts)]
        self.search(keep=False)

    def search_again(self) -> None:
        self.search(keep=self._stay)

    def search(self, *, keep: bool) -> None:
        self._searched, self._stay = self.box.value, keep
        self.searching.submit(
            partial(self._find, self.box.value, self.tab, self.sort), self._found, pause=_TYPING_PAUSE
        )

    def _find(self, text: str, tab: int, sort: Sort | None) -> _Found:
        results = self._live.archive.search(text, sort=sort, strict=False)
        by_kind = results.counts()
        shown = results.of_kinds(TABS[tab][2]) if tab else results
        return _Found(
            shown, [sum(by_kind[kind] for kind in kinds) for _, _, kinds in TABS], len(self._live.archive.repos) > 1
        )

    def _found(self, found: _Found) -> None:
        current, results = self.threads.current, found.results
        position = results.position(current.key) if self._stay and current else 0
        self.results, self._counts = results, found.counts
        self._stay = self._stay or not self._live.status.indexing
        self.threads.empty = self._why_empty(results)
        self.threads.show(
            results,
            self.threads.cursor if position is None else position,
            results.highlights,
            repos=found.several_repos,
        )
        self.tabs.redraw()
        self._changed()

    @property
    def wider_search(self) -> str | None:
        """The search in the text of messages that is offered when no title or person matches."""
        return in_bodies(self.results.query) if self.results is not None and not self._counts[0] else None

    def _why_empty(self, results: Results) -> list[Block]:
        if self._counts[0]:
            return notice(f"Nothing under {TABS[self.tab][0]}", "The other tabs have threads; [ and ] change the tab.")
        if self._live.status.indexing:
            return notice("Nothing yet", "The archive is still being indexed.")
        if self.wider_search:
            return notice("No title or person matches", "Press enter to search the text of the messages.")
        if results.query.terms:
            return notice("No thread matches", "Press escape to clear the search, or ? for its syntax.")
        return notice("No mail", "This archive is empty.")
