"""Patterns that are compiled when first used. An archive holds few senders, and the rest should cost it no time."""

import re
from typing import cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)  # so that this method is not called for it again
        return found


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Use it by its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Deferred(source, flags))
