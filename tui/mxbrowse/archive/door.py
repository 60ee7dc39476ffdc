"""Opens paths as an archive, keeps it up to date, and answers for it."""

import os
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Self

from mxbrowse import dialects
from mxbrowse.archive import folding, overview, patches, recent, references, upgrade, whole
from mxbrowse.archive.circle import Circle
from mxbrowse.archive.errands import Errands
from mxbrowse.archive.following import Watch
from mxbrowse.archive.landing import Landing
from mxbrowse.archive.marking import Change
from mxbrowse.archive.mirroring import Mirrors, Report
from mxbrowse.archive.results import Results
from mxbrowse.archive.view import View
from mxbrowse.base import folders
from mxbrowse.base.errors import ArchiveError, DamagedIndexError, QueryError
from mxbrowse.index import loader, tables
from mxbrowse.index.inputs import Inputs
from mxbrowse.index.reader import Index, Sort
from mxbrowse.index.search.complete import Completer
from mxbrowse.index.tables import listing
from mxbrowse.index.workspace import Workspace
from mxbrowse.model import Commit, Mail, Revision, Summary, Thread, ThreadKind
from mxbrowse.query.syntax import parse
from mxbrowse.sources import mime
from mxbrowse.sources.survey import stamp
from mxbrowse.user.marks import Marks

StrPath = str | os.PathLike[str]


def open(
    *paths: StrPath,
    cache: bool = True,
    git: StrPath | Sequence[StrPath] = (),
    since: str | None = None,
    offline: bool = False,
    fill: bool = False,
) -> "Archive":
    """Open files, folders and URLs as one archive, fetching and indexing whatever is new.

    `git` names clones to link commits from, each as `DIR` or `OWNER/NAME=DIR`. `since`, `offline` and `fill` are as
    the flags of those names. Raises ArchiveError for input that cannot be used.
    """
    clones = [git] if isinstance(git, str | os.PathLike) else git
    named = [os.fspath(path) for path in paths]
    archive = Archive(named, cache=cache, git=[os.fspath(clone) for clone in clones], since=since, offline=offline)
    try:
        archive.fetch()
        archive.update()
        if fill:
            archive.fill(archive.search())
            archive.update()
    except BaseException:
        archive.close()
        raise
    return archive


