"""Downloads and fills when the command prints: they come first, with their progress and remarks on standard error."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mxbrowse.archive import Archive, Progress
from mxbrowse.cli import printing
from mxbrowse.cli.printing import say

_BAR_CELLS = 20
_LABEL_CELLS = 40
_ERASE = "\r\x1b[K"


class _Teller:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._notices = 0
        self._line = ""

    def progress(self, progress: Progress) -> None:
        self.notices()
        filled = round(progress.fraction * _BAR_CELLS)
        bar = "#" * filled + "-" * (_BAR_CELLS - filled)
        line = f"[{bar}] {progress.label[-_LABEL_CELLS:]} {progress.size / 1e6:,.1f} MB"
        if line != self._line and printing.shows_progress():
            self._line = line
            print(_ERASE + line, end="", file=sys.stderr, flush=True)

    def notices(self) -> None:
        for notice in self._archive.notices[self._notices :]:
            self._notices += 1
            say(notice)

    def done(self) -> None:
        if self._line:
            print(_ERASE, end="", file=sys.stderr, flush=True)
        self.notices()


@contextmanager
def opening(paths: Sequence[str]) -> Iterator[None]:
    """A URL's first opening waits for its server, before there is any app or any progress to show."""
    shown = printing.shows_progress() and any("://" in path for path in paths)
    if shown:
        print("connecting…", end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        if shown:
            print(_ERASE, end="", file=sys.stderr, flush=True)


def run(archive: Archive, args: Namespace) -> None:
    teller = _Teller(archive)
    archive.fetch(teller.progress)
    if args.fill:
        printing.update(archive, args)
        archive.fill(printing.search(archive, args)[: args.limit], teller.progress)
    teller.done()
