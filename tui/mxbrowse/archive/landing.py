"""What the user's clones add to an archive: the commits that landed, and the states that follow from them."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mxbrowse.base.errors import QueryError
from mxbrowse.base.text import one_line
from mxbrowse.index import cache
from mxbrowse.index.reader import KINDS, Index
from mxbrowse.index.tables import links, listing
from mxbrowse.model import Commit, State
from mxbrowse.threads.links import Candidate, state

if TYPE_CHECKING:
    from mxbrowse.git.clone import Clone, Logged


class Landed(NamedTuple):
    """By thread id."""

    commits: Mapping[int, Sequence[Commit]] = {}
    states: Mapping[int, State] = {}  # where they differ from the index's
    superseded: Mapping[int, bool] = {}  # likewise
    warnings: Sequence[str] = ()
    clones: "Sequence[Clone]" = ()

    def touching(self, text: str) -> set[int]:
        """The threads with a commit that changes a file whose path holds this text."""
        text = text.lower()
        return {
            id
            for id, commits in self.commits.items()
            if any(text in file.path.lower() for c in commits if c.role == "landed" for file in c.files or ())
        }

    def blamed(self, index: Index, path: str, line: int) -> list[int]:
        """The threads of the commits that changed a line, the last change first."""
        if not self.clones:
            raise QueryError("blame: needs a clone; name one with --git")
        holding = [clone for clone in self.clones if clone.has_file(path)]
        if not holding:
            raise QueryError(f"blame: {one_line(path)} is no file in {self.clones[0].folder}")
        threads = defaultdict(list)
        for id, commits in self.commits.items():
            for commit in commits:
                if commit.role == "landed" or commit.patch_id:
                    threads[commit.sha].append(id)
        found = []
        for sha in holding[0].line_history(path, line):
            # A commit's own mail comes after the review that it came from.
            by_mail = sorted(links.with_commit(index, sha), key=lambda id: (KINDS[index.kinds[id]] == "commit", id))
            found += [*threads[sha], *by_mail]
        return list(dict.fromkeys(found))


class Landing:
    def __init__(self, specs: Sequence[str]) -> None:
        self.clones: list[Clone] = []
        if specs:
            from mxbrowse.git import clone

            self.clones = [clone.Clone(spec) for spec in specs]
        self._states: list[str] = []
        self._histories: list[list[Logged]] = []

    def is_current(self) -> bool:
        """Whether the clones are as they were at the last `link`."""
        return self._states == [clone.state() for clone in self.clones]

    def watched(self) -> list[str]:
        """The paths that change when a clone gains commits."""
        found = [os.path.join(clone.git_folder, "HEAD") for clone in self.clones]
        shared = ("refs", "reftable", "packed-refs", "shallow")
        found += [os.path.join(clone.common_folder, name) for clone in self.clones for name in shared]
        return list(map(os.path.realpath, found))

    def link(self, index: Index, cache_root: Path) -> Landed:
        if (states := [clone.state() for clone in self.clones]) != self._states:
            self._states, self._histories = states, [_history(clone, cache_root) for clone in self.clones]
        commits: dict[int, list[Commit]] = defaultdict(list)
        warnings = []
        for clone, history in zip(self.clones, self._histories, strict=True):
            repo, branch = clone.repo or next(iter(index.repos), ""), clone.branch
            if clone.repo and repo.lower() not in map(str.lower, index.repos):
                warnings.append(f"{clone.folder}: the archive has no repository {repo}")
            for match in links.match(index, repo, (Candidate(at, repo, one.claims) for at, one in enumerate(history))):
                sha, subject, author, _ = history[match.commit]
                commits[match.target].append(
                    Commit(sha, subject, author, match.role, branch, match.link, match.evidence)
                )
        landed = listing.summaries(index, [id for id in commits if any(c.role == "landed" for c in commits[id])])
        merged = {id: new for id, s in landed.items() if (new := state(s.kind, s.state, landed=True)) != s.state}
        return Landed(dict(commits), merged, warnings=warnings, clones=self.clones)

    def detail(self, commit: Commit) -> Commit:
        return next(filter(None, (clone.detail(commit) for clone in self.clones)), commit)


def _history(clone: "Clone", cache_root: Path) -> "list[Logged]":
    stored_at = None
    with suppress(OSError):
        stored_at = cache.prepare(cache_root, ["git", clone.git_folder]) / "history"
    return clone.history(stored_at, cache.version())
