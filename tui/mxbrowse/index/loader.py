"""Reads messages back from the archive by offset, and refuses any that is no longer what was indexed."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from zlib import crc32

from mxbrowse import dialects, sources
from mxbrowse.base.errors import ChangedError, reason
from mxbrowse.model import Message, Origin
from mxbrowse.model.notes import Note

Sources = Callable[[int], sources.Source]


def extents(origins: Iterable[Origin], source_of: Sources) -> Iterator[tuple[Origin, sources.Form, bytes]]:
    for id, group in groupby(origins, lambda origin: origin.source):
        source = source_of(id)
        try:
            with open(source.file, "rb") as file:
                for origin in group:
                    data = sources.load(file, origin.start, origin.size)
                    if crc32(data) != origin.checksum:
                        raise ChangedError(f"{source.name}: changed since it was read")
                    yield origin, source.form, data
        except OSError as error:
            raise ChangedError(f"{source.name}: {reason(error)}") from None


def messages(origins: Iterable[Origin], source_of: Sources) -> Iterator[tuple[Origin, Message, bytes]]:
    """Each message, with its raw bytes."""
    for origin, form, data in extents(origins, source_of):
        yield origin, *sources.messages(form, data, origin.size)[origin.part]


def notes(origins: Iterable[Origin], source_of: Sources) -> list[Note]:
    """The finished notes of one thread, with their whole texts."""
    return list(
        dialects.finish([dialects.note(message, origin) for origin, message, _ in messages(origins, source_of)])
    )
