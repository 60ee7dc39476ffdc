"""Locks that hold between threads and between running copies, and end with their process."""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from mxbrowse.base import folders
from mxbrowse.base.text import short_hash

_PAUSE = 0.05


class StoppedError(Exception):
    """The work is no longer wanted."""


def pause(seconds: float, stop: threading.Event) -> None:
    if stop.wait(seconds):
        raise StoppedError


@contextmanager
def held(name: str, stop: threading.Event) -> Iterator[None]:
    """Wait for the lock of that name. Where none can be had, as in a read-only home, go on without."""
    with ExitStack() as stack:
        with suppress(OSError):
            folder = folders.state() / "locks"
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            file = stack.enter_context(open(folder / short_hash(name), "ab"))
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                pause(_PAUSE, stop)
        yield
