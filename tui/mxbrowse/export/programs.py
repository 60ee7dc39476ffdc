"""Runs the user's own programs: a command that they typed, and their editor. No mail is part of a command line."""

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from mxbrowse import export
from mxbrowse.archive import Archive, Results
from mxbrowse.base.errors import ArchiveError, reason


def pipe(command: str, format: str, archive: Archive, results: Results, warn: Callable[[str], object]) -> int:
    """Give threads to a shell command, and return its exit code.

    They are written out first, so that a command such as `git am` never acts on half of an export that failed.
    """
    try:
        with tempfile.TemporaryFile() as file:
            export.write(format, archive, results, file, warn=warn)
            if not file.tell():
                raise ArchiveError(f"there is nothing to print as {format}")
            file.seek(0)
            return _run(command, file)
    except OSError as error:
        raise ArchiveError(f"cannot run the command: {reason(error)}") from None


def edit(path: Path) -> int:
    """Open a file in the user's editor, and return its exit code."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        return _run(f"{editor} {shlex.quote(str(path))}", None)
    except OSError as error:
        raise ArchiveError(f"cannot run {editor}: {reason(error)}") from None


def _run(command: str, given: IO[bytes] | None) -> int:
    """On the terminal, which the caller has let go of, and from the main thread. Ctrl+C is for the command alone."""
    # The command would inherit a signal that is ignored, but not one that is handled.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        code = subprocess.run(command, shell=True, stdin=given, stdout=1, stderr=2).returncode
    finally:
        signal.signal(signal.SIGINT, before)
    return 128 - code if code < 0 else code
