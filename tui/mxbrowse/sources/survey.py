"""Lists the files under the paths that a user gave, each with a stamp that changes when it does."""

import os
import stat
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mxbrowse.base.errors import ArchiveError, reason
from mxbrowse.base.text import short_hash
from mxbrowse.sources import Stores, sniff


class Found(NamedTuple):
    path: str
    stamp: str
    named: bool  # given by the user, so it has to be mail; a file in a folder may be skipped
    boxed: bool = False  # a message of a Maildir or MH folder, whatever it looks like


def stamp(status: os.stat_result) -> str:
    # ctime is there because a program can set mtime back, but not ctime.
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def signature(found: Sequence[Found]) -> str:
    """Changes when any of the files does."""
    return short_hash(repr([file[:2] for file in found]))


def check(path: str, stores: Stores) -> None:
    """Refuse, at once, a path that cannot be read or is plainly no mail."""
    try:
        if os.path.isdir(path):
            os.scandir(path).close()
            return
        with open(path, "rb") as file:
            head = file.read(sniff.HEAD_BYTES)
    except OSError as error:
        raise ArchiveError(f"{path}: {reason(error)}") from None
    if not sniff.packing(head, stores) and not stores.form(head):
        raise ArchiveError(f"{path}: {sniff.why_not_mail(head)}")


def survey(paths: Sequence[str], ignored: str) -> list[Found]:
    """Every file of an archive, once, in a fixed order. The folder `ignored` is not entered."""
    found: dict[str, Found] = {}
    for path in paths:
        try:
            status = os.stat(path)
        except OSError as error:
            raise ArchiveError(f"{path}: {reason(error)}") from None
        if stat.S_ISDIR(status.st_mode):
            found = {file.path: file for file in _walk(path, ignored)} | found
        else:
            found[path] = Found(path, stamp(status), named=True)
    return sorted(found.values())


def _walk(top: str, ignored: str) -> Iterator[Found]:
    unlisted: list[OSError] = []
    maildirs: dict[str, set[str]] = {}
    for folder, subfolders, names in os.walk(top, onerror=unlisted.append):
        subfolders[:] = [name for name in subfolders if name != ".git" and os.path.join(folder, name) != ignored]
        if {"cur", "new", "tmp"} <= set(subfolders):
            subfolders.remove("tmp")  # deliveries that are still being written
            keys = _keys("Maildir", folder)
            maildirs |= {os.path.join(folder, "cur"): keys, os.path.join(folder, "new"): keys}
        boxed = _keys("MH", folder) if ".mh_sequences" in names else maildirs.get(folder, set())
        for name in names:
            path = os.path.join(folder, name)
            try:
                status = os.stat(path)
            except OSError:
                yield Found(path, "", named=False)  # reading it will name the cause
                continue
            if stat.S_ISREG(status.st_mode) and name != ".mh_sequences":
                yield Found(path, stamp(status), named=False, boxed=name.partition(":")[0] in boxed)
    yield from (Found(error.filename, "", named=False) for error in unlisted)


def _keys(kind: str, folder: str) -> set[str]:
    """The names of a mailbox's messages. They are then read as files, so that each is cached by its own stamp."""
    import mailbox

    try:
        box = mailbox.Maildir(folder, create=False) if kind == "Maildir" else mailbox.MH(folder, create=False)
        return {str(key) for key in box.iterkeys()}
    except (OSError, mailbox.Error):
        return set()
