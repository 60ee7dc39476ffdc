"""Draws a list of choices, and narrows it to what was typed."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from mxbrowse.base.words import words
from mxbrowse.ui.render.lines import Line, Span, Target, clipped, spread, wrapped
from mxbrowse.ui.render.page import Block, paragraph


class Choice(NamedTuple):
    target: Target
    aside: str = ""  # at the far end of its line: a command's key, a saved search's text


def matching(choices: Sequence[Choice], text: str) -> list[Choice]:
    """The choices that hold every word. Those that begin with the first lead."""
    wanted = words(text)
    found = [c for c in choices if all(word in " ".join(words(f"{c.target.label} {c.aside}")) for word in wanted)]
    return sorted(found, key=lambda choice: bool(wanted) and not choice.target.label.lower().startswith(wanted[0]))


def page(choices: Sequence[Choice]) -> list[Block]:
    blocks = [Block(partial(_draw, choice), choice.target.label, target=choice.target) for choice in choices]
    return blocks or [paragraph(Span("Nothing matches", "muted"))]


def _draw(choice: Choice, width: int) -> list[Line]:
    """One line, except that a link to the web is shown whole, so that it can be judged."""
    label = [Span(choice.target.label, "", choice.target)]
    if choice.target.kind == "url":
        return wrapped(label, width)
    return [Line(spread(label, clipped([Span(choice.aside, "accent", choice.target)], width // 2), width))]
