"""The frame that lies over the panes: a sheet to read, a menu to choose from, or a question.

There is one, which is shown and hidden and never removed. A key or a click can therefore not reach a dialog that is
half gone, and nothing beneath it has to be painted again while it is open.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from mxbrowse.ui.render import chrome, menus
from mxbrowse.ui.render.chrome import Hint
from mxbrowse.ui.render.lines import Target
from mxbrowse.ui.render.menus import Choice
from mxbrowse.ui.render.page import Block, Foldable
from mxbrowse.ui.widgets.bar import Bar
from mxbrowse.ui.widgets.box import Box
from mxbrowse.ui.widgets.document_view import DocumentView
from mxbrowse.user.keymap import Keymap

_FRAME_LINES = 3  # its border, and the hints
_SMALL_WIDTH = 67


class Sheet(NamedTuple):
    title: str
    blocks: list[Block]
    verb: str = "choose"  # what enter does to a block that has a target
    page: Foldable | None = None
    short: bool = False  # it is only as tall as its text


class Menu(NamedTuple):
    title: str
    choices: Sequence[Choice]
    filtered: bool = False  # typing narrows the choices


class Question(NamedTuple):
    title: str
    answer: str  # what is offered
    verb: str  # what enter then does


Card = Sheet | Menu | Question


class Dialog(Vertical):
    def __init__(self, keys: Keymap) -> None:
        super().__init__()
        self.card: Card | None = None
        self.view, self._box, self._hints = DocumentView(), Box(), Bar()
        self._keys = keys
        self._narrowed: str | None = None
        self.display = False

    def compose(self) -> ComposeResult:
        yield from (self._box, self.view, self._hints)

    @property
    def box(self) -> Box | None:
        """Where typing goes, if the card takes any."""
        card = self.card
        return self._box if isinstance(card, Question) or (isinstance(card, Menu) and card.filtered) else None

    @property
    def in_use(self) -> Widget:
        return self.box or self.view

    def open(self, card: Card) -> None:
        self.card, self._narrowed, self.display = card, None, True
        self.border_title = Content(card.title)
        self.set_class(not isinstance(card, Sheet) or card.short, "small")
        self._box.display, self.view.display = self.box is not None, not isinstance(card, Question)
        self._box.set(card.answer if isinstance(card, Question) else "")
        self._box.placeholder = "Type to narrow" if isinstance(card, Menu) else ""
        self._box.select_all()
        self.view.active = True
        match card:
            case Sheet():
                self.view.show(card.blocks, page=card.page)
                self.styles.height = self._lines + _FRAME_LINES if card.short else "90%"
            case Menu():
                self.catch_up()
                self.styles.height = self._lines + (1 if card.filtered else 0) + _FRAME_LINES
            case Question():
                self.styles.height = 1 + _FRAME_LINES
        self._hints.show(partial(chrome.hints, self._hints_for(card)))

    @property
    def _lines(self) -> int:
        return sum(len(block.draw(_SMALL_WIDTH)) for block in self.view.document.blocks)

    def _hints_for(self, card: Card) -> list[Hint]:
        if isinstance(card, Question):
            return [Hint("enter", card.verb, "open"), Hint("esc", "cancel", "back")]
        if self.box:
            return [
                Hint("↑↓", "move"),
                Hint("enter", "choose", "open"),
                Hint("esc", "close", "back"),
            ]
        offered = {"down/up": "move", "open": card.verb if isinstance(card, Sheet) else "choose", "back": "close"}
        if not any(block.target for block in self.view.document.blocks):
            del offered["open"]
        return chrome.key_hints(self._keys, offered)

    def close(self) -> None:
        self.card, self.display = None, False
        self.view.show([])

    def on_input_changed(self) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        """Narrow a menu to what has been typed."""
        if isinstance(self.card, Menu) and self._narrowed != self._box.value:
            self._narrowed = self._box.value
            self.view.show(menus.page(menus.matching(self.card.choices, self._box.value)))

    def offers(self, target: Target) -> bool:
        return any(block.target == target for block in self.view.document.blocks)

    @property
    def answer(self) -> Target | None:
        """What enter would choose."""
        if isinstance(self.card, Question):
            return Target("choice", self._box.value.strip()) if self._box.value.strip() else None
        return self.view.block.target
