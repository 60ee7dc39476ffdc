"""The one way to run git: without a shell, and only to read."""

import os
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from mxbrowse.base.errors import ArchiveError, reason
from mxbrowse.base.limits import MIB
from mxbrowse.base.text import one_line

# No lock, no fetch from a partial clone's remote, and no question on the terminal.
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
}
# `git log` with no program named by the repository's own configuration, and no colour.
LOG = ("log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color", "--no-notes", "--encoding=UTF-8")


def run(folder: str, *arguments: str, given: bytes = b"", check: bool = True) -> bytes:
    """All that git prints. `given` is its standard input."""
    with output(folder, *arguments, given=given, check=check) as printed:
        return printed.read()


@contextmanager
def output(folder: str, *arguments: str, given: bytes = b"", check: bool = True) -> Iterator[IO[bytes]]:
    """What git prints, as it comes. With `check`, its failure is an ArchiveError; so read to the end."""
    # Files, since a pipe that nobody empties would stall git.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(given)
        stdin.seek(0)
        process = _start(folder, arguments, stdin, stderr)
        with process:
            assert process.stdout
            try:
                yield process.stdout
            except BaseException:
                process.kill()
                raise
        if process.returncode and check:
            stderr.seek(0)
            said = one_line(stderr.readline().decode(errors="replace")).removeprefix("fatal: ")
            raise ArchiveError(f"{folder}: {said.partition(' (or any')[0] or 'git failed'}")


class Objects:
    """Reads objects by their hashes. Git is slow to start, so one stays for as long as this object does."""

    def __init__(self, folder: str) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._stop: Callable[[], object] = lambda: None

    def read(self, ids: Sequence[str], wanted: Callable[[int], int] | None = None) -> list[tuple[int, bytes]] | None:
        """Each object's size, with all its bytes or as many as are `wanted` at that size. None if one is not there.

        The ids are written before any answer is read, so they have to fit in a pipe: give no more than a hundred.
        """
        with self._lock:
            # A git that has run for long may be in a folder that was since replaced, so a new one is asked too.
            found = self._ask(ids, wanted)
            return self._ask(ids, wanted) if found is None else found

    def _ask(self, ids: Sequence[str], wanted: Callable[[int], int] | None) -> list[tuple[int, bytes]] | None:
        process, self._process = self._process, None  # it is kept only if it gives a whole answer
        if process is None:
            process = _start(self._folder, ("cat-file", "--batch"), subprocess.PIPE, subprocess.DEVNULL)
            self._stop = weakref.finalize(self, _stop, process)
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write("".join(f"{id}\n" for id in ids).encode())
            process.stdin.flush()
            found = [_answer(process.stdout, wanted) for _ in ids]
            self._process = process
            return found
        except (OSError, ValueError):
            return None
        finally:
            if self._process is None:
                self._stop()


def _answer(printed: IO[bytes], wanted: Callable[[int], int] | None) -> tuple[int, bytes]:
    """Raises ValueError if git has ended, or says that the object is missing."""
    _, _, stated = printed.readline().split()
    size = int(stated)
    data = printed.read(wanted(size) if wanted else size)
    for skipped in range(len(data), size, MIB):
        printed.read(min(MIB, size - skipped))
    if printed.read(1) != b"\n":
        raise ValueError("the object is cut")
    return size, data


def _start(
    folder: str, arguments: Sequence[str], stdin: IO[bytes] | int, stderr: IO[bytes] | int
) -> "subprocess.Popen[bytes]":
    inherited = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        return subprocess.Popen(
            ["git", "-c", "core.quotePath=false", *arguments],
            cwd=folder,
            env=inherited | _ENVIRONMENT,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
    except OSError as error:
        raise ArchiveError(f"{folder}: cannot run git: {reason(error)}") from None


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
