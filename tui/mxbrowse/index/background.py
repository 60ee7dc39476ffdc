"""Keeps an index up to date from another process while the app runs. Run as a module, this is that process."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from mxbrowse.base.errors import ArchiveError
from mxbrowse.base.text import clean
from mxbrowse.index import processes
from mxbrowse.index.cache import Entry
from mxbrowse.sources.survey import signature, survey

FOLLOW_SECONDS = 0.5


class Updater:
    def __init__(self, entry: Entry, paths: Sequence[str], *, follow: bool) -> None:
        self.busy = False
        self.error: str | None = None
        self._entry, self._paths, self._follow = entry, paths, follow
        self._indexed: str | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._wake = threading.Event()
        self._stopped = False
        self._begin()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def check_now(self) -> None:
        self._indexed = None
        self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()
        if process := self._process:
            process.kill()
        self._thread.join()

    def _begin(self) -> None:
        """Start the indexing process if anything has changed."""
        try:
            now = signature(survey(self._paths, str(self._entry.folder.parent)))
        except ArchiveError as error:
            self.error, self._indexed = str(error), None
            return
        if now != self._indexed:
            self.error, self._indexed = None, now
            if not self._entry.is_fresh(now, bodies=True):
                self.busy = True
                self._process = processes.start(__name__)
                processes.send(
                    self._process.stdin, b"\0".join(map(os.fsencode, [str(self._entry.folder), *self._paths]))
                )

    def _run(self) -> None:
        while True:
            if process := self._process:
                answer = None if self._stopped else processes.receive(process.stdout)
                processes.stop(process)
                self.error = "indexing stopped unexpectedly" if answer is None else answer.decode() or None
                self._process, self.busy = None, False
            self._wake.wait(FOLLOW_SECONDS if self._follow else None)
            self._wake.clear()
            if self._stopped:
                return
            self._begin()


def _work() -> None:
    folder, *paths = map(os.fsdecode, processes.begin().split(b"\0"))
    from mxbrowse.index.update import update

    try:
        update(Entry(Path(folder)), paths, bodies=True)
        processes.send(sys.stdout.buffer, b"")
    except ArchiveError as error:
        processes.send(sys.stdout.buffer, clean(str(error)).encode())


if __name__ == "__main__":
    _work()
