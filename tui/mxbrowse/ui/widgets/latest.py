"""Runs slow work off the app's thread, where only the latest request matters."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from textual.widget import Widget

from mxbrowse.base.errors import ArchiveError
from mxbrowse.ui.widgets.messages import Failed

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, except that quitting does not wait for the work."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


class Latest:
    def __init__(self, owner: Widget) -> None:
        """The work runs as a worker of `owner`, which posts `Failed` if the archive cannot answer."""
        self._owner = owner
        self._next: tuple[Callable[[], Any], Callable[[Any], None], float] | None = None
        self._idle = asyncio.Event()
        self._idle.set()

    @property
    def busy(self) -> bool:
        return not self._idle.is_set()

    def submit(self, work: Callable[[], T], done: Callable[[T], None], *, pause: float = 0) -> None:
        """`done` gets the result unless other work has been submitted since. A `pause` lets a burst of keys pass."""
        self._next = work, done, pause
        if not self.busy:
            self._idle.clear()
            self._owner.run_worker(self._run())

    async def settled(self) -> None:
        await self._idle.wait()

    async def _run(self) -> None:
        try:
            while request := self._next:
                work, done, pause = request
                await asyncio.sleep(pause)
                if self._next is not request:
                    continue
                self._next = None
                try:
                    result = await in_thread(work)
                    if self._next is None:
                        done(result)
                except ArchiveError as error:
                    self._owner.post_message(Failed(error))
        finally:
            self._idle.set()
