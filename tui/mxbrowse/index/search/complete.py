"""Completes the last word of a search: a field's name, or a person, repository, path or flag."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from mxbrowse.index.reader import Index
from mxbrowse.index.tables import listing
from mxbrowse.query.syntax import FIELDS, FLAGS

_LAST = re.compile(r'(?:^|\s)-?(?:([A-Za-z-]{2,9}):)?("[^"]*|[^\s"]*)$')
_RECENT_THREADS = 5000


class Completer:
    def __init__(self, index: Index, saved: Iterable[str]) -> None:
        self._index = index
        self._saved = sorted(saved)

    @cached_property
    def _people(self) -> list[str]:
        """Who wrote lately, the most active first."""
        recent = listing.summaries(self._index, self._index.order("activity")[:_RECENT_THREADS])
        counts = Counter(person for summary in recent.values() for person in summary.participants)
        return [person for person, _ in counts.most_common()]

    @cached_property
    def _paths(self) -> list[str]:
        paths = [
            path
            for path, _ in listing.discussed_files(self._index, self._index.order("activity")[:_RECENT_THREADS], 5000)
        ]
        return [*paths, *(path.rpartition("/")[2] for path in paths)]

    def _values(self, field: str) -> Sequence[str]:
        if field in ("author", "from", "opened-by"):
            return self._people
        if field == "file":
            return self._paths
        if field == "repo":
            return [*(repo.rpartition("/")[2] for repo in self._index.repos), *self._index.repos]
        return FLAGS if field == "is" else self._saved if field == "saved" else ()

    def complete(self, text: str) -> str | None:
        """The text with its last word completed, if anything begins so."""
        last = _LAST.search(text[-300:])
        if not last:
            return None
        field, typed = last.groups()
        if field is None:
            choices: Iterable[str] = (f"{name}:" for name in FIELDS) if len(typed) > 1 else ()
        elif typed.startswith('"'):
            choices = (f'"{value}"' for value in self._values(field.lower()))
        else:  # without quotes, a name is completed as far as its first space
            choices = (value.partition(" ")[0] for value in self._values(field.lower()))
        found = next((choice for choice in choices if choice.lower().startswith(typed.lower())), None)
        return text + found[len(typed) :] if found else None
