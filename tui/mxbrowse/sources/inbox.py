"""The store of a public-inbox. Its mail stays in git; the files that stand for it are manifests in the cache."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from mxbrowse.base import git
from mxbrowse.base.errors import ArchiveError, ChangedError
from mxbrowse.model import Message, Record
from mxbrowse.sources import repositories
from mxbrowse.sources.mailboxes import FiledMail
from mxbrowse.sources.store import Content, Extent, worth_reading

# Work is shared out by offsets, so each message takes up as many as a usual mail has bytes.
_STRIDE = 8192
_MESSAGES = 200  # in a manifest. A deletion has all of them read again
_BATCH = 32  # messages that git is asked for at once
_DELETED = "-"


class Manifest(Record, frozen=True):
    """Some of an epoch's messages."""

    repository: bytes
    tip: str  # how far its history had been read when this was written
    boundary: str
    blobs: str  # a line for each message

    @property
    def size(self) -> int:
        return _STRIDE * len(self.blobs.split())


_decode = msgspec.msgpack.Decoder(Manifest).decode


def manifest(file: BinaryIO) -> Manifest:
    file.seek(0)
    try:
        return _decode(file.read())
    except msgspec.DecodeError:
        raise ChangedError(f"{os.fsdecode(file.name)}: changed since it was written") from None


class Inbox(FiledMail):
    def extents(self, file: BinaryIO, start: int, end: int) -> Iterator[Extent]:
        return ((at, _STRIDE) for at in range(start, end, _STRIDE))

    def contents(self, file: BinaryIO, extents: Iterable[Extent], *, whole: bool = False) -> Iterator[Content]:
        listed = manifest(file)
        blobs, repository = listed.blobs.split(), os.fsdecode(listed.repository)
        starts = (start for start, _ in extents)
        while batch := [(start, blobs[start // _STRIDE]) for start in islice(starts, _BATCH)]:
            read = _read(repository, [blob for _, blob in batch if blob != _DELETED], whole)
            yield from ((start, *read.get(blob, (0, b""))) for start, blob in batch)

    def messages(self, data: bytes, size: int) -> list[tuple[Message, bytes]]:
        """A purge leaves an empty file in a message's place."""
        return super().messages(data, size) if data else [(Message("", "", deleted=True), b"")]


def _read(repository: str, blobs: list[str], whole: bool) -> dict[str, tuple[int, bytes]]:
    found = _objects(repository).read(blobs, None if whole else worth_reading) if os.path.isdir(repository) else None
    if found is None:
        raise ChangedError(f"{repository}: a message is missing from git; the clone may be partial or damaged")
    return dict(zip(blobs, found, strict=True))


@lru_cache(maxsize=4)
def _objects(repository: str) -> git.Objects:
    return git.Objects(repository)


def revise(epochs: Sequence[str], known: dict[int, Manifest]) -> tuple[list[int], list[Manifest]]:
    """Which of the known manifests to drop, and which to add. Only new commits are read, if that will do.

    `known` is in the order of writing.
    """
    now = [Manifest(os.fsencode(path), repositories.tip(path), repositories.boundary(path), "") for path in epochs]
    for path, state in zip(epochs, now, strict=True):
        if state.tip and not repositories.holds_mail(path, state.tip):
            raise ArchiveError(f"{path}: a git repository, but not a public-inbox")
    before = {listed.repository: replace(listed, blobs="") for listed in known.values()}
    if not _only_grew(before, now):
        return list(known), revise(epochs, {})[1]
    moved = [state for state in now if state != before.get(state.repository)]
    added, deleted = _replay(moved, before)
    states = {state.repository: state for state in now}
    dropped = [id for id, listed in known.items() if deleted and not deleted.isdisjoint(listed.blobs.split())]
    written = [_listing(states[known[id].repository], known[id].blobs.split(), deleted) for id in dropped]
    for state, blobs in zip(moved, added, strict=True):  # with no new mail, an empty one records the tip
        written += [_listing(state, blobs[at : at + _MESSAGES]) for at in range(0, len(blobs) or 1, _MESSAGES)]
    return dropped, written


def _listing(state: Manifest, blobs: list[str], deleted: Collection[str] = ()) -> Manifest:
    return replace(state, blobs="\n".join([_DELETED if blob in deleted else blob for blob in blobs]))


def _only_grew(before: dict[bytes, Manifest], now: list[Manifest]) -> bool:
    """Whether all that is new comes after all that was read. A purge rewrites history."""
    read = now[: len(before)]
    if {state.repository for state in read} != before.keys() or any(s != before[s.repository] for s in read[:-1]):
        return False
    if not read:
        return True
    last, then = read[-1], before[read[-1].repository]
    return last.boundary == then.boundary and repositories.leads_to(os.fsdecode(last.repository), then.tip, last.tip)


def _replay(moved: list[Manifest], before: dict[bytes, Manifest]) -> tuple[list[list[str]], set[str]]:
    """The messages that each epoch's new commits add, and all that they delete. Mail may come again after that."""
    changes = []
    for state in moved:
        after = before[state.repository].tip if state.repository in before else ""
        changes.append(list(repositories.changes(os.fsdecode(state.repository), after, state.tip)) if state.tip else [])
    added: list[list[str]] = []
    deleted: set[str] = set()
    for epoch in reversed(changes):  # backward, so that a message meets only the deletions that came after it
        blobs = []
        for blob, deletes in reversed(epoch):
            if deletes:
                deleted.add(blob)
            else:
                blobs.append(_DELETED if blob in deleted else blob)
        added.insert(0, blobs[::-1])
    return added, deleted
