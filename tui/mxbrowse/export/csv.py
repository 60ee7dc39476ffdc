"""A row for each event, made to open in a spreadsheet."""

import codecs
import csv
from datetime import datetime
from typing import BinaryIO

from mxbrowse.archive import Results

_THREAD = {"key": "key", "thread_kind": "kind", "repo": "repo", "number": "number", "title": "title", "state": "state"}
_EVENT = (
    "kind", "id", "author", "date", "path", "line", "discussion", "truncated", "edited", "removed", "url", "body",
    "fetched",
)  # fmt: skip
# Excel reads a file as UTF-8 only if it starts with a byte order mark.
_HEADING = codecs.BOM_UTF8 + ",".join([*_THREAD, *_EVENT, "thread_author"]).encode() + b"\r\n"
# A longer cell spills into the next row in Excel.
_LONGEST_CELL = 32_000
_CUT = "… [cut to fit a spreadsheet's cell]"


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    if not isinstance(value, str):
        return value
    if len(value) > _LONGEST_CELL:
        value = value[:_LONGEST_CELL] + _CUT
    return f"'{value}" if value.startswith("\t") or value.lstrip().startswith(tuple("=+-@＝＋－＠")) else value


def write(results: Results, out: BinaryIO, *, heading: bool) -> None:
    if heading:
        out.write(_HEADING)
    writer = csv.writer(codecs.getwriter("utf-8")(out))
    for thread in results.threads():
        shared = [_cell(getattr(thread, name)) for name in _THREAD.values()]
        for event in thread.events:
            writer.writerow([*shared, *(_cell(getattr(event, name)) for name in _EVENT), _cell(thread.author)])
