"""The reader's tabs: which of them a thread has, and the page of each."""

from collections.abc import Callable, Hashable
from typing import Literal, NamedTuple, get_args

from mxbrowse.ui.render import commits, conversation, files
from mxbrowse.ui.render.page import Block, Context

Name = Literal["conversation", "files", "commits"]
NAMES: tuple[Name, ...] = get_args(Name)
_PAGES: dict[Name, Callable[[Context], list[Block]]] = {
    "conversation": conversation.page,
    "files": files.page,
    "commits": commits.page,
}


class Page(NamedTuple):
    context: Context
    tab: Name

    def blocks(self) -> list[Block]:
        return _PAGES[self.tab](self.context)

    def toggle(self, fold: Hashable) -> list[Block]:
        """Open or close a fold. Returns the page as it then is."""
        self.context.toggled ^= {fold}
        return self.blocks()


def counts(context: Context) -> dict[Name, int]:
    """The tabs that have something to show, with how much. Those of a change always stand, and say what they lack."""
    thread = context.thread
    said = sum(bool(event.body or event.truncated) for event in thread.events) or len(thread.events)
    found: dict[Name, int] = {"conversation": said, "files": files.total(context), "commits": len(thread.commits)}
    return {name: number for name, number in found.items() if number or name == "conversation" or thread.kind == "pr"}
