"""Writes threads out, one at a time, so that output of any size streams."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from mxbrowse.archive import Archive, Results

# Each format is the module of that name, with the extension of its files.
FORMATS = {"table": "txt", "jsonl": "jsonl", "markdown": "md", "csv": "csv", "mbox": "mbox"}


def write(format: str, archive: "Archive", results: "Results", out: BinaryIO, *, heading: bool = True) -> None:
    """Without `heading`, the output continues an earlier one."""
    module = import_module(f"{__name__}.{format}")
    if heading:
        out.write(getattr(module, "HEADING", b""))
    writer: Callable[[Archive, Results, BinaryIO], None] = module.write
    if not heading:  # a format whose heading depends on its rows has a second way in
        writer = getattr(module, "append", writer)
    writer(archive, results, out)
    out.flush()
