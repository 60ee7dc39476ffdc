"""Colours code."""

from mxbrowse.presentation.colouring import pieces
from mxbrowse.ui.render.lines import Span


def coloured(lines: list[str], hint: str | None) -> list[list[Span]]:
    """`hint` is a path or the name of a language."""
    return [[Span(text, role) for text, role in row] for row in pieces(lines, hint)]
