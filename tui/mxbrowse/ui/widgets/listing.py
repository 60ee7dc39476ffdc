"""The left pane: the search box, the tabs, and the threads that were found."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.suggester import Suggester

from mxbrowse.archive import Archive, Results, Sort, Status
from mxbrowse.base.errors import ArchiveError
from mxbrowse.model import ThreadKind
from mxbrowse.query.syntax import in_bodies
from mxbrowse.ui.render import chrome
from mxbrowse.ui.render.lines import Line, Span, Target
from mxbrowse.ui.render.page import Block, notice
from mxbrowse.ui.widgets.bar import Bar
from mxbrowse.ui.widgets.box import Box
from mxbrowse.ui.widgets.latest import Latest, in_thread
from mxbrowse.ui.widgets.thread_list import ThreadList
from mxbrowse.user.keymap import Keymap


class _Tab(NamedTuple):
    name: str
    short: str
    kind: ThreadKind | None = None  # it lists what `is:` finds by this word


_ALL = _Tab("All", "All")
_BY_KIND = (
    _Tab("Pull requests", "PRs", "pr"),
    _Tab("Patches", "Patches", "patch"),
    _Tab("Issues", "Issues", "issue"),
    _Tab("Discussions", "Talk", "discussion"),
    _Tab("Commits", "Commits", "commit"),
    _Tab("Mail", "Mail", "mail"),
)
_SORTS: tuple[Sort | None, ...] = (None, "created", "number", "comments", "activity")
_TYPING_PAUSE = 0.004


class _Found(NamedTuple):
    results: Results
    counts: dict[_Tab, int]  # of the tabs that the archive has
    several_repos: bool


class _Suggester(Suggester):
    def __init__(self, complete: Callable[[str], str | None]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        slow = ":" in value.rpartition(" ")[2]  # the first look at people or paths reads them from the index
        return await in_thread(partial(self._complete, value)) if slow else self._complete(value)


class Listing(Vertical):
    @dataclass
    class Changed(Message):
        """The cursor may have come to another thread, or with `reindexed` its thread may have changed."""

        reindexed: bool = False

    def __init__(self, archive: Archive, keys: Keymap, query: str) -> None:
        super().__init__()
        self.sort: Sort | None = None
        self.results: Results | None = None
        self.box = Box("Search titles and people", suggester=_Suggester(self.complete))
        self.threads = ThreadList({"1": 1, "2": 2}.get(archive.setting("row_height") or ""))
        self.searching = Latest(self)
        self._archive, self._keys, self._first_query = archive, keys, query
        self._prompt, self._tabs = Bar(under="panel", id="prompt"), Bar()
        self._tab, self._counts = _ALL, {_ALL: 0}
        self._status = Status()
        self._searched: str | None = None
        self._reindexed = False

    def compose(self) -> ComposeResult:
        self._prompt.show(lambda width: [Line([Span(" /", "strong accent")])])
        yield Horizontal(self._prompt, self.box, id="search")
        yield from (self._tabs, self.threads)

    def on_mount(self) -> None:
        self.box.set(self._first_query)

    def activate(self, active: bool) -> None:
        self.threads.active = active
        self._tabs.show(partial(_draw_tabs, self._counts, self._tab, focused=active))

    def complete(self, text: str) -> str | None:
        try:
            return self._archive.complete(text)
        except ArchiveError:  # the search itself will report it
            return None

    def on_thread_list_moved(self) -> None:
        self.post_message(self.Changed())

    def on_input_changed(self) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        if self.box.value != self._searched:
            self._search(keep=not self.box.value.strip() and self.threads.held)

    def take(self, status: Status) -> None:
        """Search again if the archive may now answer otherwise."""
        before, self._status = self._status, status
        if (status.view, status.indexing) != (before.view, before.indexing):
            self._reindexed = True
            self._search(keep=self.threads.held)

    def set_query(self, text: str) -> None:
        self.box.set(text)
        self.catch_up()

    def switch(self, name: str) -> None:
        self._tab = next((tab for tab in self._counts if tab.name == name), _ALL)
        self._search(keep=False)

    def step_tab(self, step: int) -> None:
        tabs = list(self._counts)
        self.switch(tabs[(tabs.index(self._tab) + step) % len(tabs)].name)

    def next_sort(self) -> None:
        """Without words to rank by, the default order is by activity already, so that step is left out."""
        ranked = self.results is not None and bool(self.results.highlights)
        sorts = _SORTS if ranked or self.sort == "activity" else _SORTS[:-1]
        self.sort = sorts[(sorts.index(self.sort) + 1) % len(sorts)]
        self._search(keep=False)

    def _search(self, *, keep: bool) -> None:
        self._searched, self.threads.held = self.box.value, keep
        work = partial(self._find, self.box.value, self._tab, self.sort)
        self.searching.submit(work, self._found, pause=_TYPING_PAUSE)

    def _find(self, text: str, tab: _Tab, sort: Sort | None) -> _Found:
        archive = self._archive
        results = archive.search(text, sort=sort, strict=False)
        by_kind, held = results.counts(), archive.kinds
        # With threads of one kind, its tab would only repeat the first.
        tabs = [other for other in _BY_KIND if (other.kind in held and len(held) > 1) or other == tab]
        counts = {_ALL: len(results)} | {other: by_kind[other.kind] for other in tabs if other.kind}
        return _Found(results.of_kinds([tab.kind]) if tab.kind else results, counts, len(archive.repos) > 1)

    def _found(self, found: _Found) -> None:
        threads, results = self.threads, found.results
        position = results.position(threads.current.key) if threads.held and threads.current else 0
        self.results, self._counts = results, found.counts
        threads.held = threads.held or not self._status.indexing
        threads.empty = self._why_empty(results)
        threads.show(results, threads.cursor if position is None else position, repos=found.several_repos)
        self.activate(threads.active)
        self.post_message(self.Changed(self._reindexed))
        self._reindexed = False

    @property
    def searches_text(self) -> bool:
        return self.results is not None and any(term.field == "body" for term in self.results.query.terms)

    @property
    def problem(self) -> str | None:
        problems = self.results.query.problems if self.results is not None else ()
        return f"Left out: {problems[0]}" if problems else None

    @property
    def wider_search(self) -> str | None:
        """The search in the text of messages that is offered when no title or person matches."""
        return in_bodies(self.results.query) if self.results is not None and not self._counts[_ALL] else None

    def _why_empty(self, results: Results) -> list[Block]:
        key = self._keys.first
        if self._counts[_ALL]:
            how = f"{key('previous_tab')} and {key('next_tab')} change the tab"
            return notice(f"Nothing under {self._tab.name}", f"The other tabs have threads; {how}.")
        if self._status.indexing:
            return notice("Nothing yet", "The archive is still being indexed.")
        if self.wider_search:
            return notice("No title or person matches", "Press enter to search the text of the messages.")
        if results.query.terms:
            return notice(
                "No thread matches", f"Press {key('back')} to clear the search, or {key('help')} for its syntax."
            )
        return notice("No mail", "This archive is empty.")


def _draw_tabs(counts: dict[_Tab, int], current: _Tab, width: int, *, focused: bool) -> list[Line]:
    """Where room is short, names are shortened; then only the current tab keeps its count."""
    for short, counted in ((False, True), (True, True), (True, False)):
        labels = [
            chrome.Tab(
                tab.short if short else tab.name,
                f"{number:,}" if counted or tab == current else "",
                Target("tab", tab.name),
            )
            for tab, number in counts.items()
        ]
        if chrome.tabs_width(labels) <= width:
            break
    at = list(counts).index(current) if current in counts else 0
    return chrome.tabs(labels, at, width, focused=focused)
