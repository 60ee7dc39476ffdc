"""A line to type in."""

from textual import events
from textual.suggester import Suggester
from textual.widgets import Input

from mxbrowse.base.text import clean


class Box(Input):
    def __init__(self, placeholder: str = "", *, suggester: Suggester | None = None, id: str | None = None) -> None:
        super().__init__(placeholder=placeholder, suggester=suggester, select_on_focus=False, compact=True, id=id)
        self.set_reactive(Input.cursor_blink, False)  # or the idle app would paint twice a second

    def set(self, text: str) -> None:
        self.value, self.cursor_position = text, len(text)

    def put(self, text: str) -> None:
        self.replace(text, *self.selection)

    def paste(self, text: str) -> None:
        self.put(" ".join(clean(text).split()))

    async def edit(self, event: events.Key) -> None:
        """Take a key at once, where Textual would queue it."""
        if event.is_printable:
            self.put(event.character or "")
        elif (editing := self.screen.active_bindings.get(event.key)) and editing.node is self:
            await self.run_action(editing.binding.action)
