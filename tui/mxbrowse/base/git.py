"""The one way to run git: without a shell, and only to read."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from mxbrowse.base.errors import ArchiveError, reason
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
    inherited = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    # Files, since a pipe that nobody empties would stall git.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(given)
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                ["git", "-c", "core.quotePath=false", *arguments],
                cwd=folder,
                env=inherited | _ENVIRONMENT,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except OSError as error:
            raise ArchiveError(f"{folder}: cannot run git: {reason(error)}") from None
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
