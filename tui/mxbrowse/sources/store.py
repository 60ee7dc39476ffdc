"""What every kind of container can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import BinaryIO

from mxbrowse.model import Message
from mxbrowse.sources.mbox import BOM


class Store(ABC):
    """Finds the messages in a plain file of one form. Unless it says otherwise, a file is one message."""

    headed = True  # whether its messages are mail with headers

    @abstractmethod
    def recognises(self, head: bytes) -> bool:
        """`head` is the start of a file, without a byte order mark or blank lines."""

    def extents(self, file: BinaryIO, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The offset and size of each message between two offsets."""
        yield start, end - start

    def original(self, data: bytes) -> tuple[bytes, bytes]:
        """The mbox separator, if any, and the message without its container's framing."""
        return b"", data.removeprefix(BOM).lstrip()

    @abstractmethod
    def messages(self, data: bytes, size: int) -> list[tuple[Message, bytes]]:
        """The messages in one extent, each with its raw bytes. Only a list's digest has more than one."""
