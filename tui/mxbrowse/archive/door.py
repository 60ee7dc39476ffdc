"""The one door: open paths, search, get a thread. The app, the command line and scripts all come through here."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

from mxbrowse import sources
from mxbrowse.archive.results import Results
from mxbrowse.archive.view import View, link_clone
from mxbrowse.base import folders
from mxbrowse.base.errors import ArchiveError, DamagedIndexError, QueryError
from mxbrowse.index import loader
from mxbrowse.index.reader import Index, Sort
from mxbrowse.index.search import engine
from mxbrowse.index.workspace import Workspace
from mxbrowse.model import Commit, Mail, Thread
from mxbrowse.query.syntax import parse
from mxbrowse.sources import mime
from mxbrowse.sources.survey import signature, survey
from mxbrowse.user.marks import Marks

if TYPE_CHECKING:
    from mxbrowse.git.clone import Clone, Logged

StrPath = str | os.PathLike[str]


def open(*paths: StrPath, cache: bool = True, git: StrPath | Sequence[StrPath] = ()) -> "Archive":
    """Open files and folders as one archive, indexing whatever is new.

    `git` names clones to link commits from, each as `DIR` or `OWNER/NAME=DIR`. Raises ArchiveError for input that
    cannot be used.
    """
    clones = [git] if isinstance(git, str | os.PathLike) else git
    archive = Archive([os.fspath(path) for path in paths], cache=cache, git=[os.fspath(clone) for clone in clones])
    try:
        archive.update()
    except BaseException:
        archive.close()
        raise
    return archive


class Archive:
    """An open archive. Get one from `mxbrowse.open`; docs/scripting.md lists the methods meant for scripts."""

    def __init__(
        self,
        paths: Sequence[str],
        *,
        cache: bool = True,
        git: Sequence[str] = (),
        saved: Mapping[str, str] | None = None,
    ) -> None:
        self.saved = saved or {}
        self.clones: list[Clone] = []
        if git:
            from mxbrowse.git import clone

            self.clones = [clone.Clone(spec) for spec in git]
        self.workspace = Workspace(paths, cached=cache)
        self.marks = Marks(folders.state() / "marks.db")
        self.view = View(Index(None, pinned=False), self.marks)
        self._indexed: str | None = None
        self._histories: list[list[Logged]] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.view.index.close()
        self.marks.close()
        self.workspace.close()

    def update(self, report: Callable[[int, int], None] | None = None, *, bodies: bool = True) -> None:
        """Take in whatever has changed on disk. Results from before are closed with the old index.

        `report` is told how much is done, and of how much. Without `bodies`, `body:` searches are not prepared.
        """
        entry, paths = self.workspace.entry, self.workspace.paths
        self.view.index.close()
        self._indexed = None
        for attempts_left in (2, 1, 0):
            on_disk, build = self._on_disk(), None
            try:
                if not entry.is_fresh(on_disk, bodies=bodies):
                    from mxbrowse.index.update import update

                    update(entry, paths, report, bodies=bodies)
                build = entry.build()
                index = Index(build, pinned=True)
                if index.status.complete and (index.status.searchable or not bodies):
                    self.view, self._indexed = self.linked(index), on_disk
                    return
                index.close()  # another copy has just begun to write
            except DamagedIndexError:
                if not attempts_left:
                    raise
                entry.condemn(build)
            except ArchiveError as error:
                # A mail client may have moved a file between the listing and the reading.
                if not attempts_left or on_disk == self._on_disk():
                    raise ArchiveError(self.workspace.named(str(error))) from None
        raise ArchiveError(f"{paths[0]}: keeps changing while it is read")

    def is_current(self) -> bool:
        """Whether the files are as they were at the last `update`."""
        return self._indexed == self._on_disk()

    def _on_disk(self) -> str:
        return signature(survey(self.workspace.paths, str(self.workspace.root)))

    def linked(self, index: Index) -> View:
        """A view of an index with the clones' commits linked. The first call reads their histories."""
        if self._histories is None:
            self._histories = [clone.history(self.workspace.root) for clone in self.clones]
        cloned: dict[int, list[Commit]] = {}
        for clone, history in zip(self.clones, self._histories, strict=True):
            for id, commits in link_clone(
                index, clone.repo or next(iter(index.repos), ""), clone.branch, history
            ).items():
                cloned.setdefault(id, []).extend(commits)
        return View(index, self.marks, cloned)

    @property
    def warnings(self) -> list[str]:
        """What a user should know, though it stops nothing: a file that was cut off, marks that cannot be kept."""
        index = self.view.index
        known = {repo.lower() for repo in index.repos} if self.clones and index.status.complete else None
        strangers = [c for c in self.clones if c.repo and known is not None and c.repo.lower() not in known]
        return [
            *self.workspace.warnings,
            *map(self.workspace.named, index.remarks().warnings),
            *(f"{clone.folder}: the archive has no repository {clone.repo}" for clone in strangers),
            *filter(None, [self.marks.check()]),
        ]

    def search(self, query: str = "", *, sort: Sort | None = None, strict: bool = True) -> Results:
        """The matching threads' summaries: best match first, else newest first.

        Raises QueryError for a term that means nothing, unless `strict` is off, which leaves such a term out.
        """
        parsed, view = parse(query, self.saved), self.view
        if strict and parsed.problems:
            raise QueryError(parsed.problems[0])
        return Results(view, parsed, *engine.run(parsed, view.index, view, sort))

    def threads(self, query: str = "", *, limit: int | None = None) -> Iterator[Thread]:
        """The matching threads, whole. Each is read from the archive as it is reached."""
        return self.search(query)[:limit].threads()

    def thread(self, key: str) -> Thread:
        """One whole thread. Raises KeyError if there is none by that key."""
        view = self.view
        id = view.index.id_of(key)
        if id is None or (thread := view.thread(id, key)) is None:
            raise KeyError(key)
        return thread

    def detail(self, commit: Commit) -> Commit:
        """A commit with its real message and diff, if one of the clones has it."""
        return next(filter(None, (clone.detail(commit) for clone in self.clones)), commit)

    def raw(self, mail: Mail) -> bytes:
        """A message as it was sent. It is not cleaned: it may hold control characters and personal tokens."""
        ((_, _, raw),) = loader.messages([mail.origin], self.view.index.source)
        return raw

    def separator(self, mail: Mail) -> bytes:
        """The line that stands before a message in its mbox, if it came from one."""
        ((_, form, data),) = loader.extents([mail.origin], self.view.index.source)
        return sources.originals(form, data)[0]

    def attachments(self, mail: Mail) -> list[tuple[str, bytes]]:
        """The name and content of each of a message's attachments. The names are the sender's: do not trust them."""
        return mime.attachments(self.raw(mail))
