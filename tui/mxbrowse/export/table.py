"""A line for each thread, in aligned columns. It needs only the index."""

from typing import BinaryIO

from rich.cells import cell_len, set_cell_size

from mxbrowse.archive import Results
from mxbrowse.model import Summary

_NAMES = ("STATE", "THREAD", "UPDATED", "MSGS", "AUTHOR", "TITLE")
# Widths come from the first rows, so that output starts at once. A longer key later on only shifts its own line.
_MEASURED_ROWS = 1000
_AUTHOR_WIDTH = 22


def _cells(thread: Summary) -> tuple[str, ...]:
    state = thread.kind if thread.state == "unknown" else thread.state
    updated = f"{thread.updated:%Y-%m-%d}" if thread.updated else "-"
    author = thread.author or "-"
    if cell_len(author) > _AUTHOR_WIDTH:
        author = set_cell_size(author, _AUTHOR_WIDTH - 1) + "…"
    title = f"{thread.title}  ({thread.reason})" if thread.reason else thread.title
    return state, thread.key, updated, str(thread.messages), author, title


def write(results: Results, out: BinaryIO, *, heading: bool) -> None:
    if not results:
        return
    widths = [max(map(cell_len, column)) for column in zip(_NAMES, *map(_cells, results[:_MEASURED_ROWS]), strict=True)]

    def line(cells: tuple[str, ...]) -> bytes:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells[:-1], widths, strict=False))
        return f"{'  '.join([*padded, cells[-1]])}\n".encode()

    if heading:
        out.write(line(_NAMES))
    for thread in results:
        out.write(line(_cells(thread)))
