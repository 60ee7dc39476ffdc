"""What each key does on the main screen. A method `do_x` is the action with the id `x`."""

from collections.abc import Awaitable
from functools import partial
from inspect import isawaitable
from typing import TYPE_CHECKING

from mxbrowse.archive import Change
from mxbrowse.base.text import count
from mxbrowse.export.files import safe_name
from mxbrowse.model import Summary
from mxbrowse.ui import reader, saving
from mxbrowse.ui.dialogs import Sheet, picker
from mxbrowse.ui.latest import in_thread
from mxbrowse.ui.render import overview as overview_page
from mxbrowse.ui.render import sheets
from mxbrowse.ui.render.lines import Target
from mxbrowse.user.config import Config

if TYPE_CHECKING:
    from mxbrowse.ui.home import Home

_OF_THE_READER = (
    "conversation", "files", "commits", "next_comment", "previous_comment", "next_file", "previous_file", "fold",
    "next_match", "previous_match",
)  # fmt: skip
_MOST_RAW_MAILS = 50


class Actions:
    def __init__(self, home: "Home", config: Config) -> None:
        self._home, self._config = home, config
        self._list, self._reader, self._archive = home.listing, home.reader, home.live.archive
        self._undo: list[Change] = []

    async def perform(self, action: str) -> None:
        home = self._home
        if home.reading:
            await self._reader.loading_thread.settled()
        elif action in _OF_THE_READER:
            # Beside the list the tabs can be changed from it; anything else is reading.
            await (self._load() if home.wide and action in _OF_THE_READER[:3] else self._enter())
        if (self._reader.view if home.reading else self._list.threads).move(action):
            return
        name, *arguments = action.split()
        method = getattr(self, f"do_{name}", None)
        result: Awaitable[None] | None = method(*arguments) if method else None
        if isawaitable(result):
            await result

    def _say(self, text: str) -> None:
        self._home.browser.say(text)

    @property
    def _thread(self) -> Summary | None:
        """The thread that a key is about, with its marks as they are now."""
        shown = self._reader.summary if self._home.reading else self._list.threads.current
        return shown and self._archive.summary(shown.key)

    # Between the panes

    async def _load(self) -> None:
        if not self._home.reading and self._list.results is not None:
            self._reader.show(self._list.threads.current, self._list.results.query)
        await self._reader.loading_thread.settled()

    async def _enter(self) -> None:
        if self._list.threads.current:
            self._list.hold()
            self._home.use_pane(reader=True)
            assert self._list.results is not None
            self._reader.show(self._list.threads.current, self._list.results.query)
            await self._now_read()

    async def _now_read(self) -> None:
        await self._reader.loading_thread.settled()
        if shown := self._reader.shown:
            self._archive.mark_read(shown.summary.key)
            self._marks_changed()

    async def do_open(self) -> None:
        view = self._reader.view
        if not self._home.reading:
            if wider := self._list.wider_search:
                self._list.set_query(wider)
            else:
                await self._enter()
        elif view.on_fold_mark:
            view.fold()
        elif len(targets := view.document.targets(view.cursor)) == 1 and targets[0].kind != "url":
            await self.follow(targets[0])
        elif targets:
            await self._home.app.push_screen(picker("Follow", targets, self.follow))

    async def follow(self, target: Target) -> None:
        if target.kind == "action":
            await self._home.perform(target.value)
        elif target.kind == "url":
            self._home.browser.open_link(target.value)
        elif target.kind == "query":
            self._home.use_pane(reader=False)
            self._list.set_query(target.value)
        elif target.kind == "attachment" and self._reader.shown:
            mail, at = map(int, target.value.split(":"))
            name, content = self._archive.attachments(self._reader.shown.context.thread.mails[mail])[at]
            await saving.ask_where(self._home.browser, safe_name(name), lambda out: out.write(content))
        elif summary := self._archive.summary(target.value):
            self._home.use_pane(reader=True)
            self._reader.follow(summary)
            await self._now_read()

    def do_back(self) -> None:
        if self._home.get_selected_text():
            self._home.clear_selection()
        elif self._home.reading and self._reader.trail:
            self._reader.go_back()
        elif self._home.reading:
            self._home.use_pane(reader=False)
        else:
            self._list.set_query("")

    def do_leave(self) -> None:
        if self._home.reading:
            self.do_back()
        else:
            self._home.app.exit()

    async def do_other_pane(self) -> None:
        if self._home.reading:
            self._home.use_pane(reader=False)
        else:
            await self._enter()

    # Searching

    def do_search(self) -> None:
        box = self._reader.finder if self._home.reading else self._list.box
        self._home.use_pane(reader=self._home.reading, box=box)
        if self._home.reading:
            box.action_select_all()
        else:
            box.action_end()

    async def leave_box(self, *, accept: bool) -> None:
        self._list.catch_up()
        await self._list.searching.settled()
        if accept and (wider := self._list.wider_search):
            self._list.set_query(wider)
        if accept and self._list.box.value.strip():
            self._archive.remember_search(self._list.box.value.strip())
        self._home.use_pane(reader=False)

    def find(self, direction: int, *, here: bool = False) -> None:
        if not self._reader.view.find(direction, here=here) and self._reader.view.pattern:
            self._say("Not found in this tab")

    def do_next_match(self) -> None:
        self.find(1)

    def do_previous_match(self) -> None:
        self.find(-1)

    async def do_history(self) -> None:
        saved = [Target("query", query, f"{name}: {query}") for name, query in self._config.searches.items()]
        choices = [*(Target("query", query, query) for query in self._archive.searches()), *saved]
        if choices:
            await self._home.app.push_screen(picker("Searches", choices, self.follow))
        else:
            self._say("No earlier searches")

    def do_sort(self) -> None:
        self._list.next_sort()

    def do_list_tab(self, tab: str) -> None:
        self._home.use_pane(reader=False)
        self._list.switch(int(tab))

    async def do_overview(self) -> None:
        async def narrow(target: Target) -> None:
            await self.follow(Target("query", f"{self._list.box.value} {target.value}".strip()))

        if self._list.results is not None:
            figures = await in_thread(partial(self._archive.overview, self._list.results))
            title = " · ".join(
                filter(None, ["Overview", self._list.box.value.strip(), "partial" * self._home.live.status.indexing])
            )
            await self._home.app.push_screen(Sheet(title, overview_page.page(figures), narrow))

    # Reading

    def do_conversation(self) -> None:
        self._reader.switch(reader.CONVERSATION)

    def do_files(self) -> None:
        self._reader.switch(reader.FILES)

    def do_commits(self) -> None:
        self._reader.switch(reader.COMMITS)

    def do_next_tab(self, step: int = 1) -> None:
        pane = self._reader if self._home.reading else self._list
        pane.switch(pane.tab + step)

    def do_previous_tab(self) -> None:
        self.do_next_tab(-1)

    def do_fold(self) -> None:
        self._reader.view.fold()

    # Marks

    def _marks_changed(self) -> None:
        if self._list.results is not None:
            self._list.results.forget()
        self._list.threads.refresh()
        if self._reader.summary:
            self._reader.restate(self._archive.summary(self._reader.summary.key) or self._reader.summary)

    async def do_next_unread(self) -> None:
        results, threads = self._list.results, self._list.threads
        # From the list, the thread under the cursor has not been opened yet, so it may be the next.
        position = results.next_unread(threads.cursor - (not self._home.reading)) if results else None
        if position is None:
            self._say("Nothing unread here")
            return
        threads.go_to(position)
        self._reader.trail.clear()
        await self._enter()

    def do_toggle_read(self) -> None:
        if thread := self._thread:
            read = bool(thread.unread)
            self._undo.append(self._archive.mark_read(thread.key, read))
            self._marks_changed()
            if self._home.reading:
                self._say(f"Marked as {'read' if read else 'unread'}")

    async def do_mark_all_read(self) -> None:
        if self._list.results is not None:
            changed = await in_thread(self._list.results.mark_read)
            self._undo.append(changed)
            self._marks_changed()
            self._say(
                f"Marked {count(changed.threads, 'thread')} as read. {self._home.browser.key_for('undo')} undoes it."
            )

    def do_undo(self) -> None:
        if not self._undo:
            self._say("Nothing to undo")
            return
        changed = self._undo.pop()
        self._archive.undo(changed)
        self._marks_changed()
        self._say(f"{count(changed.threads, 'thread')} {'unread' if changed.read else 'read'} again")

    def do_star(self) -> None:
        if thread := self._thread:
            self._archive.star(thread.key, not thread.starred)
            self._marks_changed()

    # Taking away

    async def _link(self) -> str | None:
        """The link of the comment or commit under the cursor; from the list, the thread's."""
        await self._load()
        view, shown = self._reader.view, self._reader.shown
        above = (block.url for block in reversed(view.document.blocks[: view.cursor[0] + 1]) if block.url or block.stop)
        url = (next(above, None) if self._home.reading else None) or (shown and shown.context.thread.url)
        if not url:
            self._say("This mail has no link")
        return url or None

    async def do_copy_link(self) -> None:
        if text := self._home.get_selected_text() or await self._link():
            self._home.browser.copy(text)
            self._home.clear_selection()

    async def do_open_link(self) -> None:
        if url := await self._link():
            self._home.browser.open_link(url)

    async def do_raw(self) -> None:
        await self._load()
        if shown := self._reader.shown:
            view, thread = self._reader.view, shown.context.thread
            above = (block.event for block in reversed(view.document.blocks[: view.cursor[0] + 1]) if block.event)
            event = next(above, thread.events[0] if thread.events else None)
            mails = [self._archive.raw(thread.mails[at]) for at in (event.mails if event else [0])[:_MOST_RAW_MAILS]]
            await self._home.app.push_screen(Sheet("Raw mail", sheets.raw(event, mails)))

    async def do_export(self) -> None:
        if self._list.results is not None:
            await saving.export_threads(self._home.browser, self._thread, self._list.results)

    async def do_help(self) -> None:
        await self._home.app.push_screen(Sheet("Help", sheets.help(self._home.browser.keys)))

    def do_palette(self) -> None:
        self._home.app.action_command_palette()
