"""What every kind of container can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from mxbrowse.base import limits
from mxbrowse.model import Message
from mxbrowse.sources.mbox import BOM

Extent = tuple[int, int]  # offset and size
Content = tuple[int, int, bytes]  # offset, size and bytes

_OVERSIZE_HEAD = 64 * 1024


def worth_reading(size: int) -> int:
    """All of a message; of one past the size limit, only enough to list it."""
    return size if size <= limits.MESSAGE_BYTES else _OVERSIZE_HEAD


class Store(ABC):
    """Finds the messages in a plain file of one form. Unless it says otherwise, a file is one message."""

    headed = True  # whether its messages are mail with headers

    @abstractmethod
    def recognises(self, head: bytes) -> bool:
        """`head` is the start of a file, without a byte order mark or blank lines."""

    def extents(self, file: BinaryIO, start: int, end: int) -> Iterator[Extent]:
        """The offset and size of each message between two offsets."""
        yield start, end - start

    def contents(self, file: BinaryIO, extents: Iterable[Extent], *, whole: bool = False) -> Iterator[Content]:
        """The message at each extent: as much as is `worth_reading`, unless it is wanted `whole`."""
        for start, size in extents:
            file.seek(start)
            yield start, size, file.read(size if whole else worth_reading(size))

    def original(self, data: bytes) -> tuple[bytes, bytes]:
        """The mbox separator, if any, and the message without its container's framing."""
        return b"", data.removeprefix(BOM).lstrip()

    @abstractmethod
    def messages(self, data: bytes, size: int) -> list[tuple[Message, bytes]]:
        """The messages in one extent, each with its raw bytes. Only a list's digest has more than one."""
