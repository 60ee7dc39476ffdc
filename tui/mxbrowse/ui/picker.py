"""A small app of its own, for choosing what to open when the command names nothing."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Protocol, TypeVar

from textual import events
from textual.app import ComposeResult

from mxbrowse.base.text import one_line
from mxbrowse.ui.app import Themed
from mxbrowse.ui.render import chrome
from mxbrowse.ui.render.lines import Line, Span, Target, clipped, spread
from mxbrowse.ui.render.page import Block, day
from mxbrowse.ui.widgets.bar import Bar
from mxbrowse.ui.widgets.document_view import DocumentView
from mxbrowse.ui.widgets.messages import Chosen
from mxbrowse.ui.widgets.scrolling import MOVES
from mxbrowse.user.config import Config
from mxbrowse.user.keymap import Keymap


class Offer(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def detail(self) -> str: ...
    @property
    def opened(self) -> datetime | None: ...


Picked = TypeVar("Picked", bound=Offer)


class Picker(Themed[int]):
    """It exits with the position of the choice."""

    def __init__(self, offers: Sequence[Offer], settings: Config) -> None:
        super().__init__(settings.theme)
        self._offers, self._keys = offers, Keymap(settings.keys)

    def compose(self) -> ComposeResult:
        top, self.view, footer = Bar(under="band"), DocumentView(), Bar(under="panel")
        top.show(lambda width: [Line([Span(" mxbrowse  ", "strong accent"), Span("Mirrors and recent archives")])])
        hints = chrome.key_hints(self._keys, {"down/up": "move", "open": "open", "leave": "quit"})
        footer.show(partial(chrome.hints, hints))
        yield from (top, self.view, footer)

    def on_mount(self) -> None:
        targets = [Target("choice", str(at)) for at in range(len(self._offers))]
        size = max(len(offer.title) for offer in self._offers)
        rows = zip(self._offers, targets, strict=True)
        self.view.show([Block(partial(_row, offer, size, target), target=target) for offer, target in rows])
        self.view.active = True

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self._perform(self._keys.action(event.key, event.character))
        else:
            await super().on_event(event)

    def on_chosen(self, message: Chosen) -> None:
        if message.target.kind == "action":
            self._perform(message.target.value)
        else:
            self.exit(int(message.target.value))

    def _perform(self, action: str | None) -> None:
        if action in MOVES:
            self.view.move(action)
        elif action == "open":
            self.exit(self.view.cursor[0])
        elif action in ("back", "leave", "quit"):
            self.exit()


def _row(offer: Offer, size: int, target: Target, width: int) -> list[Line]:
    title = clipped([Span(one_line(offer.title), "strong", target)], min(size, width // 2), pad=True)
    detail = Span(f"  {one_line(offer.detail)}", "muted", target)
    return [Line(spread([*title, detail], [Span(day(offer.opened), "faint")], width))]


def pick(offers: Sequence[Picked], settings: Config) -> Picked | None:
    """None if the user quits. There has to be an offer."""
    at = Picker(offers, settings).run()
    return None if at is None else offers[at]
