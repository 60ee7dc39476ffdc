"""Turns a `#123`, a hash or a link in a comment into a way to its thread, if the archive holds that."""

from functools import lru_cache

from mxbrowse.archive import Archive
from mxbrowse.base.errors import ArchiveError
from mxbrowse.model import Thread
from mxbrowse.ui.render.lines import Target
from mxbrowse.ui.render.page import Resolve
from mxbrowse.ui.render.rows import short_name


def resolver(archive: Archive, thread: Thread) -> Resolve:
    @lru_cache(maxsize=1024)
    def resolve(reference: str) -> Target | None:
        try:
            found = archive.resolve(reference, thread)
        except ArchiveError:  # the list reports a damaged index; here the text merely stays plain
            return None
        return Target("thread", found.key, f"{short_name(found)} {found.title}".strip()) if found else None

    return resolve
