"""Draws diffs: line numbers, a tint for each side, and syntax colour."""

from collections.abc import Hashable, Sequence
from functools import partial

from mxbrowse.base.text import count
from mxbrowse.model import diffs
from mxbrowse.ui.render.lines import Line, Span, clipped, spread, wrapped_code
from mxbrowse.ui.render.page import Block, Context, chunks, fold_block, gap
from mxbrowse.ui.render.syntax import coloured

_SIDES = {"+": ("added", "good"), "-": ("deleted", "bad")}
_LONG_FILE = 400

Row = tuple[int | None, str, bool]  # its number, its text, and whether it continues the row above


def draw(rows: Sequence[Row], path: str | None, gutter: int, width: int) -> list[Line]:
    signs = ["" if more or text[:1] not in "+- " else text[:1] for _, text, more in rows]
    framing = [not more and text.startswith(("@@", "\\")) for _, text, more in rows]
    code = ["" if frame else text[len(sign) :] for (_, text, _), sign, frame in zip(rows, signs, framing, strict=True)]
    lines = []
    for (number, text, _), sign, frame, spans in zip(rows, signs, framing, coloured(code, path), strict=True):
        tint, ink = _SIDES.get(sign, ("panel", "faint"))
        spans = [Span(text.expandtabs(4), "hunk")] if frame else spans
        label = f"{number if number is not None else '':>{gutter}} " if gutter else ""
        for at, row in enumerate(wrapped_code(spans, width - len(label) - 2)):
            margin = [
                Span(" " * len(label) if at else label, f"{tint} {ink}"),
                Span(f"{'' if at else sign:1} ", f"{tint} {ink}"),
            ]
            tinted = [Span(span.text, f"{tint} {span.style}") for span in row]
            lines.append(Line([*margin, *tinted], tint, len(label) + 2))
    return lines


def blocks(lines: Sequence[str], numbers: Sequence[int | None], path: str | None) -> list[Block]:
    widest = max(filter(None, numbers), default=0)
    gutter = max(len(str(widest)) + 1, 4) if widest else 0
    return [
        Block(
            partial(draw, [(None if more else numbers[at], text, more) for at, text, more in group], path, gutter),
            "\n".join([text for _, text, _ in group]),
            len(group),
        )
        for group in chunks(lines)
    ]


def hunk(context: Context, key: Hashable, text: str, path: str | None, last: int | None, shown: int) -> list[Block]:
    """A review comment's hunk, folded to its end, which is what the comment is about. `last` numbers that line."""
    lines = text.split("\n")
    numbers: list[int | None] = list(diffs.numbered(lines)) if last is not None else [None] * len(lines)
    numbers[-1] = last
    hidden = len(lines) - shown
    if hidden > 2 and context.folded(key, at_first=True):
        found = [fold_block(count(hidden, "line") + " above", key, "\n".join(lines[:hidden]))]
        found += blocks(lines[hidden:], numbers[hidden:], path)
    else:
        found = blocks(lines, numbers, path)
    for block in found if hidden > 2 else ():
        block.fold = key
    return found


def heading(path: str, note: list[Span], key: Hashable, *, folded: bool, hidden: str = "") -> Block:
    """A file's name, on a band across the page. A long path loses its start and keeps its name."""

    hidden = hidden if folded else ""

    def draw_heading(width: int) -> list[Line]:
        room = width - 4 - sum(len(span.text) for span in note)
        folder, slash, name = (path if len(path) <= room else "…" + path[-max(room - 1, 8) :]).rpartition("/")
        title = [Span("▸ " if folded else "▾ ", "accent"), Span(folder + slash, "muted"), Span(name, "strong")]
        spans = clipped(spread(title, [*note, Span(" ")], width), width)
        return [Line([Span(span.text, f"band {span.style}") for span in spans], "band", 2, key, hidden)]

    return Block(draw_heading, f"{path}\n{hidden}", file=path, fold=key)


def tally(added: int, deleted: int) -> list[Span]:
    return [Span(f"+{added:,}", "good"), Span(f" −{deleted:,}", "bad")]


def diff(context: Context, key: Hashable, text: str) -> list[Block]:
    """A whole diff, file by file. In a diff of several files, a very long one starts folded."""
    found = []
    files = diffs.files(text)
    for at, file in enumerate(files):
        own = (key, at)
        folded = context.folded(own, at_first=len(files) > 1 and len(file.lines) > _LONG_FILE)
        note = tally(file.added, file.deleted)
        found += [gap(), heading(file.path, note, own, folded=folded, hidden="\n".join(file.lines) if folded else "")]
        for block in [] if folded else blocks(file.lines, list(diffs.numbered(file.lines)), file.path):
            block.fold = own
            found.append(block)
    return found
