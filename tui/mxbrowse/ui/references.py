"""Finds the thread that a `#123`, a hash or a link in a comment means, if the archive holds it."""

import re
from functools import lru_cache

from mxbrowse.archive.view import View
from mxbrowse.base.errors import ArchiveError
from mxbrowse.index.search.engine import with_commit
from mxbrowse.model import Thread
from mxbrowse.ui.render.lines import Target
from mxbrowse.ui.render.page import Resolve
from mxbrowse.ui.render.rows import short_name

_FORGE_LINK = re.compile(
    r"https?://[^/]+/([^/]+/[^/]+)/(?:(?:pull|issues|discussions)/(\d+)|commit/([0-9a-f]{7,40}))/?"
)


def resolver(view: View, thread: Thread) -> Resolve:
    def candidates(reference: str) -> set[int]:
        if link := _FORGE_LINK.fullmatch(reference):
            reference = link[3] or f"{link[1]}#{link[2]}"
        elif "://" in reference:
            return set()
        if "#" not in reference:
            return with_commit(view.index, reference) | view.landed(reference)
        only_repo = view.index.repos[0] if len(view.index.repos) == 1 else ""
        id = view.index.id_of(f"{thread.repo or only_repo}{reference}" if reference[0] == "#" else reference)
        return set() if id is None else {id}

    @lru_cache(maxsize=1024)
    def resolve(reference: str) -> Target | None:
        try:
            ids = candidates(reference)
            found = [other for other in view.summaries(ids).values() if other.key != thread.key] if ids else []
        except ArchiveError:  # the list reports a damaged index; here the text merely stays plain
            return None
        best = min(found, key=lambda other: (other.kind != "commit", other.key), default=None)
        if best is None:
            return None
        return Target("thread", best.key, f"{short_name(best)} {best.title}".strip())

    return resolve
