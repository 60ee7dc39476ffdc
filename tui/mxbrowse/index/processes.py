"""Starts helper processes, and talks to them.

They are plain subprocesses: a `multiprocessing` pool cannot start under a running Textual app, and would run a
script's top level again. Each has its own process group, so that Ctrl+C reaches only the parent, and each ends when
its parent's end of their socket closes, so that none outlives a parent that was killed.
"""

import gc
import os
import socket
import subprocess
import sys
from contextlib import suppress


class Channel:
    """One end of a socket. Unlike a pipe, it takes in megabytes without the thread needing Python's lock again."""

    def __init__(self, end: socket.socket) -> None:
        self.socket = end

    def send(self, data: bytes) -> None:
        """If the other end is gone, the next `receive` says so."""
        with suppress(OSError):
            self.socket.sendall(len(data).to_bytes(8))
            self.socket.sendall(data)

    def receive(self) -> bytes | None:
        """The next thing sent, or None if the other end is gone."""
        header = self._exactly(8)
        return header and self._exactly(int.from_bytes(header))

    def _exactly(self, size: int) -> bytes | None:
        data = b""
        with suppress(OSError):
            while len(data) < size and (more := self.socket.recv(size - len(data), socket.MSG_WAITALL)):
                data += more
        return data if len(data) == size else None


class Helper(Channel):
    def __init__(self, module: str) -> None:
        ours, theirs = socket.socketpair()
        super().__init__(ours)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                process_group=0,
            )

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def start(module: str) -> Helper:
    return Helper(module)


def parent() -> Channel:
    """In a helper: the way to the process that started it."""
    gc.disable()  # indexing makes no reference cycles, and looking for them costs a tenth of its time
    return Channel(socket.socket(fileno=0))
