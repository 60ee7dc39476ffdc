"""Writes threads out, one at a time, so that output of any size streams."""

from collections.abc import Callable
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from mxbrowse.archive import Archive, Results


class _Job(NamedTuple):
    archive: "Archive"
    results: "Results"
    out: BinaryIO
    heading: bool
    warn: Callable[[str], object]


class Format(NamedTuple):
    title: str  # as a menu spells it
    extension: str
    write: Callable[[_Job], None]
    continues: bool = True  # more threads can be added to its output later


# Each imports its module when it is called, because every start of the command reads the table.


def _table(job: _Job) -> None:
    from mxbrowse.export import table

    table.write(job.results, job.out, heading=job.heading)


def _jsonl(job: _Job) -> None:
    from mxbrowse.export import jsonl

    jsonl.write(job.results, job.out)


def _markdown(job: _Job) -> None:
    from mxbrowse.export import markdown

    markdown.write(job.archive, job.results, job.out)


def _html(job: _Job) -> None:
    from mxbrowse.export import html

    html.write(job.archive, job.results, job.out)


def _csv(job: _Job) -> None:
    from mxbrowse.export import csv

    csv.write(job.results, job.out, heading=job.heading)


def _am(job: _Job) -> None:
    from mxbrowse.export import am

    am.write(job.archive, job.results, job.out, job.warn)


def _mbox(job: _Job) -> None:
    from mxbrowse.export import mbox

    mbox.write(job.archive, job.results, job.out)


def _range_diff(job: _Job) -> None:
    from mxbrowse.export import range_diff

    range_diff.write(job.archive, job.results, job.out, job.warn)


FORMATS = {
    "table": Format("a table", "txt", _table),
    "jsonl": Format("JSON Lines", "jsonl", _jsonl),
    "markdown": Format("Markdown", "md", _markdown),
    "html": Format("a web page", "html", _html, continues=False),
    "csv": Format("CSV", "csv", _csv),
    "mbox": Format("mbox", "mbox", _mbox),
    "am": Format("patches for git am", "mbox", _am),
    "range-diff": Format("a range-diff", "diff", _range_diff),
}


def write(
    format: str,
    archive: "Archive",
    results: "Results",
    out: BinaryIO,
    *,
    heading: bool = True,
    warn: Callable[[str], object] = lambda _: None,
) -> None:
    """Without `heading`, the output continues an earlier one. `warn` is told of whatever the output lacks."""
    FORMATS[format].write(_Job(archive, results, out, heading, warn))
    out.flush()
