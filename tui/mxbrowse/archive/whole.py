"""Reads one thread whole from the archive, and adds what other threads and the clones say of it."""

from collections.abc import Sequence

from msgspec.structs import replace

from mxbrowse import dialects
from mxbrowse.archive.landing import Landed
from mxbrowse.index import loader
from mxbrowse.index.reader import Index
from mxbrowse.index.tables import links, listing, versions
from mxbrowse.model import Commit, Related, Summary, Thread
from mxbrowse.threads.build import build


def thread(index: Index, landed: Landed, id: int, summary: Summary) -> Thread | None:
    """The key and the state are those of its `summary`, so that a list and an opened thread agree."""
    found = own(index, id)
    if found is None:
        return None
    commits = found.commits
    if found.kind != "commit":
        commits = _each_once([*commits, *_linked(index, id), *landed.commits.get(id, ())])
    related = [*links.related(index, id), *(_versions(index, id) if found.kind == "patch" else ())]
    return replace(
        found,
        key=summary.key,
        state=summary.state,
        superseded=summary.superseded,
        commits=commits,
        related=tuple(related),
    )


def own(index: Index, id: int) -> Thread | None:
    """A thread as its own mail tells it."""
    notes = loader.notes(index.origins(id), index.source)
    return build(index.home(id), dialects.finish(notes)) if notes else None


def _linked(index: Index, id: int) -> list[Commit]:
    return [
        replace(commit, link=link.link, evidence=link.evidence, role=link.role, thread=link.key)
        for link in links.commits_of(index, id)
        if (other := own(index, link.thread))
        for commit in other.commits
        if (commit.sha or "") == link.sha
    ]


def _versions(index: Index, id: int) -> list[Related]:
    family = listing.summaries(index, versions.family(index, id))
    ordered = sorted(
        family, key=lambda other: (family[other].created is None, family[other].created, family[other].key)
    )
    position = ordered.index(id) if id in family else 0
    return [
        Related(other.key, f"{'earlier' if at < position else 'later'} version {other.label}", other.title)
        for at, other in enumerate(map(family.__getitem__, ordered))
        if at != position
    ]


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
