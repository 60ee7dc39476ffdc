"""Links landed commits to the reviews and tickets they came from, by evidence that can be shown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from mxbrowse.model import Link, Role, State, ThreadKind
from mxbrowse.model.notes import Claim


class Candidate(NamedTuple):
    """A landed commit, with its claims, or with the part of its subject that survived a cut."""

    id: int
    repo: str
    claims: Sequence[Claim]
    fragment: str | None = None


class Target(NamedTuple):
    id: int
    repo: str
    number: int
    mirrored: bool
    closed_title: str | None  # the title, if it is a closed or merged pull request


class Named(NamedTuple):
    """A thread that goes by a name which a claim may use."""

    id: int
    merged: bool  # by its own mail


class Match(NamedTuple):
    target: int
    commit: int
    link: Link
    evidence: str
    role: Role = "landed"


def match(
    commits: Iterable[Candidate], targets: Iterable[Target], named: Mapping[str, Sequence[Named]]
) -> Iterator[Match]:
    """`named` holds the threads that go by each of the names that a claim may use."""
    numbered: dict[tuple[str, int], list[Target]] = defaultdict(list)
    closed: dict[str, list[Target]] = defaultdict(list)
    for target in targets:
        numbered[_name(target.repo), target.number].append(target)
        if target.closed_title:
            closed[_name(target.repo)].append(target)
    for commit in commits:
        name = _name(commit.repo)
        for claim in commit.claims:
            if claim.number is None:
                if claim.name and claim.name in named:
                    yield from _by_name(commit.id, claim, named[claim.name])
            elif claim.repo is None or _name(claim.repo) == name:
                meant = _in_repo(commit.repo, numbered.get((name, claim.number), []))
                yield from (Match(target.id, commit.id, "exact", claim.evidence, claim.role) for target in meant)
        if commit.fragment and all(claim.role != "landed" for claim in commit.claims):
            holding = _in_repo(commit.repo, [t for t in closed[name] if commit.fragment in (t.closed_title or "")])
            if len(holding) == 1:
                evidence = "its cut subject occurs in this title, and in no other closed pull request's"
                yield Match(holding[0].id, commit.id, "inferred", evidence)


def _by_name(commit: int, claim: Claim, threads: Sequence[Named]) -> Iterator[Match]:
    """A change and its backports may share a name. The commit then shows of none that it has landed."""
    for thread in threads:
        sure = len(threads) == 1 or thread.merged
        yield Match(thread.id, commit, "exact", claim.evidence, claim.role if sure else "mentioned")


@lru_cache(maxsize=256)
def _name(repo: str) -> str:
    return repo.rpartition("/")[2].lower()


def _in_repo(repo: str, targets: list[Target]) -> list[Target]:
    """A mirror's commit mail does not name the owner on the forge, so for its threads the bare name has to do."""
    return [t for t in targets if t.repo.lower() == repo.lower()] or [t for t in targets if t.mirrored]


def state(kind: ThreadKind, stated: State, *, landed: bool) -> State:
    """A pull request whose commit landed is merged, whether its mail tells of a close or of no end at all."""
    return "merged" if landed and kind == "pr" else stated
