"""A few lines that are drawn by a function: the title bar, the tabs, the footer."""

import re
from collections.abc import Callable, Sequence

from rich.cells import cell_len
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from mxbrowse.ui.base import Drawn
from mxbrowse.ui.render.lines import Line, Span, Target, width_of
from mxbrowse.user import keymap


class Chosen(Message):
    """Something that leads somewhere was clicked."""

    def __init__(self, target: Target) -> None:
        super().__init__()
        self.target = target


def target_at(line: Line, column: int) -> Target | None:
    for span in line.spans:
        column -= cell_len(span.text)
        if column < 0:
            return span.target
    return None


class Bar(Drawn):
    def __init__(self, draw: Callable[[int], list[Line]], *, under: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw, self._under = draw, under
        self._drawn: tuple[int, list[Line]] = -1, []

    def _lines(self, width: int) -> list[Line]:
        if self._drawn[0] != width:
            self._drawn = width, self._draw(width)
        return self._drawn[1]

    def redraw(self) -> None:
        width, before = self._drawn
        self._drawn = -1, []
        if width > 0 and (after := self._lines(width)) != before:
            self.refresh(layout=len(after) != len(before))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render_line(self, y: int) -> Strip:
        lines = self._lines(self.size.width)
        return self.inks.strip(lines[y] if y < len(lines) else Line(), self.size.width, self._under)

    def on_click(self, event: events.Click) -> None:
        lines, at = self._lines(self.size.width), event.get_content_offset(self)
        if at and at.y < len(lines) and (target := target_at(lines[at.y], at.x)):
            self.post_message(Chosen(target))


def tabs(labels: Sequence[tuple[str, str, Target]], current: int, width: int, *, focused: bool) -> list[Line]:
    """Names with their counts, over a rule that is thick under the current one."""
    names, rule = [Span(" ")], [Span("─", "rule")]
    for at, (name, tally, target) in enumerate(labels):
        label = [
            Span(name, "strong" if at == current else "muted", target),
            Span(tally and f" {tally}", "faint", target),
        ]
        size = width_of(label)
        names += [*label, Span("  ")]
        rule += [
            Span("━" * size, "accent" if focused else "faint") if at == current else Span("─" * size, "rule"),
            Span("──", "rule"),
        ]
    return [Line(names), Line([*rule, Span("─" * width, "rule")])]


def hints(entries: Sequence[tuple[str, str, str]], width: int) -> list[Line]:
    """Keys with what they do and their actions. Where they do not fit, the last two stay and those before them go."""
    entries = [entry for entry in entries if entry[0]]
    while len(entries) > 2 and sum(len(key) + len(label) + 3 for key, label, _ in entries) > width:
        del entries[-3]
    spans = []
    for key, label, action in entries:
        target = Target("action", action) if action else None
        spans += [Span(f" {key}", "strong accent", target), Span(f" {label} ", "muted", target)]
    return [Line(spans)]


def hint(keys: Sequence[keymap.Key], ids: str, label: str = "") -> tuple[str, str, str]:
    """`ids` is one action, or two with a sign between them, which then stands between their keys."""
    first = {key.id: next(iter(keymap.labels(key)), "").replace("escape", "esc") for key in keys}
    return re.sub(r"\w+", lambda id: first[id[0]], ids), label, ids if ids in first else ""
