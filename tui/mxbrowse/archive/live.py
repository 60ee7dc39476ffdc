"""An archive that is browsed while its index is still being filled, or while mail arrives."""

from mxbrowse.archive import Archive
from mxbrowse.archive.view import View
from mxbrowse.base.errors import ArchiveError, DamagedIndexError
from mxbrowse.index.background import Updater
from mxbrowse.index.reader import Index

_MOST_TAKEOVERS = 5


class Live:
    def __init__(self, archive: Archive, *, follow: bool) -> None:
        """Starts indexing at once, so that it runs while the app is still loading."""
        self.archive = archive
        self.follow = follow
        self.indexing = True
        self.was_usable = False  # until it has been, an error ends the app; after that it is only reported
        self._problem: str | None = None
        self._linked = False
        self._takeovers = 0
        self._updater = Updater(archive.workspace.entry, archive.workspace.paths, follow=follow)

    def close(self) -> None:
        self._updater.stop()

    @property
    def error(self) -> str | None:
        error = self._updater.error or self._problem
        return error and self.archive.workspace.named(error)

    @property
    def progress(self) -> float:
        status = self.archive.view.index.status
        return status.done / status.total if status.total else 0.0

    def reload(self, cause: ArchiveError) -> None:
        """Index again, because the archive changed under the index or the index is damaged."""
        workspace = self.archive.workspace
        if isinstance(cause, DamagedIndexError) and not self._updater.busy:
            workspace.entry.discard()
        self._updater.check_now()

    def advance(self) -> bool:
        """Move the archive on to the newest generation of its index; say whether there was anything new."""
        archive, was_indexing = self.archive, self.indexing
        busy, old = self._updater.busy, archive.view.index
        build = archive.workspace.entry.build()
        try:
            status = old.status_now() if build == old.build else None
            fresh = build is not None and (status is None or status[:3] != old.status[:3])
            old.status = old.status if fresh or status is None else status
            if fresh:
                archive.view, self._linked = View(Index(build, pinned=False), archive.marks), not archive.clones
            elif not self._linked and not busy:  # a step of its own, so that a long history delays no row
                self._linked = fresh = True
                archive.view = archive.linked(old)
        except DamagedIndexError as error:
            self.reload(error)
            return False
        except ArchiveError as error:
            self._problem = str(error)
        unfinished = not (archive.view.index.status.complete or self.error)
        self.indexing = busy or unfinished
        self._keep_going(stalled=unfinished and not busy)
        self.was_usable = self.was_usable or (archive.view.index.status.complete and not self.indexing)
        return fresh or self.indexing != was_indexing

    def _keep_going(self, *, stalled: bool) -> None:
        """Take over from another copy that began to index and stopped. An upgrade under a running app never ends."""
        self._takeovers = self._takeovers + stalled if self.indexing else 0
        if self._takeovers > _MOST_TAKEOVERS:
            self._problem = "the index keeps being replaced, perhaps by another version of mxbrowse; start again"
        elif stalled:
            self._updater.check_now()