class Archive:
    """An open archive. Get one from `mxbrowse.open`; docs/scripting.md lists the methods meant for scripts.

    `view`, `marks`, `circle`, `mirrors`, `workspace` and `landing` are for the other modules of this folder alone.
    """

    def __init__(
        self,
        paths: Sequence[str],
        *,
        cache: bool = True,
        git: Sequence[str] = (),
        saved: Mapping[str, str] | None = None,
        bots: Collection[str] = (),
        since: str | None = None,
        offline: bool = False,
    ) -> None:
        self.saved, self._bots = saved or {}, bots
        self.landing = Landing(git)
        self.circle = Circle([clone.folder for clone in self.landing.clones], bots)
        self.mirrors = Mirrors(paths, since=since, offline=offline)
        self.workspace = Workspace(self.mirrors.paths, cached=cache)
        self.marks = Marks(folders.state() / "marks.db")
        self.view = View(Index(None, pinned=False, tables=tables.SCHEMA), self.marks, self.circle)
        self.indexed: str | None = None  # the files as they were when the index was last brought up to date
        self._completer: tuple[View, Completer] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.mirrors.close()
        self.view.index.close()
        self.marks.close()
        self.workspace.close()

    @property
    def title(self) -> str:
        return self.mirrors.title

    def remember_opening(self) -> None:
        """Put it first among the recent archives."""
        recent.remember(self.mirrors.arguments)

    # Asking servers. `update` takes in what these have stored.

    def fetch(self, report: Report = lambda progress: None) -> None:
        """Bring the mirrors of its URLs up to date."""
        self.mirrors.fetch(report)

    def fill(self, results: Results, report: Report = lambda progress: None) -> None:
        """Fetch from GitHub what a digest cut from these threads."""
        self.mirrors.fill(results.only({row.key for row in self.search("is:truncated")}).threads(), report)

    def can_fill(self, thread: Thread) -> bool:
        return self.mirrors.can_fill(thread)

    @property
    def notices(self) -> Sequence[str]:
        """What fetching and filling had to say, in order."""
        return self.mirrors.notices

    # Keeping up

    def update(self, report: Callable[[int, int], None] | None = None, *, bodies: bool = True) -> None:
        """Take in whatever has changed on disk. Results from before are closed with the old index.

        `report` is told how much is done, and of how much. Without `bodies`, `body:` searches are not prepared.
        """
        entry, paths = self.workspace.entry, self.workspace.paths
        self.view.index.close()
        self.indexed = None
        for attempts_left in (2, 1, 0):
            on_disk, build = self.on_disk(), None
            try:
                if not entry.is_fresh(on_disk, bodies=bodies):
                    from mxbrowse.index.update import update

                    update(entry, paths, report, bodies=bodies)
                build = entry.build()
                index = Index(build, pinned=True)
                if index.status.complete and (index.status.searchable or not bodies):
                    self.view, self.indexed = self.whole_view(index), on_disk
                    return
                index.close()  # another copy has just begun to write
            except DamagedIndexError as error:
                if not attempts_left:
                    raise
                self.recover(error, build)
            except ArchiveError as error:
                # A mail client may have moved a file between the listing and the reading.
                if not attempts_left or on_disk == self.on_disk():
                    raise ArchiveError(self.workspace.named(str(error))) from None
        raise ArchiveError(f"{paths[0]}: keeps changing while it is read")

    def recover(self, error: ArchiveError, build: Path | None = None) -> str:
        """After an error from the index, see to it that the next update mends the cause. Returns what to tell the user.

        Files that changed are indexed again anyway. If they look unchanged and yet disagree, the index is at fault.
        """
        if isinstance(error, DamagedIndexError) or self._files_are_current():
            self.workspace.entry.condemn(build or self.view.index.build)
        return self.workspace.named(str(error))

    def on_disk(self) -> str:
        return Inputs.of(self.workspace.files()).signature

    def _files_are_current(self) -> bool:
        try:
            return self.indexed == self.on_disk()
        except ArchiveError:
            return False

    def is_current(self) -> bool:
        """Whether the files and the clones are as they were at the last `update`."""
        return self._files_are_current() and self.landing.is_current()

    def whole_view(self, index: Index) -> View:
        """A view of a complete index, with the clones' commits linked and any marks of format 1 taken over."""
        upgrade.take_over_marks(index, self.marks)
        return View(index, self.marks, self.circle, self.landing.link(index, self.workspace.root))

    def watch(self, changed: Callable[[], None]) -> Watch:
        return Watch([*self.workspace.paths, *self.landing.watched()], str(self.workspace.root), changed)

    def changes(self) -> Iterator[None]:
        """Waits, and yields each time that there may be something for `update` to take in. It polls any servers."""
        changed = threading.Event()
        polling = Errands(changed.set, polling=self.fetch if self.mirrors.active else None)
        with closing(polling), closing(self.watch(changed.set)) as watch:
            while changed.wait():
                changed.clear()
                if watch.problem:
                    raise ArchiveError(watch.problem)
                yield

    @property
    def warnings(self) -> list[str]:
        """What a user should know, though it stops nothing: a file that was cut off, marks that cannot be kept."""
        return [
            *self.workspace.warnings,
            *self.mirrors.warnings,
            *self.circle.warnings,
            *map(self.workspace.named, self.view.index.remarks().warnings),
            *self.view.cloned.warnings,
            *filter(None, [self.marks.check()]),
        ]

    def holds(self, target: Path) -> bool:
        """Whether a path is one of the archive's files, by any name, or would land in one of its folders."""
        real = target.resolve()
        return any(
            real.is_relative_to(path) or (real.exists() and os.path.exists(path) and real.samefile(path))
            for path in self.workspace.paths
        )

    def file_like(self, status: os.stat_result, *, named_only: bool) -> str | None:
        """The path of the archive's file that has this status, if there is one."""
        files = self.workspace.files()
        return next((f.path for f in files if f.stamp == stamp(status) and (f.named or not named_only)), None)

    # Finding

    def search(
        self, query: str = "", *, sort: Sort | None = None, strict: bool = True, nearest: bool = False
    ) -> Results:
        """The matching threads' summaries: best match first, else newest first.

        If none matches every word, `nearest` gives those that match most, and the results' `left_out` names the rest.
        Raises QueryError for a term that means nothing, unless `strict` is off, which leaves such a term out.
        """
        parsed, view = parse(query, self.saved), self.view
        results = Results(view, parsed, view.find(parsed, sort, nearest=nearest))
        if strict and results.query.problems:
            raise QueryError(results.query.problems[0])
        return results

    @property
    def knows_me(self) -> bool:
        return bool(self.circle.me)

    def my_addresses(self) -> set[str]:
        return self.circle.my_addresses()

    def for_me(self, results: Results) -> Results:
        return results.for_me()

    def folded(self, results: Results) -> Results:
        """Results with one row for a series: the latest version found, which stands for the unread mail of all."""
        return folding.folded(results)

    def threads(self, query: str = "", *, limit: int | None = None) -> Iterator[Thread]:
        """The matching threads, whole. Each is read from the archive as it is reached."""
        return self.search(query)[:limit].threads()

    def summary(self, key: str) -> Summary | None:
        """A thread's row, with its marks as they are now."""
        view = self.view
        id = view.id_of(key)
        return None if id is None else view.summaries([id]).get(id)

    def thread(self, key: str) -> Thread:
        """One whole thread. Raises KeyError if there is none by that key."""
        view = self.view
        for id, summary in view.summaries(listing.ids_of(view.index, [key])).items():
            if thread := view.thread(id, summary):
                return thread
        raise KeyError(key)

    def resolve(self, reference: str, within: Thread) -> Summary | None:
        """The other thread that a `#123`, a key, a hash or a link in a thread's text means."""
        return references.resolve(self.view, reference, within)

    def complete(self, text: str) -> str | None:
        """A search with its last word completed, if anything begins so."""
        if self._completer is None or self._completer[0] is not self.view:
            self._completer = self.view, Completer(self.view.scope, self.saved)
        return self._completer[1].complete(text)

    def fingerprints(self, results: Results) -> dict[str, object]:
        """By key, a value that changes whenever the thread would be printed otherwise."""
        return results.view.fingerprints(results.ids)

    def overview(self, results: Results, top: int | None = None) -> overview.Overview:
        return overview.overview(results, self._bots, self.workspace.named, top)

    def totals(self) -> listing.Totals:
        return listing.totals(self.view.index)

    @property
    def repos(self) -> list[str]:
        return self.view.index.repos

    @property
    def kinds(self) -> list[ThreadKind]:
        """The kinds of thread that it holds."""
        return self.view.index.held_kinds

    def is_bot(self, name: str | None) -> bool:
        return dialects.is_bot(name, self._bots)

    # Reading

    def detail(self, commit: Commit) -> Commit:
        """A commit with its real message and diff, if one of the clones has it."""
        return self.landing.detail(commit)

    def line(self, path: str, number: int) -> str:
        """A line of a file as the clones have it today; empty if they have none."""
        return self.landing.line(path, number)

    def revisions(self, thread: Thread) -> list[Revision]:
        """Every version of a change, oldest first: those of all postings of a series, else the thread's own."""
        view = self.view
        return whole.revisions(view.index, view.id_of(thread.key), thread, view.naming.thread)

    def patches(self, thread: Thread) -> patches.Sent:
        """The patches of a thread's last version, with the bytes of their diffs, and which parts are missing."""
        return patches.sent(self.view.index, thread, self.revisions(thread))

    def original(self, mail: Mail, *, whole: bool = False) -> loader.Original:
        """A message as it was sent. Of one past the size limit only the start is read, unless it is wanted `whole`."""
        return loader.original(mail.origin, self.view.index.source, whole=whole)

    def raw(self, mail: Mail) -> bytes:
        return self.original(mail).raw

    def attachments(self, mail: Mail) -> list[tuple[str, bytes]]:
        """The name and content of each of a message's attachments. The names are the sender's: do not trust them."""
        return mime.attachments(self.raw(mail))

    # Marking

    def unread(self, thread: Thread) -> set[int]:
        """A thread's unread messages, as indexes into its `mails`."""
        view = self.view
        unread = view.marking.unread_in(view.id_of(thread.key) or 0)
        return {at for at, mail in enumerate(thread.mails) if not mail.duplicate and mail.mark in unread}

    def mark_read(self, key: str, read: bool = True) -> Change:
        return self.search().only({key}).mark_read(read)

    def undo(self, change: Change) -> None:
        self.marks.set_read(change.marks, not change.read)

    def star(self, key: str, starred: bool = True) -> None:
        view = self.view
        view.marking.set_starred(view.id_of(key) or 0, starred)

    def searches(self) -> list[str]:
        """Earlier searches, the latest first."""
        return self.marks.searches()

    def remember_search(self, query: str) -> None:
        self.marks.remember_search(query)

    def setting(self, name: str) -> str | None:
        return self.marks.setting(name)

    def remember(self, **settings: str) -> None:
        self.marks.remember(**settings)
