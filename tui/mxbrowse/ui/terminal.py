"""Ends the app when it is told to, or when its terminal has gone."""

import asyncio
import os
import select
import signal
import threading
import time
from collections.abc import Callable

_GRACE_SECONDS = 2


def guard(end: Callable[[], object]) -> None:
    """Call `end` in the running event loop when that happens."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, end)
    threading.Thread(target=_outlive_terminal, args=(loop, end), daemon=True).start()


def _outlive_terminal(loop: asyncio.AbstractEventLoop, end: Callable[[], object]) -> None:
    """Not every parent passes the hang-up signal on, and Textual reads a closed terminal again without end."""
    waiting = select.poll()
    waiting.register(1, 0)  # a hang-up is reported unasked
    if not any(happened & select.POLLHUP for _, happened in waiting.poll()):
        return  # macOS cannot poll a terminal
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for output in (1, 2):
        os.dup2(nowhere, output)
    if not loop.is_closed():
        loop.call_soon_threadsafe(end)
    # If a write has failed already, Textual's writer is dead and its shutdown waits for it for ever.
    time.sleep(_GRACE_SECONDS)
    os._exit(128 + signal.SIGHUP)
