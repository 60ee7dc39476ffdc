"""Tells when an archive's files or clones may have changed. It asks the system, and costs nothing while they rest."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from mxbrowse.base.errors import reason

# A message is taken for whole at once if a blank line ends it, and else once its file has rested for this long.
_REST_AFTER_A_LINE = 5.0
_REST_WITHIN_A_LINE = 60.0
_PAUSE = 0.25


class Watch:
    def __init__(self, paths: Sequence[str], ignored: str, changed: Callable[[], None]) -> None:
        """`changed` is called from other threads. The folder `ignored` is not watched."""
        self.problem: str | None = None
        self._paths, self._ignored, self._changed = set(paths), ignored, changed
        self._stop = threading.Event()
        # A path is also watched through its parent, so that it is seen to be replaced, or to come back.
        parents, folders = {os.path.dirname(path) for path in paths}, set(filter(os.path.isdir, paths))
        self._threads = [
            threading.Thread(target=self._run, args=(watched, within), daemon=True)
            for watched, within in ((parents, False), (folders, True))
            if watched
        ]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _run(self, folders: set[str], within: bool) -> None:
        while not self._stop.is_set():
            try:
                self._watch(folders, within)
            except FileNotFoundError:
                self._stop.wait(_PAUSE)
            except (OSError, RuntimeError) as error:
                cause = reason(error) if isinstance(error, OSError) else error
                self.problem = f"cannot follow {min(folders)}: {cause}"
                self._changed()
                return

    def _watch(self, folders: set[str], within: bool) -> None:
        """Returns when one of the folders has come, gone or been replaced."""
        from watchfiles import watch

        def matters(_: object, path: str) -> bool:
            return not path.startswith(self._ignored) if within else path in self._paths

        before = _identities(folders)
        news = watch(
            *before or folders,
            watch_filter=matters,
            recursive=within,
            stop_event=self._stop,
            rust_timeout=int(1000 * _PAUSE),
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for at, changes in enumerate(news):
            if changes or not at:  # at first, for whatever happened before the watch began
                self._await_whole_messages({path for _, path in changes} if at else self._paths)
                self._changed()
            if _identities(folders) != before:
                return

    def _await_whole_messages(self, paths: Iterable[str]) -> None:
        for path in paths:
            while _is_being_written(path) and not self._stop.wait(_PAUSE):
                pass


def _identities(folders: Iterable[str]) -> dict[str, int]:
    found = {}
    for folder in folders:
        with suppress(OSError):
            found[folder] = os.stat(folder).st_ino
    return found


def _is_being_written(path: str) -> bool:
    """Whether a file is an mbox that ends in the middle of a message, and has lately grown."""
    if not os.path.isfile(path):
        return False
    with suppress(OSError), open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if b"From " in file.read(16):
            file.seek(max(status.st_size - 3, 0))
            end = file.read(3)
            rest = _REST_AFTER_A_LINE if end.endswith(b"\n") else _REST_WITHIN_A_LINE
            return not end.endswith((b"\n\n", b"\n\r\n")) and abs(time.time() - status.st_mtime) < rest
    return False
