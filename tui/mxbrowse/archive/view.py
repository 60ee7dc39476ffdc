"""One generation of the index, seen together with the user's marks and the commits of any clone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from mxbrowse.index import loader, summaries
from mxbrowse.index.database import EACH, each
from mxbrowse.index.reader import Index
from mxbrowse.model import Commit, Related, Summary, Thread
from mxbrowse.threads import links
from mxbrowse.threads.build import build
from mxbrowse.user.marks import Marks, unpacked


class View:
    def __init__(self, index: Index, marks: Marks, cloned: Mapping[int, Sequence[Commit]] | None = None) -> None:
        """`cloned` holds, by thread id, the commits that a clone links to it."""
        self.index = index
        self.marks = marks
        self._cloned = cloned or {}
        self._read: tuple[object, set[int]] = None, set()

    def summaries(self, ids: Iterable[int]) -> dict[int, Summary]:
        rows = self.index.summaries(ids)
        stored = self.marks.of(summary.key for summary, _ in rows.values())
        found = {}
        for id, (summary, marks) in rows.items():
            starred, seen = stored.get(summary.key, (False, b""))
            state = links.state(summary.kind, summary.state, landed=id in self._cloned)
            found[id] = replace(summary, state=state, starred=starred, unread=len(unpacked(marks) - unpacked(seen)))
        return found

    def message_marks(self, ids: Iterable[int]) -> dict[str, bytes]:
        return dict(
            self.index.rows(f"SELECT key, marks FROM threads JOIN details ON thread = id WHERE id IN {EACH}", each(ids))
        )

    def read(self) -> set[int]:
        """The threads with nothing unread."""
        if self._read[0] != (revision := self.marks.revision()):
            stored = self.marks.of()
            rows = self.index.rows(
                f"SELECT id, key, marks FROM keys JOIN details ON thread = id WHERE key IN {EACH}", each(stored)
            )
            self._read = revision, {id for id, key, marks in rows if unpacked(marks) <= unpacked(stored[key][1])}
        return self._read[1]

    def starred(self) -> set[int]:
        return set(self.index.ids(f"SELECT id FROM keys WHERE key IN {EACH}", each(self.marks.starred())))

    def merged(self) -> set[int]:
        """The pull requests that only a clone shows to have been merged."""
        rows = self.index.rows(f"SELECT id, kind, state FROM threads WHERE id IN {EACH}", each(self._cloned))
        return {id for id, kind, state in rows if links.state(kind, state, landed=True) != state}

    def landed(self, sha: str) -> set[int]:
        return {id for id, commits in self._cloned.items() if any((c.sha or "").startswith(sha) for c in commits)}

    def thread(self, id: int, key: str) -> Thread | None:
        """A whole thread, read from the archive, with its links to others."""
        thread = self._own(id, key)
        if thread is None:
            return None
        if thread.number is not None:
            commits = _each_once([*thread.commits, *self._linked(id), *self._cloned.get(id, ())])
            landed = any(commit.role == "landed" for commit in commits)
            return replace(thread, commits=commits, state=links.state(thread.kind, thread.state, landed=landed))
        if thread.kind == "commit":
            return replace(thread, related=self._pull_requests(id))
        return replace(thread, related=self._versions(id)) if thread.kind == "patch" else thread

    def _own(self, id: int, key: str) -> Thread | None:
        notes = loader.notes(self.index.origins(id), self.index.source)
        return build(key, notes) if notes else None

    def _linked(self, id: int) -> list[Commit]:
        rows = self.index.rows(
            "SELECT id, key, sha, link, evidence FROM links JOIN threads ON id = commit_thread WHERE thread = ? "
            "ORDER BY created NULLS LAST, sha, key",
            id,
        )
        return [
            replace(commit, link=link, evidence=evidence, thread=key)
            for other, key, sha, link, evidence in rows
            if (thread := self._own(other, key))
            for commit in thread.commits
            if commit.sha == sha
        ]

    def _pull_requests(self, id: int) -> tuple[Related, ...]:
        sql = (
            "SELECT DISTINCT key, link, evidence, title FROM links JOIN threads ON id = thread "
            "WHERE commit_thread = ? ORDER BY key"
        )
        return tuple(
            Related(key, f"{link}: {evidence}", title) for key, link, evidence, title in self.index.rows(sql, id)
        )

    def _versions(self, id: int) -> tuple[Related, ...]:
        family = self.index.ids(
            "WITH RECURSIVE family (id) AS (SELECT ? UNION SELECT other.thread FROM family "
            "JOIN lineage own ON own.thread = family.id JOIN lineage other USING (name)) SELECT id FROM family",
            id,
        )
        versions = sorted(
            (s.created is None, s.created, s.key, other, s) for other, (s, _) in self.index.summaries(family).items()
        )
        position = next((at for at, version in enumerate(versions) if version[3] == id), 0)
        return tuple(
            Related(s.key, f"{'earlier' if at < position else 'later'} version {s.label}", s.title)
            for at, (*_, s) in enumerate(versions)
            if at != position
        )


def _each_once(commits: Sequence[Commit]) -> tuple[Commit, ...]:
    """One entry for each hash: the landed one, with the best evidence and the most known about it."""
    found: dict[object, Commit] = {}
    for at, commit in enumerate(commits):
        key = commit.sha[:7] if commit.sha else at
        other = found.get(key, commit)
        best = max(
            other,
            commit,
            key=lambda c: (c.role == "landed", c.link == "exact", bool(c.subject), not c.truncated, c.diff is not None),
        )
        found[key] = replace(best, thread=best.thread or other.thread or commit.thread)
    return tuple(found.values())


def link_clone(
    index: Index, repo: str, branch: str | None, history: Sequence[tuple[str, str, str, list[links.Claim]]]
) -> dict[int, list[Commit]]:
    """The commits of a clone's history that belong to each thread of a repository."""
    targets = map(links.Target._make, index.rows(f"{summaries.TARGETS} AND repo = ? COLLATE NOCASE", repo))
    found: dict[int, list[Commit]] = defaultdict(list)
    for match in links.match((links.Candidate(at, repo, logged[3]) for at, logged in enumerate(history)), targets):
        sha, subject, author, _ = history[match.commit]
        found[match.target].append(
            Commit(sha, subject, author, branch=branch, link=match.link, evidence=match.evidence)
        )
    return found
